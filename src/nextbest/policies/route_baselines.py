"""Measure the least known link of one route: the best by the estimates (exploitation), or by a draw (Thompson).

Exploitation does not converge, since it never leaves a route that looks best. Thompson sampling does, slowly.
"""

from typing import NamedTuple

from nextbest.beliefs.base import Belief
from nextbest.goals.route import Routing
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import record
from nextbest.numerics.paths import explore, trace
from nextbest.policies.base import Turn


@record
class LeastKnownOfRoute(NamedTuple):
    draws: bool

    def fill(self, belief: Belief, goal: Routing, turn: Turn, scores: Floats) -> None:
        network, reach = goal.network, goal.survey.rerun
        if self.draws:
            belief.draw(turn.stream, scores)
        for link in range(len(scores)):
            scores[link] = goal.cost_at(link, scores[link] if self.draws else belief.mean[link])
        explore(network.forward, scores, network.source, network.target, scores[:0], reach)
        for link in range(len(scores)):
            scores[link] = -1.0 - belief.tally.taken[link] - turn.luck[link]
        for link in reach.settled[: trace(network, reach, reach.settled)]:
            scores[link] = belief.variance[link]
