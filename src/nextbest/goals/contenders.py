"""A posterior under features, for reporting: each one's own distribution, and how the contenders move together."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar, cast

import numpy as np
from scipy.special import ndtr

from nextbest.beliefs.base import Belief, Judge
from nextbest.beliefs.marginals import Marginals
from nextbest.features.forecast import Forecast, threads_for
from nextbest.features.learner import Learner
from nextbest.features.model import FeatureModel
from nextbest.features.taming import Taming
from nextbest.goals.aim import Aim, mirrored
from nextbest.goals.base import Goal
from nextbest.goals.odds import CutJudge
from nextbest.numerics.arrays import Flags, Floats, Ints

Verdict = TypeVar("Verdict")

_OUT_OF_REACH = 5.0  # standard deviations
_MOST_CONTENDERS, _MOST_ANCHORS = 10_000, 300
_MOST_ARITHMETIC = 1e11
_DRAWN_VALUES = 3_000_000
_MOST_MOVING = 1000
_KNOTS = np.linspace(-_OUT_OF_REACH, _OUT_OF_REACH, 31)


@dataclass(frozen=True)
class Contenders:
    marginals: Marginals
    forecast: Forecast
    choosable: Flags | None
    taming: Taming
    is_measured: Flags  # the others' figures come from the forecast alone, and so are tamed
    averages: Floats  # of the main test's results

    @cached_property
    def mean(self) -> Floats:
        return np.where(self.is_measured, self.marginals.mean, self.taming.wild(self.marginals.mean))

    @property
    def sd(self) -> Floats:
        return self.marginals.sd

    @property
    def has_scale(self) -> bool:
        return self.marginals.has_scale

    def interval(self, alternatives: Ints, level: float) -> tuple[Floats, Floats]:
        ends = np.array(self.marginals.interval(alternatives, level))
        low, high = np.where(self.is_measured[alternatives], ends, self.taming.wild(ends))
        return low, high

    def judged_by(self, judge: Judge[Verdict]) -> Verdict:
        """By joint draws of those within reach of the choice, or of the nearest few thousand of them."""
        assert isinstance(judge, CutJudge)
        chosen, rivals = np.flatnonzero(judge.chosen), np.flatnonzero(judge.rivals)
        has_room = len(chosen) < judge.size
        sd = np.sqrt(self.marginals.own_variance + (self.marginals.common_variance if judge.floor > -np.inf else 0.0))
        weakest = (self.marginals.mean - 2 * sd)[chosen].min(initial=np.inf)
        gap = max(min(weakest, judge.floor if has_room else np.inf), judge.floor) - self.marginals.mean[rivals]
        distance = gap / np.maximum(sd[rivals], 1e-100)
        near = rivals[np.argsort(distance)][: max(int((distance < _OUT_OF_REACH).sum()), 1)]
        most = int(np.clip(_MOST_ARITHMETIC / max(self.forecast.conditioned.width, 1) ** 2, 1000, _MOST_CONTENDERS))
        if not self.has_scale or not len(chosen) or len(chosen) > most or (has_room and len(near) > most):
            return cast(Verdict, judge.of_marginals(self.marginals))
        members = np.concatenate([chosen, near[:most]])
        among = replace(
            judge, chosen=judge.chosen[members], rivals=judge.rivals[members], size=min(judge.size, len(members))
        )
        with threads_for(len(self.forecast.evidence)):
            odds = among.of_draws(self._draws(members, sd[members]))
        return cast(Verdict, judge.allowing_for(self.marginals.rival, odds))

    def _draws(self, members: Ints, sd: Floats) -> Floats:
        """Correlations are exact among the first few hundred. The rest move with those, and otherwise alone."""
        conditioned, points = self.forecast.conditioned, self.forecast.points(members)
        scale = 1 / np.sqrt(np.maximum(conditioned.paired(points, points), 1e-12))
        anchors = np.flatnonzero(sd)[:_MOST_ANCHORS]
        correlation = conditioned.covariance(points, points.take(anchors)) * scale[:, None] * scale[anchors]
        variances, directions = np.linalg.eigh(correlation[anchors])
        kept = variances > 1e-6
        loadings = correlation @ (directions[:, kept] / np.sqrt(variances[kept]))
        alone = np.sqrt(np.maximum(1 - (loadings**2).sum(axis=1), 0.0))
        rng, pairs = np.random.default_rng(0), int(np.clip(_DRAWN_VALUES // len(members) // 2, 200, 10_000))
        deviations = rng.standard_normal((pairs, loadings.shape[1])) @ loadings.T
        deviations += alone * rng.standard_normal((pairs, len(members)))
        if self.forecast.link is not None:
            return self._skewed(members, sd, np.concatenate([deviations, -deviations]))
        dof = float(np.clip(np.median(self.marginals.dof[members[:_MOST_ANCHORS]]), 2.0, 1e6))
        deviations *= sd * np.sqrt(dof / rng.chisquare(dof, (pairs, 1)))
        return np.asarray(self.marginals.mean[members] + np.concatenate([deviations, -deviations]))

    def _skewed(self, members: Ints, sd: Floats, deviations: Floats) -> Floats:
        """The same quantiles of each one's own distribution, interpolated because they are slow."""
        marginals, last = self.marginals, len(_KNOTS) - 1
        known = marginals.shape.quantile(marginals.mean[members], sd**2, marginals.dof[members], ndtr(_KNOTS)[:, None])
        place = np.interp(deviations, _KNOTS, np.arange(last + 1))
        knot, column = np.minimum(place.astype(int), last - 1), np.arange(len(members))
        return np.asarray(known[knot, column] + (place - knot) * np.diff(known, axis=0)[knot, column])


