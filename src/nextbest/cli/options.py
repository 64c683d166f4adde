"""Options that several commands share, and the problem that they state."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from nextbest.cli.arguments import number_or_column
from nextbest.cli.menu import stated_tests
from nextbest.errors import InputError

if TYPE_CHECKING:
    from nextbest.study.problem import Problem

Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Jobs = Annotated[int, Option(metavar="N", help="Run this many trials at once.")]
Seed = Annotated[int | None, Option(metavar="N", help="The same seed gives the same suggestions.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="Which sheet of a workbook.")]
Id = Annotated[str | None, Option("--id", metavar="COLUMN", help="The column that names the rows.")]
Value = Annotated[str | None, Option(metavar="COLUMN", help="A column of results so far.")]
Features = Annotated[list[str] | None, Option(metavar="COLUMN...", help="The columns that describe a row, or `none`.")]
Ignore = Annotated[list[str] | None, Option(metavar="COLUMN...", help="Columns that are not features.")]
Smiles = Annotated[list[str] | None, Option(metavar="COLUMN...", help="Columns of molecules. Needs nextbest[chem].")]
Trip = Annotated[tuple[str, str] | None, Option("--route", metavar="FROM TO", help="Choose a route through the links.")]
Undirected = Annotated[bool, Option("--undirected", help="With --route: links can be used both ways.")]
Longest = Annotated[bool, Option("--longest", help="With --route: the longest, as in a project's critical path.")]
Nodes = Annotated[str | None, Option(metavar="FILE", help="With --route: the nodes' coordinates, for a map.")]
Payoffs = Annotated[str | None, Option(metavar="FILE", help="Choose a row of this payoff table, not an alternative.")]
Minimize = Annotated[bool, Option("--minimize", help="Lower is better.")]
TopCount = Annotated[int | None, Option("--top", metavar="M", help="Choose the best M, not the single best.")]
Threshold = Annotated[float | None, Option("--above", metavar="X", help="Choose all that are better than X.")]
Fallback = Annotated[float | None, Option(metavar="X", help="The known value of choosing nothing.")]
OutcomeKind = Annotated[str, Option("--outcome", metavar="KIND", help="real, binary, count or duration.")]
NoiseSd = Annotated[
    str | None, Option(metavar="X|COLUMN", help="The noise of one result; 0 if exact. Default: learnt.")
]
PriorMean = Annotated[str | None, Option(metavar="X|COLUMN", help="What you expect beforehand. Default: learnt.")]
PriorSd = Annotated[str | None, Option(metavar="X|COLUMN", help="How far out that expectation may be.")]
Tolerance = Annotated[float | None, Option(metavar="X", help="The shortfall from the best that you can accept.")]
Confidence = Annotated[float | None, Option(metavar="P", help="Guarantee the tolerance this surely, as in 0.95.")]
ObservationCost = Annotated[float | None, Option(metavar="X", help="The price of a result, in the outcome's units.")]
PolicyName = Annotated[str, Option("--policy", metavar="NAME", help="A policy's name, or FILE.py:FUNCTION.")]
CommonRandomNumbers = Annotated[
    bool | None,
    Option(
        "--common-random-numbers/--no-common-random-numbers",
        help="Give each replication one seed for all alternatives. Default: where it helps.",
    ),
]

_AS_GIVEN = (
    *("minimize", "outcome", "fallback", "tolerance", "confidence", "observation_cost", "common_random_numbers"),
    *("seed", "id", "value", "features", "ignore", "smiles", "sheet"),
)


def stated_problem(options: Mapping[str, Any]) -> "Problem":
    """`options` are a command's parameters, by name."""
    from nextbest.goals import Above, Decision, Route, Top
    from nextbest.prior import Prior
    from nextbest.study.problem import Problem

    keywords = {name: options[name] for name in _AS_GIVEN if options.get(name) is not None}
    keywords["tests"] = stated_tests(options.get("tests"))
    trip = options.get("route")
    ways = {name: options[name] for name in ("undirected", "longest", "nodes") if options.get(name)}
    if ways and not trip:
        raise InputError(f"--{next(iter(ways))} is about a route. Add --route FROM TO, or leave it out.")
    goals: dict[str, Callable[[Any], Any]] = {
        "top": Top,
        "above": Above,
        "route": lambda ends: Route(*ends, **ways),
        "payoffs": Decision,
    }
    stated = [name for name in goals if options.get(name) is not None]
    if len(stated) > 1:
        raise InputError(f"--{stated[0]} and --{stated[1]} are two different goals. Give one.")
    mean, sd, noise_sd = (number_or_column(options[name]) for name in ("prior_mean", "prior_sd", "noise_sd"))
    if (mean is None) != (sd is None) and not (trip and sd is None):
        raise InputError("A prior needs both --prior-mean and --prior-sd.")
    goal = goals[stated[0]](options[stated[0]]) if stated else None
    prior = None if mean is None else Prior(mean, sd)
    return Problem.of(
        keywords | {"goal": goal, "prior": prior, "noise_sd": noise_sd, "policy": policy_of(options["policy"])}
    )


def policy_of(name: str) -> Any:
    if ":" not in name:
        if name.endswith(".py"):
            raise InputError(f"{name!r} is a file. Name the policy in it too, as FILE.py:FUNCTION.")
        return name
    from nextbest.cli.own_policy import OwnFunction
    from nextbest.policies.catalogue import GUARDED, guard
    from nextbest.run.loading import load_function

    if name.startswith(GUARDED) and not Path(name.rpartition(":")[0]).is_file():
        return guard(policy_of(name.removeprefix(GUARDED)))
    return OwnFunction(load_function(name))
