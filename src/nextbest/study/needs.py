"""The observations that come before a policy's own choices: a first stage, and the extra ones of a wary policy."""

import math
from typing import NamedTuple

import numpy as np

from nextbest.beliefs.base import Belief
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Floats, Ints
from nextbest.numerics.jit import record
from nextbest.numerics.tree import NOBODY
from nextbest.study.plan import Plan

_WARINESS = 1.6  # everyone gets the square root of the average count over this
_INSURANCE = 3.0  # times the square root of the results beyond one each
_SPARED_INSURANCE = 1 / 6  # or this share of them, where features leave results to spare
_WORTH_A_REPEAT = 20  # results, after which one more spent on the leader costs little

_FEWEST, _WAS_INSURED = range(2)  # positions in `Needs.marks`


@record
class Needs(NamedTuple):
    first_stage: Floats  # the observations that each alternative gets before the policy has a say
    is_wary: bool
    insures: bool
    has_rules: bool
    marks: Ints

    def restate(self, belief: Belief, goal: Goal, observed: int, spared: int, need: Floats) -> None:
        """At a review, bring the quota's `need` up to date. `spared` alternatives can do without a first result."""
        # A few results can mislead far more than a normal tail allows, so everyone gets more as results mount.
        fewest = int(math.sqrt(observed / len(need)) / _WARINESS)
        raised = self.is_wary and fewest > self.marks[_FEWEST]
        if raised:
            self.marks[_FEWEST] = fewest
        repeats = observed - len(need) + spared
        insured = self.insures and belief.skew[0] < 0 and repeats > 0
        confirms = self.insures and _WORTH_A_REPEAT <= observed < 2 * len(need) and not spared
        if self.has_rules or raised or insured or confirms or self.marks[_WAS_INSURED]:
            goal.reset(belief.mean)
            for alternative in range(len(need)):
                self.first_stage[alternative] = max(self.first_stage[alternative], float(self.marks[_FEWEST]))
                need[alternative] = self.first_stage[alternative]
        if confirms and observed >= self.first_stage.sum():
            # One far result is a rare alternative or rare noise, and only a second can tell which.
            leader = goal.edge()[0]
            if leader != NOBODY and belief.tally.observed[leader]:
                need[leader] = max(need[leader], 2.0)
        if insured:
            # Where rare results are very bad, an alternative leads until its first one. Only numbers can expose it.
            for side in goal.edge():
                if side != NOBODY:
                    need[side] = max(_INSURANCE * math.sqrt(repeats), _SPARED_INSURANCE * repeats * (spared > 0))
        self.marks[_WAS_INSURED] = insured or confirms


def new_needs(plan: Plan, belief: Belief, first_stage: Floats, has_rules: bool) -> Needs:
    model, is_wary = plan.model, plan.policy.is_wary
    return Needs(
        first_stage=first_stage,
        is_wary=is_wary and bool(model.learns_noise or belief.skew[0]),
        insures=is_wary and model.learns_noise and plan.size < model.size,
        has_rules=has_rules,
        marks=np.zeros(2, np.int64),
    )
