"""The general policy: a look-ahead that counts what later periods teach for free.

Each draw from the belief has its own peak, and a regret if today's best input is played instead. That regret is taken
to fall in proportion to the variance of the difference between the two inputs' payoffs, which is exact in Wang's
model. The variance falls with this period's observation, and then with those of later periods, which are taken to be
at today's best input or, some of the time, at the draws' peaks. The policy maximises this period's expected payoff
plus the regret that its observation saves in all later periods.

The knowledge gradient is the same sum with no later observations, which is why it explores too much.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from nextbest.numerics.arrays import Floats
from nextbest.tuning.general.basis import SLOPE, Basis, as_payoffs, features
from nextbest.tuning.general.peaks import survey
from nextbest.tuning.general.posterior import Posterior
from nextbest.tuning.history import Evidence
from nextbest.tuning.space import Space

_DRAWS = 128
MOST_DRAWS = 2048
_WANDERING = 0.7  # the share of later periods taken to be at the draws' peaks, at first
_SETTLING = 10  # periods per input after which that share has halved: exploring put off for so long will not happen
_WANDERING_AT_EDGE = 0.03  # an input held at its bound does not move with the belief
_SPAN_ENDS = np.linspace(0, 1, 6)  # later periods are summed in a few runs of geometrically growing length
_STRETCHES = (0.3, 0.6, 1.0, 1.6)


class Draws(NamedTuple):
    """Responses drawn from the belief, and their peaks."""

    levels: Floats  # (level, input): the allowed inputs that were searched, of which the first is the best known
    root: Floats  # root @ root.T is the covariance
    weights: Floats  # (draw, column)
    peaks: Floats  # (draw, input)


@lru_cache(maxsize=8)
def _normals(seed: int, size: int) -> Floats:
    """Standard normal rows in opposite pairs. Each period reads its own stretch, which is cheaper than drawing anew."""
    half = np.random.default_rng(seed).standard_normal((MOST_DRAWS // 2, size))
    return np.hstack([half, -half]).reshape(MOST_DRAWS, size)


def draw(basis: Basis, belief: Posterior, count: int, seed: int, period: int) -> Draws:
    """Draw with a root that changes continuously with the belief, so that rounding cannot reshuffle the draws."""
    variances = belief.covariance.diagonal()
    jitter = 1e-10 * variances + 1e-20 * belief.noise_sd**2
    root = np.asarray(np.linalg.cholesky(belief.covariance + np.diag(jitter)), dtype=np.float64)
    first = period * (count + 2) % (MOST_DRAWS - count + 2)
    weights = belief.mean + _normals(seed, basis.size)[first : first + count] @ root.T
    levels, peaks = survey(basis, belief.mean[None], weights)
    return Draws(levels, root, weights, peaks)


def choose(space: Space, basis: Basis, belief: Posterior, evidence: Evidence, seed: int) -> Floats:
    """The input for the next period, when at least one more follows it."""
    levels, root, weights, peaks = draw(basis, belief, _DRAWS, seed, len(evidence.outputs))
    candidates = _candidates(space, levels, peaks)
    pending = evidence.inputs[np.isnan(evidence.outputs)]
    count, inputs = len(candidates), np.concatenate([candidates, peaks, pending])
    observed = features(basis, inputs)
    payoffs = as_payoffs(basis, inputs, observed)
    payoffs = payoffs - payoffs[0]

    # In coordinates where the belief is standard normal, the regret is trace(stakes @ covariance).
    differences = payoffs[count : count + _DRAWS]
    regrets = np.maximum(np.vecdot(differences, weights), 0.0)
    directions = differences @ root
    shares = regrets / _DRAWS / np.maximum(np.vecdot(directions, directions), 1e-300)
    stakes = (directions.T * shares) @ directions
    lessons = observed @ (root / belief.noise_sd)
    if len(pending):
        awaited = lessons[count + _DRAWS :]
        narrowing = np.linalg.inv(np.linalg.cholesky(np.eye(basis.size) + awaited.T @ awaited))
        lessons, stakes = lessons @ narrowing.T, narrowing @ stakes @ narrowing.T

    periods, wandering = evidence.left - 1.0, _WANDERING / (1 + len(evidence.outputs) / (_SETTLING * space.size))
    if belief.drift_variance:
        # What is learnt now is stale once drift has added twice the regret that there is today.
        added = belief.drift_variance * shares @ (differences[:, 1 + SLOPE : basis.first_pair : basis.block] ** 2)
        periods = min(periods, max(2 * regrets.mean() / max(added.sum(), 1e-300), 1.0))
    # The other bound may hide a higher peak, unless this is profit from a falling demand.
    if math.isnan(basis.unit_cost) and space.at_edge(levels[0]).all():
        wandering = min(wandering, _WANDERING_AT_EDGE)
    saved = _regret_saved(lessons[:count], lessons[count : count + _DRAWS], stakes, periods, wandering)
    return np.array(candidates[np.argmax(payoffs[:count] @ belief.mean + saved)])


def _candidates(space: Space, levels: Floats, peaks: Floats) -> Floats:
    """The best input first, then changes to one input at a time, then moves towards the draws' peaks."""
    if space.size == 1:
        return levels
    best = levels[0]
    along = [np.where(axis, levels, best) for axis in np.eye(len(best), dtype=np.bool_)]
    return space.snap(np.vstack([*along, *(best + stretch * (peaks - best) for stretch in _STRETCHES)]))


def _regret_saved(lessons: Floats, at_peaks: Floats, stakes: Floats, periods: float, wandering: float) -> Floats:
    """Each row of `lessons` adds its outer product to the precision. The first is the best input's."""
    free = (1 - wandering) * lessons[0] * lessons[0, :, None] + wandering / len(at_peaks) * at_peaks.T @ at_peaks
    rates, vectors = np.linalg.eigh(free)
    ends = (periods + 1) ** _SPAN_ENDS
    waits = np.maximum(np.sqrt(ends[1:] * ends[:-1]) - 1.5, 0.0)
    variances = 1 / (1 + waits[:, None, None] * np.maximum(rates, 0.0))  # (span, 1, mode)
    lessons = lessons @ vectors
    moves = lessons * variances
    saved = np.vecdot(moves @ (vectors.T @ stakes @ vectors), moves) / (1 + variances[:, 0] @ (lessons**2).T)
    return np.asarray((ends[1:] - ends[:-1]) @ saved)
