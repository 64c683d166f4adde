"""`nextbest new`."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from nextbest.cli import options
from nextbest.cli.arguments import names_in
from nextbest.cli.menu import Tests
from nextbest.cli.output import aligned, answer
from nextbest.errors import InputError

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
      nextbest new ward.db replications.csv --wide --designs designs.csv --minimize
    """
    given = dict(locals())
    from nextbest.study.campaign import Campaign
    from nextbest.study.display import counted
    from nextbest.tables import read_wide

    if designs and not wide:
        raise InputError("--designs describes the columns of a table in wide form. Add --wide, or leave it out.")
    if wide and (value or features or ignore):
        raise InputError("With --wide every column holds results. Leave out --value, --features and --ignore.")
    is_column = partial(_is_column, candidates, sheet)
    given["features"], given["ignore"] = (words and names_in(words, is_column) for words in (features, ignore))
    if [name.lower() for name in given["features"] or ()] == ["none"]:
        given["features"] = []
    source: Any = read_wide(candidates, sheet=sheet, designs=designs, id=id) if wide else candidates
    campaign = Campaign.start(source, options.stated_problem(given), study, resume=False)
    read = campaign.reading
    assert read is not None
    notes = list(read.notes)
    if not value and not wide:
        notes.append("No results were read. If a column holds some, start again with --value COLUMN.")
    if read.id_column is None and read.ids[0] == "1":
        notes.append("No column is the id, so the alternatives are numbered from 1. To name them, use --id COLUMN.")
    measured = len({index for index, _ in read.results})
    lines = [
        f"Made {study}: {counted(len(read.ids), 'alternative')}, and {counted(len(read.results), 'result')}"
        + f" for {measured:,} of them" * bool(measured)
        + f". {'Lower' if minimize else 'Higher'} is better.",
        "",
        aligned(["column", "taken to be"], list(read.roles.items()), most=_COLUMNS_LISTED),
        "",
        *notes,
        f"Next: nextbest ask {study} -n 8 --out plate.xlsx",
    ]
    counts = {"n_alternatives": len(read.ids), "n_observations": len(read.results)}
    columns = {"id_column": read.id_column, "features": read.features, "columns": read.roles}
    answer(
        "\n".join(lines), {"path": study, **counts, **columns, "seed": campaign.problem.seed, "notes": notes}, as_json
    )


def _is_column(table: Path, sheet: str | None, name: str) -> bool:
    from nextbest.tables import read_table

    try:
        read_table(table, sheet=sheet, expect=[name])
    except InputError:
        return False
    return True
