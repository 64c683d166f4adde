"""The report of a tuner: its sections in order, as a page or as figures."""

import math
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from nextbest.report.findings import some_of
from nextbest.report.page import figures, write_page
from nextbest.report.section import Chart, Facts, Part, Section, Table, Text
from nextbest.study.display import counted, figure
from nextbest.tables.files import FilePath
from nextbest.tuning.report import plots
from nextbest.tuning.report.view import View
from nextbest.tuning.space import spell

if TYPE_CHECKING:
    from nextbest.tuning.tuner import Tuner

_MOST_ROWS = 200


def write_report(tuner: "Tuner", path: FilePath, title: str | None) -> Path:
    return write_page(path, tuner.logbook.store, title, tuner.logbook.settings.aim, _sections(tuner))


def charts(tuner: "Tuner") -> dict[str, Figure]:
    return figures(_sections(tuner))


def _sections(tuner: "Tuner") -> list[Section]:
    view = View(tuner)
    return [section(view) for section in (_recommendation, _response, _over_time, _peak, _periods, _settings)]


def _recommendation(view: View) -> Section:
    settings, result = view.settings, view.result
    if result.expected_output is None:
        return Section("Recommendation", [Text("No results yet, so there is no best input to name.", "lead")])
    best = ", ".join(f"{label} {view.rounded(axis, view.best[axis])}" for axis, label in enumerate(settings.labels))
    precision = view.output_precision
    facts = [(f"Expected {settings.sought} there, in one period", figure(result.expected_output, precision))]
    if result.periods_left and math.isfinite(view.total):
        total = figure(view.total, precision * result.periods_left)
        facts.append((f"Expected total of the {counted(result.periods_left, 'period')} left", total))
    if result.noise_sd:
        facts.append((f"Noise (sd) of the {settings.measured}", figure(result.noise_sd, result.noise_sd)))
    facts.append(
        ("Results", f"{result.n_observations:,}" + f" (and {result.n_pending:,} pending)" * bool(result.n_pending))
    )
    parts: list[Part] = [Text(f"Best known setting: {best}", "lead"), Facts(facts)]
    parts += [Text(note, "note") for note in result.warnings]
    if result.periods_left:
        parts.append(Text("The next suggestion may differ, where trying another input is likely to pay.", "aside"))
    return Section("Recommendation", parts)


def _response(view: View) -> Section:
    settings = view.settings
    if view.result.expected_output is None:
        return Section("The fitted response", [])
    text = f"The expected {settings.sought}, with a 95% band for that average. Single results scatter more widely."
    if settings.space.size > 1:
        text += " Each chart holds the other inputs at their best, and shifts each result by their fitted effect."
    parts: list[Part] = [Text(text)]
    for axis, label in enumerate(settings.labels):
        draw = partial(plots.curve, view, axis)
        parts.append(Chart(view.chart_name("curve", axis), f"The fitted {settings.sought} against {label}.", draw))
    return Section("The fitted response", parts)


def _over_time(view: View) -> Section:
    parts: list[Part] = [
        Chart(view.chart_name("inputs", axis), f"The {label} in each period.", partial(plots.inputs, view, axis), 2.1)
        for axis, label in enumerate(view.settings.labels)
        if view.periods
    ]
    if any(period.output is not None for period in view.periods):
        parts.append(Chart("outputs", f"The {view.settings.sought} in each period.", partial(plots.outputs, view), 2.1))
    return Section("The inputs over time", parts)


def _peak(view: View) -> Section:
    title = f"Where the {'minimum' if view.settings.minimize else 'peak'} probably is"
    if view.result.expected_output is None:
        return Section(title, [])
    rows = [
        [
            label,
            view.rounded(axis, view.best[axis]),
            " to ".join(view.rounded(axis, end) for end in view.interval[axis]),
        ]
        for axis, label in enumerate(view.settings.labels)
    ]
    text = (
        "The interval is for the best allowed value, given the model and the results. It is not a guarantee. It can "
        "stay wide where the response is flat, because narrowing it would cost more than it gains."
    )
    return Section(
        title, [Table("Each input", ["input", "best known", "95% interval"], rows, (1, 2)), Text(text, "aside")]
    )


def _periods(view: View) -> Section:
    settings, first = view.settings, len(view.settings.earlier)
    if not view.periods and not view.withdrawn:
        return Section("The periods", [])
    payoffs, is_pricing = view.payoffs[first:], settings.unit_cost is not None
    rows = [
        [period.name, *map(spell, point), "pending" if period.output is None else spell(period.output)]
        + ["" if period.output is None else spell(payoff)] * is_pricing
        for period, point, payoff in zip(view.periods, view.inputs[first:], payoffs, strict=True)
    ]
    header = ["trial", *settings.labels, settings.measured, *["profit"] * is_pricing]
    text = f"{len(rows):,} of {counted(settings.horizon, 'period')} begun"
    text += f", with a total {settings.sought} of {np.nansum(payoffs):,.6g}" * (not np.isnan(payoffs).all())
    latest, now = rows[-_MOST_ROWS:], {period.id: period.output for period in view.periods}
    amended = [
        [f"T{number}", "; ".join(map(spell, outputs)), spell(now[number] or 0) if number in now else "retracted"]
        for number, outputs in view.withdrawn.items()
    ]
    tables = [
        Table("Corrected or retracted", ["trial", "was", "now"], amended[-_MOST_ROWS:], (1, 2)),
        Table(f"Periods {some_of(len(latest), len(rows), 'latest')}", header, latest, range(1, len(header))),
    ]
    return Section("The periods", [Text(text + "."), *(table for table in tables if table.rows)])


def _settings(view: View) -> Section:
    settings = view.settings
    header, rows = settings.as_table()
    others = [("policy", settings.policy), ("drift", "allowed for" if settings.drift else "none")]
    given = {"curvature": settings.curvature, "slope": settings.slope, "intercept": settings.intercept}
    others += [(name, spell(c.mean) + f" (sd {spell(c.sd)})" * bool(c.sd)) for name, c in given.items() if c]
    others += [("noise sd", spell(settings.noise_sd))] if settings.noise_sd else []
    others += [("earlier results", f"{len(settings.earlier):,}")] * bool(settings.earlier)
    return Section("Settings", [Facts(others, "cells"), Table("Inputs", header, rows, range(1, len(header)))])
