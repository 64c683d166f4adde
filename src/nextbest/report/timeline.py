"""A chart of the results in the order of their trials."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from nextbest.numerics.arrays import Floats, Ints
from nextbest.report.drawing import ALERT, CHOSEN, INK, OTHER, label_numbers
from nextbest.report.findings import Findings
from nextbest.report.section import Chart

_MOST_DOTS, _MOST_MARKS, _BANDS = 500, 100, 50


def timeline(findings: Findings, corrected: Sequence[int]) -> Chart:
    description = "The results in the order of their trials, with pending, failed and corrected trials marked."
    return Chart("results", description, partial(_draw, findings, corrected), height=3.1)


def _draw(findings: Findings, corrected: Sequence[int], axes: Axes) -> None:
    ledger, problem = findings.campaign.ledger, findings.campaign.problem
    done, values = np.sort(ledger.real), np.array(ledger.value)
    is_chosen = findings.standings.chosen[np.array(ledger.alternative)[done]]
    is_crowded = len(done) > _MOST_DOTS
    if is_crowded:
        _draw_bands(axes, done, values, spread=problem.outcome != "binary")
    elif len(others := done[~is_chosen]):
        axes.plot(others + 1, values[others], "o", color=OTHER, ms=3.5, mew=0, label=findings.not_chosen)
    if len(ours := _thinned(done[is_chosen], 2 * _MOST_MARKS if is_crowded else _MOST_DOTS)):
        label = "chosen" if len(ours) == is_chosen.sum() else "chosen (a sample)"
        axes.plot(ours + 1, values[ours], "o", color=CHOSEN, ms=3 if is_crowded else 4.5, mew=0, label=label)
    if len(ringed := _thinned(np.array(corrected), _MOST_MARKS)):
        axes.plot(ringed + 1, values[ringed], "o", color=ALERT, mfc="none", ms=9, label="corrected")
    # These have no value, so they sit on the axis.
    for listed, marker, colour, label in ((ledger.pending, "^", INK, "pending"), (ledger.errors, "x", ALERT, "failed")):
        if len(marks := _thinned(np.array(sorted(listed)), _MOST_MARKS)):
            place: dict[str, Any] = {"transform": axes.get_xaxis_transform(), "clip_on": False, "zorder": 3}
            axes.plot(marks + 1, np.zeros(len(marks)), marker, color=colour, mfc="w", ms=5, label=label, **place)
    axes.margins(y=0.1)
    axes.set_xlim(0, 1.02 * len(ledger) + 0.5)
    label_numbers(axes, axes.xaxis, "trial", whole=True)
    whole = problem.outcome in ("binary", "count") and not is_crowded
    label_numbers(axes, axes.yaxis, findings.quantity if problem.value else "result", whole=whole)
    axes.grid(axis="y")


def _draw_bands(axes: Axes, done: Ints, values: Floats, *, spread: bool) -> None:
    """Summaries of runs of neighbouring trials, where dots would merge and swell the page."""
    runs = np.array_split(done, _BANDS)
    edges = [*(run[0] + 0.5 for run in runs), done[-1] + 1.5]
    if spread:
        least, lower, upper, most = np.array([np.quantile(values[run], [0, 0.25, 0.75, 1]) for run in runs]).T
        for low, high, opacity, label in ((least, most, 0.2, "range"), (lower, upper, 0.5, "middle half")):
            band = axes.stairs(high, edges, baseline=low, fill=True, color=OTHER, alpha=opacity, lw=0, label=label)
            band.sticky_edges.y.clear()
    axes.stairs([values[run].mean() for run in runs], edges, baseline=None, color=INK, linewidth=1, label="average")


def _thinned(trials: Ints, most: int) -> Ints:
    return trials[np.linspace(0, len(trials) - 1, min(len(trials), most)).round().astype(np.int64)]
