"""`nextbest run`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from nextbest.cli import options
from nextbest.cli.menu import Tests
from nextbest.cli.output import answer_run, direction, prints_to_stderr
from nextbest.cli.source import Levels, stated_source
from nextbest.errors import InputError


def run(
    designs: Annotated[Path, Argument(help="A table with a row for each design: CSV, TSV or xlsx.")],
    command: Annotated[list[str] | None, Argument(metavar="[-- COMMAND...]", show_default=False)] = None,
    function: Annotated[str | None, Option(metavar="FILE.py:NAME", help="A function of (design, rng).")] = None,
    budget: Annotated[float | None, Option(metavar="N", help="The most trials, or with --test their cost.")] = None,
    confidence: options.Confidence = None,
    tolerance: options.Tolerance = None,
    observation_cost: options.ObservationCost = None,
    time_limit: Annotated[float | None, Option(metavar="SECONDS", help="Stop after this long.")] = None,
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
    jobs: options.Jobs = 1,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run trials on this Dask cluster.")] = None,
    timeout: Annotated[float | None, Option(metavar="SECONDS", help="Fail a trial that takes longer.")] = None,
    batch: Annotated[int | None, Option(metavar="N", help="Choose trials in rounds of N.")] = None,
    path: Annotated[Path | None, Option("--path", "--study", help="Keep the run in this file, or resume it.")] = None,
    report: Annotated[Path | None, Option(metavar="FILE", help="Write a report to this .html file.")] = None,
    id: options.Id = None,
    value: options.Value = None,
    features: options.Features = None,
    ignore: options.Ignore = None,
    smiles: options.Smiles = None,
    levels: Levels = False,
    sheet: options.Sheet = None,
    noise_sd: options.NoiseSd = None,
    prior_mean: options.PriorMean = None,
    prior_sd: options.PriorSd = None,
    common_random_numbers: options.CommonRandomNumbers = None,
    policy: options.PolicyName = "auto",
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Find the best design by running a simulator.

    The simulator is a Python function, or a command after --, in which {column}, {seed} and {test} are filled in. The
    command runs without a shell, and the last line that it prints is the value.

    \b
      nextbest run designs.csv --budget 2000 --minimize -- python ward.py --beds {beds} --seed {seed}
      nextbest run designs.csv --function ward.py:simulate --confidence 0.95 --tolerance 0.5 --minimize
      nextbest run designs.csv --budget 500 --test 100:1 --test 1000:10 -- python ward.py --days {test} ...
    """
    given = dict(locals())
    from nextbest.report.destination import checked_destination
    from nextbest.run.measures import Command, Measure, Simulation, SimulationWithTests, load_function
    from nextbest.run.select import Run

    if (function is None) == (not command):
        raise InputError("Give one simulator: either --function FILE.py:NAME, or a command after --.")
    if report:
        checked_destination(report, path)
    settings = Run(budget, batch, time_limit, sys.stderr.isatty(), None, jobs, timeout, scheduler)
    with prints_to_stderr():
        source, given = stated_source(designs, given)
        problem = options.stated_problem(given)
        candidates = problem.read_table(source)
        table, ids = candidates.table, candidates.ids
        if function:
            measure: Measure = (SimulationWithTests if tests else Simulation)(load_function(function))
            described, argument = f"by the function {function}", table.row
        else:
            own_id = table.match("id") is None
            measure = Command(command or [], table.names + ["id"] * own_id, tests=len(problem.tests))
            described = f"by the command {shlex.join(command or [])}"

            def argument(index: int) -> dict[str, str]:
                return table.text(index) | ({"id": ids[index]} if own_id else {})

        campaign = settings.start(candidates, problem, path, described)
        result = settings.drive(campaign, measure, argument)
    try:
        hint = "" if problem.minimize or route else " If lower is, add --minimize."
        answer_run(result, as_json, direction(problem.minimize) + hint)
    finally:  # after the answer, so that a failure to write cannot lose it
        if report:
            from nextbest.report.contents import write_report

            write_report(campaign, result, report, (path or designs).stem)
