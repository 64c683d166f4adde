"""A tuner as tables: its results, or the whole log."""

import math
from typing import Any

import numpy as np

from nextbest.errors import InputError
from nextbest.study.export import Columns, as_columns, save_table
from nextbest.tables.files import FilePath
from nextbest.tuning.logbook import Logbook


def export(logbook: Logbook, path: FilePath | None, what: str) -> Columns:
    tables = {"results": _results, "log": _log}
    if what not in tables:
        raise InputError(f"A tuner has no table {what!r}. Export its results or its log.")
    columns = tables[what](logbook)
    if path is not None:
        save_table(logbook.store, path, columns)
    return columns


def _results(logbook: Logbook) -> Columns:
    """The earlier data come first, without a trial, so that the table can start another tuner."""
    settings, now = logbook.settings, logbook.scratch()
    inputs, outputs, _ = now.evidence()
    names = [*[None] * len(settings.earlier), *(period.name for period in now.periods())]
    told = np.flatnonzero(~np.isnan(outputs))
    columns = {
        "trial": [names[row] for row in told],
        **dict(zip(settings.labels, inputs[told].T.tolist(), strict=True)),
        "result": outputs[told].tolist(),
    }
    if settings.unit_cost is not None:
        columns["profit"] = [float(f"{profit:.12g}") for profit in settings.payoff(inputs, outputs)[told]]
    return columns


def _log(logbook: Logbook) -> Columns:
    if logbook.store is None:
        raise InputError("Only a tuner with a path keeps a log.")
    logbook.catch_up()
    rows: list[tuple[Any, ...]] = []
    for line, (time, event) in enumerate(logbook.store.timed_events(), 1):
        kind, period, point, output = logbook.change_of(event)
        rows.append((line, time, kind, f"T{period}", *point, None if math.isnan(output) else output))
    names = ("line", "time_utc", "event", "trial", *logbook.settings.labels, "result")
    return as_columns(names, rows)
