"""Applies a sheet of results: wholly or not at all, and never twice."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from nextbest.errors import InputError
from nextbest.study.campaign import Campaign
from nextbest.study.display import counted
from nextbest.study.ledger import DONE
from nextbest.study.summary import trial_name
from nextbest.study.telling import checked_result, find_trial, record_result
from nextbest.tables import Plate, PlateRow

Entry = tuple[int, float, float | None]  # an alternative, a value and its standard error


@dataclass
class Told:
    """What became of a sheet."""

    new: list[str] = field(default_factory=list)  # trials' ids
    already_told: int = 0
    notes: list[str] = field(default_factory=list)


def tell_plate(campaign: Campaign, plate: Plate, *, again: bool) -> Told:
    told, ledger = Told(notes=list(plate.notes)), campaign.ledger
    by_trial: list[tuple[int, float, float | None]] = []
    by_id: list[Entry] = []
    for row in plate.rows:
        if row.value is None:
            continue
        try:
            value, sd = checked_result(campaign, row.value, row.sd)
            if row.trial is None:
                by_id.append((campaign.alternatives.index_of_id(row.id), value, sd))
            elif _is_new(campaign, trial := _trial_of(campaign, row), value, sd):
                by_trial.append((trial, value, sd))
            else:
                told.already_told += 1
        except InputError as error:
            raise InputError(
                f"{row.place[0].upper()}{row.place[1:]}: {error} Nothing from the file was entered."
            ) from None
    known = Counter[Entry]() if again else _already_told(campaign, Counter(by_id))
    told.already_told += known.total()
    for trial, value, sd in sorted(by_trial):
        record_result(campaign, trial, value, sd)
        told.new.append(trial_name(trial))
    sheet = f"sheet {max(len(ledger), 1)}.{len(ledger.order)}.{len(ledger.amendments)}"
    waiting = defaultdict(list)
    for trial in reversed(ledger.pending):
        waiting[ledger.alternative[trial]].append(trial)
    for entry in by_id:
        known[entry] -= 1
        if known[entry] < 0:
            alternative, value, sd = entry
            asked = waiting[alternative].pop() if waiting[alternative] else None
            told.new.append(trial_name(record_result(campaign, asked, value, sd, alternative=alternative, sheet=sheet)))
    return told


def _trial_of(campaign: Campaign, row: PlateRow) -> int:
    trial = find_trial(campaign, row.trial)
    name = campaign.alternatives.id(campaign.ledger.alternative[trial])
    # A spreadsheet may rewrite an id, as 007 to 7, so only one that names another alternative shows a mix-up.
    if row.id and row.id != name and not _same_number(row.id, name) and campaign.alternatives.has_id(row.id):
        raise InputError(f"Trial {trial_name(trial)} is of {name!r}, not {row.id!r}. Is this plate from another study?")
    return trial


def _same_number(first: str, second: str) -> bool:
    try:
        return float(first) == float(second)
    except ValueError:
        return False


def _is_new(campaign: Campaign, trial: int, value: float, sd: float | None) -> bool:
    """A value that has since been corrected is still one that was told before."""
    ledger = campaign.ledger
    if ledger.status[trial] != DONE:
        return (trial, value) not in ledger.withdrawn
    if value != ledger.value[trial] and (trial, value) not in ledger.withdrawn:
        name = trial_name(trial)
        raise InputError(
            f"{name} already has the result {ledger.value[trial]:g}, not {value:g}. To change it, correct it."
        )
    return False


def _already_told(campaign: Campaign, entries: Counter[Entry]) -> Counter[Entry]:
    """Rows without a trial are known by their content: an earlier sheet is recognised when all its rows are here."""
    earlier: dict[str, list[set[Entry]]] = defaultdict(list)
    ledger = campaign.ledger
    versions = defaultdict(set)
    for trial, value in ledger.withdrawn:
        versions[trial].add(value)
    for trial, sheet in ledger.sheets.items():
        values = versions[trial] | ({ledger.value[trial]} if ledger.status[trial] == DONE else set())
        earlier[sheet].append({(ledger.alternative[trial], value, ledger.sd.get(trial)) for value in values})
    known = Counter[Entry]()
    for rows in earlier.values():
        found = Counter[Entry]()
        for versions_of_row in rows:
            found.update([entry for entry in versions_of_row if entries[entry] > known[entry] + found[entry]][:1])
        if found.total() == len(rows):
            known += found
        elif 2 * found.total() >= min(len(rows), entries.total() - known.total()) > 0:
            raise InputError(
                f"This sheet repeats {counted(found.total(), 'result')} of an earlier one of {len(rows)}, so nothing "
                "was entered. If it is that sheet edited, correct the changed results one by one. If all its results "
                "are new, say so with --again (again=True)."
            )
    return known
