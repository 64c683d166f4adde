"""Checks a result, and the trial that it is for, before it enters the log."""

import math
import re
from collections import defaultdict
from typing import Any

import numpy as np

from nextbest.errors import InputError, shown
from nextbest.study import checks
from nextbest.study.campaign import Campaign
from nextbest.study.ledger import PENDING, STATUS_NAMES, trial_name
from nextbest.study.store import Event
from nextbest.study.told import is_same
from nextbest.tables.results import find_test

_NAMED = 10


def find_trial(campaign: Campaign, trial: Any) -> int:
    """Find a trial from itself or its id."""
    name = str(getattr(trial, "id", trial)).strip()
    match, count = re.fullmatch(r"[Tt]0*(\d{1,12})", name), len(campaign.ledger)
    if not match or not 1 <= int(match[1]) <= count:
        raise InputError(f"There is no trial {name!r}. {_known_trials(campaign, name)}")
    index = int(match[1]) - 1
    if getattr(trial, "seed", None) not in (None, campaign.seed(index)):
        raise InputError(f"This trial {name} is from another study.")
    return index


def _known_trials(campaign: Campaign, name: str) -> str:
    ledger, alternatives = campaign.ledger, campaign.alternatives
    if alternatives.has_id(name):
        own = np.flatnonzero(np.array(ledger.alternative) == alternatives.index_of_id(name))[-_NAMED:]
        trials = ", ".join(f"{trial_name(trial)} ({STATUS_NAMES[ledger.status[trial]]})" for trial in own)
        return f"That is the id of an alternative, whose latest trials are: {trials or 'none'}."
    return f"The trials are T1 to T{len(ledger)}." if len(ledger) else "No trials have been asked for yet."


class Waiting:
    """The pending trials, for results that name an alternative and not a trial."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign
        self._trials: defaultdict[int, list[int]] = defaultdict(list)  # by slot, with the oldest last
        for trial in reversed(campaign.ledger.pending):
            self._trials[campaign.ledger.slot_of(trial)].append(trial)

    def test_meant(self, alternative: int, test: object) -> int:
        """A result that names no test is the main one's, unless it might be the answer to another."""
        campaign, tests = self._campaign, self._campaign.problem.tests
        if test is not None:
            return find_test(tests, test)
        for other in range(1, len(tests)):
            if trials := self._trials.get(campaign.ledger.slot(alternative, other)):
                raise InputError(
                    f"{campaign.alternatives.id(alternative)!r} is waiting for {tests[other].name!r} "
                    f"({trial_name(trials[-1])}), so say which test this is, with --test or a column 'test'."
                )
        return 0

    def take(self, alternative: int, test: int) -> int | None:
        """The oldest, if there is one."""
        trials = self._trials.get(self._campaign.ledger.slot(alternative, test))
        return trials.pop() if trials else None


def observe(campaign: Campaign, alternative: Any, value: float, sd: float | None, test: object, answers: bool) -> int:
    """Enter a checked result for an alternative. If it `answers`, it goes to a pending trial where there is one."""
    index, trial = campaign.alternatives.index(alternative), None
    if answers:
        waiting = Waiting(campaign)
        trial = waiting.take(index, which := waiting.test_meant(index, test))
    else:
        which = 0 if test is None else find_test(campaign.problem.tests, test)
    return record_result(campaign, trial, value, sd, alternative=index, test=which)


def check_test(campaign: Campaign, trial: int, test: str) -> None:
    tests, own = campaign.problem.tests, campaign.ledger.test[trial]
    if find_test(tests, test) != own:
        raise InputError(
            f"Trial {trial_name(trial)} is of the test {tests[own].name!r}, not {test!r}. "
            "For a result of another test, give the id without a trial."
        )


def check_unchanged(campaign: Campaign, trial: int, value: float, sd: float | None) -> None:
    """Refuse a second, different result for a trial."""
    earlier, earlier_sd = campaign.ledger.value[trial], campaign.ledger.sd.get(trial)
    if not is_same(earlier, value) or (sd and not is_same(earlier_sd or 0.0, sd)):
        was, now = spell_result(earlier, earlier_sd), spell_result(value, sd)
        raise InputError(f"{trial_name(trial)} already has the result {was}, not {now}. To change it, use correct.")


def spell_result(value: float, sd: float | None) -> str:
    return f"{value:.12g}" + (f" (standard error {sd:g})" if sd else "")


def as_number(value: Any) -> float:
    """Any real number, NaN included; never text."""
    try:
        if isinstance(value, str | bytes) or getattr(value, "ndim", 0) > 0:
            raise TypeError
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"The result is {shown(value)}. Give a number.") from None


def checked_result(campaign: Campaign, value: Any, sd: Any) -> tuple[float, float | None]:
    number = as_number(value)
    if refusal := campaign.problem.refusal(number) if math.isfinite(number) else f"{number} is not a result":
        raise InputError(f"{refusal}.")
    if sd is not None and campaign.problem.outcome != "real":
        raise InputError(f"A {campaign.problem.outcome} result has no standard error of its own. Leave it out.")
    return number, None if sd is None else checks.number("The standard error", sd, above=0)


def record_result(
    campaign: Campaign,
    trial: int | None,
    value: float,
    sd: float | None,
    *,
    alternative: int = 0,
    test: int = 0,
    sheet: str | None = None,
) -> int:
    """Enter a checked result for a trial that has none, or else for an `alternative`. Returns its trial."""
    ledger = campaign.ledger
    if trial is None:
        trial, replication = len(ledger), ledger.next_replication[ledger.slot(alternative, test)]
        campaign.record(Event("observe", trial, alternative, replication, value, sd, sheet, test or None))
    elif ledger.status[trial] == PENDING:
        campaign.finish(trial, value, sd, sheet)
    else:  # it was given up on, but the result came after all
        campaign.record(Event("correct", trial, value=value, sd=sd, note=sheet))
    return trial
