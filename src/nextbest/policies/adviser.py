"""Correlated KG on a pool of contenders, and the choice of a test by value per cost.

Every member is first scored as if it stood alone. The most promising are then scored exactly, against the members that
are closest to changing the decision. A small pool is scored exactly throughout.
"""

import math
from dataclasses import dataclass

import numpy as np

from nextbest.features.forecast import Forecast
from nextbest.features.pool import Pool
from nextbest.goals.cut import Cut, new_cut
from nextbest.numerics.arrays import Flags, Floats, Ints
from nextbest.policies import lookahead

SHORTLIST, CONTENDERS = 48, 160
_PREFER_MAIN = 0.02  # in log rates. Where tests draw level, fewer trials do, and the main test's noise gets learnt.


def mth_highest(values: Floats, m: int) -> float:
    """−∞ if that leaves nobody out."""
    return float(np.partition(values, -m)[-m]) if m <= len(values) and (m == 1 or m < len(values)) else -math.inf


def contenders(forecast: Forecast, is_open: Flags, goal: Cut, is_exact: bool, luck: Floats, count: int) -> Ints:
    """The `count` alternatives that are most worth measuring, each taken alone, and those nearest the decision."""
    mean, variance = forecast.unlinked(forecast.mean, forecast.variance)
    lead = mean - max(mth_highest(mean[goal.eligible], goal.size), goal.floor)
    values = np.empty(len(lead))
    lookahead.log_values(lead, variance, np.full(len(lead), math.nan if is_exact else 0.0), 1.0, values)
    values[~is_open] = -np.inf
    evidence = forecast.evidence
    if is_exact:
        values[evidence.alternative[(evidence.source == 0) & (evidence.error == 0)]] = -np.inf
    nearest = [
        np.argpartition(np.where(goal.eligible & side, np.abs(lead), np.inf), 16)[:16] for side in (lead >= 0, lead < 0)
    ]
    return np.concatenate([np.argpartition(-values - 1e-7 * luck, count)[:count], *nearest])


@dataclass(frozen=True)
class Adviser:
    """Arrays have a column for each member of the pool, and some a row for each test."""

    pool: Pool
    sources: Ints
    mean: Floats
    bar: Floats  # what each must cross to change the decision
    inside: Flags  # whether it holds one of the goal's places
    eligible: Flags
    floor: float
    noise: Floats
    cost: Floats
    is_exact: bool  # so that only measured alternatives can be chosen
    luck: Floats
    log_chance: Floats  # that a trial gives a result

    def log_rates(self, test: int, allowed: Flags, most: float, trust: float, shortlist: int | None = None) -> Floats:
        """The log gain per cost of each member under one test, with runs of up to `most`; −∞ off the shortlist.

        The test's results are expected to move the means only `trust` times as far as the belief says.
        """
        if not trust:
            return np.full(len(self.mean), -np.inf)
        alone, shortlist = np.empty(len(self.mean)), shortlist or SHORTLIST
        lookahead.log_values(self.mean - self.bar, self.pool.variance[0], self._main_noise, most, alone)
        if self.is_exact and not test:
            return np.where(allowed, alone + self.log_chance - np.log(self.cost[0]), -np.inf)
        source = self.sources[test]
        spread = np.maximum(self.pool.variance[source], 0.0) + self.noise[test]
        move = trust * np.abs(self.pool.with_real[source]) / np.sqrt(np.maximum(spread, 1e-300))
        with np.errstate(divide="ignore"):
            promise = alone + self.log_chance - np.log(self.cost[test]) + (2 * np.log(move / self._sd) if test else 0.0)
        listed = self._highest(promise, allowed, shortlist)
        rates = np.full(len(self.mean), -np.inf)
        if not self.is_exact:
            # A neighbour of the leader can teach much while being no threat itself.
            listed = np.union1d(listed, self._highest(self.log_chance - self._nearness**2 / 2, allowed, shortlist // 3))
            for part in np.array_split(listed, len(listed) // CONTENDERS + 1):
                rates[part] = self._correlated(test, part, most, trust) - np.log(self.cost[test, part])
        if test:
            columns = self.mean - self.bar, self.pool.variance[0], self._main_noise, move, self.cost[test], self.cost[0]
            screening = np.empty(len(listed))
            lookahead.log_screening_rates(np.column_stack(columns)[listed], most, np.empty(32), screening)
            rates[listed] = np.maximum(rates[listed], np.where(self._can_screen(test)[listed], screening, -np.inf))
        return np.asarray(rates + self.log_chance)

    def _can_screen(self, test: int) -> Flags:
        """A plan of two steps always looks a little better than its second, so a faint test would put that off."""
        return np.asarray((self.sources[test] > 0) | (self._to_halve(test) < self.cost[0] / self.cost[test]))

    def _to_halve(self, test: int) -> Floats:
        """How many results of a test of the real outcome would halve each variance."""
        return np.asarray(self.noise[test] / self._sd**2)

    @property
    def _main_noise(self) -> Floats:
        return np.full(len(self.mean), math.nan) if self.is_exact else np.ascontiguousarray(self.noise[0])

    @property
    def _sd(self) -> Floats:
        return np.asarray(np.sqrt(np.maximum(self.pool.variance[0], 1e-300)))

    @property
    def _nearness(self) -> Floats:
        return np.asarray(-np.abs(self.mean - self.bar) / self._sd)

    def _highest(self, scores: Floats, among: Flags, count: int) -> Ints:
        rows = np.flatnonzero(among)
        if len(rows) <= max(count, 64):
            return rows
        return rows[np.argpartition(-scores[rows] - 1e-7 * self.luck[rows], count)[:count]]

    def _correlated(self, test: int, listed: Ints, most: float, trust: float) -> Floats:
        inside, outside = np.flatnonzero(self.inside), np.flatnonzero(self.eligible & ~self.inside)
        # Those with the nearest means hold the line, however well they are known.
        edges = inside[np.argsort(self.mean[inside])[:4]], outside[np.argsort(-self.mean[outside])[:16]]
        lines = np.unique(np.concatenate([listed, self._highest(self._nearness, self.eligible, CONTENDERS), *edges]))
        goal: Cut = new_cut(max(int(self.inside[lines].sum()), 1), self.floor, self.eligible[lines])
        source, gains = self.sources[test], np.empty(len(listed))
        covariance = np.ascontiguousarray(trust * self.pool.covariance(source, listed, 0, lines))
        gap = np.abs(self.mean - self.bar) * np.sqrt(np.maximum(self.pool.variance[source], 0.0)) / self._sd
        shortest = self._shortest_runs(test, most)
        trials = np.column_stack([self.pool.variance[source], self.noise[test] / shortest, gap])[listed]
        longest = 1.0 if source else most  # repeating a proxy only pins down its bias
        lookahead.log_correlated_gains(goal, self.mean[lines], covariance, trials, longest, np.empty(len(lines)), gains)
        return np.asarray(gains - np.log(shortest[listed]) - _PREFER_MAIN * (shortest[listed] > 1))

    def _shortest_runs(self, test: int, most: float) -> Floats:
        """Of a cheaper test of the real outcome: enough to halve the variance, or to cost as much as a main trial.

        Between near ties, one result gains in proportion to the root of its precision. Valued singly, the cheapest
        test would then always win, however little precision it gave for its cost.
        """
        if self.sources[test] or most <= 1:
            return np.ones(len(self.mean))
        return np.asarray(np.maximum(np.minimum(self._to_halve(test), self.cost[0] / self.cost[test]), 1.0))
