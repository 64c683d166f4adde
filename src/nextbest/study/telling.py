"""Checks a result, and the trial that it is for, before it enters the log."""

import math
import re
from typing import Any

from nextbest.errors import InputError
from nextbest.study import checks
from nextbest.study.campaign import Campaign
from nextbest.study.ledger import PENDING, Event


def find_trial(campaign: Campaign, trial: Any) -> int:
    """Find a trial from itself or its id."""
    name = str(getattr(trial, "id", trial)).strip()
    match, count = re.fullmatch(r"[Tt]0*(\d{1,12})", name), len(campaign.ledger)
    if not match or not 1 <= int(match[1]) <= count:
        known = f"The trials are T1 to T{count}." if count else "No trials have been asked for yet."
        raise InputError(f"There is no trial {name!r}. {known}")
    index = int(match[1]) - 1
    if getattr(trial, "seed", None) not in (None, campaign.seed(index)):
        raise InputError(f"This trial {name} is from another study.")
    return index


def as_number(value: Any) -> float:
    """Any real number, NaN included; never text."""
    try:
        if isinstance(value, str | bytes) or getattr(value, "ndim", 0) > 0:
            raise TypeError
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"The result is {value!r}. Give a number.") from None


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
    sheet: str | None = None,
) -> int:
    """Enter a checked result for a trial that has none, or else for an `alternative`. Returns its trial."""
    ledger = campaign.ledger
    if trial is None:
        trial = len(ledger)
        campaign.record(Event("observe", trial, alternative, ledger.next_replication[alternative], value, sd, sheet))
    elif ledger.status[trial] == PENDING:
        campaign.finish(trial, value, sd, sheet)
    else:  # it was given up on, but the result came after all
        campaign.record(Event("correct", trial, value=value, sd=sd))
    return trial
