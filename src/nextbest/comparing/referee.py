"""Makes a search's final choice, and says how far it truly falls short.

A choice is a row of flags: over the alternatives (the links, for a route), or over a `Decision`'s decisions.
"""

import math
from dataclasses import replace

import numpy as np

from nextbest.comparing.worlds import Worlds
from nextbest.goals.base import Goal
from nextbest.goals.decision_aim import DecisionAim
from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.jit import kernel
from nextbest.study.plan import Plan
from nextbest.study.search import Results, Search
from nextbest.study.searches import start_search

_ROUNDING = 1e-12


class Referee:
    def __init__(self, plan: Plan, worlds: Worlds) -> None:
        self._everyone = np.ones(plan.model.size, np.bool_)
        self._goal = plan.new_goal(self._everyone)
        self._decisions = replace(plan.aim, names=None) if isinstance(plan.aim, DecisionAim) else None
        truths = worlds.sign * worlds.mean
        self._best = self.choices(truths)
        if self._decisions:
            self._worth = self._decisions.payoffs(truths)
        else:  # an empty place is worth the floor
            self._worth = truths - plan.floor if plan.floor > -math.inf else truths

    def losses(self, chosen: Flags) -> Floats:
        """Of one choice in each world. A choice that ties with the best loses exactly 0."""
        parts = self._worth * (self._best.astype(float) - chosen)
        loss = parts.sum(axis=1)
        return np.where(loss > _ROUNDING * np.abs(parts).sum(axis=1), loss, 0.0)

    def choices(self, means: Floats) -> Flags:
        """The best choice under each row of means."""
        if self._decisions:
            payoffs = self._decisions.payoffs(means)
            return np.asarray(payoffs.argmax(axis=1)[:, None] == np.arange(payoffs.shape[1]))
        chosen = np.zeros(means.shape, np.bool_)
        _mark_choices(self._goal, means.shape[1], means.flatten(), chosen.ravel())
        return chosen

    def choice(self, search: Search) -> Flags:
        """As in a result: what a guarantee certifies, or the best under a pooled fit to all the observations."""
        places = np.arange(self._best.shape[1])
        if search.stop is not None and search.stop.certified is not None:
            return np.isin(places, search.stop.certified)
        final = refitted(search)
        counts, posterior = final.counts(), final.posterior()
        if self._decisions:  # whose payoffs need not be linear in the means
            decision = self._decisions.choose(posterior, self._everyone, counts, 0.0, None).wholes[0].label
            return np.asarray(places == decision)
        choosable = posterior.choosable
        mean = posterior.mean if choosable is None else np.where(choosable, posterior.mean, -math.inf)
        return np.asarray(self.choices(mean[None])[0])


def refitted(search: Search) -> Search:
    final = start_search(replace(search.plan, policy=replace(search.plan.policy, pooled=True)))
    columns = {name: getattr(search.history, name)[: search.observed] for name in Results._fields if name != "test"}
    final.load(Results(**columns, test=np.zeros(search.observed, np.int64)), replay=False)
    return final


@kernel
def _mark_choices(goal: Goal, size: int, means: Floats, chosen: Flags) -> None:
    """The rows come end to end, so that one row is of the same type as many."""
    for start in range(0, len(means), size):
        mean = means[start : start + size]
        goal.reset(mean)
        for alternative in range(size):
            chosen[start + alternative] = goal.chosen(mean, alternative)
