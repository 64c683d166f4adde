"""What the benchmark scripts share: their command line, their tables, and one run of nextbest."""

import argparse
from pathlib import Path

import numpy as np

import nextbest


def main(description, parts):
    """Each part is a function of the data folder and of `runs`, which scales its usual number of runs."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, help="the folder of public data sets")
    parser.add_argument("--only", nargs="+", choices=[part.__name__ for part in parts])
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every number of runs")
    options = parser.parse_args()
    for part in parts:
        if not options.only or part.__name__ in options.only:
            print(f"\n## {part.__name__}\n", flush=True)
            part(options.data, lambda usual: range(max(round(usual * options.scale), 2)))


def needs(data):
    if data is None:
        raise SystemExit("This part needs --data.")
    return data


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def mean(values, digits=3):
    """The mean and its standard error."""
    return f"{np.mean(values):,.{digits}f} ± {np.std(values, ddof=1) / len(values) ** 0.5:,.{digits}f}"


def ratio(ours, theirs):
    """The ratio of two means over paired runs, and its standard error."""
    ours, theirs = np.asarray(ours, float), np.asarray(theirs, float)
    value = ours.mean() / theirs.mean()
    return f"{value:.2f} ± {np.std(ours - value * theirs, ddof=1) / len(ours) ** 0.5 / theirs.mean():.2f}"


def select(problem, seed, **keywords):
    """The problem's noise ignores the generator that `select` hands out."""
    sample = problem.sampler()
    return nextbest.select(lambda alternative, rng: sample(alternative), len(problem.truth), seed=seed, **keywords)
