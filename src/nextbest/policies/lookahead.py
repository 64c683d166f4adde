"""The value of trials under a joint belief, in logarithms, for arrays of candidates."""

import math

from nextbest.beliefs.gain import best_run, normal_log_rate
from nextbest.goals.cut import Cut
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import kernel
from nextbest.numerics.special import log_add, log_overshoot

_NODES, _FARTHEST = 25, 3.6  # of a cheap result's surprise, in standard deviations


@kernel
def log_value(lead: float, variance: float, noise: float, most: float) -> float:
    """Per result, of one alternative taken alone, whose mean is `lead` above its bar.

    A `noise` of NaN is for exact results where only measured alternatives can be chosen. The knowledge gradient is
    then the expected improvement.
    """
    if not math.isnan(noise):
        return normal_log_rate(abs(lead), max(variance, 0.0), noise, most)
    beyond = log_overshoot(abs(lead), math.sqrt(max(variance, 0.0)), math.inf)
    return log_add(beyond, math.log(lead)) if lead > 0.0 else beyond


@kernel
def log_values(lead: Floats, variance: Floats, noise: Floats, most: float, values: Floats) -> None:
    for row in range(len(values)):
        values[row] = log_value(lead[row], variance[row], noise[row], most)


@kernel
def log_correlated_gains(
    goal: Cut, mean: Floats, covariance: Floats, trials: Floats, most: float, slope: Floats, gains: Floats
) -> None:
    """The knowledge gradient per result (Frazier, Powell and Dayanik 2009), of one result or of a run of up to `most`.

    A row of `covariance` is a trial's with each of the goal's alternatives. A row of `trials` has its variance, its
    noise and its alternative's distance from its bar, which sets the length of the run.
    """
    goal.reset(mean)
    for row in range(len(gains)):
        variance, noise, gap = trials[row, 0], trials[row, 1], trials[row, 2]
        gains[row] = -math.inf
        if variance <= 0.0:
            continue
        longest = best_run(gap, variance, noise, most)
        for turn in range(2 if longest > 1.5 else 1):
            run = longest if turn else 1.0
            scale = 1.0 / math.sqrt(variance + noise / run)
            for line in range(len(mean)):
                slope[line] = scale * covariance[row, line]
            gains[row] = max(gains[row], goal.log_gain_along(mean, slope) - math.log(run))


@kernel
def log_screening_rates(trials: Floats, most: float, outcomes: Floats, rates: Floats) -> None:
    """The gain per cost of a cheap test, followed by the main one only where its result is promising.

    A cheap result seldom changes the decision itself, so its own knowledge gradient misses most of its worth. A row of
    `trials` has the lead, variance and noise of `log_value`, how far the result moves the mean, and the two costs.
    """
    step = 2.0 * _FARTHEST / (_NODES - 1)
    for row in range(len(rates)):
        lead, variance, noise, move = trials[row, 0], trials[row, 1], trials[row, 2], trials[row, 3]
        highest = -math.inf
        for node in range(_NODES):
            outcomes[node] = log_value(lead + move * (node * step - _FARTHEST), variance - move * move, noise, most)
            highest = max(highest, outcomes[node])
        rate = 0.0
        for _ in range(6 if highest > -math.inf else 0):  # going on pays where it beats the rate of the whole plan
            gain = chance = 0.0
            for node in range(_NODES):
                value = math.exp(outcomes[node] - highest)
                if value >= rate * trials[row, 5]:
                    weight = step * math.exp(-0.5 * (node * step - _FARTHEST) ** 2) / math.sqrt(2.0 * math.pi)
                    gain, chance = gain + weight * value, chance + weight
            rate = gain / (trials[row, 4] + chance * trials[row, 5])
        rates[row] = highest + math.log(rate) if rate > 0.0 else -math.inf
