"""When a search is reviewed and refitted, and the extra observations that a wary policy takes."""

import math
from typing import NamedTuple

import numpy as np

from nextbest.beliefs.base import Belief
from nextbest.beliefs.history import History
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Floats, Ints
from nextbest.numerics.jit import kernel, record
from nextbest.numerics.tree import NOBODY
from nextbest.study.plan import Plan

_BETWEEN_REFITS = 0.15  # as shares of the results so far
_BETWEEN_REVIEWS = 1 / 32
_RESCORED_PER_RESULT = 512  # at most, on average
_WARINESS = 1.6  # everyone gets the square root of the average count over this
_INSURANCE = 3.0  # times the square root of the results beyond one each
_SPARED_INSURANCE = 1 / 6  # or this share of them, where features leave results to spare

# Positions in `Schedule.marks`.
NEXT_REFIT, _FEWEST, _WAS_INSURED, SPARED = range(4)  # the last counts alternatives that need no first result


@record
class Schedule(NamedTuple):
    first_stage: Floats  # the observations that each alternative gets before the policy has a say
    opening: int
    is_wary: bool
    insures: bool
    has_rules: bool
    marks: Ints

    def take_stock(self, belief: Belief, goal: Goal, history: History, need: Floats) -> int:
        """A review, short of the stopping rules and the new plan. Returns how many results may pass before the next."""
        observed, size = int(history.extent[0]), len(need)
        if observed >= self.marks[NEXT_REFIT]:
            hurried = belief.refit(history)
            self.marks[NEXT_REFIT] = observed + (1 if hurried else int(_BETWEEN_REFITS * observed))
        # A few results can mislead far more than a normal tail allows, so everyone gets more as results mount.
        fewest = int(math.sqrt(observed / size) / _WARINESS)
        raised = self.is_wary and fewest > self.marks[_FEWEST]
        if raised:
            self.marks[_FEWEST] = fewest
        repeats = observed - size + self.marks[SPARED]
        insured = self.insures and belief.skew[0] < 0 and repeats > 0
        if self.has_rules or raised or insured or self.marks[_WAS_INSURED]:
            goal.reset(belief.mean)
            _restate(self.first_stage, float(self.marks[_FEWEST]), need)
        if insured:
            # Where rare results are very bad, an alternative leads until its first one. Only numbers can expose it.
            is_spared = self.marks[SPARED] > 0
            for side in goal.edge():
                if side != NOBODY:
                    need[side] = max(_INSURANCE * math.sqrt(repeats), _SPARED_INSURANCE * repeats * is_spared)
        self.marks[_WAS_INSURED] = insured
        # A review looks at every alternative, and none is needed while the first stage lasts.
        patience = max(int(_BETWEEN_REVIEWS * observed), min(observed, size) // 16, size // _RESCORED_PER_RESULT, 1)
        return max(patience, (self.opening - observed) * 3 // 4)


@kernel
def _restate(first_stage: Floats, fewest: float, need: Floats) -> None:
    for alternative in range(len(need)):
        need[alternative] = first_stage[alternative] = max(first_stage[alternative], fewest)


def new_schedule(plan: Plan, belief: Belief, first_stage: Floats, has_rules: bool) -> Schedule:
    model, is_wary = plan.model, plan.policy.is_wary
    return Schedule(
        first_stage=first_stage,
        opening=int(first_stage.sum()),
        is_wary=is_wary and bool(model.learns_noise or belief.skew[0]),
        insures=is_wary and model.learns_noise and plan.size < model.size,
        has_rules=has_rules,
        marks=np.zeros(4, np.int64),
    )
