"""Pending periods as a sheet to fill in, and that sheet coming back."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from nextbest.errors import InputError
from nextbest.study.plates import holds_only
from nextbest.study.told import Told, is_same
from nextbest.tables import Table, write_sheet
from nextbest.tables.files import read_file
from nextbest.tables.notes import missing_results, name_table_rows
from nextbest.tuning.history import Period, period_id
from nextbest.tuning.logbook import Logbook


def write_plate(logbook: Logbook, path: Path, periods: Sequence[Period]) -> None:
    names = ["trial", *logbook.settings.labels, "result"]
    if path.expanduser().exists() and not (holds_only(path, names) and _has_served(logbook, path, periods)):
        raise InputError(
            f"{path} is not overwritten, because it is not a plate of this tuner whose results are all told. "
            "Choose another name."
        )
    write_sheet(path, names, [[period.name, *logbook.history.row(period.id)[0], None] for period in periods])


def tell_plate(logbook: Logbook, path: Path, sheet: str | None = None) -> Told:
    """Enter the results wholly or not at all, and never twice. The plate's inputs are taken to be those used."""
    table = _read(path, sheet)
    outputs = table.numbers("result", allow_blank=True)
    told = Told(notes=[*table.notes, *missing_results(table, table.find("result"), outputs)])
    used = np.full((len(table), logbook.settings.space.size), np.nan)
    for axis, label in enumerate(logbook.settings.labels):
        if table.match(label):
            used[:, axis] = table.numbers(label, allow_blank=True)
        if lacking := np.flatnonzero(np.isnan(used[:, axis]) & ~np.isnan(outputs)).tolist():
            told.notes.append(f"No {label} in {name_table_rows(table, lacking)}, so the suggested one is taken.")
    with logbook.changing():
        for row, (trial, output) in enumerate(zip(table.labels("trial"), outputs.tolist(), strict=True)):
            if math.isnan(output):
                continue
            try:
                is_new = _enter(logbook, trial, used[row].tolist(), output)
            except InputError as error:
                raise InputError(f"In {table.place(row)}: {error} Nothing from the file was entered.") from None
            told.new += [f"T{period_id(trial)}"] * is_new
            told.already_told += not is_new
    return told


def _read(path: Path, sheet: str | None = None) -> Table:
    return read_file(path, sheet, ["trial", "result"], ["result"])


def _enter(logbook: Logbook, trial: str, used: list[float], output: float) -> bool:
    """A result that has since been corrected or retracted is still one that was told."""
    history = logbook.history
    if not trial:
        raise InputError(f"The result {output:g} has no trial. Fill one in, or tell it by itself with its input.")
    if any(is_same(was, output) for was in history.withdrawn.get(period_id(trial) or 0, ())):
        return False
    period = history.find(trial)
    point = [had if math.isnan(now) else now for had, now in zip(history.row(period)[0], used, strict=True)]
    return logbook.answer(period, point, output)


def _has_served(logbook: Logbook, path: Path, rewritten: Sequence[Period]) -> bool:
    """Whether a plate has no result to tell, and no pending period but those about to be written again."""
    waiting = {period.id for period in logbook.pending()} - {period.id for period in rewritten}
    try:
        listed = map(period_id, _read(path).labels("trial"))
        return not tell_plate(logbook.scratch(), path).new and waiting.isdisjoint(listed)
    except InputError:
        return False
