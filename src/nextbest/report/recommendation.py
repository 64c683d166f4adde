"""The first section: what to choose, and how sure that is."""

import math

from nextbest.goals import Above, Decision, Route, Top
from nextbest.report.findings import Findings, some_of
from nextbest.report.section import Facts, Part, Section, Table, Text
from nextbest.report.text import without_folders
from nextbest.study import presentation
from nextbest.study.display import counted, figure
from nextbest.study.outlook import lucky_result
from nextbest.tables.cells import shortened, spell

_MOST_ROWS, _MOST_COLUMNS, _MOST_CELLS = 500, 6, 24
_LONGEST_CELL = 120


def goal(findings: Findings) -> str:
    problem, quantity = findings.campaign.problem, findings.quantity
    among = f"Among {counted(len(findings.campaign.alternatives), findings.subject)}"
    if isinstance(problem.goal, Route):
        kind = "longest" if problem.goal.longest else "quickest"
        return f"{among}, find the {kind} route from {problem.goal.source} to {problem.goal.target}."
    if isinstance(problem.goal, Decision):
        return f"Find the decision with the {'lowest' if problem.minimize else 'highest'} expected {findings.total}."
    if isinstance(problem.goal, Above):
        side = "below" if problem.minimize else "above"
        return f"{among}, find all whose {quantity} is {side} {figure(problem.goal.threshold, 0)}."
    wanted = f"{problem.goal.count:,}" if isinstance(problem.goal, Top) else "one"
    unless = "" if problem.fallback is None else f", if better than the fallback of {figure(problem.fallback, 0)}"
    return f"{among}, find the {wanted} with the {'lowest' if problem.minimize else 'highest'} {quantity}{unless}."


def recommendation(findings: Findings) -> Section:
    result = findings.result
    parts: list[Part] = [Text(presentation.headline(result, presentation.NODES), "lead")]
    if findings.has_answer:
        parts += [*_own_columns(findings), Facts(presentation.facts(result))]
    if by_test := presentation.rows_by_test(result):
        parts.append(Table("The tests", by_test[0], by_test[1:], numeric=range(1, len(by_test[0]))))
    parts += [Text(note, "note") for note in _notes(findings)]
    if findings.has_answer and len(result.chosen) > 1:
        parts += _chosen_rows(findings)
    return Section("Recommendation", parts)


def _cells(findings: Findings, index: int) -> dict[str, str]:
    return {name: shortened(spell(cell), _LONGEST_CELL) for name, cell in findings.standings.namer.cells(index).items()}


def _own_columns(findings: Findings) -> list[Part]:
    if len(findings.result.chosen) != 1:
        return []
    filled = [(name, cell) for name, cell in _cells(findings, int(findings.ranking[0])).items() if cell]
    return [Facts(filled[:_MOST_CELLS], "cells"), *_left_out(len(filled) - _MOST_CELLS)] if filled else []


def _chosen_rows(findings: Findings) -> list[Part]:
    chosen = findings.result.chosen[:_MOST_ROWS]
    own = [_cells(findings, index) for index in findings.ranking[: len(chosen)].tolist()]
    every_name = list(dict.fromkeys(name for cells in own for name in cells))
    names = every_name[:_MOST_COLUMNS]
    rows = [
        [standing.id, *figures, *(cells.get(name, "") for name in names)]
        for standing, (_, *figures), cells in zip(chosen, presentation.cells(chosen), own, strict=True)
    ]
    caption = f"The chosen alternatives {some_of(len(chosen), len(findings.result.chosen), 'best')}"
    header = findings.standing_header
    if findings.result.chooses == "route":
        caption = f"The route's links, in order {some_of(len(chosen), len(findings.result.chosen))}"
    table = Table(caption, [*header, *names], rows, numeric=range(1, len(header)))
    return [table, *_left_out(len(every_name) - _MOST_COLUMNS)]


def _left_out(columns: int) -> list[Part]:
    return [Text(f"Not shown: {counted(columns, 'more column')}.", "aside")] if columns > 0 else []


def _notes(findings: Findings) -> list[str]:
    result, campaign = findings.result, findings.campaign
    notes = [without_folders(note) for note in result.notes]
    if findings.has_answer and math.isinf(result.expected_loss):
        notes.append("There are too few results to tell a real difference from noise, so this is only a first guess.")
    elif findings.has_answer and result.probability_good < 0.5 and not result.guarantee_reached:
        notes.append(
            "This is the best bet so far, but it is not settled: more likely than not, there is a better choice."
        )
    if result.guarantee_reached is False:
        notes.append("The guarantee that was asked for is not reached, so nothing here is guaranteed.")
    if excluded := len(campaign.ledger.excluded):
        notes.append(f"Excluded from the choice: {counted(excluded, 'alternative')}.")
    lucky = lucky_result(campaign, result)
    return [*notes, lucky] if lucky else notes
