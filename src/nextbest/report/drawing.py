"""Turns a chart into a Matplotlib figure or SVG, with the look that all the charts share."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import Formatter, MaxNLocator

from nextbest.report.section import Chart
from nextbest.report.text import printable
from nextbest.study.display import figure
from nextbest.tables.cells import shortened

WIDE, NARROW = 7.6, 3.7  # inches, for a page and for a phone
CHOSEN, OTHER, FAINT, ALERT, INK = "#0b62a4", "#87919c", "#d9dee3", "#b8480f", "#1d2630"

_LETTERS_PER_INCH = 12
_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": OTHER,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9,
    "grid.color": "#e9ecef",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "text.color": INK,
    "text.parse_math": False,
    "xtick.color": OTHER,
    "xtick.labelcolor": INK,
    "ytick.color": OTHER,
    "ytick.labelcolor": INK,
}


class Drawing(Figure):
    """A figure that a notebook can show without pyplot."""

    def _repr_svg_(self) -> str:
        return as_svg(self)


def drawn(chart: Chart, width: float = WIDE) -> Drawing:
    with _styled():
        drawing = Drawing(figsize=(width, chart.height), layout="constrained")
        drawing.set_label(f"{chart.name} {width}")
        axes = drawing.add_subplot()
        chart.draw(axes)
        if axes.get_legend_handles_labels()[0]:
            columns = 2 if width < WIDE else 6
            drawing.legend(loc="outside upper right", ncols=columns, handlelength=1.4, columnspacing=1.1, borderpad=0)
    return drawing


def as_svg(drawing: Figure) -> str:
    """An <svg> element whose ids differ from those of other charts, and are the same every time."""
    buffer = io.StringIO()
    with _styled({"svg.hashsalt": drawing.get_label()}):
        drawing.savefig(buffer, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    document = buffer.getvalue()
    return re.sub(r'<g id="[^"]*"', "<g", re.sub(r"\n\s+", "\n", document[document.index("<svg") :]))


def height_of_rows(count: int) -> float:
    """In inches, for a chart with a labelled row for each of so many things."""
    return 1.1 + 0.23 * count


def label_rows(axes: Axes, names: Sequence[str]) -> None:
    """Name the rows 0, 1, ... from the top down."""
    most = _letters_across(axes) // 3 + 2
    axes.set_yticks(range(len(names)), [shortened(printable(name), most) for name in names], parse_math=False)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def label_numbers(axes: Axes, axis: Axis, title: str, *, whole: bool = False) -> None:
    """Give an axis plain numbers, as many as fit. Call this after plotting, when its range is known."""
    axes.autoscale_view()
    low, high = axis.get_view_interval()
    longest = max(len(figure(end, high - low)) for end in (low, high))
    steps = 5 if axis is axes.yaxis else min(max(int(0.6 * _letters_across(axes)) // (longest + 3), 1), 8)
    axis.set_major_locator(MaxNLocator(steps, steps=[1, 2, 5, 10], integer=whole))
    axis.set_major_formatter(_PlainNumbers())
    axis.set_label_text(printable(title), parse_math=False)


class _PlainNumbers(Formatter):
    """No shared offset or exponent in a corner, where a reader can miss it."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return figure(x, 0)

    def format_ticks(self, values: list[float]) -> list[str]:
        step = values[1] - values[0] if len(values) > 1 else 0.0
        return [figure(value, 10.5 * step) for value in values]


def _letters_across(axes: Axes) -> int:
    return int(axes.figure.bbox.width / axes.figure.dpi * _LETTERS_PER_INCH)


@contextmanager
def _styled(*more: dict[str, Any]) -> Iterator[None]:
    with style.context(["default", _STYLE, *more]), warnings.catch_warnings():
        # Matplotlib only measures the text. The browser draws it, with fonts of its own.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield
