"""Every feature timed on tiny, usual and ten times usual inputs, through Python and the command line. Seconds."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import main, options, row, sizes, timed

import nextbest
from nextbest import Above, Decision, Route, Study, Test, Top
from nextbest.policies.catalogue import POLICIES

SIZES = [10, 1000, 10_000]


def seconds(function, *arguments, **keywords):
    start = time.perf_counter()
    function(*arguments, **keywords)
    return time.perf_counter() - start


def candidates(size):
    """A fifth have a result, or at most 300. As links, they make a ladder from node 0 to node `size // 2`."""
    rng = np.random.default_rng(size)
    points, kinds = rng.random((size, 3)), rng.integers(5, size=size)
    truth = 2 + np.sin(4 * points[:, 0]) * points[:, 1] + kinds / 5
    measured = min(max(size // 5, 5), 300)
    return [
        {"id": f"c{at}", "a": a, "b": b, "c": c, "kind": f"k{kinds[at]}", "y": truth[at] if at < measured else None}
        for at, (a, b, c) in enumerate(points.tolist())
    ]


def per_observation(size, observations, outcome="real", **keywords):
    """Microseconds of a whole `select` for each observation, after a small run has loaded the code."""
    rng = np.random.default_rng(1)
    truth, noise = rng.uniform(0.2, 0.6, size).tolist(), rng.random(9973).tolist()
    draw = {"binary": lambda mean, u: u < mean, "count": lambda mean, u: int(2 * u + mean)}.get(outcome, float.__add__)
    calls = []

    def simulate(alternative, rng):
        calls.append(None)
        return draw(truth[alternative], noise[len(calls) % len(noise)])

    nextbest.select(simulate, size, budget=5, outcome=outcome, **keywords)
    taken = seconds(nextbest.select, simulate, size, budget=observations, time_limit=2, outcome=outcome, **keywords)
    return 1e6 * taken / (len(calls) - 5)


@timed
def deciding(data, runs):
    """Microseconds per observation, over five observations each and 1,000 more, or two seconds."""
    cases = {f"policy {name}": {"policy": name} for name in sizes([*POLICIES], 1) if name != "kn"}
    if not options.quick:
        cases["policy kn"] = {"policy": "kn", "confidence": 0.95, "tolerance": 0.1}
        cases |= {f"outcome {name}": {"outcome": name} for name in ("binary", "count", "duration")}
    cases |= {"top 5": {"goal": Top(5)}, "above": {"goal": Above(1.05)}, "batches of 50": {"batch": 50}}
    cases |= {"guarantee": {"confidence": 0.95, "tolerance": 0.05}, "observation cost": {"observation_cost": 1e-7}}
    row("alternatives", *(f"{size:,}" for size in sizes(SIZES, 2)))
    for name, keywords in cases.items():
        allowed = SIZES[:2] if name == "policy kn" else sizes(SIZES, 2)
        row(name, *(f"{per_observation(size, 5 * size + 1000, **keywords):,.0f}" for size in allowed))


def studies(size):
    rows = candidates(size)
    links = [
        {"from": at // 2, "to": min(at // 2 + 1 + at % 2, size // 2), "y": each["y"]} for at, each in enumerate(rows)
    ]
    payoffs = np.random.default_rng(0).normal(size=(8, size))
    yield "no features", rows, {"features": []}
    yield "features", rows, {}
    yield "features and tests", rows, {"tests": [Test("assay", 20), Test("screen", 1, proxy=True)]}
    if not options.quick:
        yield "route", links, {"goal": Route(0, size // 2)}
        yield "decision", rows, {"goal": Decision(payoffs)}


def study_steps(rows, keywords, folder):
    path, times = Path(folder, "study.db"), {}
    times["new"] = seconds(Study, rows, value="y", path=path, seed=1, **keywords)
    times["open"] = seconds(Study.open, path)
    study = Study.open(path)
    times["ask 1"], times["ask 96"] = seconds(study.ask), seconds(study.ask, 96)
    times["tell"] = seconds(study.tell, study.pending()[0], 2.5)
    times |= {name: seconds(getattr(study, name)) for name in ("scores", "result", "status")}
    times["report"] = seconds(study.report, Path(folder, "page.html"))
    times["export"] = seconds(study.export, Path(folder, "standings.xlsx"), "standings")
    return times


@timed
def python(data, runs):
    times = {}
    for size in [20, *sizes(SIZES, 2)]:  # the first loads the code
        for name, rows, keywords in studies(size):
            with tempfile.TemporaryDirectory() as folder:
                times[name, size] = study_steps(rows, keywords, folder)
    row("study", "alternatives", *times["features", 20])
    for (name, size), steps in sorted(times.items()):
        if size != 20:
            row(name, f"{size:,}", *(f"{each:.2f}" for each in steps.values()))


def command(folder, line, **environment):
    arguments = [sys.executable, "-m", "nextbest", *line.split()]
    return seconds(subprocess.run, arguments, cwd=folder, check=True, capture_output=True, env=os.environ | environment)


def write_candidates(folder, size):
    lines = [",".join("" if cell is None else str(cell) for cell in each.values()) for each in candidates(size)]
    Path(folder, "rows.csv").write_text("\n".join(["id,a,b,c,kind,y", *lines]), encoding="utf-8")


@timed
def commands(data, runs):
    steps = {
        "ask 8": "ask lab.db -n 8 --out plate.xlsx",
        "tell": "tell lab.db --id c9 2.5",
        "status": "status lab.db",
        "report": "report lab.db",
        "export": "export lab.db all.xlsx --standings",
    }
    row("study", "alternatives", "new", *steps)
    for name, flags in {"no features": "--features none", "features": ""}.items():
        for size in [20, *sizes(SIZES, 2)]:
            with tempfile.TemporaryDirectory() as folder:
                write_candidates(folder, size)
                times = [command(folder, line) for line in (f"new lab.db rows.csv --value y {flags}", *steps.values())]
            if size != 20:
                row(name, f"{size:,}", *(f"{each:.2f}" for each in times))


@timed
def cold(data, runs):
    """The first use of each kind of study, which compiles. Each starts from what those before it have compiled."""
    uses = {"no features": "--features none", "features": "", "another policy": "--policy ei", "a route": ""}
    with tempfile.TemporaryDirectory() as folder:
        write_candidates(folder, 20)
        Path(folder, "links.csv").write_text("from,to,y\na,b,1\nb,c,2\na,c,4\na,c,\n", encoding="utf-8")
        for number, (name, flags) in enumerate(sizes(list(uses.items()), 0)):
            source = "links.csv --route a c" if name == "a route" else "rows.csv"
            lines = f"new {number}.db {source} --value y {flags}", f"ask {number}.db -n 2", f"status {number}.db"
            row(name, f"{sum(command(folder, line, NUMBA_CACHE_DIR=folder) for line in lines):.0f}")
    if options.quick:
        print("Left out of a quick run.")


if __name__ == "__main__":
    main(__doc__, [deciding, python, commands, cold])
