"""Cheapest paths between two nodes, and how near each link is to changing the cheapest."""

import math
from typing import NamedTuple

import numpy as np

from nextbest.numerics.arrays import Flags, Floats, Ints
from nextbest.numerics.jit import allocating_kernel, kernel, record
from nextbest.numerics.tree import NOBODY


@record
class Arcs(NamedTuple):
    """Arcs `first[node]` up to `first[node + 1]` lead from that node. A two-way link has two arcs."""

    first: Ints
    near: Ints
    far: Ints
    link: Ints
    order: Ints  # the nodes, each before all that it leads to; empty if there is a cycle


@record
class Network(NamedTuple):
    forward: Arcs
    backward: Arcs
    source: int
    target: int


@record
class Reach(NamedTuple):
    """A tree of cheapest paths, and the room to grow it."""

    distance: Floats
    via: Ints  # the arc by which each node is reached
    settled: Ints  # the nodes reached, each after its parent
    junction: Ints  # the place on the route at which each node's branch meets it
    keys: Floats  # a heap of nodes
    queued: Ints

    def push_node(self, size: int, key: float, node: int) -> None:
        while size and self.keys[(size - 1) >> 1] > key:
            parent = (size - 1) >> 1
            self.keys[size], self.queued[size] = self.keys[parent], self.queued[parent]
            size = parent
        self.keys[size], self.queued[size] = key, node

    def drop_top(self, last: int) -> None:
        key, hole = self.keys[last], 0
        while 2 * hole + 1 < last:
            child = 2 * hole + 1
            child += self.keys[child + 1] < self.keys[child]
            if self.keys[child] >= key:
                break
            self.keys[hole], self.queued[hole] = self.keys[child], self.queued[child]
            hole = child
        self.keys[hole], self.queued[hole] = key, self.queued[last]


@record
class Survey(NamedTuple):
    outward: Reach
    inward: Reach
    rerun: Reach
    route: Ints  # its links, in order
    extent: Ints  # how many they are
    is_used: Flags
    gap: Floats  # per link: the extra cost of avoiding it if it is used, and of using it if not
    detour: Floats  # per place on the route: the least cost of getting round it
    rejoins: Ints  # and where that way meets the route again


@kernel
def explore(arcs: Arcs, cost: Floats, start: int, stop: int, ahead: Floats, reach: Reach) -> int:
    """Grow the tree from `start`, as far as `stop` at least, and return its size.

    Costs may be negative only without cycles. `ahead` is empty, or bounds from below each node's cost to `stop` (A*).
    """
    distance, guided = reach.distance, len(ahead) > 0
    for node in range(len(distance)):
        distance[node], reach.junction[node] = math.inf, NOBODY
    distance[start], reach.via[start] = 0.0, NOBODY
    reach.push_node(0, 0.0, start)
    count, is_acyclic = 0, len(arcs.order) > 0
    left = len(arcs.order) if is_acyclic else 1
    while left:
        left -= 1
        if is_acyclic:
            node = arcs.order[len(arcs.order) - 1 - left]
        else:
            node = reach.queued[0]
            reach.drop_top(left)
        if reach.junction[node] != NOBODY or distance[node] == math.inf:
            continue
        reach.junction[node], reach.settled[count] = 0, node
        count += 1
        if node == stop:
            break
        for arc in range(arcs.first[node], arcs.first[node + 1]):
            far, total = arcs.far[arc], distance[node] + cost[arcs.link[arc]]
            if total < distance[far] and reach.junction[far] == NOBODY:
                distance[far], reach.via[far] = total, arc
                if not is_acyclic:
                    reach.push_node(left, total + ahead[far] if guided else total, far)
                    left += 1
    return count


