"""The search for beliefs that break the theorem's condition: the policy measures only what is stuck."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from nextbest.auditing.bench import Bench, Probe

WIDEST = 6.0  # gap, in sds. Beyond it next to nothing is lost, and a knowledge gradient not kept in logs underflows.
SMALL = 2.5  # a gap at which sampling shows the way out of a policy like Thompson's
FEW_DRAWS, MANY_DRAWS = 24, 2000
MOST_USUAL = 30.0  # results of an alternative that is not stuck, except in the late probes

_PROBES = 120
_OPENING = 12  # probes at small gaps, which show whether the policy is random
_WIDEST_IF_RANDOM = 3.5  # a policy that redraws until the winner changes needs 4,000 draws here
_TIED = 0.05  # in sds of the noise
_FEWEST = 4.0
_LATE_COUNTS = (60.0, 120.0, 240.0, 1000.0)  # in the last fifth of the probes, which are past a long first stage


def suspects(bench: Bench, rng: np.random.Generator) -> Iterator[tuple[Probe, float]]:
    """Each with its focus's gap. The user's own prior goes first, if some of it is stuck."""
    setting = bench.setting
    if bench.known.all():
        return
    for focus in np.flatnonzero(~bench.known).tolist() if bench.known.any() else ():
        prior = Probe(2.0 * bench.known, setting.centre, setting.noise_sd, bench.known, focus)
        if (gap := _gap_if_suspect(bench, prior)) is not None:
            yield prior, gap
    for number in range(_PROBES):
        widest = 1.5 if number < _OPENING else _WIDEST_IF_RANDOM if bench.casebook.is_random else WIDEST
        drawn, late = _drawn(bench, rng), math.floor((5 * number / _PROBES - 4) * len(_LATE_COUNTS))
        if late >= 0:
            drawn = replace(drawn, count=np.where(drawn.stuck, drawn.count, _LATE_COUNTS[late]))
            widest = min(widest, WIDEST * math.sqrt(MOST_USUAL / _LATE_COUNTS[late]))  # as far as one result can reach
        line = bench.line(drawn)
        if line is None:
            continue
        probe = line(rng.uniform(-widest, widest))
        bench.place(probe, bench.top)
        if abs(bench.gap(probe.focus)) > WIDEST:
            continue
        bench.casebook.beliefs += 1
        if number < _OPENING:
            bench.casebook.is_random |= len({bench.choice() for _ in range(4)}) > 1
        if not probe.stuck[bench.choice()]:
            continue
        if (gap := _gap_if_suspect(bench, probe)) is not None:
            yield probe, gap


def _drawn(bench: Bench, rng: np.random.Generator) -> Probe:
    """Random numbers avoid ties, so that what holds at a probe holds in an open region around it."""
    setting, size = bench.setting, len(bench.known)
    focus = int(rng.choice(np.flatnonzero(~bench.known)))
    others = rng.permutation(np.delete(np.arange(size), focus))
    stuck = bench.known.copy()
    stuck[others[: rng.integers(1, size)]] = True
    average = setting.family.reflect(setting.centre + 0.5 * setting.noise_sd * rng.normal(size=size))
    spread = setting.noise_sd * np.exp(0.3 * rng.normal(size=size))
    return Probe(2 * rng.integers(2, 16, size).astype(float), average, spread, stuck, focus)


def _gap_if_suspect(bench: Bench, probe: Probe, most_draws: int = MANY_DRAWS) -> float | None:
    if bench.leaves(probe, bench.top, FEW_DRAWS):
        return None
    gap, mean, noise_sd = bench.gap(probe.focus), bench.belief.mean, bench.setting.noise_sd
    tied = (
        abs(mean[each] - bench.stakes.bar(each)) < _TIED * noise_sd[each]
        for each in np.flatnonzero(probe.stuck).tolist()
    )
    if abs(gap) > WIDEST or (probe.stuck.sum() > 1 and any(tied)) or not bench.stakes.worth(probe.focus):
        return None
    draws = most_draws if bench.casebook.is_random and abs(gap) <= SMALL else 1
    return None if bench.leaves(probe, bench.casebook.rungs[1], draws) else gap


def simplified(bench: Bench, probe: Probe, gap: float) -> Probe:
    """Make one thing plainer at a time, for as long as the probe stays a suspect."""
    setting = bench.setting

    def centred(old: Probe) -> Probe:
        shift = (setting.centre - old.average)[old.stuck][0]
        return replace(old, average=setting.family.reflect(old.average + shift))

    changes: list[Callable[[Probe], Probe]] = [
        lambda old: replace(old, stuck=np.arange(len(old.stuck)) != old.focus),
        lambda old: replace(old, count=np.where(old.stuck, _FEWEST, old.count)),
        lambda old: replace(old, count=np.where(old.stuck, old.count, _FEWEST)),
        lambda old: replace(old, spread=setting.noise_sd),
        centred,
    ]
    for change in changes if not probe.is_prior else ():
        line = bench.line(change(probe))
        if line is not None and _gap_if_suspect(bench, line(gap), FEW_DRAWS) is not None:
            probe = line(gap)
    return probe
