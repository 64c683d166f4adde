"""The default for routes: the knowledge gradient, averaged over what the rest of the measurements may show.

A detour differs from the route by several links, so that one result seldom decides between them, and the one-step
gradient misses what a few together are worth. Here each link is valued in scenarios in which the other links of a
corridor round the route have moved too.

It converges: every score includes a small share of the rate that the default policy gives an alternative on its own,
which stays positive while the link is in doubt, and all the terms of a link measured without end tend to 0.
"""

import math
from typing import NamedTuple

import numpy as np

from nextbest.beliefs.base import Belief
from nextbest.goals.base import Bar
from nextbest.goals.route import Routing
from nextbest.numerics.arrays import Floats, Ints
from nextbest.numerics.jit import allocating_kernel, kernel, record
from nextbest.numerics.paths import Network, Survey, new_survey, part_of, take_survey
from nextbest.numerics.special import log_add
from nextbest.numerics.stream import Stream
from nextbest.numerics.tree import NOBODY
from nextbest.policies.base import LEFT, Turn
from nextbest.policies.scanned import or_evenly

_CORRIDOR, _CORRIDOR_PER_LINK = 250, 8  # links at least, and for each of the route's
_MOST_PAIRS, _SIMULATED_LINKS = 24, 500_000  # of opposite scenarios
_OPEN_ENDED = 20.0  # trials to look ahead without a budget, or as many as there have been
_TOO_FAR = 4.5  # standard deviations
_LOG_SHARE_ALONE = math.log(0.01)


@record
class RouteAuto(NamedTuple):
    share: float = 0.6  # of each link's movement that a scenario shows, when trials are as many as the route's links
    one_step: float = 0.5  # the weight of the plain knowledge gradient

    def fill(self, belief: Belief, goal: Routing, turn: Turn, scores: Floats) -> None:
        goal.resurvey()
        left, length, taken = turn.counts[LEFT], max(goal.survey.extent[0], 1), 0.0
        for link in range(len(scores)):
            scores[link] = 0.0
            taken += belief.tally.taken[link]
        ahead = (left - 1.0 if left < math.inf else max(_OPEN_ENDED, taken)) / length
        if ahead > 0.0 and goal.survey.extent[0]:
            _look_ahead(belief, goal, turn.stream, self.share * math.sqrt(min(ahead, 1.0)), max(ahead, 1.0), scores)
        for link in range(len(scores)):
            if goal.survey.gap[link] ** 2 < _TOO_FAR**2 * belief.variance[link]:
                scores[link] += self.one_step * math.exp(belief.log_gain(goal, link, 1.0))
            score = _LOG_SHARE_ALONE + belief.log_rate(goal, link, left)
            score = log_add(score, math.log(scores[link])) if scores[link] else score
            scores[link] = or_evenly(score, belief.tally.taken[link])


@allocating_kernel
def _look_ahead(belief: Belief, goal: Routing, stream: Stream, share: float, run: float, scores: Floats) -> None:
    places, links = np.zeros(len(scores), np.int64), np.zeros(len(scores), np.int64)
    size = _find_corridor(goal.survey, places, links)
    corridor, room = part_of(goal.network, places), np.zeros(3 * size)
    _add_gains(belief, goal, stream, share, run, scores, links[:size], corridor, new_survey(corridor, size), room)


@kernel
def _find_corridor(survey: Survey, places: Ints, links: Ints) -> int:
    """List the route and the links with the smallest gaps, give each its place in the list, and return their number."""
    gap, wanted, limit = survey.gap, max(_CORRIDOR, _CORRIDOR_PER_LINK * survey.extent[0]), 0.0
    for link in range(len(gap)):
        if gap[link] < math.inf:
            limit = max(limit, gap[link])
    for _ in range(60):
        count = 0
        for link in range(len(gap)):
            count += gap[link] <= 0.8 * limit
        if count < wanted:
            break
        limit *= 0.8
    size = 0
    for link in range(len(gap)):
        places[link] = NOBODY
        if survey.is_used[link] or gap[link] <= limit * (1.0 + 1e-9):
            places[link], links[size] = size, link
            size += 1
    return size


@kernel
def _add_gains(
    belief: Belief,
    goal: Routing,
    stream: Stream,
    share: float,
    run: float,
    scores: Floats,
    links: Ints,
    corridor: Network,
    survey: Survey,
    room: Floats,
) -> None:
    """Add each link's average gain per observation. The bar at which a link changes the route ignores its own move."""
    size = len(links)
    step, move, cost = room[:size], room[size : 2 * size], room[2 * size :]
    for place in range(size):
        variance = belief.variance[links[place]]
        step[place] = variance / math.sqrt(variance + belief.noise[links[place]] / run) if variance else 0.0
    scenarios = 2 * min(max(_SIMULATED_LINKS // size, 1), _MOST_PAIRS)
    for scenario in range(scenarios):
        for place in range(size):
            move[place] = -move[place] if scenario % 2 else math.sqrt(share) * step[place] * stream.normal()
            cost[place] = max(goal.cost[links[place]] + move[place], goal.least)
        take_survey(corridor, cost, survey)
        for place in range(size):
            link, gap = links[place], survey.gap[place]
            bar = -cost[place] - (gap if survey.is_used[place] else -gap)
            if abs(belief.mean[link] - bar) < _TOO_FAR * step[place]:
                scores[link] += math.exp(belief.log_gain(Bar(bar), link, run)) / (run * scenarios)
