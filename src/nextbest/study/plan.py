"""Everything about a search but its data."""

import math
from dataclasses import dataclass

from nextbest.beliefs.base import Model
from nextbest.beliefs.menu import Menu
from nextbest.goals.base import Goal
from nextbest.goals.cut import new_cut
from nextbest.numerics.arrays import Flags
from nextbest.policies.catalogue import Policy


@dataclass(frozen=True)
class Plan:
    """Values are oriented so that larger is better."""

    model: Model
    policy: Policy
    size: int  # of the choice
    floor: float
    seed: int
    budget: float = math.inf  # in trials, or with a menu in cost
    menu: Menu | None = None

    def new_goal(self, eligible: Flags) -> Goal:
        return new_cut(self.size, self.floor, eligible)
