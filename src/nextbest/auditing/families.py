"""What an audit must know of each kind of outcome: where to look, and how to make up results. In its own units."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from nextbest.numerics.arrays import Floats

Tallied = list[tuple[float, int]]  # values, each with how often it came


@dataclass(frozen=True)
class Family:
    centre: float
    lowest: float
    highest: float
    noise_sd: Callable[[Any], Any]  # at a mean
    vagueness: float  # the default prior's sd, in those of the noise
    results: Callable[[int, float, float], Tallied]  # an even number of them, with about this average and spread
    draw: Callable[[np.random.Generator, float, float], float]  # at a mean and a noise sd
    draw_source: str
    endless: float = 5000.0  # observations that are as good as knowing

    def clip(self, means: Floats) -> Floats:
        return np.asarray(np.minimum(np.maximum(means, self.lowest), self.highest))

    def reflect(self, means: Floats) -> Floats:
        """Bring means into range without making any two equal."""
        return self.clip(2 * self.clip(means) - means)


def rounded(value: float, scale: float, digits: int) -> float:
    """To that many more places than the first digit of `scale`."""
    return round(float(value), digits - math.floor(math.log10(scale))) + 0.0


def _either_side(count: int, average: float, spread: float) -> Tallied:
    middle, step = rounded(average, spread, 1), rounded(spread, spread, 1)
    return [(rounded(middle + side * step, spread, 1), count // 2) for side in (-1, 1)]


def _whole_numbers(count: int, average: float, spread: float) -> Tallied:
    low, high = divmod(round(count * average), count)
    return [(value, times) for value, times in ((low, count - high), (low + 1, high)) if times]


def _durations(count: int, average: float, spread: float) -> Tallied:
    return _either_side(count, average, average / 2)


FAMILIES = {
    "real": Family(
        centre=0.0,
        lowest=-math.inf,
        highest=math.inf,
        noise_sd=np.ones_like,
        vagueness=100.0,
        results=_either_side,
        draw=lambda rng, mean, sd: rng.normal(mean, sd),
        draw_source="rng.normal(truth[x], noise_sd[x])",
        endless=math.inf,
    ),
    "binary": Family(
        centre=0.5,
        lowest=1e-3,
        highest=1 - 1e-3,
        noise_sd=lambda mean: np.sqrt(mean * (1 - mean)),
        vagueness=0.5,
        results=_whole_numbers,
        draw=lambda rng, mean, sd: float(rng.random() < mean),
        draw_source="rng.random() < truth[x]",
    ),
    "count": Family(
        centre=4.0,
        lowest=1e-3,
        highest=math.inf,
        noise_sd=np.sqrt,
        vagueness=2.0,
        results=_whole_numbers,
        draw=lambda rng, mean, sd: float(rng.poisson(mean)),
        draw_source="rng.poisson(truth[x])",
    ),
    "duration": Family(
        centre=1.0,
        lowest=1e-9,
        highest=math.inf,
        noise_sd=np.abs,
        vagueness=1.0,
        results=_durations,
        draw=lambda rng, mean, sd: rng.exponential(mean),
        draw_source="rng.exponential(truth[x])",
    ),
}
