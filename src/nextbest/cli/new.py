"""`nextbest new`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from nextbest.cli import options
from nextbest.cli.menu import Tests
from nextbest.cli.source import Levels, stated_source
from nextbest.errors import InputError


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
    from nextbest.cli.made import announce
    from nextbest.study.campaign import Campaign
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
    announce(study, campaign, as_json, has_values=bool(value or wide), is_grid=levels)
