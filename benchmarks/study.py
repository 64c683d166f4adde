"""Time a study that is kept in a file, beside its yardsticks: `python benchmarks/study.py --help`.

Commands are timed as whole processes, in turn with the imports that they are compared with, and the quickest of the
repeats counts. Each also shows its processor time, which is the better guide on a busy machine. `durable` needs optuna.
"""

import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import wraps
from pathlib import Path

import harness
import numpy as np

from nextbest import Study

SIZES = [(20, 100), (1_000, 10_000), (10_000, 100_000)]


def make_study(path, alternatives, results, features):
    """A study made the slow way, by twenty plates, with a last trial pending. Returns that trial's id."""
    rng = np.random.default_rng(1)
    truth = rng.normal(size=alternatives)
    rows = [{"id": f"c{i}", "solvent": f"s{i % 7}", "heat": 20 + i % 61} for i in range(alternatives)]
    plate = path.with_suffix(".csv")
    with Study(rows, features=features, seed=1, path=path) as study:
        for _ in range(20):
            trials = study.ask(results // 20)
            lines = (f"{t.id},{rng.normal(truth[int(t.alternative_id[1:])], 2):.4f}" for t in trials)
            plate.write_text("\n".join(["trial,result", *lines]))
            study.tell_sheet(plate)
        study.status()
        return study.ask().id


def timed(action):
    """Elapsed seconds, and processor seconds of this process and its children."""
    before, start = sum(os.times()[:4]), time.perf_counter()
    action()
    return np.array([time.perf_counter() - start, sum(os.times()[:4]) - before])


def quickest(commands, repeats, reset):
    # An installed package has its bytecode.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    times = dict.fromkeys(commands, np.inf)
    for _, (name, command) in itertools.product(range(repeats), commands.items()):
        reset()
        words = [sys.executable, *map(str, command)]
        taken = timed(lambda words=words: subprocess.run(words, env=environment, check=True, capture_output=True))
        times[name] = np.minimum(times[name], taken)
    return times


def row(*cells, figures):
    print("|", " | ".join([*cells, *(f"{elapsed:.2f} ({processor:.2f})" for elapsed, processor in figures)]), "|")


def in_a_folder(part):
    @harness.timed
    @wraps(part)
    def run(data, runs):
        with tempfile.TemporaryDirectory(dir=harness.options.folder) as scratch:
            part(Path(scratch), len(runs(5)))

    return run


@in_a_folder
def commands(folder, repeats):
    print("| Alternatives x results | Command | Seconds | Limit | Share of the limit |\n" + "| --- " * 5 + "|")
    working, earlier = folder / "working.db", {}
    for features, (alternatives, results) in itertools.product([(), ("solvent", "heat")], harness.sizes(SIZES, 1)):
        path = folder / f"{results}-{len(features)}.db"
        trial = make_study(path, alternatives, results, features)
        typed = [f"tell {trial} 4.2", "tell --id c7 4.2", "ask", "ask -n 96", "status"]
        runs = {line: ["-m", "nextbest", line.split()[0], working, *line.split()[1:]] for line in typed}
        runs |= {"light": ["-c", "import numpy, typer"], "numba": ["-c", "import numba"]}
        times = quickest(runs, repeats, lambda path=path: shutil.copy(path, working))
        for line in typed:
            if line.startswith("tell"):
                limit = times["light"] + 0.2
            else:
                limit = 10 * earlier[line] if (alternatives, results) == SIZES[-1] else times["numba"] + 1
            size = f"{alternatives:,} x {results:,}" + ", with features" * bool(features)
            row(size, line, figures=[times[line], limit, times[line] / limit])
        earlier = times


@in_a_folder
def durable(folder, repeats, pairs=200):
    """Optuna gets its cheapest sampler, so that only its storage is timed."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    rng, choices = np.random.default_rng(1), list(range(20))

    def ours(study):
        for _ in range(pairs):
            trial = study.ask()
            study.tell(trial, rng.normal(trial.alternative, 5))

    def theirs(study):
        for _ in range(pairs):
            trial = study.ask()
            study.tell(trial, rng.normal(trial.suggest_categorical("x", choices), 5))

    ours(Study(choices))
    best = np.full((2, 2), np.inf)
    for repeat in range(repeats):
        study = Study(choices, path=folder / f"ours{repeat}.db")
        storage = f"sqlite:///{folder}/optuna{repeat}.db"
        rival = optuna.create_study(storage=storage, sampler=optuna.samplers.RandomSampler(1))
        best = np.minimum(best, [timed(lambda s=study: ours(s)), timed(lambda s=rival: theirs(s))])
    print("| Durable ask and tell | nextbest, ms | Optuna, ms | Times faster (aim: 5) |\n" + "| --- " * 4 + "|")
    row(f"{pairs} pairs", figures=[*(1000 * best / pairs), best[1] / best[0]])


def folder_option(parser):
    parser.add_argument("--folder", help="where to keep the files, since disks differ in how long they take to sync")


if __name__ == "__main__":
    harness.main(__doc__, [commands, durable], folder_option)
