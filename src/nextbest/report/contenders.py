"""Intervals for the alternatives on either side of the choice."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from nextbest.numerics.arrays import Flags, Ints
from nextbest.report.drawing import ALERT, CHOSEN, OTHER, height_of_rows, label_numbers, label_rows
from nextbest.report.findings import Findings
from nextbest.report.section import Chart, Section, Table, Text
from nextbest.study import presentation
from nextbest.study.display import figure
from nextbest.study.result import Option, Standing

HOW_TO_READ = "Each dot is an estimate, and its line is a 95% interval for the true value."
_ROWS, _LEADERS, _FEWEST_RIVALS = 12, 3, 5
_LONGEST_DESCRIPTION = 22  # beside the chart; the table has longer ones


def contenders(findings: Findings) -> Section:
    places = _places(findings) if findings.has_answer and not findings.result.options else np.zeros(0, np.int64)
    if not len(places):
        return Section("The contenders", [])
    standings = findings.standings.of(findings.ranking[places])
    chosen = len(findings.result.chosen)
    table = Table(
        f"The contenders in figures ({len(places)} of {len(findings.ranking):,})",
        ["rank", *findings.standing_header],
        [[f"{place + 1:,}", *cells] for place, cells in zip(places, presentation.cells(standings), strict=True)],
        numeric=range(2, len(findings.standing_header) + 1),
        marked=(places < chosen).tolist(),
    )
    text = HOW_TO_READ
    if not any(0 < standing.high - standing.low < np.inf for standing in standings):
        text = "Each dot is an alternative's value, as far as it is known."
    if places[-1] >= len(places):
        text += " Shown are the leaders, and those on either side of the cut."
    chart = Chart(
        "contenders",
        "Estimates and 95% intervals of the contenders, as in the table that follows.",
        partial(_draw, findings, places, standings),
        height=height_of_rows(len(places)),
    )
    return Section("The contenders", [Text(text), chart, table])


def _places(findings: Findings) -> Ints:
    """Places in the ranking. In a long choice the doubt is at the cut, so the middle of it is skipped."""
    end = min(max(len(findings.result.chosen) + _FEWEST_RIVALS, _ROWS), len(findings.ranking))
    places = np.arange(end)
    if end > _ROWS + _LEADERS:
        places = np.concatenate([places[:_LEADERS], places[-2 * _FEWEST_RIVALS :]])
    return places[np.isfinite(findings.standings.figures(findings.ranking[places])[0])]


def draw_intervals(axes: Axes, standings: Sequence[Standing | Option], is_chosen: Flags) -> None:
    estimate, low, high = np.array([(each.estimate, each.low, each.high) for each in standings]).T
    rows = np.arange(len(standings))
    for members, colour, fill, label in ((is_chosen, CHOSEN, CHOSEN, "chosen"), (~is_chosen, OTHER, "w", "not chosen")):
        if members.any():
            bounded = members & np.isfinite(high - low)
            axes.hlines(rows[bounded], low[bounded], high[bounded], colors=colour, linewidth=2)
            axes.plot(estimate[members], rows[members], "o", color=colour, mfc=fill, mew=1.5, ms=6, label=label)
    axes.grid(axis="x")


def _draw(findings: Findings, places: Ints, standings: list[Standing], axes: Axes) -> None:
    draw_intervals(axes, standings, places < len(findings.result.chosen))
    for row in np.flatnonzero(np.diff(places) > 1):
        skipped = f"{places[row + 1] - places[row] - 1:,} more"
        axes.axhline(row + 0.5, color=OTHER, linestyle=":", linewidth=1, label=skipped)
    if findings.bar:
        name, value = findings.bar
        axes.axvline(value, color=ALERT, linestyle="--", linewidth=1.2, label=f"{name} {figure(value, 0)}")
    fits = all(len(standing.description) <= _LONGEST_DESCRIPTION for standing in standings)
    label_rows(axes, [standing.label if fits else standing.id for standing in standings])
    label_numbers(axes, axes.xaxis, f"{findings.quantity} ({findings.direction})")
