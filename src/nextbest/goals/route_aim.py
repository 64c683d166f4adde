"""The choice of a route, its likeliest rivals, and its odds by simulation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nextbest.beliefs.base import Belief, Posterior
from nextbest.beliefs.marginals import Marginals
from nextbest.goals.aim import LEVEL, Choice, Moves, Whole
from nextbest.goals.draws import Draws, odds_of
from nextbest.goals.odds import Odds
from nextbest.goals.route import Routing, new_routing
from nextbest.numerics.arrays import Flags, Floats, Ints
from nextbest.numerics.jit import kernel
from nextbest.numerics.paths import Arcs, Network, Reach, explore, new_reach, part_of, trace
from nextbest.numerics.tree import NOBODY

_RIVALS, _TRIES = 5, 200
_TRACED, _FREQUENT = 2000, 12  # draws whose best routes are noted, and how many of those routes are then weighed
_SIMULATED_LINKS, _FEWEST_DRAWS, _MOST_DRAWS = 4_000_000, 12, 20_000
_ROUGH = 1000  # draws
_HOPE, _FEAR = 3.0, 4.0  # in standard deviations: of each link of a rival, and of the whole route


@dataclass(frozen=True)
class RouteAim:
    network: Network
    names: Sequence[str]  # of the nodes
    tail: Ints  # of every link
    head: Ints
    notes: Sequence[str] = ()
    noun: str = "route"
    has_unit_stakes: bool = True

    def new_goal(self, eligible: Flags) -> Routing:
        return new_routing(self.network, eligible)

    def choose(
        self, posterior: Posterior, eligible: Flags, counts: Ints, tolerance: float, certified: Ints | None
    ) -> Choice:
        goal = self._surveyed(posterior.mean, eligible)
        route, chosen = goal.survey.route[: goal.survey.extent[0]], goal.survey.is_used
        others = np.argsort(goal.survey.gap, kind="stable")
        others = others[eligible[others] & ~chosen[others]]
        if not len(route):
            return Choice(others, chosen, Odds(0.0, 0.0, 0.0))
        routes = [route, *self._detours(goal)]
        near, places = self._within_reach(goal, posterior.sd, routes)
        part, values, best = part_of(self.network, places), list[Floats](), []
        for truths in posterior.judged_by(Draws(near, _affordable(len(near)))):
            costs = np.maximum(-truths, goal.least)
            if not values:
                found = [near[links] for links in _often_cheapest(part, costs[:_TRACED])]
                routes = list({tuple(links.tolist()): links for links in (*routes, *found)}.values())
            values.append(np.column_stack([-costs[:, places[links]].sum(axis=1) for links in routes]))
            best.append(-_cheapest(part, costs))
        odds = odds_of(np.vstack(values), np.concatenate(best), tolerance)
        chosen_first, *rivals = zip(routes, odds, strict=True)
        rivals.sort(key=lambda rival: -rival[1].probability_best)
        wholes = [
            Whole(self._nodes(links), links, *posterior.judged_by(_Total(links)), each.probability_best)
            for links, each in (chosen_first, *rivals[:_RIVALS])
        ]
        notes = list(self.notes)
        if below := int((eligible & (-posterior.mean < goal.least)).sum()):
            notes.append(f"Links estimated below 0 count as 0 in finding the route. There are {below:,}.")
        if (draws := _affordable(len(near))) < _ROUGH:
            notes.append(
                f"The probabilities and the expected loss are rough: they come from {draws} simulated networks."
            )
        overall = odds[0] if posterior.has_scale else replace(odds[0], expected_loss=np.inf)
        return Choice(np.concatenate([route, others]), chosen, overall, wholes, notes)

    def gain(self, belief: Belief, eligible: Flags, moving: Ints, moves: Moves) -> float:
        goal, sd = self._surveyed(belief.mean, eligible), np.zeros(len(eligible))
        if not goal.survey.extent[0]:
            return 0.0
        sd[moving] = moves(100).std(axis=0)
        near, places = self._within_reach(goal, sd, [goal.survey.route[: goal.survey.extent[0]], moving])
        shifts = moves(_affordable(len(near)) // 2)
        means = np.tile(belief.mean[near], (len(shifts), 1))
        means[:, places[moving]] += shifts
        costs = np.maximum(-means, goal.least)
        return float(
            (costs[:, goal.survey.is_used[near]].sum(axis=1) - _cheapest(part_of(self.network, places), costs)).mean()
        )

    def off_every_route(self, eligible: Flags) -> list[int]:
        survey = self._surveyed(-np.ones(len(eligible)), eligible).survey
        links: list[int] = np.flatnonzero(~survey.is_used & np.isinf(survey.gap)).tolist()
        return links

    def prospect(self, is_chosen: bool, has_prior: bool) -> str | None:
        return self.doubt(is_chosen)

    def doubt(self, is_chosen: bool) -> str:
        return "on the current route" if is_chosen else "on a rival route"

    def _surveyed(self, mean: Floats, eligible: Flags) -> Routing:
        goal = self.new_goal(eligible)
        goal.reset(mean)
        goal.resurvey()
        return goal

    def _within_reach(self, goal: Routing, sd: Floats, kept: list[Ints]) -> tuple[Ints, Ints]:
        """The links that could be on a better route than the first of `kept`, and each link's place among them."""
        hoped = self._surveyed(_HOPE * sd - goal.cost, goal.eligible)
        feared = goal.cost[kept[0]].sum() + _FEAR * np.sqrt((sd[kept[0]] ** 2).sum())
        is_near = hoped.survey.is_used | (hoped.survey.gap <= feared - hoped.cost[hoped.survey.is_used].sum())
        is_near[np.concatenate(kept)] = True
        return np.flatnonzero(is_near), np.where(is_near, np.cumsum(is_near) - 1, NOBODY)

    def _detours(self, goal: Routing) -> list[Ints]:
        """The cheapest routes that leave the chosen one once."""
        arcs, outward, inward = self.network.forward, goal.survey.outward, goal.survey.inward
        through = outward.distance[arcs.near] + goal.cost[arcs.link] + inward.distance[arcs.far]
        is_detour = (outward.junction[arcs.near] < inward.junction[arcs.far]) & ~goal.survey.is_used[arcs.link]
        detours = np.flatnonzero(is_detour & np.isfinite(through))
        rivals, seen = list[Ints](), set[int]()
        for arc in detours[np.argsort(through[detours], kind="stable")[:_TRIES]].tolist():
            if len(rivals) < _RIVALS and arcs.link[arc] not in seen:
                before, after = (
                    _to_root(arcs, outward, arcs.near[arc]),
                    _to_root(self.network.backward, inward, arcs.far[arc]),
                )
                links = np.array([*before[::-1], arcs.link[arc], *after])
                if len(set(self._nodes(links))) > len(links):
                    rivals.append(links)
                    seen.update(links.tolist())
        return rivals

    def _nodes(self, links: Ints) -> list[str]:
        nodes = [self.network.source]
        for tail, head in zip(self.tail[links].tolist(), self.head[links].tolist(), strict=True):
            nodes.append(head if tail == nodes[-1] else tail)
        return [self.names[node] for node in nodes]


