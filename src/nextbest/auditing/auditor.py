"""Looks for beliefs from which a policy does not converge (Frazier and Powell 2009).

A measurement is *stuck* in a belief that it no longer changes. If, near every belief in which some are stuck and the
decision is still in doubt, a policy measures one that is not, then it converges to the best decision.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from nextbest.auditing.bench import Bench, Casebook, Probe
from nextbest.auditing.escapes import Escape, slow_escape
from nextbest.auditing.families import rounded
from nextbest.auditing.replay import Trap, find_trap
from nextbest.auditing.reproduction import reproduction
from nextbest.auditing.result import CLEAR, INCONCLUSIVE, TRAPPED, Audit, Witness
from nextbest.auditing.setting import Setting, settings
from nextbest.auditing.suspects import MANY_DRAWS, SMALL, simplified, suspects
from nextbest.auditing.tuner import TUNERS, audit_tuner
from nextbest.errors import InputError
from nextbest.policies.names import name_of
from nextbest.study import checks

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RUNGS, _LOW_RUNGS = (1e16, 1e50, 1e100), (1e11, 1e12, 1e14)
_MOST_EXAMINED = 3  # suspects in one setting
_LONG_EXAMINATIONS = 6  # in all, before only the first suspect of each setting gets one


def audit(policy: str | Callable[..., Any], alternatives: Any = None, *, seed: int = 0, **problem: Any) -> Audit:
    """Search for a belief from which a policy never finds the best decision, and replay it from there.

    Args:
        policy: A name, or a function of a belief and a generator, as for `select`. Or "myopic-tuner" or "exact-tuner".
        alternatives: Up to 30, as for `select`. By default, a few small problems that suit the goal.
        seed: Fixes the beliefs that are tried.
        problem: `outcome`, `goal`, `fallback`, `minimize`, `prior` and `noise_sd`, as for `select`.
    """
    seed = checks.whole("seed", seed, least=0)
    if isinstance(policy, str) and policy.lower() in TUNERS:
        if problem or alternatives is not None:
            raise InputError(f"{policy!r} is audited on Wang's model. Leave out {next(iter(problem), 'alternatives')}.")
        return audit_tuner(policy.lower(), seed)
    cases = list(settings(policy, alternatives, problem))
    try:
        return _search(name_of(policy), cases, Casebook(_RUNGS), seed)
    except (ArithmeticError, ValueError, IndexError, TypeError):
        if isinstance(policy, str):
            raise
    # A function may have been written for counts that fit an integer. If it is simply broken, it fails again.
    found = _search(name_of(policy), cases, Casebook(_LOW_RUNGS), seed)
    return replace(found, notes=(*found.notes, "The function failed at counts of 1e100, so they stopped near 1e15."))


def _search(name: str, cases: list[Setting], casebook: Casebook, seed: int) -> Audit:
    rng, doubts = np.random.default_rng(seed), list[tuple[Escape, Bench, Probe]]()
    benches = [Bench(setting, casebook) for setting in cases]
    for bench in benches:
        examined = unsampled = 0
        for suspect, gap in suspects(bench, rng):
            if _is_beyond_sampling(casebook, gap) and unsampled >= _MOST_EXAMINED:
                continue
            probe = simplified(bench, suspect, gap)
            escape = slow_escape(bench, probe)
            if escape and _is_beyond_sampling(casebook, gap):
                unsampled += 1
                continue
            if escape and casebook.is_random and bench.leaves(suspect, bench.top, MANY_DRAWS):
                continue  # it has only now shown itself to be random
            casebook.violations += 1
            if escape is None and (trap := find_trap(bench, probe)):
                return _trapped(name, bench, trap)
            doubts.append((escape or Escape.LEAVES, bench, probe))
            examined += 1
            if examined >= _MOST_EXAMINED or len(doubts) >= _LONG_EXAMINATIONS:
                break
    found = partial(Audit, name, n_beliefs=casebook.beliefs, n_violations=casebook.violations)
    if doubts:
        escape, bench, probe = doubts[0]
        reason = (
            f"In some beliefs it measures only what is already known, so the theorem does not cover it; but "
            f"{escape.value}. It may converge slowly. With a guard it is sure to."
        )
        return found(INCONCLUSIVE, reason, chart=partial(_chart, bench, probe))
    chart = partial(_chart, benches[0], None)
    if not casebook.beliefs:
        return found(INCONCLUSIVE, "No belief was found in which this decision is in doubt.", chart=chart)
    reason = (
        f"In {casebook.beliefs:,} beliefs with some measurements stuck, it was not seen to keep to those. "
        "Finding nothing is evidence, not proof."
    )
    sampled = f"It is random, so it could be cleared only where a mean is within {SMALL} sd of changing the decision."
    return found(CLEAR, reason, chart=chart, notes=(sampled,) * casebook.is_random)


def _is_beyond_sampling(casebook: Casebook, gap: float) -> bool:
    """Only a sharp edge could say anything there."""
    return casebook.is_random and abs(gap) > SMALL


def _trapped(name: str, bench: Bench, trap: Trap) -> Audit:
    setting, casebook, loss = bench.setting, bench.casebook, float(np.mean(trap.losses))
    belief = setting.search(trap.results).belief
    witness = Witness(
        ids=list(setting.alternatives.ids),
        mean=[rounded(setting.sign * mean, sd, 9) for mean, sd in zip(belief.mean, setting.noise_sd, strict=True)],
        sd=np.sqrt(belief.variance).tolist(),
        count=[int(count) for count in trap.probe.count],
        stuck=trap.probe.stuck.tolist(),
        replays=len(trap.losses),
        trapped=trap.trapped,
        steps=trap.steps,
    )
    size = f"{loss:.6g}" if np.ptp(trap.losses) <= 1e-9 * loss else f"about {loss:.2g}"
    reason = (
        f"From this belief it measured only what is stuck, for all {trap.steps:,} steps of {trap.trapped} replays in "
        f"{len(trap.losses)}. An expected loss of {size} never goes away. A guard cures it."
    )
    chart = partial(_chart, bench, trap.probe, is_trap=True)
    lines = reproduction(setting, trap)
    return Audit(name, TRAPPED, reason, casebook.beliefs, casebook.violations, chart, witness, loss, lines)


def _chart(bench: Bench, probe: Probe | None, is_trap: bool = False) -> "Figure":
    from nextbest.auditing.picture import belief_space

    return belief_space(bench, probe, is_trap)
