"""What tells a reader which alternative an id stands for, when the id is only a number or a code."""

import re
from typing import Any

from nextbest.goals import Route
from nextbest.study.alternatives import Listed, Rows
from nextbest.study.campaign import Campaign
from nextbest.study.links import end_columns, node_name
from nextbest.study.problem import Problem
from nextbest.study.result import labelled
from nextbest.tables import Table
from nextbest.tables.cells import id_text, is_blank, shortened

_LONGEST, _LONGEST_CELL, _LONGEST_NAME = 64, 24, 20
_CODE = re.compile(r"[A-Za-z]*[ _-]?\d+")  # such as 7, D07 or design_7


class Namer:
    def __init__(self, campaign: Campaign) -> None:
        self._alternatives = links = campaign.alternatives
        is_network = isinstance(campaign.problem.goal, Route)
        self._ends = end_columns(links.table) if is_network and isinstance(links, Rows) else ()
        self._of_results = _result_columns(campaign.problem, links.table) if isinstance(links, Rows) else set()

    def cells(self, index: int) -> dict[str, Any]:
        """Its own columns, without the table's first results, which go stale and would be taken for the estimate."""
        return {name: cell for name, cell in self._alternatives.cells(index).items() if name not in self._of_results}

    def description(self, index: int) -> str:
        """Such as "beds=15" or "depot → bridge". Empty if the id says enough."""
        alternatives = self._alternatives
        if not isinstance(alternatives, Rows):
            return _of_object(alternatives, index)
        if self._ends:
            return " → ".join(_brief(node_name(alternatives.table.columns[end][index])) for end in self._ends)
        return _of_row(alternatives, index) if _CODE.fullmatch(alternatives.id(index)) else ""

    def label(self, index: int) -> str:
        return labelled(self._alternatives.id(index), self.description(index))


def _result_columns(problem: Problem, table: Table) -> set[str | None]:
    names = [problem.value, *(test.value for test in problem.tests)]
    names += ["test"] * bool(problem.tests and problem.value)
    return {table.meant(name) for name in names if name}


def _of_object(alternatives: Listed, index: int) -> str:
    if not alternatives.cells(index) or alternatives.id(index) != str(index):
        return ""
    text = _brief(alternatives.get(index), _LONGEST)
    return "" if text.startswith("<") or text == str(index) else text  # an address says nothing


def _of_row(rows: Rows, index: int) -> str:
    parts: list[str] = []
    for name in rows.telling_apart:
        if not is_blank(cell := rows.table.columns[name][index]):
            parts.append(f"{_brief(name, _LONGEST_NAME)}={_brief(cell)}")
            if len(", ".join(parts)) > _LONGEST:
                parts[-1] = "..."
                break
    return ", ".join(parts)


def _brief(cell: Any, most: int = _LONGEST_CELL) -> str:
    if isinstance(cell, float) and not cell.is_integer():
        cell = float(f"{cell:.6g}")
    return shortened(" ".join(id_text(cell).split()), most)
