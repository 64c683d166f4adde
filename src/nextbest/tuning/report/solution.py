"""The exact policy's value function, and its deviation from the myopic input, over beliefs and time."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from nextbest.numerics.arrays import Floats
from nextbest.report.drawing import label_numbers
from nextbest.report.page import write_page
from nextbest.report.section import Chart, Part, Section, Text
from nextbest.tables.files import FilePath
from nextbest.tuning.tuner import Tuner

_QUANTITIES = {
    "value": ("The value function", "expected total output", "The expected total output of the periods left."),
    "regret": ("The cost of not knowing", "regret", "The value's distance from that of knowing the slope."),
    "deviation": (
        "The deviation from the myopic input",
        "optimal less myopic input",
        "How far the policy moves from the input that is best for this period alone, in order to learn. An input of "
        "0 teaches nothing, so it moves away from 0.",
    ),
}
_TIMES, _MEANS = 4, 240  # an even number of means leaves out 0, where the deviation's sign is arbitrary


def write_solution(tuner: Tuner, path: FilePath) -> Path:
    settings = tuner.logbook.settings
    usual = tuner.value_function(1)
    assert settings.slope
    horizon, sd = settings.horizon, settings.slope.sd or usual.slope_sds[-1]
    means = np.linspace(usual.slope_means[0], usual.slope_means[-1], _MEANS)
    times = np.unique(np.geomspace(1, horizon, _TIMES).round())
    by_time, by_sd = tuner.value_function(times, sd, means), tuner.value_function(horizon, None, means)
    views = {
        "time": (by_time, f"With a slope whose sd is {sd:.3g}, by periods left:", [f"{n:,.0f} left" for n in times]),
        "sd": (by_sd, f"With {horizon:,} left, by the slope's sd:", [f"sd {each:.3g}" for each in by_sd.slope_sds]),
    }
    sections = []
    for name, (title, label, meaning) in _QUANTITIES.items():
        parts: list[Part] = [Text(meaning)]
        for by, (solved, caption, names) in views.items():
            draw = partial(_lines, means, getattr(solved, name).reshape(-1, _MEANS), names, label)
            parts += [Text(caption, "aside"), Chart(f"{name}-by-{by}", f"{title}. {caption}", draw, 2.5)]
        sections.append(Section(title, parts))
    assert settings.curvature
    assert settings.intercept
    model = (
        f"The output is {settings.intercept.mean:g} + slope·x {'+' if settings.minimize else '−'} "
        f"{settings.curvature.mean:g}·x², with a noise sd of {settings.noise_sd:g}. The slope is uncertain."
    )
    first = Section("The model", [Text(model, "lead")])
    return write_page(path, tuner.logbook.store, "The exact policy", settings.aim, [first, *sections])


def _lines(means: Floats, rows: Floats, names: Sequence[str], title: str, axes: Axes) -> None:
    for row, name, shade in zip(rows, names, np.linspace(0.8, 0.1, len(rows)), strict=True):
        axes.plot(means, row, color=colormaps["viridis"](shade), linewidth=1.6, label=name)
    label_numbers(axes, axes.xaxis, "mean of the slope")
    label_numbers(axes, axes.yaxis, title)
    axes.grid(axis="y")
