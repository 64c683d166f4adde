"""What `nextbest new` says of the study that it has made, so that a misreading is seen before any trial is run."""

import re
import shlex
from pathlib import Path

from nextbest.cli.output import answer, direction, tabulated
from nextbest.goals import Route
from nextbest.goals.route_aim import RouteAim
from nextbest.menu import Test
from nextbest.study.alternatives import NOMINAL_TIME
from nextbest.study.campaign import Campaign
from nextbest.study.display import counted, some
from nextbest.study.disputes import dispute_notes, disputes_in
from nextbest.study.kinds import KINDS
from nextbest.study.menu import proxy_notes
from nextbest.tables import Candidates
from nextbest.tables.candidates import NAMED_AFTER_TEST, SMILES
from nextbest.tables.cells import is_blank

_COLUMNS_LISTED, _FIRST_BATCH, _CELLS_EXAMINED, _IDS_LISTED = 60, 8, 50, 6
_MOLECULE = re.compile(r"(?:(?:Cl|Br|[BCNOPSFIbcnops]|\[[^]\s]+])[\d()=#/\\.%:-]*)+")
_STRUCTURE = re.compile(r"[(=][A-Zcn]|c1|CCC")  # which codes such as CN-12 lack


def announce(path: Path, campaign: Campaign, as_json: bool, *, has_values: bool, is_grid: bool) -> None:
    problem, read, aim = campaign.problem, campaign.reading, campaign.plan.aim
    assert read is not None
    noun, sought = "alternative", direction(problem.minimize)
    notes = [*read.notes, *_hints(read, takes_molecules=type(problem.goal) not in KINDS), *proxy_notes(problem)]
    if isinstance(route := problem.goal, Route) and isinstance(aim, RouteAim):
        noun, notes = "link", [*notes, *aim.notes]
        sought = (
            f"Wanted: the {'longest' if route.longest else 'quickest'} route from {route.source} to {route.target}."
        )
        if problem.prior is None and NOMINAL_TIME in read.roles.values():
            notes.append("To take them from another, start again with --prior-mean COLUMN.")
    notes += dispute_notes(campaign, disputes_in(campaign))
    if read.replications is not None:
        notes.append(f"The alternatives are {some(read.ids, _IDS_LISTED)}.")
    if not (has_values or is_grid or read.results):
        notes.append("No results were read. If a column holds some, start again with --value COLUMN.")
    if read.id_column is None and read.ids[0] == "1" and not is_grid:
        notes.append(f"No column is the id, so the {noun}s are numbered from 1. To name them, use --id COLUMN.")
    measured = len({index for index, _ in read.results})
    lines = [
        f"Made {path}: {counted(len(read.ids), noun)}, and {counted(len(read.results), 'result')}"
        + f" for {measured:,} of them" * bool(measured)
        + f". {sought}",
        "",
        tabulated(["column", "taken to be"], list(read.roles.items()), most=_COLUMNS_LISTED),
        "",
        *filter(None, [_tests_in_words(problem.tests)]),
        *notes,
        f"Next: nextbest ask {path} {'--budget COST' if problem.tests else f'-n {_batch(campaign)}'} --out plate.xlsx",
    ]
    counts = {"n_alternatives": len(read.ids), "n_observations": len(read.results)}
    columns = {"id_column": read.id_column, "features": read.features, "columns": read.roles}
    answer("\n".join(lines), {"path": path, **counts, **columns, "seed": problem.seed, "notes": notes}, as_json)


def _batch(campaign: Campaign) -> int:
    """Of links, or of exact results, no more than one each."""
    plan = campaign.plan
    if isinstance(plan.aim, RouteAim):
        return min(_FIRST_BATCH, len(set(plan.aim.network.forward.link.tolist())))
    return min(_FIRST_BATCH, len(campaign.alternatives)) if plan.model.exact.all() else _FIRST_BATCH


def _hints(read: Candidates, takes_molecules: bool) -> list[str]:
    """Point out columns that could be put to better use."""
    hints = []
    for name, role in read.roles.items():
        if takes_molecules and role not in (SMILES, "ignored", "empty") and _holds_molecules(read, name):
            hints.append(f"To learn from the molecules in {name!r}, start again with --smiles {shlex.quote(name)}.")
        if role == NAMED_AFTER_TEST:
            hints.append(f"To use the results in {name!r}, start again with :value={name} after that test's cost.")
    return hints


def _holds_molecules(read: Candidates, name: str) -> bool:
    if "smiles" in name.casefold():
        return True
    cells = [str(cell).strip() for cell in read.table.columns.get(name, ())[:_CELLS_EXAMINED] if not is_blank(cell)]
    molecules = list(filter(_MOLECULE.fullmatch, cells))
    return len(molecules) > 0.8 * len(cells) and any(map(_STRUCTURE.search, molecules))


def _tests_in_words(tests: tuple[Test, ...]) -> str:
    def described(test: Test) -> str:
        cost = f"in {test.cost!r}" if isinstance(test.cost, str) else f"{test.cost:g}"
        return f"{test.name} ({'proxy, ' * test.proxy}cost {cost})"

    return f"Tests: {', '.join(map(described, tests))}." if tests else ""
