"""The charts of a tuner's report."""

import numpy as np
from matplotlib.axes import Axes

from nextbest.numerics.arrays import Floats
from nextbest.report.drawing import ALERT, CHOSEN, FAINT, INK, OTHER, label_numbers
from nextbest.tables.cells import shortened
from nextbest.tuning.report.view import View

_MOST_AS_SHAPES = 1000  # more points than this are drawn as a picture, to keep the page small
_LONGEST_LABEL = 24


def curve(view: View, axis: int, axes: Axes) -> None:
    fit, first, space = view.curves[axis], len(view.settings.earlier), view.settings.space
    inputs, payoffs = view.inputs[:, axis], view.shifted[axis]
    if not np.isnan(fit.low).all():
        axes.fill_between(fit.inputs, fit.low, fit.high, color=CHOSEN, alpha=0.16, linewidth=0, label="95% band")
    axes.plot(fit.inputs, fit.mean, color=CHOSEN, linewidth=1.8, label="fit")
    _points(axes, inputs[:first], payoffs[:first], OTHER, "earlier", "s")
    _points(axes, inputs[first:], payoffs[first:], INK, "results")
    for bound in (space.low[axis], space.high[axis]):
        if fit.inputs[0] < bound < fit.inputs[-1]:
            axes.axvline(bound, color=OTHER, linewidth=1, linestyle=":")
    axes.axvspan(*view.interval[axis], color=ALERT, alpha=0.1, linewidth=0, label="likely best")
    axes.axvline(view.best[axis], color=ALERT, linewidth=1.2, label="best known")
    label_numbers(axes, axes.xaxis, shortened(view.settings.labels[axis], 2 * _LONGEST_LABEL))
    label_numbers(axes, axes.yaxis, view.settings.sought)
    axes.grid(axis="y")


def inputs(view: View, axis: int, axes: Axes) -> None:
    first, space = len(view.settings.earlier), view.settings.space
    values, is_pending = view.inputs[first:, axis], np.isnan(view.payoffs[first:])
    periods = np.arange(1.0, len(values) + 1)
    axes.plot(periods, values, color=FAINT, linewidth=1)
    _points(axes, periods[~is_pending], values[~is_pending], CHOSEN)
    _points(axes, periods[is_pending], values[is_pending], OTHER, "pending", "D")
    if space.bounded:
        axes.axhline(space.low[axis], color=OTHER, linewidth=1, linestyle=":", label="bounds")
        axes.axhline(space.high[axis], color=OTHER, linewidth=1, linestyle=":")
    if view.result.expected_output is not None:
        axes.axhline(view.best[axis], color=ALERT, linewidth=1.2, label="best known")
    _against_periods(axes, len(values), shortened(view.settings.labels[axis], _LONGEST_LABEL))


def outputs(view: View, axes: Axes) -> None:
    payoffs = view.payoffs[len(view.settings.earlier) :]
    _points(axes, np.arange(1.0, len(payoffs) + 1), payoffs, INK)
    axes.axhline(view.result.expected_output or 0.0, color=ALERT, linewidth=1.2, label="expected at the best known")
    _against_periods(axes, len(payoffs), view.settings.sought)


def _points(axes: Axes, x: Floats, y: Floats, colour: str, label: str | None = None, marker: str = "o") -> None:
    if not np.isnan(y).all():
        many = len(x) > _MOST_AS_SHAPES
        axes.plot(
            x, y, marker, color=colour, markersize=3.5, alpha=0.7, markeredgewidth=0, label=label, rasterized=many
        )


def _against_periods(axes: Axes, count: int, title: str) -> None:
    axes.set_xlim(0, 1.02 * count + 0.5)
    label_numbers(axes, axes.xaxis, "period", whole=True)
    label_numbers(axes, axes.yaxis, title)
