"""The `Route` goal: its checks, its network, its belief and its policies."""

from collections import defaultdict
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from nextbest.beliefs.base import Model
from nextbest.beliefs.link_model import LinkModel
from nextbest.errors import InputError, nearest
from nextbest.goals import Route
from nextbest.goals.aim import Aim
from nextbest.goals.route_aim import RouteAim
from nextbest.numerics.arrays import Flags, Floats, Ints
from nextbest.numerics.paths import Network, new_network
from nextbest.policies import catalogue
from nextbest.policies.kg import KnowledgeGradient
from nextbest.policies.ranked import Rescore
from nextbest.policies.route_auto import RouteAuto
from nextbest.policies.route_baselines import LeastKnownOfRoute
from nextbest.study import checks, links
from nextbest.study.alternatives import NOMINAL_TIME, Listed, Rows
from nextbest.study.models import make_model
from nextbest.study.problem import Problem
from nextbest.tables import Candidates, Table
from nextbest.tables.notes import lookalikes
from nextbest.tables.tntp import LEAVES_ZONE, is_tntp


def _on_routes(rule: Any) -> catalogue.Builder:
    """A joint rule that needs its goal to be a route."""
    return catalogue.joint(rule)


POLICIES = {
    "auto": catalogue.Policy(_on_routes(RouteAuto()), in_logs=True),
    "kg": catalogue.Policy(catalogue.local(KnowledgeGradient(), Rescore.ALWAYS), in_logs=True),
    "kg-star": catalogue.POLICIES["kg-star"],
    "greedy": catalogue.Policy(_on_routes(LeastKnownOfRoute(draws=False))),
    "thompson": catalogue.Policy(_on_routes(LeastKnownOfRoute(draws=True))),
    "equal": catalogue.POLICIES["equal"],
}

as_source = links.as_links


def checked(problem: Problem) -> Problem:
    route, prior = _route(problem), problem.prior
    source, target = links.node_name(route.source), links.node_name(route.target)
    if source == target:
        raise InputError(f"The route starts and ends at {source!r}. Give two different nodes.")
    for name in ("undirected", "longest"):
        checks.flag(f"Route's {name}", getattr(route, name))
    if route.longest and problem.minimize:
        raise InputError("The longest route is not a minimum. Leave out minimize.")
    if prior is not None and prior.covariance is not None:
        raise InputError(
            "A Route goal takes no covariance. Give Prior(mean, sd), or Prior(mean) to learn a common bias."
        )
    if problem.outcome != "real":
        raise InputError(f"A Route goal takes no {problem.outcome!r} outcome. Leave it out: times are positive anyway.")
    nodes = None if route.nodes is None else links.coordinates(route.nodes)
    return replace(problem, goal=replace(route, source=source, target=target, nodes=nodes), minimize=not route.longest)


def id_column(problem: Problem, read: Candidates) -> str | None:
    return None


def moot(aim: Aim, eligible: Flags) -> list[int]:
    assert isinstance(aim, RouteAim)
    return aim.off_every_route(eligible)


def annotated(problem: Problem, read: Candidates) -> Candidates:
    tail, head = links.end_columns(read.table)
    if shared := read.varying.get(tail) or read.varying.get(head):
        if read.id_column is None:
            raise InputError(f"A column of ends in {read.table.origin} looks like row numbers. Add a column 'id'.")
        raise InputError(
            f"Links with different ends share the id {shared!r} in {read.table.origin}. Give each link an id of its "
            f"own, or have them numbered by ignoring the column {read.id_column!r}."
        )
    roles = read.roles | {tail: "label (where the link starts)", head: "label (where it ends)"}
    unused = ("not among", "constant") if is_tntp(read.table.origin) else ("not among",)
    roles = {name: "not used" if role.startswith(unused) else role for name, role in roles.items()}
    for column, role in (
        (links.TWO_WAY, "whether it can be used both ways"),
        (links.ONE_WAY, "whether it is one-way"),
        (LEAVES_ZONE, "whether it starts in a zone"),
    ):
        if name := links.switch_column(read.table.names, column):
            roles[name] = role
    nominal = problem.prior.mean if problem.prior else _time_column(problem, read.table)
    if isinstance(nominal, str):
        roles[read.table.find(nominal)] = NOMINAL_TIME
    return replace(read, roles=roles)


def parts(problem: Problem, alternatives: Listed) -> tuple[Model, RouteAim]:
    aim = _aim(_route(problem), alternatives)
    if problem.prior is not None and problem.prior.sd is not None:
        return make_model(problem, alternatives, None), aim
    noise = None
    if problem.noise_sd is not None:
        noise = checks.per_alternative("noise_sd", problem.noise_sd, alternatives, least=0) ** 2
    nominal, notes = _nominal(problem, alternatives)
    return LinkModel(len(alternatives), problem.sign, nominal, noise), replace(aim, notes=[*aim.notes, *notes])