@kernel
def trace(network: Network, reach: Reach, route: Ints) -> int:
    """Write the links of the tree's path to the target, and return how many they are."""
    count, node = 0, network.target
    while reach.distance[node] < math.inf and node != network.source:
        route[count], node = network.forward.link[reach.via[node]], network.forward.near[reach.via[node]]
        count += 1
    for place in range(count // 2):
        route[place], route[count - 1 - place] = route[count - 1 - place], route[place]
    return count


@kernel
def take_survey(network: Network, cost: Floats, survey: Survey) -> float:
    """Find the cheapest route and every link's gap, and return the route's cost.

    The way round a used link must cross from the branches that leave the route before it to those that leave after.
    The cheapest crossing is the answer unless it then doubles back, which is rare, and only then is the search rerun
    (Hershberger and Suri 2001). The way through an unused link may repeat a node, so that its gap is a lower bound.
    """
    arcs, outward, inward, gap = network.forward, survey.outward, survey.inward, survey.gap
    for link in range(len(gap)):
        gap[link], survey.is_used[link] = math.inf, False
    reached = explore(arcs, cost, network.source, NOBODY, cost[:0], outward)
    best: float = outward.distance[network.target]
    length = survey.extent[0] = trace(network, outward, survey.route)
    if not length:
        return best
    reaching = explore(network.backward, cost, network.target, NOBODY, cost[:0], inward)
    _find_junctions(network, outward, length, arcs, outward, reached)
    _find_junctions(network, outward, length, network.backward, inward, reaching)
    for place in range(length):
        survey.is_used[survey.route[place]], survey.detour[place] = True, math.inf
    for arc in range(len(arcs.link)):
        link, near, far = arcs.link[arc], arcs.near[arc], arcs.far[arc]
        through = outward.distance[near] + cost[link] + inward.distance[far]
        if through < math.inf and not survey.is_used[link]:
            gap[link] = min(gap[link], max(through - best, 0.0))
            for place in range(outward.junction[near], outward.junction[far]):
                if through < survey.detour[place]:
                    survey.detour[place], survey.rejoins[place] = through, inward.junction[far]
    for place in range(length):
        link, detour = survey.route[place], survey.detour[place]
        if detour < math.inf and survey.rejoins[place] <= place:
            own, cost[link] = cost[link], math.inf
            explore(arcs, cost, network.source, network.target, inward.distance, survey.rerun)
            cost[link], detour = own, survey.rerun.distance[network.target]
        gap[link] = max(detour - best, 0.0)
    return best


@kernel
def _find_junctions(network: Network, outward: Reach, length: int, arcs: Arcs, reach: Reach, count: int) -> None:
    for node in reach.settled[:count]:
        reach.junction[node] = NOBODY
    node, reach.junction[network.source] = network.target, 0
    for place in range(length, 0, -1):
        reach.junction[node], node = place, network.forward.near[outward.via[node]]
    for node in reach.settled[:count]:
        if reach.junction[node] == NOBODY:
            reach.junction[node] = reach.junction[arcs.near[reach.via[node]]]


@allocating_kernel
def _arcs(nodes: int, near: Ints, far: Ints, link: Ints) -> Arcs:
    first, waiting = np.zeros(nodes + 2, np.int64), np.zeros(nodes, np.int64)
    for arc in range(len(near)):
        first[near[arc] + 2] += 1
        waiting[far[arc]] += 1
    for node in range(nodes):
        first[node + 2] += first[node + 1]
    nears, fars, links = np.zeros(len(near), np.int64), np.zeros(len(near), np.int64), np.zeros(len(near), np.int64)
    for arc in range(len(near)):
        place = first[near[arc] + 1]
        first[near[arc] + 1] += 1
        nears[place], fars[place], links[place] = near[arc], far[arc], link[arc]
    order, done, count = np.zeros(nodes, np.int64), 0, 0
    for node in range(nodes):
        if not waiting[node]:
            order[count] = node
            count += 1
    while done < count:
        for node in fars[first[order[done]] : first[order[done] + 1]]:
            waiting[node] -= 1
            if not waiting[node]:
                order[count] = node
                count += 1
        done += 1
    return Arcs(first, nears, fars, links, order[: nodes if count == nodes else 0])


@allocating_kernel
def new_network(nodes: int, tail: Ints, head: Ints, link: Ints, source: int, target: int) -> Network:
    return Network(_arcs(nodes, tail, head, link), _arcs(nodes, head, tail, link), source, target)


@allocating_kernel
def part_of(network: Network, place: Ints) -> Network:
    """The links whose `place` is not NOBODY, numbered by it, with the nodes that they touch."""
    arcs, count, nodes = network.forward, 0, 2
    number = np.zeros(len(arcs.first), np.int64)  # from 1
    number[network.source], number[network.target] = 1, 2
    size = len(arcs.link)
    tail, head, link = np.zeros(size, np.int64), np.zeros(size, np.int64), np.zeros(size, np.int64)
    for arc in range(size):
        if place[arcs.link[arc]] != NOBODY:
            for node in (arcs.near[arc], arcs.far[arc]):
                if not number[node]:
                    nodes += 1
                    number[node] = nodes
            tail[count], head[count] = number[arcs.near[arc]] - 1, number[arcs.far[arc]] - 1
            link[count] = place[arcs.link[arc]]
            count += 1
    return new_network(
        nodes, tail[:count], head[:count], link[:count], number[network.source] - 1, number[network.target] - 1
    )


@allocating_kernel
def new_reach(network: Network) -> Reach:
    nodes, room = len(network.forward.first) - 2, len(network.forward.link) + 1
    via, settled, junction = np.zeros(nodes, np.int64), np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
    return Reach(np.zeros(nodes), via, settled, junction, np.zeros(room), np.zeros(room, np.int64))


@allocating_kernel
def new_survey(network: Network, links: int) -> Survey:
    nodes = len(network.forward.first) - 2
    return Survey(
        new_reach(network),
        new_reach(network),
        new_reach(network),
        np.zeros(nodes, np.int64),
        np.zeros(1, np.int64),
        np.zeros(links, np.bool_),
        np.zeros(links),
        np.zeros(nodes),
        np.zeros(nodes, np.int64),
    )