def contenders_posterior(model: FeatureModel, belief: Belief, learner: Learner, eligible: Flags) -> Contenders:
    real, marginals = learner.real, model.sites.marginals(belief)
    has_scale = learner.has_scale or model.sites.knows_scale(belief)
    # Every scale comes from the results, so few results mean heavy tails.
    dof = np.minimum(marginals.dof, max(len(real) + real.repeats.sum() - 1, 2.0))
    is_measured = belief.tally.taken > 0
    choosable = is_measured if model.is_exact and (is_measured & eligible).any() else None
    marginals = replace(marginals, has_scale=has_scale, dof=dof)
    return Contenders(marginals, learner.forecast, choosable, learner.taming, is_measured, belief.tally.average)


def expected_gain(
    aim: Aim, belief: Belief, goal: Goal, members: Ints, moves: Floats, in_hand: tuple[Flags, Flags] | None
) -> float:
    """Of trials that each move the `members`' means by a row of `moves` times a standard normal.

    `in_hand` is which alternatives can be chosen before and after, unless all can.
    """
    eligible, at_once = goal.eligible, 0.0
    if in_hand is not None:
        eligible = eligible & in_hand[1]
        before, after = (np.sort(belief.mean[eligible & among])[::-1][: goal.size] for among in in_hand)
        places = len(after) if goal.floor > -np.inf else len(before)
        before = np.append(before, np.full(places - len(before), goal.floor))
        at_once = float((np.maximum(after[:places], goal.floor) - np.maximum(before, goal.floor)).sum())
    reach = np.sqrt((moves**2).sum(axis=0)) * eligible[members]
    moving = np.flatnonzero(reach)
    gaps = np.abs(belief.mean[members[moving]] - max(belief.mean[goal.edge()[0]], goal.floor))
    moving = moving[np.argsort(gaps / reach[moving])[:_MOST_MOVING]]
    if not len(moving):
        return at_once

    def drawn(pairs: int) -> Floats:
        return mirrored(np.random.default_rng(0).standard_normal((pairs, len(moves))) @ moves[:, moving])

    return at_once + max(aim.gain(belief, eligible, members[moving], drawn), 0.0)