def _route(problem: Problem) -> Route:
    assert isinstance(problem.goal, Route)
    return problem.goal


def _time_column(problem: Problem, table: Table) -> str | None:
    taken = [*problem.reserved_columns, *problem.ignore, *filter(None, (problem.id, problem.value))]
    return None if problem.prior else links.time_column(table, taken)


def _nominal(problem: Problem, alternatives: Listed) -> tuple[Floats | None, list[str]]:
    given: Any = problem.prior and problem.prior.mean
    notes = []
    if isinstance(alternatives, Rows) and (column := _time_column(problem, alternatives.table)):
        given, notes = column, [f"The nominal times are from the column {column!r}."]
    elif given is None and not isinstance(alternatives, Rows):
        items = list(map(alternatives.get, range(len(alternatives))))
        given = [item[2] for item in items] if all(len(item) == 3 for item in items) else None
    if given is None:
        return None, [
            "No nominal times were found, so all links start alike. Give them as the prior's mean (--prior-mean)."
        ]
    return checks.per_alternative("The nominal time", given, alternatives, least=0), notes


def _aim(route: Route, alternatives: Listed) -> RouteAim:
    numbers: dict[str, int] = defaultdict(count().__next__)
    tail, head = (np.fromiter(map(numbers.__getitem__, ends), np.int64) for ends in links.ends_of(alternatives))
    names = list(numbers)
    for node in (route.source, route.target):
        if node not in numbers:
            raise InputError(f"No link starts or ends at the node {node!r}.{nearest(node, names[:50_000])}")
    if route.nodes is not None and not any(map(route.nodes.__contains__, names)):
        raise InputError(f"The coordinates are of other nodes than the links', such as {names[0]!r}. Name them alike.")
    source, target = numbers[route.source], numbers[route.target]
    two_way = np.flatnonzero(links.both_ways(alternatives, tail, head, bool(route.undirected)))
    link = np.concatenate([np.arange(len(tail)), two_way])
    near, far = np.concatenate([tail, head[two_way]]), np.concatenate([head, tail[two_way]])
    is_zone = np.zeros(len(names), np.bool_)
    is_zone[tail[links.answers(alternatives, LEAVES_ZONE) == 1]] = True
    is_open = (near != far) & (near != target) & (far != source) & (~is_zone[near] | (near == source))
    kept = is_open & _reached(near[is_open], far[is_open], source, len(names))[near]
    kept &= _reached(far[is_open], near[is_open], target, len(names))[far]
    if not kept.any():
        raise InputError(
            f"There is no route from {route.source!r} to {route.target!r}: {_why_none(near, far, source, target)}"
        )
    network = new_network(len(names), near[kept], far[kept], link[kept], source, target)
    if route.longest and not len(network.forward.order):
        raise InputError(
            "The longest route needs one-way links without a cycle, but there is one through "
            f"{names[_on_cycle(network)]!r}. Remove or reverse a link."
        )
    return RouteAim(network, names, tail, head, lookalikes(names, "nodes"))


def _graph(near: Ints, far: Ints, nodes: int) -> Any:
    from scipy import sparse

    return sparse.csr_matrix((np.ones(len(near)), (near, far)), shape=(nodes, nodes))


def _reached(near: Ints, far: Ints, start: int, nodes: int) -> Flags:
    from scipy.sparse import csgraph

    reached = np.zeros(nodes, np.bool_)
    reached[csgraph.breadth_first_order(_graph(near, far, nodes), start, return_predecessors=False)] = True
    return reached


def _why_none(near: Ints, far: Ints, source: int, target: int) -> str:
    nodes = int(max(near.max(), far.max())) + 1
    if _reached(near, far, source, nodes)[target]:
        return "every way passes through a zone, where a route may only start or end."
    if _reached(np.concatenate([near, far]), np.concatenate([far, near]), source, nodes)[target]:
        return (
            "every way goes against the direction of a link. "
            "If links can be used both ways, add --undirected (in Python, undirected=True), "
            "which holds wherever a column two_way or one_way does not say otherwise."
        )
    return "they are in parts of the network that no link joins. Check how the nodes are spelt."


def _on_cycle(network: Network) -> int:
    from scipy.sparse import csgraph

    arcs = network.forward
    labels = csgraph.connected_components(_graph(arcs.near, arcs.far, len(arcs.first)), connection="strong")[1]
    return int(np.argmax(np.bincount(labels)[labels] > 1))
