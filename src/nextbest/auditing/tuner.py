"""The audit of a tuner, on Wang's model: the output is slope·x − x²/2 plus noise, and only the slope is unknown.

An input of 0 says nothing about the slope, so it is the one measurement that is stuck while there is doubt. With one
period to go the best input is the myopic one, so a tuner with a horizon of 1 is the myopic tuner.
"""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from nextbest.auditing.result import CLEAR, INCONCLUSIVE, TRAPPED, Audit, Witness
from nextbest.numerics.arrays import Floats
from nextbest.prior import Prior

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from nextbest.tuning import Tuner

TUNERS = {"myopic-tuner": 1, "myopic": 1, "exact-tuner": 100}  # their horizons
CURVATURE = 0.5
SDS = (1.0, 2.0, 4.0)

_MODEL = f"curvature={CURVATURE}, intercept=0, noise_sd=1"
_POINTS, _ROUNDS = 16, 9
_REPLAYS, _STEPS = 8, 100


def new_tuner(horizon: int, mean: float, sd: float) -> "Tuner":
    from nextbest.tuning import Tuner

    return Tuner(horizon, curvature=CURVATURE, intercept=0, noise_sd=1, slope=Prior(mean, sd), seed=0)


def inputs(horizon: int, sds: Floats, means: Floats) -> Floats:
    """The first input, by the slope's sd and mean."""
    return np.asarray(new_tuner(horizon, 0, 1).value_function(horizon, sds, means).input[0])


def path(horizon: int, mean: float, sd: float, rng: np.random.Generator) -> Floats:
    """The slope's mean and sd before each period and after the last, with the true slope drawn from the prior."""
    tuner, slope, beliefs = new_tuner(horizon, mean, sd), rng.normal(mean, sd), [(mean, sd)]
    for _ in range(_STEPS):
        x, noise = tuner.ask(), rng.normal()
        tuner.tell(x, slope * x - CURVATURE * x * x + noise)
        precision = sd**-2 + x * x
        mean, sd = mean + x * ((slope - mean) * x + noise) / precision, precision**-0.5
        beliefs.append((mean, sd))
    return np.array(beliefs)


def audit_tuner(name: str, seed: int) -> Audit:
    horizon, rng = TUNERS[name], np.random.default_rng(seed)
    chart, searched, violations = partial(_chart, horizon), 0, 0
    for sd in SDS:
        mean, size = _least_informative(horizon, sd, rng)
        searched += _POINTS * _ROUNDS
        if size > 1e-6:
            continue
        violations += 1
        if all(path(horizon, mean, sd, rng)[-1, 1] == sd for _ in range(_REPLAYS)):
            loss = sd**2 / (4 * CURVATURE)
            reason = (
                f"At a prior mean of {mean:g} it chooses the input 0, which teaches it nothing, for all {_STEPS} steps "
                f"of {_REPLAYS} replays. An expected loss of {loss:g} a period never goes away."
            )
            witness = Witness(["slope"], [mean], [sd], [0], [False], _REPLAYS, _REPLAYS, _STEPS)
            return Audit(name, TRAPPED, reason, searched, violations, chart, witness, loss, _lines(horizon, mean, sd))
    if violations:
        return Audit(name, INCONCLUSIVE, "It can choose the input 0, but replays left it.", searched, violations, chart)
    reason = (
        f"With {horizon} periods left, its input kept away from 0, which teaches nothing, in {searched} beliefs. "
        "Finding nothing is evidence, not proof."
    )
    return Audit(name, CLEAR, reason, searched, 0, chart)


def _least_informative(horizon: int, sd: float, rng: np.random.Generator) -> tuple[float, float]:
    """Close in on the prior mean whose input is nearest to 0. Returns it, rounded, and the size of that input."""
    low, high = rng.uniform(-5, -3), rng.uniform(3, 5)
    for _ in range(_ROUNDS):
        means = np.linspace(low, high, _POINTS)
        sizes = np.abs(inputs(horizon, np.array([sd]), means)[0])
        least = int(sizes.argmin())
        low, high = means[max(least - 1, 0)], means[min(least + 1, _POINTS - 1)]
    return round(float(means[least]), 5) + 0.0, float(sizes[least])


def _lines(horizon: int, mean: float, sd: float) -> str:
    return "\n".join(
        [
            "import numpy as np",
            "from nextbest import Prior, Tuner",
            "",
            f"tuner, rng = Tuner({horizon}, {_MODEL}, slope=Prior({mean:g}, {sd:g})), np.random.default_rng(0)",
            f"for _ in range({_STEPS}):",
            "    x = tuner.ask()  # always 0, though 2 is best",
            f"    tuner.tell(x, 2 * x - {CURVATURE} * x**2 + rng.normal())",
            "print(tuner.result())",
        ]
    )


def _chart(horizon: int) -> "Figure":
    from nextbest.auditing.picture import slope_space

    return slope_space(horizon)
