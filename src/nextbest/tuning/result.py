"""What a tuner reports, in the user's units and in plain words."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from nextbest.numerics.arrays import Flags, Floats
from nextbest.study.display import some
from nextbest.tuning.history import History
from nextbest.tuning.rounding import as_known
from nextbest.tuning.settings import Settings

CENTRAL_95 = 1.959963984540054  # sds either side of a normal mean
LIKELY = 0.8  # the chance at which a finding about the response's shape is reported
_FAR = 0.5  # of the bounds' width: an input further outside them may be a slip
_NAMED = 3


@dataclass(frozen=True)
class TuningResult:
    """Where a tuner stands. Inputs come in the form of the bounds. When pricing, outputs are profits."""

    best: Any  # the allowed input with the best expected output
    expected_output: float | None  # in one period at `best`; None until the data can say
    peak_interval: Any  # for each input, (lowest, highest) of a 95% interval for the best allowed value
    peak_outside_bounds: bool
    not_concave: bool  # when minimising: not convex
    noise_sd: float | None  # of what is told, so of demand when pricing
    n_observations: int  # earlier data included
    n_pending: int
    periods_left: int
    policy: str
    notes: tuple[str, ...]  # the findings above, as sentences
    warnings: tuple[str, ...]  # those of the notes that call for action

    def __str__(self) -> str:
        return " ".join(self.notes)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return asdict(self)


@dataclass(frozen=True)
class Curve:
    """The fitted response along one input, with the others at their best, and its 95% band."""

    inputs: Floats
    mean: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class ValueFunction:
    """The exact solution, as arrays over (periods left, sd of the slope, mean of the slope)."""

    periods_left: Any
    slope_sds: Floats
    slope_means: Floats
    value: Floats  # the expected total output
    regret: Floats  # against knowing the slope
    input: Floats  # the optimal input
    deviation: Floats  # the optimal input less the myopic one


class Findings(NamedTuple):
    """What a model believes, with one item per input in each array."""

    best: Floats
    expected_output: float | None
    peak_low: Floats
    peak_high: Floats
    outside: Flags
    not_concave: Flags
    noise_sd: float | None


def describe(settings: Settings, found: Findings, history: History) -> TuningResult:
    """Put a model's findings into the user's terms."""
    space, (_, outputs, left) = settings.space, history.evidence(settings.horizon)
    pending = int(np.isnan(outputs).sum())
    observations = len(outputs) - pending
    peak, bend = ("minimum", "convex") if settings.minimize else ("peak", "concave")
    first = "input" if settings.unit_cost is None else "price"
    names = space.names or ([f"the {first}"] if space.single else [f"input {axis}" for axis in range(space.size)])
    notes = [] if observations else ["There are no results yet."]
    slips = _slips(settings, history)
    warnings = slips.copy()
    if observations and found.noise_sd is None:
        warnings.append("The results cannot yet tell the response from noise, so this is only a first guess.")
    for axis, name in enumerate(names if observations or settings.quadratic else ()):
        best, low, high = found.best[axis], found.peak_low[axis], found.peak_high[axis]
        value, *ends = (as_known(space, axis, each, (high - low) / 2) for each in (best, low, high))
        notes.append(
            f"The best known value of {name} is {value}; the true best is probably {' to '.join(dict.fromkeys(ends))}."
        )
        if slips:  # what follows may be their doing
            continue
        if found.not_concave[axis]:
            warnings.append(f"The data are not {bend} in {name}: they show no {peak} between its bounds.")
        elif found.outside[axis]:
            side = "above the upper" if space.high[axis] - best < best - space.low[axis] else "below the lower"
            warnings.append(f"The {peak} is probably at or {side} bound of {name}. Widen the bounds if you can.")
    if found.expected_output is not None:
        notes.insert(
            0 if observations else 1, f"The best expected {settings.sought} is {found.expected_output:.6g} a period."
        )
    if not left:
        warnings.append("The horizon is reached, so every further suggestion is the best known input.")
    return TuningResult(
        best=space.write(found.best),
        expected_output=found.expected_output,
        peak_interval=space.write(list(zip(found.peak_low.tolist(), found.peak_high.tolist(), strict=True))),
        peak_outside_bounds=bool(found.outside.any()),
        not_concave=bool(found.not_concave.any()),
        noise_sd=found.noise_sd,
        n_observations=observations,
        n_pending=pending,
        periods_left=left,
        policy=settings.policy,
        notes=(*notes, *warnings),
        warnings=tuple(warnings),
    )


def _slips(settings: Settings, history: History) -> list[str]:
    """A warning about periods far outside the bounds. Earlier data are expected to lie anywhere."""
    space, inputs = settings.space, history.periods()[0]
    margin = _FAR * (space.high - space.low)
    rows = np.flatnonzero(((inputs < space.low - margin) | (inputs > space.high + margin)).any(axis=1))
    names = [f"T{history.ids[row]} ({settings.spell(inputs[row].tolist())})" for row in rows]
    advice = "It counts as given, and can mislead the fit. If it is a slip, correct it."
    return [f"The input is far outside the bounds in {some(names, _NAMED)}. {advice}"] if names else []
