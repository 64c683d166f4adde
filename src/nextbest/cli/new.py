"""`nextbest new`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from nextbest.cli import options
from nextbest.cli.menu import Tests
from nextbest.cli.output import aligned, answer
from nextbest.cli.source import Levels, stated_source
from nextbest.errors import InputError
from nextbest.menu import Test

if TYPE_CHECKING:
    from nextbest.tables import Candidates

_COLUMNS_LISTED = 60


def new(
    study: Annotated[Path, Argument(help="The study file to make, such as lab.db.")],
    candidates: Annotated[Path, Argument(help="A table with a row for each candidate: CSV, TSV or xlsx.")],
    id: options.Id = None,
    value: options.Value = None,
    features: options.Features = None,
    ignore: options.Ignore = None,
    smiles: options.Smiles = None,
    sheet: options.Sheet = None,
    levels: Levels = False,
    wide: Annotated[bool, Option("--wide", help="The table has a column of results for each candidate.")] = False,
    designs: Annotated[Path | None, Option(metavar="FILE", help="With --wide: a table that describes them.")] = None,
    minimize: options.Minimize = False,
    top: options.TopCount = None,
    above: options.Threshold = None,
    route: options.Trip = None,
    undirected: options.Undirected = False,
    longest: options.Longest = False,
    nodes: options.Nodes = None,
    payoffs: options.Payoffs = None,
    tests: Tests = None,
    fallback: options.Fallback = None,
    outcome: options.OutcomeKind = "real",
    noise_sd: options.NoiseSd = None,
    prior_mean: options.PriorMean = None,
    prior_sd: options.PriorSd = None,
    tolerance: options.Tolerance = None,
    confidence: options.Confidence = None,
    observation_cost: options.ObservationCost = None,
    common_random_numbers: options.CommonRandomNumbers = None,
    policy: options.PolicyName = "auto",
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Start a study from a spreadsheet of candidates.

    Some may have results already. Rows that repeat an id are replicates. The study keeps its own copy of the
    table, and is never overwritten.

    \b
      nextbest new lab.db candidates.xlsx --id compound --value yield --ignore notes price
      nextbest new lab.db ligands.csv --smiles smiles --test assay:100 --test docking:1:proxy
      nextbest new lab.db --levels factors.xlsx
      nextbest new ward.db replications.csv --wide --designs designs.csv --minimize
    """
    given = dict(locals())
    from nextbest.study.campaign import Campaign
    from nextbest.study.display import counted
    from nextbest.tables import read_wide

    if designs and not wide:
        raise InputError("--designs describes the columns of a table in wide form. Add --wide, or leave it out.")
    if wide and (value or features or ignore or smiles or tests or levels):
        raise InputError(
            "With --wide every column holds results. Leave out --value, --features, --ignore, --smiles, --test and "
            "--levels."
        )
    source, given = stated_source(candidates, given)
    if wide:
        source = read_wide(candidates, sheet=sheet, designs=designs, id=id)
    campaign = Campaign.start(source, options.stated_problem(given), study, resume=False)
    read = campaign.reading
    assert read is not None
    notes = [*read.notes, *_hints(read)]
    if not (value or wide or levels or read.results):
        notes.append("No results were read. If a column holds some, start again with --value COLUMN.")
    if read.id_column is None and read.ids[0] == "1" and not levels:
        notes.append("No column is the id, so the alternatives are numbered from 1. To name them, use --id COLUMN.")
    measured = len({index for index, _ in read.results})
    lines = [
        f"Made {study}: {counted(len(read.ids), 'alternative')}, and {counted(len(read.results), 'result')}"
        + f" for {measured:,} of them" * bool(measured)
        + f". {'Lower' if campaign.problem.minimize else 'Higher'} is better.",
        "",
        aligned(["column", "taken to be"], list(read.roles.items()), most=_COLUMNS_LISTED),
        "",
        *filter(None, [_tests_in_words(campaign.problem.tests)]),
        *notes,
        f"Next: nextbest ask {study} {'--budget COST' if tests else '-n 8'} --out plate.xlsx",
    ]
    counts = {"n_alternatives": len(read.ids), "n_observations": len(read.results)}
    columns = {"id_column": read.id_column, "features": read.features, "columns": read.roles}
    answer(
        "\n".join(lines), {"path": study, **counts, **columns, "seed": campaign.problem.seed, "notes": notes}, as_json
    )


def _hints(read: "Candidates") -> list[str]:
    """Point out columns that could be put to better use."""
    from nextbest.tables.candidates import NAMED_AFTER_TEST, SMILES

    hints = []
    for name, role in read.roles.items():
        if "smiles" in name.casefold() and role not in (SMILES, "ignored", "empty"):
            hints.append(f"To learn from the molecules in {name!r}, start again with --smiles {shlex.quote(name)}.")
        if role == NAMED_AFTER_TEST:
            hints.append(f"To use the results in {name!r}, start again with :value={name} after that test's cost.")
    return hints


def _tests_in_words(tests: tuple[Test, ...]) -> str:
    def described(test: Test) -> str:
        cost = f"in {test.cost!r}" if isinstance(test.cost, str) else f"{test.cost:g}"
        return f"{test.name} ({'proxy, ' * test.proxy}cost {cost})"

    return f"Tests: {', '.join(map(described, tests))}." if tests else ""
