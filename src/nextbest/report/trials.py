"""The record: results, and the trials that are pending, failed or were amended."""

from collections.abc import Callable, Sequence

import numpy as np

from nextbest.numerics.arrays import Floats
from nextbest.report.findings import Findings, some_of
from nextbest.report.section import Part, Section, Table, Text
from nextbest.report.text import without_folders
from nextbest.report.timeline import timeline
from nextbest.study.display import counted, figure
from nextbest.study.ledger import DONE, STATUS_NAMES, Ledger, trial_name

_MOST_RESULTS, _MOST_OTHERS = 200, 100
_TYPED_DIGITS = 8


def trials(findings: Findings) -> Section:
    ledger = findings.campaign.ledger
    if not len(ledger):
        return Section("The results", [])
    parts: list[Part] = [Text(_tally(ledger))]
    if len(real := ledger.real):
        parts.append(timeline(findings, [trial for trial in ledger.withdrawn if trial in real]))
    tables = _tables(findings)
    parts += tables
    if any(any(table.marked) for table in tables):
        parts.append(Text("Rows in bold are of chosen alternatives.", "aside"))
    if len(ledger.order) > _MOST_RESULTS and findings.campaign.store:
        parts.append(Text("The study file holds every trial, and “nextbest export” lists them.", "aside"))
    return Section("The results", parts)


def _tally(ledger: Ledger) -> str:
    counts = {name: ledger.status.count(status) for status, name in enumerate(STATUS_NAMES)}
    states = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    text = counted(len(ledger), "trial") + (
        ", with none pending or failed." if counts["done"] == len(ledger) else f": {states}."
    )
    return text + f" Corrected or retracted: {len(ledger.withdrawn):,}." * bool(ledger.withdrawn)


def _spread(values: Floats) -> float:
    return float(np.median(np.abs(values - np.median(values))))


def _tables(findings: Findings) -> list[Table]:
    ledger, label = findings.campaign.ledger, findings.standings.namer.label
    tests, told = findings.campaign.problem.tests, ledger.told
    values, of_test = np.array(ledger.value)[told], np.array(ledger.test)[told]
    precisions = {test: _spread(values[of_test == test]) / 100 for test in np.unique(of_test).tolist()}

    def number(trial: int, value: float) -> str:
        """As it was typed, or else without a simulator's meaningless digits."""
        precision = min(precisions.get(ledger.test[trial], 0.0), abs(value) / 100)
        return figure(value, 0.0 if float(f"{value:.{_TYPED_DIGITS}g}") == value else precision)

    def now(trial: int) -> str:
        if ledger.status[trial] != DONE:
            return STATUS_NAMES[ledger.status[trial]]
        error = f" ± {number(trial, ledger.sd[trial])}" if trial in ledger.sd else ""
        return number(trial, ledger.value[trial]) + error

    def was(trial: int) -> str:
        return "; ".join(number(trial, value) for value in ledger.withdrawn[trial]) or "failed"

    def table(title: str, listed: Sequence[int], columns: dict[str, Callable[[int], str]], most: int) -> Table:
        latest = listed[-most:]
        columns = {"test": lambda trial: tests[ledger.test[trial]].name, **columns} if tests else columns
        return Table(
            f"{title} {some_of(len(latest), len(listed), 'latest')}",
            ["trial", findings.subject, *columns],
            [
                [trial_name(trial), label(ledger.alternative[trial]), *(of(trial) for of in columns.values())]
                for trial in latest
            ],
            numeric=[place for place, of in enumerate(columns.values(), 2) if of in (was, now)],
            marked=[findings.has_answer and findings.standings.chosen[ledger.alternative[trial]] for trial in latest],
        )

    tables = [
        table("Pending", ledger.pending, {"why": lambda trial: ledger.notes.get(trial, "")}, _MOST_OTHERS),
        table("Failed", list(ledger.errors), {"error": lambda t: without_folders(ledger.errors[t])}, _MOST_OTHERS),
        table("Corrected or retracted", list(ledger.withdrawn), {"was": was, "now": now}, _MOST_OTHERS),
        table("Results", ledger.order, {"result" + " ± standard error" * bool(ledger.sd): now}, _MOST_RESULTS),
    ]
    return [table for table in tables if table.rows]
