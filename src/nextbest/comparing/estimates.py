"""Means over replications with their 95% intervals, and the observations that one policy needs to match another."""

import math

import numpy as np

from nextbest.goals.aim import LEVEL
from nextbest.numerics.arrays import Flags, Floats

Interval = tuple[float, float]


def _quantile(dof: float) -> float:
    from scipy import special

    return float(special.stdtrit(dof, (1 + LEVEL) / 2))


def mean_and_interval(values: Floats) -> tuple[float, Interval]:
    mean, count = float(values.mean()), len(values)
    reach = _quantile(count - 1) * float(values.std(ddof=1)) / math.sqrt(count) if count > 1 else math.inf
    return mean, (mean - reach, mean + reach)


def share_and_interval(flags: Flags) -> tuple[float, Interval]:
    """Wilson's interval, which has a width even when every replication agrees."""
    share, extra = float(flags.mean()), _quantile(1e12) ** 2 / len(flags)
    centre, reach = share + extra / 2, math.sqrt(extra * (share * (1 - share) + extra / 4))
    return share, (max((centre - reach) / (1 + extra), 0.0), min((centre + reach) / (1 + extra), 1.0))


def needed_to_match(observations: Floats, losses: Floats, target: Floats) -> tuple[float, Interval]:
    """Where a curve of losses, with a row for each mean number of `observations`, first falls to the `target` losses.

    The interval holds the numbers at which the paired difference could be 0. Nothing is extrapolated: a curve that
    starts below the target gives its first number, and one that stays above it gives ∞.
    """
    level = float(target.mean())
    gaps = np.array([(mean, *ends) for mean, ends in map(mean_and_interval, losses - target)]).T
    estimate, low, high = (_crossing(observations, gap, level) for gap in gaps)
    return estimate, (0.0 if gaps[1, 0] <= 0 else min(low, float(observations[-1])), high)


def _crossing(observations: Floats, gaps: Floats, level: float) -> float:
    """Losses fall roughly as a power of the observations, so both are interpolated in logarithms."""
    reached = np.flatnonzero(gaps <= 0)
    if not len(reached) or not reached[0]:
        return float(observations[0]) if len(reached) else math.inf
    (fewer, more), (above, below) = (column[reached[0] - 1 :][:2].tolist() for column in (observations, gaps))
    if level + below > 0:
        above, below = math.log1p(above / level), math.log1p(below / level)
    return float(fewer * (more / fewer) ** (above / (above - below)) if fewer else more)
