"""Recorded experiments whose designs have features. Replicates are averaged, and larger is better."""

import csv

import numpy as np

LABS = {
    "arylation": "reactions/direct_arylation.csv",
    "buchwald": "reactions/buchwald_hartwig.csv",
    "barrel": "materials/crossed_barrel.csv",
    "p3ht": "materials/p3ht.csv",
    "autoam": "materials/autoam.csv",
}


def read_rows(path):
    with path.open(encoding="utf-8") as file:
        return [{name: _number(cell) for name, cell in row.items()} for row in csv.DictReader(file)]


def _number(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


def lab(data, name):
    """The distinct designs, and the average outcome of each. The outcome is a file's last column."""
    rows, outcomes = read_rows(data / LABS[name]), {}
    for row in rows:
        *design, outcome = row.values()
        outcomes.setdefault(tuple(design), []).append(outcome)
    designs = [dict(zip(rows[0], design, strict=False)) for design in outcomes]
    return designs, np.array([np.mean(values) for values in outcomes.values()])


def smooth(size, seed, features=10):
    """Points in a cube, and a smooth function of them."""
    rng = np.random.default_rng([seed, 3])
    points, directions = rng.random((size, features)), rng.normal(size=(features, 8))
    return points, np.sin(points @ directions + rng.uniform(0, 6, 8)).sum(axis=1)


def players(data, steps):
    """The yields that each of the 50 people found. One who stopped early stays at the best so far."""
    paths = {}
    for row in read_rows(data / "reactions/direct_arylation_human_players.csv"):
        paths.setdefault(row["player"], []).append(row["yield"])
    return [(path + [0.0] * steps)[:steps] for path in paths.values()]
