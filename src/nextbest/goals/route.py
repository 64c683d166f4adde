"""Choose the route whose links' means have the highest total. A link's cost is its mean, negated."""

import math
from typing import NamedTuple

import numpy as np

from nextbest.beliefs.base import Belief
from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.jit import record
from nextbest.numerics.paths import Network, Survey, new_survey, take_survey
from nextbest.numerics.tree import NOBODY


@record
class Routing(NamedTuple):
    """The survey is taken when it is first needed, so that a batch of results costs one."""

    network: Network
    survey: Survey
    cost: Floats
    eligible: Flags  # the links that are open
    is_current: Flags
    least: float  # of a cost: 0 where there are cycles, which a negative one would make endless
    size: int = 1
    floor: float = -math.inf

    def reset(self, mean: Floats) -> None:
        for link in range(len(mean)):
            self.cost[link] = self.cost_at(link, mean[link])
        self.is_current[0] = False

    def cost_at(self, link: int, value: float) -> float:
        return max(-value, self.least) if self.eligible[link] else math.inf

    def update(self, mean: Floats, alternative: int) -> None:
        """One result can move every mean, through a learnt bias."""
        self.reset(mean)

    def resurvey(self) -> None:
        if not self.is_current[0]:
            take_survey(self.network, self.cost, self.survey)
            self.is_current[0] = True

    def chosen(self, mean: Floats, alternative: int) -> bool:
        self.resurvey()
        return bool(self.survey.is_used[alternative])

    def bar(self, alternative: int) -> float:
        self.resurvey()
        cost, gap = self.cost[alternative], self.survey.gap[alternative]
        return float(-cost - gap if self.survey.is_used[alternative] else gap - cost if gap < math.inf else gap)

    def edge(self) -> tuple[int, int]:
        self.resurvey()
        gap, inside, outside = self.survey.gap, NOBODY, NOBODY
        for link in range(len(gap)):
            if self.survey.is_used[link]:
                inside = link if inside == NOBODY or gap[link] < gap[inside] else inside
            elif gap[link] < (math.inf if outside == NOBODY else gap[outside]):
                outside = link
        return inside, outside

    def log_gain_along(self, mean: Floats, slope: Floats) -> float:
        """Never asked for: a route takes independent beliefs only."""
        return -math.inf

    def log_gain_of(self, belief: Belief, alternative: int, observations: float) -> float:
        return belief.log_gain(self, alternative, observations)

    def log_rate_of(self, belief: Belief, alternative: int, most: float) -> float:
        return belief.log_rate(self, alternative, most)


def new_routing(network: Network, eligible: Flags) -> Routing:
    size, least = len(eligible), -math.inf if len(network.forward.order) else 0.0
    return Routing(network, new_survey(network, size), np.zeros(size), eligible, np.zeros(1, np.bool_), least)
