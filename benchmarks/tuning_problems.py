"""Responses to tune: made-up shapes, and quadratics or demand lines fitted to public data."""

import csv
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np


@dataclass
class Problem:
    """`response` maps (row, input) points to mean outputs. Noise is drawn from `residuals`, or is N(0, 1)."""

    bounds: list[tuple[float, float]]
    response: Callable
    residuals: np.ndarray | None = None
    unit_cost: float | None = None

    def margin(self, points):
        return 1.0 if self.unit_cost is None else points[..., 0] - self.unit_cost

    def payoff(self, points):
        return self.margin(points) * self.response(points)

    def grid(self, levels):
        axes = [np.linspace(low, high, levels) for low, high in self.bounds]
        return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(axes))

    def regret(self, policy, periods, rng):
        """Run a policy with `ask` and `tell`. Every policy meets the same noise if given the same generator."""
        noise = rng.normal(size=periods) if self.residuals is None else rng.choice(self.residuals, periods)
        points = []
        for error in noise:
            points.append(policy.ask())
            policy.tell(points[-1], float(self.response(np.array(points[-1:]))[0] + error))
        best = self.payoff(self.grid(4001 if len(self.bounds) == 1 else 201)).max()
        return float(np.sum(best - self.payoff(np.array(points))))


def quadratic_terms(points):
    """The constant, linear and second-order terms of (row, input) points."""
    columns = [np.ones(len(points)), *points.T]
    return np.column_stack([a * b for a, b in combinations_with_replacement(columns, 2)])


def quadratic(rng, run):
    slope = rng.normal(0, 2)
    return Problem([(-6, 6)], lambda x: slope * x[:, 0] - x[:, 0] ** 2 / 2)


def plateau(rng, run):
    """A straight rise of 10 noise sds to a plateau, less a cost of 3 over the whole range."""
    knee = rng.uniform(0.25, 0.75)
    return Problem([(0, 1)], lambda x: 10 * np.minimum(x[:, 0] / knee, 1) - 3 * x[:, 0])


def skewed(rng, run):
    """A steep rise of 10 noise sds and a long fall."""
    peak = rng.uniform(0.15, 0.45)
    return Problem([(0, 1)], lambda x: 10 * x[:, 0] / peak * np.exp(1 - x[:, 0] / peak))


def families(data: Path | None) -> dict[str, Callable]:
    """Each family makes a problem from a generator and the run's number."""
    found = {"quadratic": quadratic, "plateau": plateau, "skewed": skewed}
    if data is None:
        return found
    sites = _groups(data / "fertiliser" / "hernandez_nitrogen.csv", "site", ["nitro", "yield"])
    crops = _groups(data / "fertiliser" / "heady_fertilizer.csv", "crop", ["P", "K", "N", "yield"])
    shops = _groups(data / "pricing" / "cheese.csv", "retailer", ["price", "volume"])
    for name, problems in (
        ("nitrogen", [_fit_quadratic(rows) for rows in sites]),
        ("two nutrients", [_fit_quadratic(rows) for rows in crops]),
        ("cheese", [_fit_demand(rows) for rows in shops]),
    ):
        found[name] = lambda rng, run, problems=problems: problems[run % len(problems)]
    return found


def _groups(path, key, columns):
    groups = defaultdict(list)
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            groups[row[key]].append([float(row[column]) for column in columns])
    return [np.array(rows) for rows in groups.values()]


def _fit_quadratic(rows):
    """In units of the residuals' sd, so that trials can be averaged."""
    points, outputs = rows[:, :-1], rows[:, -1]
    points = points[:, np.ptp(points, axis=0) > 0]
    weights = np.linalg.lstsq(quadratic_terms(points), outputs)[0]
    residuals = outputs - quadratic_terms(points) @ weights
    sd = residuals.std()
    bounds = list(zip(points.min(axis=0), points.max(axis=0), strict=True))
    return Problem(bounds, lambda x: quadratic_terms(x) @ weights / sd, residuals / sd)


def _fit_demand(rows):
    """Revenue over the observed prices, in units of its noise sd at the mean price."""
    prices, volumes = rows.T
    line = np.polyfit(prices, volumes, 1)
    residuals = volumes - np.polyval(line, prices)
    unit = residuals.std() * prices.mean()
    return Problem([(prices.min(), prices.max())], lambda x: np.polyval(line, x[:, 0]) / unit, residuals / unit, 0.0)
