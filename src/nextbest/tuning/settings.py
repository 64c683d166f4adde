"""Everything that is fixed when a tuner is made, checked once."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from nextbest.errors import InputError, nearest
from nextbest.numerics.arrays import Floats
from nextbest.prior import Prior
from nextbest.study.display import counted
from nextbest.tables.cells import fold
from nextbest.tuning import checks
from nextbest.tuning.space import Space, spell

LONGEST_EXACT_HORIZON = 10_000
OWN_COLUMNS = ("trial", "result", "profit", "line", "time_utc", "event")  # of plates and exported tables
_POLICIES = ("auto", "exact", "lookahead")


class Coefficient(NamedTuple):
    """A normal belief about one coefficient of the response. An sd of 0 means that it is known."""

    mean: float
    sd: float


@dataclass(frozen=True, eq=False)
class Settings:
    """The checked arguments of `Tuner`, which describes them. `policy` is never "auto" here."""

    horizon: int
    space: Space
    minimize: bool
    curvature: Coefficient | None
    slope: Coefficient | None
    intercept: Coefficient | None
    noise_sd: float | None
    unit_cost: float | None
    drift: bool
    start: list[float] | None
    earlier: list[tuple[list[float], float]]
    policy: str
    seed: int

    @classmethod
    def check(cls, given: Mapping[str, Any]) -> Self:
        """Convert the arguments of `Tuner`, all of which must be present."""
        space = Space(given["bounds"], given["step"], given["max_move"])
        checked = {name: _coefficient(name, given[name]) for name in ("curvature", "slope", "intercept")}
        noise_sd, unit_cost, start, seed = (given[name] for name in ("noise_sd", "unit_cost", "start", "seed"))
        horizon, drift = checks.whole("horizon", given["horizon"], 1), checks.flag("drift", given["drift"])
        unmet = _unmet(checked, noise_sd, drift, horizon)
        settings = cls(
            horizon=horizon,
            space=space,
            minimize=checks.flag("minimize", given["minimize"]),
            noise_sd=None if noise_sd is None else checks.positive("noise_sd", noise_sd),
            unit_cost=None if unit_cost is None else checks.number("unit_cost", unit_cost),
            drift=drift,
            start=None if start is None else space.read("start", start),
            earlier=_earlier(space, given["earlier"]),
            policy=_policy(given["policy"], unmet),
            seed=secrets.randbits(32) if seed is None else checks.whole("seed", seed, 0),
            **checked,
        )
        settings._check_together(unmet)
        return settings

    @property
    def sign(self) -> float:
        """Outputs times this are to be maximised."""
        return -1.0 if self.minimize else 1.0

    @property
    def labels(self) -> list[str]:
        """What each input is called in sheets, on the command line and in charts."""
        space = self.space
        if space.names:
            return [f"{name} (given)" if fold(name) in OWN_COLUMNS else name for name in space.names]
        labels = ["input"] if space.single else [f"input_{axis}" for axis in range(space.size)]
        return labels if self.unit_cost is None else ["price", *labels[1:]]

    @property
    def measured(self) -> str:
        """What the user tells."""
        return "output" if self.unit_cost is None else "demand"

    @property
    def sought(self) -> str:
        """What the tuner makes as good as it can."""
        return "output" if self.unit_cost is None else "profit"

    @property
    def aim(self) -> str:
        """The problem in a sentence."""
        cost = "" if self.unit_cost is None else f", at a unit cost of {spell(self.unit_cost)}"
        periods = counted(self.horizon, "period")
        return f"Seek the {'lowest' if self.minimize else 'highest'} total {self.sought} over {periods}{cost}."

    def spell(self, point: Sequence[float]) -> str:
        """An input as it is typed on the command line."""
        return " ".join(f"{label}={spell(value)}" for label, value in zip(self.labels, point, strict=True))

    def as_table(self) -> tuple[list[str], list[list[str]]]:
        """A header, and a row of text for each input."""
        space = self.space
        columns = np.column_stack([space.low, space.high, np.where(space.step, space.step, np.inf), space.max_move])
        cells = [[spell(value) if np.isfinite(value) else "any" for value in row] for row in columns.tolist()]
        rows = [[label, *row] for label, row in zip(self.labels, cells, strict=True)]
        return ["input", "lowest", "highest", "step", "largest move"], rows

    def payoff(self, inputs: Floats, outputs: Floats) -> Floats:
        """What is sought, from (row, input) points and what was measured at them."""
        return outputs if self.unit_cost is None else (inputs[:, 0] - self.unit_cost) * outputs

    @property
    def quadratic(self) -> bool:
        """Whether the user gave a coefficient, and so declared the response to be exactly quadratic."""
        return bool(self.curvature or self.slope or self.intercept)

    def as_json(self) -> dict[str, Any]:
        """Arguments of `Tuner` that make the same settings, as JSON values."""
        space = self.space

        def per_input(values: Any) -> Any:
            written = space.write(values)
            return list(written) if isinstance(written, tuple) else written

        given = {name: getattr(self, name) for name in ("curvature", "slope", "intercept")}
        return {
            **{name: getattr(self, name) for name in ("horizon", "minimize", "noise_sd", "unit_cost", "drift")},
            **{name: value and (value._asdict() if value.sd else value.mean) for name, value in given.items()},
            "bounds": per_input(np.column_stack([space.low, space.high])) if space.bounded else None,
            "step": per_input([step or None for step in space.step.tolist()]),
            "max_move": per_input([move if move < np.inf else None for move in space.max_move.tolist()]),
            "start": self.start and per_input(self.start),
            "earlier": [[per_input(point), output] for point, output in self.earlier],
            "policy": self.policy,
            "seed": self.seed,
        }

    def _check_together(self, unmet: list[str]) -> None:
        space = self.space
        if self.curvature and self.curvature.mean <= 0:
            raise InputError(
                f"curvature is {self.curvature.mean:g}. Give its size, a number above 0: the response is "
                "intercept + slope·x − curvature·x², or + curvature·x² with minimize=True."
            )
        if self.policy == "lookahead" and not space.bounded:
            other = f", or for the exact model {' and '.join(unmet)}" if unmet else ""
            raise InputError(f"bounds is missing. Give bounds=(lowest, highest){other}.")
        if self.quadratic and space.size > 1:
            raise InputError(f"curvature, slope and intercept describe one input, not {space.size}. Leave them out.")
        if self.unit_cost is None:
            return
        if self.minimize or self.quadratic:
            clash = "minimize" if self.minimize else "curvature, slope and intercept"
            raise InputError(f"unit_cost={self.unit_cost:g} asks for the most profit. Leave out {clash}.")
        if self.unit_cost >= space.high[0]:
            raise InputError(
                f"unit_cost is {self.unit_cost:g}, so no price up to {space.high[0]:g} pays. Raise the bounds."
            )


def _coefficient(name: str, given: Any) -> Coefficient | None:
    if isinstance(given, Mapping) and set(given) == {"mean", "sd"}:
        given = Prior(**given)
    if not isinstance(given, Prior):
        return None if given is None else Coefficient(checks.number(name, given), 0.0)
    if given.covariance is not None or given.sd is None or checks.number(f"The sd of {name}", given.sd) < 0:
        raise InputError(f"{name} is {given!r}. Give Prior(mean, sd), with an sd of 0 or more.")
    return Coefficient(checks.number(f"The mean of {name}", given.mean), float(given.sd))


def _earlier(space: Space, given: Any) -> list[tuple[list[float], float]]:
    if given is None:
        return []
    if not checks.is_sequence(given):
        raise InputError(f"earlier is {given!r}. Give a table, or a list of (input, output) pairs, oldest first.")
    pairs = [checks.pair(f"earlier[{row}]", item, "(input, output)") for row, item in enumerate(given)]
    return [
        (space.read(f"The input of earlier[{row}]", point), checks.number(f"The output of earlier[{row}]", output))
        for row, (point, output) in enumerate(pairs)
    ]


def _unmet(coefficients: Mapping[str, Coefficient | None], noise_sd: Any, drift: bool, horizon: int) -> list[str]:
    """What the exact model needs and lacks."""
    curvature, intercept = coefficients["curvature"], coefficients["intercept"]
    needs = {
        "a known curvature": curvature and not curvature.sd,
        "a known intercept": intercept and not intercept.sd,
        "a noise_sd": noise_sd is not None,
        "slope=Prior(mean, sd)": coefficients["slope"],
        "no drift": not drift,
        f"a horizon of at most {LONGEST_EXACT_HORIZON:,}": horizon <= LONGEST_EXACT_HORIZON,
    }
    return [need for need, met in needs.items() if not met]


def _policy(given: Any, unmet: list[str]) -> str:
    if not isinstance(given, str) or given not in _POLICIES:
        raise InputError(f"policy is {given!r}. Give one of {', '.join(_POLICIES)}.{nearest(str(given), _POLICIES)}")
    if given == "exact" and unmet:
        raise InputError(f"policy='exact' needs {' and '.join(unmet)}. Give that, or leave policy out.")
    return "lookahead" if unmet or given == "lookahead" else "exact"
