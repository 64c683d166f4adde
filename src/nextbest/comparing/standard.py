"""The field's standard problems, and truths drawn from a prior. Larger is better in the standard ones."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from nextbest.beliefs.conjugate_model import Outcome
from nextbest.comparing.worlds import HEAVY_TAILED, NORMAL, RARELY_HIGH, Maker
from nextbest.numerics.arrays import Floats


def standard_normal(uniforms: Floats) -> Floats:
    from scipy import special

    return np.asarray(special.ndtri(uniforms))


def _student(uniforms: Floats) -> Floats:
    from scipy import special

    return np.asarray(special.stdtrit(3, uniforms) / np.sqrt(3))


def one_ahead(lead: float) -> Callable[[Floats], Floats]:
    return lambda uniforms: lead * (uniforms == uniforms.max(axis=1, keepdims=True))


def _ladder(uniforms: Floats) -> Floats:
    return np.asarray(-uniforms.argsort(axis=1), float)


@dataclass(frozen=True)
class Standard:
    """The best alternative is in a random place, so that no way of breaking ties is favoured."""

    means: Callable[[Floats], Floats]
    noise_sd: float
    shape: int = NORMAL
    unevenness: float = 1.0  # the factor over which the alternatives' noise sds are spread, evenly in logarithms

    def noise(self, uniforms: Floats) -> Floats:
        return np.asarray(self.noise_sd * self.unevenness ** (uniforms - 0.5))


STANDARD = {
    "normal": Standard(standard_normal, 3.0),
    "slippage": Standard(one_ahead(0.5), 1.0),
    "monotone": Standard(_ladder, 6.0),
    "unequal": Standard(standard_normal, 3.0, unevenness=10.0),
    "heavy-tailed": Standard(_student, 3.0, HEAVY_TAILED),
    "skewed": Standard(standard_normal, 3.0, RARELY_HIGH),
}


def independent_means(mean: Floats, sd: Floats, outcome: Outcome | None) -> Maker:
    """From the normal distribution with these moments, or the outcome's conjugate one."""
    if outcome is None:
        return lambda uniforms: mean + sd * standard_normal(uniforms)
    return partial(outcome.quantile, *outcome.parameters(mean, sd**2))


def correlated_means(mean: Floats, covariance: Floats) -> Maker:
    variances, directions = np.linalg.eigh(covariance)
    factor = directions * np.sqrt(np.maximum(variances, 0.0))
    # Unlike a matrix product, einsum rounds a row in the same way however many rows there are.
    return lambda uniforms: mean + np.einsum("rj,ij->ri", standard_normal(uniforms), factor)