@dataclass(frozen=True)
class _Total:
    """Judges the total of some links: its mean, and the ends of an interval of the same shape as each link's."""

    links: Ints

    def of_marginals(self, marginals: Marginals) -> tuple[float, float, float]:
        links = self.links
        parts: dict[str, Any] = {
            "mean": marginals.mean[links].sum(),
            "own_variance": marginals.own_variance[links].sum(),
            "common_variance": np.sqrt(marginals.common_variance[links]).sum() ** 2,
            "dof": marginals.dof[links].min(),
        }
        parts = {name: np.array([part]) for name, part in parts.items()}
        total = replace(marginals, **parts)
        low, high = total.interval(np.zeros(1, np.int64), LEVEL)
        return float(total.mean[0]), float(low[0]), float(high[0])

    def of_draws(self, truths: Floats) -> tuple[float, float, float]:
        totals = truths[:, self.links].sum(axis=1)
        low, high = np.quantile(totals, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
        return float(totals.mean()), float(low), float(high)


def _affordable(links: int) -> int:
    return min(max(_SIMULATED_LINKS // links, _FEWEST_DRAWS), _MOST_DRAWS)


def _to_root(arcs: Arcs, reach: Reach, node: int) -> list[int]:
    links = []
    while (arc := reach.via[node]) != NOBODY:
        links.append(arcs.link[arc])
        node = arcs.near[arc]
    return links


def _often_cheapest(network: Network, costs: Floats) -> list[Ints]:
    """The routes that are the cheapest under most rows, and under more than one."""
    routes = np.full((len(costs), len(network.forward.first)), NOBODY)
    _cheapest(network, costs, routes)
    counts = Counter(tuple(route[route != NOBODY].tolist()) for route in routes)
    return [np.array(links) for links, count in counts.most_common(_FREQUENT) if count > 1]


def _cheapest(network: Network, costs: Floats, routes: Ints | None = None) -> Floats:
    """The least total cost under each row. The links that give it are written to the rows of `routes`."""
    totals, routes = np.empty(len(costs)), np.zeros((0, 0), np.int64) if routes is None else routes
    _fill_cheapest(network, np.ascontiguousarray(costs), new_reach(network), totals, routes)
    return totals


@kernel
def _fill_cheapest(network: Network, costs: Floats, reach: Reach, totals: Floats, routes: Ints) -> None:
    for row in range(len(costs)):
        explore(network.forward, costs[row], network.source, network.target, totals[:0], reach)
        totals[row] = reach.distance[network.target]
        if row < len(routes):
            trace(network, reach, routes[row])
