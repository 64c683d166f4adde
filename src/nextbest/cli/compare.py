"""`nextbest compare`."""

import re
import sys
from contextlib import nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from nextbest.cli import options
from nextbest.cli.arguments import count_or_file, names_in, typed_number
from nextbest.cli.output import answer, prints_to_stderr
from nextbest.cli.source import stated_source
from nextbest.errors import InputError

_PROBLEM = "normal, slippage, monotone, unequal, heavy-tailed or skewed; a table of results; or a study file."


def compare(
    policies: Annotated[
        list[str], Argument(metavar="POLICY...", help="Names, or FILE.py:FUNCTION. The first is the reference.")
    ],
    problem: Annotated[str | None, Option(metavar="NAME|FILE", help=_PROBLEM)] = None,
    means: Annotated[list[str] | None, Option(metavar="X...", help="The true means, in place of --problem.")] = None,
    alternatives: Annotated[str | None, Option(metavar="N|FILE", help="How many, or their table. Default: 10.")] = None,
    budgets: Annotated[
        list[str] | None, Option("--budgets", "--budget", metavar="N...", help="Numbers of observations.")
    ] = None,
    replications: Annotated[int | None, Option(metavar="N", help="Searches at each budget. Default: 1,000.")] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Write a plot to this .png, .svg or .pdf file.")] = None,
    prior_mean: options.PriorMean = None,
    prior_sd: options.PriorSd = None,
    noise_sd: options.NoiseSd = None,
    uninformed: Annotated[bool, Option("--uninformed", help="Policies must learn the prior and the noise.")] = False,
    minimize: options.Minimize = False,
    top: options.TopCount = None,
    above: options.Threshold = None,
    route: options.Trip = None,
    undirected: options.Undirected = False,
    longest: options.Longest = False,
    payoffs: options.Payoffs = None,
    fallback: options.Fallback = None,
    outcome: options.OutcomeKind = "real",
    tolerance: options.Tolerance = None,
    confidence: options.Confidence = None,
    observation_cost: options.ObservationCost = None,
    batch: Annotated[int, Option(metavar="N", help="Choose trials in rounds of N.")] = 1,
    first_stage: Annotated[int | None, Option(metavar="N", help="Start with N observations of each.")] = None,
    id: options.Id = None,
    value: options.Value = None,
    features: options.Features = None,
    ignore: options.Ignore = None,
    smiles: options.Smiles = None,
    sheet: options.Sheet = None,
    common_random_numbers: options.CommonRandomNumbers = None,
    jobs: Annotated[int, Option(metavar="N", help="Use this many cores.")] = 1,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same truths and noise.")] = 0,
    as_json: options.Json = False,
) -> None:
    """Compare policies on the same truths and noise, simulated or replayed from your results.

    Without --problem or --means, the truths are drawn from --prior-mean and --prior-sd, or else the problem is normal.
    """
    given = dict(locals())
    from nextbest import comparing
    from nextbest.report.destination import checked_picture
    from nextbest.run.cluster import connect

    if plot:
        checked_picture(plot)
    if problem and means:
        raise InputError("--problem and --means each say what the truth is. Give one.")
    with prints_to_stderr(), connect(scheduler) if scheduler else nullcontext() as client:
        if table := alternatives or problem:
            given = stated_source(Path(table), given | {"levels": False})[1]
        keywords = _stated_keywords(given)
        source = problem or list(map(typed_number, means or ())) or keywords.get("prior") or "normal"
        if source is keywords.get("prior"):
            del keywords["prior"]
        comparison = comparing.compare(
            [options.policy_of(name) for name in names_in(policies, lambda word: ":" in word)],
            source,
            budgets=list(map(_budget, names_in(budgets, _has_thousands))) if budgets else None,
            replications=replications,
            alternatives=count_or_file(alternatives),
            informed=not uninformed,
            batch=batch,
            first_stage=first_stage,
            jobs=jobs,
            executor=client,
            progress=sys.stderr.isatty(),
            **keywords | {"seed": seed},
        )
    answer(comparison, comparison.to_dict(), as_json)
    if plot:
        comparison.plot(plot)


def _stated_keywords(given: dict[str, Any]) -> dict[str, Any]:
    """Only those that were typed, so that a study keeps the rest of its own."""
    stated = options.stated_problem(given | {"policy": "auto"})
    values = ((part, getattr(stated, part.name)) for part in fields(stated))
    typed = {part.name: value for part, value in values if value not in (part.default, [])}
    return typed | ({"features": []} if given["features"] == [] else {})


def _has_thousands(word: str) -> bool:
    """As in 1,500 or 100,000, unlike the list 200,500."""
    return bool(re.fullmatch(r"\d(,\d{3})+|\d{1,3}(,\d{3})*,0\d\d", word))


def _budget(word: str) -> Any:
    return int(digits) if (digits := word.replace(",", "")).isdecimal() else typed_number(word)
