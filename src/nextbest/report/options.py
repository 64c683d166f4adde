"""For a route or a decision: the choice beside its nearest rivals."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from nextbest.report.contenders import HOW_TO_READ, draw_intervals
from nextbest.report.drawing import height_of_rows, label_numbers, label_rows
from nextbest.report.findings import Findings, some_of
from nextbest.report.section import Chart, Part, Section, Table, Text
from nextbest.study import presentation

_MOST_ROWS = 200


def rivals(findings: Findings) -> Section:
    result = findings.result
    if len(result.options) < 2 or not np.isfinite(result.estimate):
        return Section("The nearest rivals", [])
    header, *rows = presentation.option_cells(result)
    text = HOW_TO_READ
    if result.chooses == "route":
        text += " A rival is named by the stretches in which it differs. Routes share links, so their errors are alike."
    description = "Estimates and 95% intervals of the choice and its rivals, as in the table that follows."
    names = [row[0] for row in rows[: len(result.options)]]
    parts: list[Part] = [
        Text(text),
        Chart("contenders", description, partial(_draw, findings, names), height_of_rows(len(names))),
        Table("The choice and its rivals", header, rows, range(1, len(header)), [row is rows[0] for row in rows]),
    ]
    if result.chooses == "decision":
        standings = findings.standings.of(findings.ranking[:_MOST_ROWS])
        caption = f"The values that the payoffs depend on {some_of(len(standings), len(findings.ranking))}"
        parts.append(Table(caption, findings.standing_header, presentation.cells(standings), range(1, 4)))
    return Section("The nearest rivals", parts)


def _draw(findings: Findings, names: list[str], axes: Axes) -> None:
    draw_intervals(axes, findings.result.options, np.arange(len(names)) == 0)
    label_rows(axes, names)
    label_numbers(axes, axes.xaxis, f"{findings.total} ({findings.direction})")
