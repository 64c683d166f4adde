"""Where the observations went."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from nextbest.numerics.arrays import Ints
from nextbest.report.drawing import CHOSEN, FAINT, OTHER, height_of_rows, label_numbers, label_rows
from nextbest.report.findings import Findings
from nextbest.report.section import Chart, Part, Section, Text
from nextbest.study.display import counted

_BARS = 10


def effort(findings: Findings) -> Section:
    counts, chosen = findings.standings.counts, findings.standings.chosen
    total, measured = int(counts.sum()), int(np.count_nonzero(counts))
    if not total:
        return Section("Where the effort went", [])
    parts: list[Part] = [Text(_in_words(findings))]
    if total > measured and len(counts) > 1:
        busiest = np.lexsort((~chosen, -counts))[: min(measured, _BARS)]
        description = "The number of observations of the most measured alternatives."
        height = height_of_rows(len(busiest)) + 0.1  # for the bar of all the others
        parts.append(Chart("effort", description, partial(_draw, findings, busiest), height))
    return Section("Where the effort went", parts)


def _noun(findings: Findings) -> str:
    """Proxies' results are not counted here."""
    return f"{findings.result.real_tests} observation".lstrip()


def _in_words(findings: Findings) -> str:
    counts, chosen, subject = findings.standings.counts, findings.standings.chosen, findings.subject
    total, measured, size = int(counts.sum()), np.count_nonzero(counts), len(counts)
    reach = f"{measured:,} of the {size:,}" if measured < size else f"all {size:,}"
    text = f"{counted(total, _noun(findings))} went to {f'{reach} {subject}s' if size > 1 else f'the only {subject}'}"
    if total == measured:
        return f"{text}, with no repeats."
    if size == 1 or chosen.sum() != 1:
        return f"{text}."
    even = f"about {total / size:,.0f}" if total >= size else "less than one"
    return f"{text}. The choice had {counts[chosen].sum():,} of them; an even split would have given it {even}."


def _draw(findings: Findings, busiest: Ints, axes: Axes) -> None:
    counts, is_chosen = findings.standings.counts, findings.standings.chosen[busiest]
    names = list(map(findings.standings.namer.label, busiest.tolist()))
    for members, colour, label in ((is_chosen, CHOSEN, "chosen"), (~is_chosen, OTHER, findings.not_chosen)):
        if members.any():
            lengths = counts[busiest[members]]
            bars = axes.barh(np.flatnonzero(members), lengths, height=0.65, color=colour, label=label)
            axes.bar_label(bars, [f"{length:,}" for length in lengths], padding=3)
    if len(rest := np.delete(counts, busiest)):
        bars = axes.barh(len(names), rest.mean(), height=0.65, color=FAINT)
        axes.bar_label(bars, [f"{rest.mean():,.{1 if rest.mean() >= 1 else 2}f} on average"], padding=3)
        names.append(counted(len(rest), "other"))
    axes.margins(x=0.15)
    label_rows(axes, names)
    label_numbers(axes, axes.xaxis, f"{_noun(findings)}s", whole=True)
