"""Everything about a search but its data."""

import math
from dataclasses import dataclass

from nextbest.beliefs.base import Model
from nextbest.beliefs.menu import Menu
from nextbest.goals.aim import Aim
from nextbest.goals.base import Goal
from nextbest.goals.cut_aim import CutAim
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
    own_aim: Aim | None = None  # of a goal that `size` and `floor` do not describe

    @property
    def aim(self) -> Aim:
        return self.own_aim or CutAim(self.size, self.floor)

    def new_goal(self, eligible: Flags) -> Goal:
        return self.aim.new_goal(eligible)
