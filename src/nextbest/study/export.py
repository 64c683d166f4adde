"""A study as tables: its results, the standing of every alternative, or the whole log."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nextbest.errors import InputError
from nextbest.study.campaign import Campaign
from nextbest.study.ledger import DONE, STATUS_NAMES, trial_name
from nextbest.study.plates import apart_from, holds_only, test_cells
from nextbest.study.store import Store
from nextbest.study.summary import summarise
from nextbest.tables import write_sheet
from nextbest.tables.files import FilePath

Columns = dict[str, list[Any]]

_OF_RESULTS = ("trial", "id", "result", "standard_error", "standard error", "replicate", "seed")
_OF_LOG = ("line", "time", "event", "trial", "id", "value", "standard_error", "note", "trial_status")


def table_of(campaign: Campaign, what: str) -> Columns:
    tables = {"results": _results, "standings": _standings, "log": _log}
    if what not in tables:
        raise InputError(f"There is no table {what!r}. Give one of {', '.join(tables)}.")
    return tables[what](campaign)


def save_table(store: Store | None, path: FilePath, columns: Columns) -> None:
    file = Path(path).expanduser()
    if store and file.exists() and file.samefile(store.path):
        raise InputError(f"{path} is the study itself. Choose another name.")
    if file.exists() and not holds_only(path, list(columns)):
        raise InputError(f"{path} is not overwritten, because it is not an earlier copy of this. Choose another name.")
    write_sheet(path, list(columns), zip(*columns.values(), strict=True))


def as_columns(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> Columns:
    return {name: [row[place] for row in rows] for place, name in enumerate(names)}


def _results(campaign: Campaign) -> Columns:
    ledger, alternatives = campaign.ledger, campaign.alternatives
    trials = ledger.with_status(DONE)
    owners = [ledger.alternative[trial] for trial in trials]
    of_tests = ("test", "cost") if campaign.menu else ()
    tests = [test_cells(campaign, trial) for trial in trials]
    cells = {index: apart_from(_OF_RESULTS + of_tests, alternatives.bench_cells(index)) for index in (0, *set(owners))}
    return {
        "trial": list(map(trial_name, trials)),
        "id": list(map(alternatives.id, owners)),
        **{name: [test[name] for test in tests] for name in of_tests},
        **{name: [cells[index].get(name) for index in owners] for name in cells[0]},
        "replicate": ["yes" if ledger.replication[trial] else "no" for trial in trials],
        "seed": [campaign.seed(trial) if ledger.asked[trial] else None for trial in trials],
        "result": [ledger.value[trial] for trial in trials],
        "standard_error": list(map(ledger.sd.get, trials)),
    }


def _standings(campaign: Campaign) -> Columns:
    ledger = campaign.ledger
    columns = summarise(campaign).columns()
    columns["excluded"] = ledger.flags([*ledger.excluded, *ledger.set_aside])
    for name in ("estimate", "low", "high"):
        columns[name] = [value if math.isfinite(value) else None for value in columns[name].tolist()]
    return {name: cells if isinstance(cells, list) else cells.tolist() for name, cells in columns.items()}


def _log(campaign: Campaign) -> Columns:
    if campaign.store is None:
        raise InputError("Only a study with a path keeps a log.")
    ledger, rows = campaign.ledger, []
    for line, (time, (kind, trial, alternative, _, value, sd, note, _)) in enumerate(campaign.store.timed_events(), 1):
        name = status = test = None
        if trial is not None:
            name, status, alternative = trial_name(trial), STATUS_NAMES[ledger.status[trial]], ledger.alternative[trial]
            test = test_cells(campaign, trial).get("test")
        if kind == "add":
            alternative, note = None, f"{alternative} alternatives in all"
        owner = None if alternative is None else campaign.alternatives.id(alternative)
        rows.append((line, time, kind, name, owner, value, sd, note, status, test))
    return as_columns([*_OF_LOG, "test"] if campaign.menu else _OF_LOG, rows)
