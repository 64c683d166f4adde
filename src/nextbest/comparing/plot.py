"""A comparison as a picture."""

from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter

from nextbest.comparing.comparison import Comparison
from nextbest.report.destination import checked_picture
from nextbest.report.drawing import ALERT, CHOSEN, INK, OTHER, drawn, label_numbers
from nextbest.report.section import Chart
from nextbest.report.text import printable
from nextbest.tables.cells import shortened
from nextbest.tables.files import FilePath

_COLOURS = (CHOSEN, ALERT, "#2e8b57", "#8a4fb0", OTHER, "#c9a100", INK)
_MARKERS = "osD^vP"


def plotted(comparison: Comparison, path: FilePath | None) -> Figure:
    target = None if path is None else checked_picture(path)
    drawing = drawn(
        Chart("comparison", "Each policy's loss and chance of a right choice", partial(_draw, comparison), 3.2)
    )
    if target is not None:
        drawing.savefig(target, dpi=150)
    return drawing


def _draw(comparison: Comparison, left: Axes) -> None:
    left.set_subplotspec((grid := left.figure.add_gridspec(1, 2))[0])
    right = left.figure.add_subplot(grid[1], sharex=left)
    for policy, colour, marker in zip(comparison.policies, cycle(_COLOURS), cycle(_MARKERS), strict=False):
        scores = [score for score in comparison.scores if score.policy == policy]
        # Matplotlib leaves a label that starts with an underscore out of the legend.
        label = " " * policy.startswith("_") + shortened(printable(policy), 16)
        style: dict[str, Any] = {"color": colour, "marker": marker, "markersize": 3.5, "elinewidth": 0.8}
        for axes, name in ((left, "loss"), (right, "probability_correct")):
            values = np.array([getattr(score, name) for score in scores])
            reach = np.abs(np.array([getattr(score, f"{name}_interval") for score in scores]).T - values)
            observations = [score.n_observations for score in scores]
            axes.errorbar(observations, values, np.nan_to_num(reach, posinf=0), label=label * (axes is left), **style)
    left.set_ylim(bottom=0)
    label_numbers(left, left.yaxis, "Loss")
    right.set_ylabel("Probability of correct selection")
    right.yaxis.set_major_formatter(PercentFormatter(1))
    spent = [score.n_observations for score in comparison.scores]
    for axes in (left, right):
        axes.grid(axis="y")
        label_numbers(axes, axes.xaxis, "Observations")
    if 0 < 5 * min(spent) <= max(spent):
        left.set_xscale("log")
        left.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if max(spent) < 100 * min(spent) else (1,)))
        left.xaxis.set_major_formatter("{x:,.0f}")
        left.xaxis.set_minor_formatter(NullFormatter())
