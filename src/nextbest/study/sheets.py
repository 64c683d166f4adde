"""Applies a sheet of results: wholly or not at all, and never twice."""

from collections import Counter
from typing import NamedTuple

from nextbest.errors import InputError
from nextbest.study.campaign import Campaign
from nextbest.study.display import counted, some
from nextbest.study.disputes import notes_on_new
from nextbest.study.ledger import DONE, PENDING, trial_name
from nextbest.study.repeats import Key, already_told, key_of
from nextbest.study.store import Event
from nextbest.study.telling import Waiting, check_test, check_unchanged, checked_result, find_trial, record_result
from nextbest.study.told import Told, is_same
from nextbest.tables import Plate, PlateRow, read_plate
from nextbest.tables.files import FilePath
from nextbest.tables.results import find_test
from nextbest.tables.rewriting import may_be_rewritten

_FAILED, _FAILED_BY_ID = "marked as failed on a plate", "marked as failed on a sheet of ids"


class _Failure(NamedTuple):
    trial: int | None
    alternative: int
    test: int


def read_sheet(campaign: Campaign, path: FilePath, sheet: str | int | None = None) -> Plate:
    id_column = campaign.alternatives.id_column
    own_id = None if id_column is None or id_column.casefold() in ("trial", "result") else id_column
    return read_plate(path, value=campaign.problem.value, id=own_id, sheet=sheet, tests=campaign.problem.tests)


def sheet_name(campaign: Campaign) -> str:
    """A name that no earlier sheet has."""
    return f"sheet {len(set(campaign.ledger.sheets.values())) + 1}"


def tell_plate(campaign: Campaign, plate: Plate, *, again: bool, test: object = None) -> Told:
    """`test` is that of the rows which name none."""
    told, ledger, tests = Told(notes=list(plate.notes)), campaign.ledger, campaign.problem.tests
    usual = None if test is None else tests[find_test(tests, test)].name
    waiting, unnamed = Waiting(campaign), 0
    by_trial: dict[int, tuple[float, float | None]] = {}
    by_id: list[tuple[Key, int, int, float, float | None]] = []
    failures: list[_Failure] = []
    for row in plate.rows:
        if row.value is None and not row.failed:
            continue
        try:
            if row.failed:
                failures.append(_failure_in(campaign, row, waiting, usual))
                continue
            value, sd = checked_result(campaign, row.value, row.sd)
            if row.trial is None:
                alternative = campaign.alternatives.index_of_id(row.id)
                which = waiting.test_meant(alternative, row.test or usual)
                unnamed += not (row.test or usual)
                by_id.append((key_of(ledger.slot(alternative, which), value), alternative, which, value, sd))
            elif (trial := trial_of(campaign, row, usual)) in by_trial:
                raise InputError(f"Trial {trial_name(trial)} has a result in an earlier row too.")
            elif not was_told(campaign, trial, value, sd) or (again and ledger.status[trial] != DONE):
                by_trial[trial] = value, sd
            else:
                told.already_told += 1
                if not is_same(ledger.value[trial], value):
                    told.notes.append(f"The result {value:g} of {trial_name(trial)} was taken back, and stays so.")
        except InputError as error:
            place = row.place[0].upper() + row.place[1:]
            raise InputError(f"{place}: {error} Nothing from the file was entered.") from None
    known = Counter[Key]() if again or not by_id else already_told(campaign, Counter(key for key, *_ in by_id))
    told.already_told += known.total()
    if known:
        told.notes.append(
            f"Skipped {counted(known.total(), 'row')} with the id and value of an earlier result. "
            "If every row of a sheet is a new measurement, say so with --again (again=True)."
        )
    if unnamed and len(tests) > 1:
        told.notes.append(f"No test is named in {counted(unnamed, 'row')}, so {tests[0].name!r} is assumed.")
    sheet = sheet_name(campaign)
    for trial, result in sorted(by_trial.items()):  # so that sorting a plate changes nothing
        told.new.append(trial_name(record_result(campaign, trial, *result, sheet=sheet)))
    _tell_failures(campaign, sorted(failure for failure in failures if failure.trial is not None), told, again)
    waiting = Waiting(campaign)
    for key, alternative, which, value, sd in by_id:
        known[key] -= 1
        if known[key] < 0:
            asked = waiting.take(alternative, which)
            trial = record_result(campaign, asked, value, sd, alternative=alternative, test=which, sheet=sheet)
            told.new.append(trial_name(trial))
    _tell_failures(campaign, [failure for failure in failures if failure.trial is None], told, again)
    told.notes += notes_on_new(campaign, told.new)
    return told


def _failure_in(campaign: Campaign, row: PlateRow, waiting: Waiting, usual_test: str | None) -> _Failure:
    if campaign.problem.outcome == "binary":
        raise InputError("A failure could be an outcome here. Put 0, or for a trial without one use tell --failed.")
    if row.trial is None:
        alternative = campaign.alternatives.index_of_id(row.id)
        return _Failure(None, alternative, waiting.test_meant(alternative, row.test or usual_test))
    ledger, trial = campaign.ledger, trial_of(campaign, row, usual_test)
    if ledger.status[trial] == DONE and trial not in ledger.withdrawn:
        raise InputError(f"{trial_name(trial)} has the result {ledger.value[trial]:g}. If it failed, retract it first.")
    return _Failure(trial, ledger.alternative[trial], ledger.test[trial])


def _tell_failures(campaign: Campaign, failures: list[_Failure], told: Told, again: bool) -> None:
    """One that names no trial is taken for an earlier such failure while there is any, so that none counts twice."""
    if not failures:
        return
    ledger, waiting, skipped = campaign.ledger, Waiting(campaign), []
    earlier = Counter(ledger.slot_of(trial) for trial, error in ledger.errors.items() if error == _FAILED_BY_ID)
    for named, alternative, test in failures:
        if named is None:
            earlier[slot := ledger.slot(alternative, test)] -= 1
            trial = waiting.take(alternative, test) if again or earlier[slot] < 0 else None
        else:
            is_taken_back = ledger.withdrawn.get(named) == [] and not again
            trial = named if ledger.status[named] == PENDING and not is_taken_back else None
        if trial is not None:
            campaign.record(Event("fail", trial, note=_FAILED_BY_ID if named is None else _FAILED))
            told.failed.append(trial_name(trial))
        elif named is None:
            skipped.append(campaign.alternatives.id(alternative))
        else:
            told.already_told += 1
    if skipped:
        told.notes.append(
            f"Skipped the failure of {some(skipped, 5)}: it looks told already, or no trial is pending. "
            "If it is new, give its trial."
        )


def trial_of(campaign: Campaign, row: PlateRow, usual_test: str | None = None) -> int:
    trial = find_trial(campaign, row.trial)
    if test := row.test or usual_test:
        check_test(campaign, trial, test)
    name = campaign.alternatives.id(campaign.ledger.alternative[trial])
    if row.id and row.id != name and not may_be_rewritten(name, row.id, campaign.alternatives.has_id(row.id)):
        raise InputError(f"Trial {trial_name(trial)} is of {name!r}, not {row.id!r}. Is this plate from another study?")
    return trial


def was_told(campaign: Campaign, trial: int, value: float, sd: float | None) -> bool:
    """A value that has since been corrected or retracted is still one that was told."""
    ledger = campaign.ledger
    if any(is_same(earlier, value) for earlier in ledger.withdrawn.get(trial, ())):
        return True
    if ledger.status[trial] == DONE:
        check_unchanged(campaign, trial, value, sd)
    return ledger.status[trial] == DONE
