"""Routes: the excess time of the chosen route on four road networks, and the time of one decision.

The networks are from the Transportation Networks for Research Core Team (bstabler/TransportationNetworks).
"""

import time
import tracemalloc

import numpy as np
from harness import main, mean, needs, quick, ratio, row, sizes, timed
from scipy.sparse import csgraph, csr_matrix

from nextbest import Route, Study, compare
from nextbest.tables import Table
from nextbest.tables.table import packed
from nextbest.tables.tntp import read_tntp_links

TRIPS = {"SiouxFalls": 300, "Anaheim": 200, "ChicagoSketch": 200, "ChicagoRegional": 40}
SPREAD, NOISE, FINE_NOISE = 0.5, 0.2, 0.05  # sds: of drawn truths' logs, and of results as a share of their truth
POLICIES, BUDGETS = ("auto", "kg", "greedy", "thompson"), (20, 40)
RUNS = [(policy, budget) for budget in BUDGETS for policy in POLICIES]


class Roads:
    def __init__(self, data, name):
        self.table = table = read_tntp_links(needs(data) / "roads" / f"{name}_net.tntp")
        self.tail, self.head, self.nominal = (np.array(table.columns[c]) for c in ("from", "to", "free_flow_time"))
        self.leaves_zone = np.array(table.columns.get("leaves_zone", np.zeros(len(table)))) > 0
        lines = (data / "roads" / f"{name}_flow.tntp").read_text().splitlines()
        self.equilibrium = np.array([float(line.split()[3]) for line in lines if line.strip()[:1].isdigit()])

    def graph(self, cost, source):
        """These networks have no parallel links, which a sparse matrix would add up."""
        usable, nodes = ~self.leaves_zone | (self.tail == source), self.head.max() + 1
        return csr_matrix((cost[usable] + 1e-12, (self.tail[usable], self.head[usable])), shape=(nodes, nodes))

    def trip(self, rng):
        """From any node to one of the furthest quarter."""
        while True:
            source = int(rng.choice(np.unique(self.tail)))
            distance = csgraph.dijkstra(self.graph(self.nominal, source), indices=source)
            reached = np.flatnonzero(np.isfinite(distance))
            if len(reached) > len(distance) / 2:
                return source, int(rng.choice(reached[distance[reached] >= np.quantile(distance[reached], 0.75)]))


def trip_excesses(roads, truth_of, noise, seed):
    """In per cent: of the nominal route, and then for each of `RUNS`."""
    rng = np.random.default_rng(seed)
    (source, target), truth = roads.trip(rng), truth_of(roads, rng)
    problem = {"alternatives": roads.table, "goal": Route(source, target), "noise_sd": noise * truth}
    comparison = compare(POLICIES, truth, budgets=BUDGETS, replications=1, informed=False, seed=seed, **problem)
    nominal = Study(roads.table, goal=problem["goal"]).result().best_id
    best = csgraph.dijkstra(roads.graph(truth, source), indices=source)[target]
    return 100 / best * np.append(truth[np.array(nominal, int) - 1].sum() - best, comparison.losses[:, :, 0].T)


def excess(data, runs, truth_of, noise):
    needs(data)
    row("network", "none", *(f"{policy}, {budget}" for policy, budget in RUNS), "auto, 20 / baseline, 40", "/ kg, 20")
    row(*["---"] * (len(RUNS) + 4))
    for name, trips in sizes(list(TRIPS.items()), 3):
        roads = Roads(data, name)
        excesses = [trip_excesses(roads, truth_of, noise, seed) for seed in runs(trips)]
        none, *columns = np.transpose(excesses).round(6) + 0.0
        of = dict(zip(RUNS, columns, strict=True))
        better = min(of["greedy", 40], of["thompson", 40], key=np.mean)
        ratios = (ratio(of["auto", 20], other) if other.any() else "" for other in (better, of["kg", 20]))
        row(name, *(mean(column, 2) for column in (none, *columns)), *ratios)


def drawn_truths(data, runs):
    def drawn(roads, rng):
        return roads.nominal * rng.lognormal(-(SPREAD**2) / 2, SPREAD, len(roads.nominal))

    excess(data, runs, drawn, NOISE)


def equilibrium_truths(data, runs):
    excess(data, runs, lambda roads, rng: roads.equilibrium, NOISE)


def equilibrium_timed_finely(data, runs):
    excess(data, runs, lambda roads, rng: roads.equilibrium, FINE_NOISE)


def seconds_per_decision(study, nominal, decisions, rng):
    """The median time of `ask` and `tell` together, after the first."""
    times = []
    for _ in range(decisions + 1):
        start = time.perf_counter()
        trial = study.ask()
        study.tell(trial, nominal[int(trial.alternative_id) - 1] * rng.lognormal(0, SPREAD))
        times.append(time.perf_counter() - start)
    return np.median(times[1:])


@timed
@quick(0.25)
def timing(data, runs):
    roads, rng = Roads(data, "ChicagoRegional"), np.random.default_rng(0)
    trips, searches = [roads.trip(rng) for _ in runs(8)], []
    for source, _ in trips * 5:
        graph, start = roads.graph(roads.nominal, source), time.perf_counter()
        csgraph.dijkstra(graph, indices=source, return_predecessors=True)
        searches.append(time.perf_counter() - start)
    row("Chicago Regional", "ms", "searches")
    row("---", "---", "---")
    row("one csgraph search", f"{1e3 * np.median(searches):.2f}", 1)
    for policy in ("kg", "auto"):
        studies = (Study(roads.table, goal=Route(*trip), policy=policy, seed=1) for trip in trips)
        each = np.mean([seconds_per_decision(study, roads.nominal, 20, rng) for study in studies])
        row(policy, f"{1e3 * each:.2f}", f"{each / np.median(searches):.1f}")


@timed
def large_grid(data, runs):
    row("links", "setting up (s)", "a decision (s)", "result (s)", "peak memory of a search, per link (bytes)")
    row(*["---"] * 5)
    for side in sizes((5, 160, 501), 2):
        nodes, rng = np.arange(side**2).reshape(side, side), np.random.default_rng(0)
        one = np.concatenate([nodes[:-1].ravel(), nodes[:, :-1].ravel()])
        other = np.concatenate([nodes[1:].ravel(), nodes[:, 1:].ravel()])
        columns = {"from": np.append(one, other), "to": np.append(other, one), "time": rng.uniform(1, 2, 2 * len(one))}
        table = Table(
            {name: packed(cells.tolist()) for name, cells in columns.items()}, [("grid", range(2 * len(one)))]
        )
        start = time.perf_counter()
        study = Study(table, goal=Route(0, side**2 - 1), seed=1)
        ready = time.perf_counter() - start
        tracemalloc.start()
        study.cancel(study.ask())
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        each, start = seconds_per_decision(study, columns["time"], 3, rng), time.perf_counter()
        study.result()
        if side > 5:  # the smallest only compiles
            row(
                f"{len(table):,}",
                f"{ready:.1f}",
                f"{each:.2f}",
                f"{time.perf_counter() - start:.1f}",
                peak // len(table),
            )


if __name__ == "__main__":
    main(__doc__, [drawn_truths, equilibrium_truths, equilibrium_timed_finely, timing, large_grid])
