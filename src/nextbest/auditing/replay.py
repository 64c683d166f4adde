"""Runs a real search onwards from a suspect belief, with truths drawn from it, to see whether it ever leaves."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from nextbest.auditing.bench import Bench, Probe
from nextbest.auditing.families import Tallied, rounded
from nextbest.auditing.setting import Setting
from nextbest.auditing.suspects import FEW_DRAWS, WIDEST
from nextbest.numerics.arrays import Floats
from nextbest.numerics.stream import new_stream

_COUNTS = (30, 100, 300)  # of the stuck, where a replay starts
_GROWTH = 10  # a replay multiplies the total count by this, so that it meets any exploring that is on a schedule
_SHORTEST, _LONGEST = 500, 7000
_STEPS = 15_000  # in all the replays of one belief, within these limits on their number
_FEWEST_RUNS, _MOST_RUNS = 8, 24
_GRAIN = 0.25  # of gaps


class Run:
    """One replay. Its truth has few digits, so that it can be written down."""

    def __init__(self, setting: Setting, results: list[Tallied], seed: int) -> None:
        self.setting, self.seed, self.search = setting, seed, setting.search(results, seed)
        self._counts = [sum(times for _, times in own) for own in results]
        drawn, stream = np.empty(len(results)), new_stream(seed)
        stream.seek(2**40)
        self.search.belief.draw(stream, drawn)
        self.unrounded = setting.sign * drawn
        digits = [rounded(value, sd, 3) for value, sd in zip(self.unrounded, setting.noise_sd, strict=True)]
        self.truth = setting.family.clip(np.array(digits))

    def choices(self, steps: int) -> Iterator[int]:
        search, counts, sign, draw = self.search, self._counts, self.setting.sign, self.setting.family.draw
        rng, truth, noise_sd = np.random.default_rng(self.seed), self.truth.tolist(), self.setting.noise_sd.tolist()
        for _ in range(steps):
            choice = search.ask()
            yield choice
            search.tell(choice, sign * draw(rng, truth[choice], noise_sd[choice]), counts[choice], False)
            counts[choice] += 1


@dataclass(frozen=True)
class Trap:
    probe: Probe
    results: list[Tallied]
    steps: int
    losses: list[float]  # that last for ever, of each run: 0 if it left
    trapped: int
    seed: int  # of a trapped run
    truth: Floats  # under which that run ends in the wrong decision


def results_of(setting: Setting, probe: Probe) -> list[Tallied]:
    columns = zip(probe.count.tolist(), probe.average.tolist(), probe.spread.tolist(), strict=True)
    return [setting.family.results(int(count), average, spread) if count else [] for count, average, spread in columns]


def is_too_late(probe: Probe) -> bool:
    """Whether what is not stuck has too many results by itself for any replay to start."""
    return bool(_GROWTH * probe.count[~probe.stuck].sum() > _LONGEST)


def find_trap(bench: Bench, probe: Probe) -> Trap | None:
    """The start with the fewest results, and then the most to lose, from which most replays never leave."""
    return next(filter(None, (_replayed(bench, start) for start in _starts(bench, probe))), None)


def _starts(bench: Bench, probe: Probe) -> Iterator[Probe]:
    if probe.is_prior:
        yield replace(probe, count=np.zeros(len(probe.count)))
        return
    line = bench.line(probe)
    assert line is not None
    draws = FEW_DRAWS if bench.casebook.is_random else 1
    gaps = np.arange(-WIDEST - 1, WIDEST + 1, _GRAIN) + _GRAIN / 2
    stays = np.array([not bench.leaves(line(gap), bench.top, draws) for gap in gaps])
    for count in _COUNTS:
        counts = np.where(
            probe.stuck, 2 * np.ceil(count * probe.count / probe.count[probe.stuck].min() / 2), probe.count
        )
        if _GROWTH * counts.sum() > _LONGEST:
            return
        # The means of the stuck still wander, and must not carry the belief over the edge.
        margin = math.ceil(min(math.sqrt(probe.count[probe.focus] / count), 1) / _GRAIN)
        safe = np.convolve(~stays, np.ones(2 * margin + 1), "same") == 0
        for side in (-1, 1):
            starts = (replace(line(gap), count=counts) for gap in sorted(gaps[safe & (side * gaps > 0)], key=abs))
            start = next((start for start in starts if not bench.leaves(start, 1.0, draws)), None)
            if start is not None and abs(bench.gap(probe.focus)) <= WIDEST:
                yield start


def _replayed(bench: Bench, start: Probe) -> Trap | None:
    setting, stuck = bench.setting, start.stuck.tolist()
    results = results_of(setting, start)
    steps = max(int(_GROWTH * start.count.sum()), _SHORTEST)
    runs = min(max(_STEPS // steps, _FEWEST_RUNS), _MOST_RUNS)
    totals = np.array([sum(value * times for value, times in own) for own in results])
    average = setting.family.clip(np.where(start.count, totals / np.maximum(start.count, 1), start.average))
    losses, example = list[float](), None
    for seed in range(runs):
        run = Run(setting, results, seed)
        limit = replace(
            start, count=np.maximum(start.count, start.stuck), average=np.where(start.stuck, run.unrounded, average)
        )
        # A run that has not left yet is trapped only if it would also stay once it knew the stuck values.
        stays = not bench.leaves(limit, bench.top) and all(stuck[choice] for choice in run.choices(steps))
        losses.append(max(map(bench.stakes.worth, np.flatnonzero(~start.stuck).tolist())) if stays else 0.0)
        if losses[-1] and example is None:
            example = seed, _misleading(bench, run.truth, start)
        if losses.count(0.0) > min(runs // 2, 3 + len(losses) // 2):
            return None
    assert example is not None
    return Trap(start, results, steps, losses, runs - losses.count(0.0), *example)


def _misleading(bench: Bench, truth: Floats, start: Probe) -> Floats:
    """What is never measured cannot affect the run, so put it on the other side of its bar."""
    setting, truth = bench.setting, truth.copy()
    starved = max(np.flatnonzero(~start.stuck).tolist(), key=bench.stakes.worth)
    beyond = bench.stakes.bar(starved) - math.copysign(math.sqrt(bench.belief.variance[starved]), bench.gap(starved))
    truth[starved] = rounded(setting.sign * beyond, setting.noise_sd[starved], 2)
    return setting.family.clip(truth)
