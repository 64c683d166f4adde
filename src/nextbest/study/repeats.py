"""Recognises the rows of a sheet that were told before, when they name no trial."""

from collections import Counter, defaultdict

from nextbest.errors import InputError
from nextbest.study.campaign import Campaign
from nextbest.study.display import counted
from nextbest.study.ledger import DONE, trial_name

Key = tuple[int, str]  # a slot of the ledger, and a value to the digits that survive a spreadsheet


def key_of(slot: int, value: float) -> Key:
    return slot, f"{value + 0.0:.9g}"


def already_told(campaign: Campaign, rows: Counter[Key]) -> Counter[Key]:
    """Rows without a trial are known by their content: an earlier sheet is recognised when all its results are here.

    So a sheet that grows week by week can be told again, while a replicate that happens to agree still counts.
    Results that were told one by one count as one more sheet, and each test's are a sheet of their own.
    """
    ledger = campaign.ledger
    earlier: dict[tuple[str, int], list[int]] = defaultdict(list)
    for trial in sorted({*ledger.order, *ledger.withdrawn}):
        earlier[ledger.sheets.get(trial, ""), ledger.test[trial]].append(trial)
    known = Counter[Key]()
    doubt = None
    for trials in earlier.values():
        found, missing = Counter[Key](), []
        for trial in trials:
            is_done = ledger.status[trial] == DONE
            values = [ledger.value[trial]] * is_done + ledger.withdrawn.get(trial, [])
            keys = (key_of(ledger.slot_of(trial), value) for value in values)
            if (key := next((key for key in keys if rows[key] > known[key] + found[key]), None)) is not None:
                found[key] += 1
            elif is_done:
                missing.append(trial)
        if not missing:
            known += found
        elif 2 * found.total() >= min(len(trials), rows.total() - known.total()) > 0:
            doubt = doubt or (found, missing[0])
    if doubt and (rows - known).total():
        found, trial = doubt
        if found & (rows - known):
            name = campaign.alternatives.id(ledger.alternative[trial])
            raise InputError(
                f"This sheet repeats {counted(found.total(), 'earlier result')}, but not the {ledger.value[trial]:g} "
                f"of {name!r} ({trial_name(trial)}) that came with them, so nothing was entered. If that one was "
                "wrong, correct or retract it first. If every row is a new measurement, say so with --again."
            )
    return known
