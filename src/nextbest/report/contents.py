"""The report of a study: its sections in order, as a page or as figures."""

from collections.abc import Callable
from pathlib import Path

from matplotlib.figure import Figure

from nextbest.report.contenders import contenders
from nextbest.report.effort import effort
from nextbest.report.findings import Findings
from nextbest.report.glossary import glossary
from nextbest.report.learnt import learnt
from nextbest.report.options import rivals
from nextbest.report.page import figures, write_page
from nextbest.report.progress import progress
from nextbest.report.recommendation import goal, recommendation
from nextbest.report.route_map import route_map
from nextbest.report.section import Section
from nextbest.report.trials import trials
from nextbest.study.campaign import Campaign
from nextbest.study.result import Result
from nextbest.tables.files import FilePath

SECTIONS: list[Callable[[Findings], Section]] = [
    recommendation,
    route_map,
    rivals,
    contenders,
    learnt,
    effort,
    progress,
    trials,
    glossary,
]


def write_report(campaign: Campaign, result: Result, path: FilePath, title: str | None = None) -> Path:
    findings = Findings.of(campaign, result)
    return write_page(path, campaign.store, title, goal(findings), (section(findings) for section in SECTIONS))


def charts(campaign: Campaign, result: Result) -> dict[str, Figure]:
    findings = Findings.of(campaign, result)
    return figures(section(findings) for section in SECTIONS)
