"""Signs that a policy would leave a suspect belief in the end, though later than any replay could show."""

from collections.abc import Callable
from dataclasses import replace
from enum import Enum
from itertools import pairwise

import numpy as np

from nextbest.auditing.bench import Bench, Probe
from nextbest.auditing.replay import is_too_late
from nextbest.auditing.suspects import FEW_DRAWS, MOST_USUAL

_COUNTS = (4.0, 2.0, 10.0, 30.0)  # of the focus
_GAPS = (np.linspace(-12, 12, 49) + 0.1 / 3).tolist()  # no halving meets a tie, at 0
_HALVINGS = 8
_DRAWS_AT_EDGE = 400
_DRAWS_EARLY = 600


class Escape(Enum):
    """Each completes the sentence "The policy breaks the condition, but …"."""

    REBALANCES = "it leaves once it has brought the well-measured alternatives into proportion"
    CREEPS = "the region where it does so keeps shrinking as the counts grow"
    FADES = "it is random, and a small chance of leaving cannot be told from none"
    DWINDLES = "it leaves by chance at low counts, and whether those chances add up to certainty cannot be sampled"
    LEAVES = "it left in most replays"
    TOO_LATE = "that is only after more results than a replay can follow"


def slow_escape(bench: Bench, probe: Probe) -> Escape | None:
    if is_too_late(probe):
        return Escape.TOO_LATE
    if _rebalances(bench, probe):
        return Escape.REBALANCES
    own = float(probe.count[probe.focus])
    for count in (*_COUNTS, own) if own > MOST_USUAL else _COUNTS:
        line = bench.line(probe.with_focus(count=count))
        if line is not None and (escape := _along(bench, line)):
            return escape
    return Escape.DWINDLES if _dwindles(bench, probe) else None


def _rebalances(bench: Bench, probe: Probe) -> bool:
    """Fast-forward: multiply the count of whatever is chosen, by ever finer steps, as a bisection would."""
    members = int(probe.stuck.sum())
    if members == 1:
        return False
    count, factor, chosen = probe.count.copy(), 1.0, set[int]()
    for steps in [20 * members] + [4 * members] * 28:
        chosen.clear()
        for _ in range(steps):
            bench.place(replace(probe, count=count), bench.casebook.rungs[0])
            choice = bench.choice()
            if not probe.stuck[choice]:
                return True
            count[choice] *= 1 + factor
            chosen.add(choice)
        if len(chosen) == 1 and factor == 1:
            return False
        factor /= 2
    return False


def _along(bench: Bench, line: Callable[[float], Probe]) -> Escape | None:
    """A true trap has a sharp edge, which stays where it is as the counts grow."""
    draws = FEW_DRAWS if bench.casebook.is_random else 1
    left = {gap: bench.leaves(line(gap), bench.top, draws) for gap in _GAPS}
    outside = [gap for gap in _GAPS if left[gap]]
    for pair in pairwise(_GAPS):
        if left[pair[0]] == left[pair[1]]:
            continue
        inner, outer = sorted(pair, key=left.__getitem__)
        for _ in range(_HALVINGS):
            middle = (inner + outer) / 2
            inner, outer = (inner, middle) if bench.leaves(line(middle), bench.top, draws) else (middle, outer)
        if bench.leaves(line(inner), bench.top, _DRAWS_AT_EDGE):
            return Escape.FADES
        outside.append(outer)
    lowest = bench.casebook.rungs[0]
    return None if all(bench.leaves(line(gap), lowest, _DRAWS_AT_EDGE) for gap in outside) else Escape.CREEPS


def _dwindles(bench: Bench, probe: Probe) -> bool:
    """A chance of exploring such as 1/n cannot be seen at the top rung, yet it converges."""
    own = probe.count[probe.focus]
    lowest = float(own / probe.count[probe.stuck].min()) if own > MOST_USUAL else 1.0  # the first stage is over for all
    for rung in (lowest, 10 * lowest):
        bench.place(probe, rung)
        if len({bool(probe.stuck[bench.choice()]) for _ in range(int(lowest * _DRAWS_EARLY))}) > 1:
            return True
    return False
