"""The report of a study: its sections in order, as a page or as figures."""

from collections.abc import Callable
from pathlib import Path

from matplotlib.figure import Figure

from nextbest.report.contenders import contenders
from nextbest.report.destination import checked_destination
from nextbest.report.drawing import drawn
from nextbest.report.effort import effort
from nextbest.report.findings import Findings
from nextbest.report.glossary import glossary
from nextbest.report.page import render
from nextbest.report.progress import progress
from nextbest.report.recommendation import goal, recommendation
from nextbest.report.section import Chart, Section
from nextbest.report.trials import trials
from nextbest.study.campaign import Campaign, FilePath
from nextbest.study.result import Result
from nextbest.tables.writing import replace_file

SECTIONS: list[Callable[[Findings], Section]] = [recommendation, contenders, effort, progress, trials, glossary]


def write_report(campaign: Campaign, result: Result, path: FilePath, title: str | None = None) -> Path:
    """Write the page, whole or not at all. By default its title is the name of the study file, or else its own."""
    study_file = campaign.store.path if campaign.store else None
    target = checked_destination(path, study_file)
    findings = Findings.of(campaign, result)
    page = render(title or (study_file or target).stem, goal(findings), [section(findings) for section in SECTIONS])
    replace_file(target, page.encode())
    return target


def charts(campaign: Campaign, result: Result) -> dict[str, Figure]:
    findings = Findings.of(campaign, result)
    parts = (part for section in SECTIONS for part in section(findings).parts)
    return {part.name: drawn(part) for part in parts if isinstance(part, Chart)}
