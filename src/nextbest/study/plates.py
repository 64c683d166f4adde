"""Writes trials as a sheet for the bench, and never over results that the study does not have."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nextbest.errors import InputError
from nextbest.study.campaign import Campaign
from nextbest.study.ledger import PENDING, trial_name
from nextbest.study.sheets import read_sheet, trial_of, was_told
from nextbest.study.spending import cost_of
from nextbest.tables import read_table, write_sheet
from nextbest.tables.cells import fold
from nextbest.tables.files import FilePath

# Names that a plate uses itself, or is read by.
_OWN = ("trial", "id", "replicate", "reason", "result", "standard_error", "standard error")


def plate_rows(campaign: Campaign, trials: Sequence[int]) -> list[dict[str, Any]]:
    ledger, alternatives = campaign.ledger, campaign.alternatives
    return [
        {
            "trial": trial_name(trial),
            "id": alternatives.id(ledger.alternative[trial]),
            **(test := test_cells(campaign, trial)),
            **apart_from((*_OWN, *test), alternatives.bench_cells(ledger.alternative[trial])),
            "replicate": "yes" if ledger.replication[trial] else "no",
            "reason": ledger.notes.get(trial),
            "result": None,
        }
        for trial in trials
    ]


def test_cells(campaign: Campaign, trial: int) -> dict[str, Any]:
    """A trial's test and its cost, in a study with tests."""
    if (menu := campaign.menu) is None:
        return {}
    test = campaign.ledger.test[trial]
    cost = cost_of(menu, campaign.ledger.alternative[trial], test)
    return {"test": menu.names[test], "cost": int(cost) if cost.is_integer() else cost}


def apart_from(names: Sequence[str], cells: dict[str, Any]) -> dict[str, Any]:
    """Rename those of an alternative's cells that would be taken for one of `names`."""
    return {f"{name} (given)" if fold(name) in names else name: cell for name, cell in cells.items()}


def write_plate(campaign: Campaign, path: FilePath, trials: Sequence[int]) -> None:
    rows = plate_rows(campaign, trials)
    names = list(dict.fromkeys(name for row in rows for name in row))
    if Path(path).expanduser().exists() and (loss := _would_be_lost(campaign, path, names, set(trials))):
        raise InputError(f"{path} is not overwritten, because {loss}. Choose another name.")
    write_sheet(path, names, rows)


def holds_only(path: FilePath, names: Sequence[str]) -> bool:
    """Whether a file is one sheet with these columns, and nothing around them."""
    try:
        table = read_table(path, expect=names)
    except InputError:
        return False
    return table.names == list(names) and not table.notes and not _has_more_sheets(Path(path).expanduser())


def _has_more_sheets(file: Path) -> bool:
    from zipfile import ZipFile, is_zipfile

    if not is_zipfile(file):
        return False
    with ZipFile(file) as book:
        return sum(name.startswith("xl/worksheets/sheet") for name in book.namelist()) != 1


def _would_be_lost(campaign: Campaign, path: FilePath, names: list[str], trials: set[int]) -> str | None:
    """An earlier plate of this study may be replaced once it has served its purpose."""
    if not holds_only(path, names):
        return "it holds something other than a plate of this study"
    try:
        for row in read_sheet(campaign, path).rows:
            trial = trial_of(campaign, row)
            if row.value is not None and not was_told(campaign, trial, row.value, row.sd):
                return "it has results that have not been told"
            if row.failed and campaign.ledger.status[trial] == PENDING and trial not in campaign.ledger.withdrawn:
                return "it has failures that have not been told"
            if campaign.ledger.status[trial] == PENDING and trial not in trials:
                return f"its trial {trial_name(trial)} is still waiting for a result"
    except InputError:
        return "it may have results that have not been told"
    return None
