"""Time to decide, beside sim-tools' sequential OCBA, and time to start."""

import resource
import subprocess
import sys
import time
from functools import partial

import numpy as np
import peers
from harness import main, row, sizes, timed

import nextbest


def _seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def _sampler(k, observations):
    rng = np.random.default_rng(0)
    truth, noise = rng.normal(size=k).tolist(), iter(3 * rng.normal(size=observations))
    return lambda alternative, rng=None: truth[alternative] + next(noise)


def _microseconds_each(k, budget):
    nextbest.select(_sampler(10, 100), 10, budget=100)  # loads the compiled code
    return 1e6 / budget * _seconds(partial(nextbest.select, _sampler(k, budget), k, budget=budget))


@timed
def decisions(data, runs):
    """CPU time of the whole call, the result included, per observation. OCBA's is per sequential decision."""
    peers.ocba(_sampler(10, 100), 10, [100], 1)
    row("k", "observations", "select, µs", "OCBA, µs", "ratio")
    for k, budget in [(10, 400), (100, 4000), (1000, 20_000)]:
        ours = np.median([_microseconds_each(k, budget) for _ in runs(5)])
        steps = min(budget - 5 * k, 2000)
        theirs = 1e6 / steps * _seconds(partial(peers.ocba, _sampler(k, budget), k, [5 * k + steps], 1))
        row(k, budget, f"{ours:.1f}", f"{theirs:.0f}", f"{theirs / ours:.0f}")


@timed
def large(data, runs):
    """Comes first, so that the peak memory is not the peers'."""
    row("k", "observations", "select, µs", "peak memory, MB")
    for k, budget in sizes([(100_000, 300_000), (1_000_000, 2_000_000)], 1):
        row(
            k,
            budget,
            f"{_microseconds_each(k, budget):.1f}",
            resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        )


@timed
def start_up(data, runs):
    small_run = "import nextbest; print(nextbest.select(lambda x, rng: x + rng.normal(), 10, budget=100))"
    commands = {
        "import typer": ["-c", "import typer"],
        "nextbest --help": ["-m", "nextbest", "--help"],
        "import numba": ["-c", "import numba"],
        "a warm small run": ["-c", small_run],
    }
    for name, arguments in commands.items():
        times = []
        for _ in runs(7):
            started = time.perf_counter()
            subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
            times.append(time.perf_counter() - started)
        row(name, f"{np.median(times):.2f} s")


if __name__ == "__main__":
    main(__doc__, [large, decisions, start_up])
