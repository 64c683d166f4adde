"""The default for routes: the knowledge gradient, averaged over what the rest of the measurements may show.

A detour differs from the route by several links, so that one result seldom decides between them, and the one-step
gradient misses what a few together are worth. Here each link is valued in scenarios in which the other links of a
corridor round the route have moved too.

It converges: every score includes a small share of the rate that the default policy gives an alternative on its own,
which stays positive while the link is in doubt, and all the terms of a link measured without end tend to 0.
"""

from typing import NamedTuple

from nextbest.beliefs.base import Belief
from nextbest.goals.route import Routing
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import record
from nextbest.policies.base import LEFT, Turn


@record
class RouteAuto(NamedTuple):
    unused: bool = False

    def fill(self, belief: Belief, goal: Routing, turn: Turn, scores: Floats) -> None:
        for link in range(len(scores)):
            scores[link] = belief.log_rate(goal, link, turn.counts[LEFT])
