"""`nextbest audit`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from nextbest.cli import options
from nextbest.cli.arguments import count_or_file
from nextbest.cli.output import answer, prints_to_stderr


def audit(
    policy: Annotated[str, Argument(help="A policy's name, FILE.py:FUNCTION, myopic-tuner or exact-tuner.")],
    alternatives: Annotated[
        str | None, Option(metavar="N|FILE", help="A count or a small table. Default: a few small problems.")
    ] = None,
    outcome: options.OutcomeKind = "real",
    minimize: options.Minimize = False,
    top: options.TopCount = None,
    above: options.Threshold = None,
    route: options.Trip = None,
    undirected: options.Undirected = False,
    longest: options.Longest = False,
    payoffs: options.Payoffs = None,
    fallback: options.Fallback = None,
    noise_sd: options.NoiseSd = None,
    prior_mean: options.PriorMean = None,
    prior_sd: options.PriorSd = None,
    draw: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the space of beliefs, as .png, .svg or .pdf.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Fixes the beliefs that are tried.")] = 0,
    as_json: options.Json = False,
) -> None:
    """Test whether a policy is sure to find the best decision in the end.

    It searches for beliefs in which the policy measures only what it already knows, and replays it from there. The
    verdict is "trapped", "inconclusive" or "no violation found". To repair a policy, put guarded- before its name.

    \b
      nextbest audit ie --draw ie.png
      nextbest audit kg --outcome binary
      nextbest audit my_policy.py:choose --top 2
    """
    given = dict(locals())
    from nextbest import auditing
    from nextbest.auditing.setting import KEYWORDS
    from nextbest.report.destination import checked_picture
    from nextbest.study.problem import Problem

    if draw:
        checked_picture(draw)
    with prints_to_stderr():
        problem, usual = options.stated_problem(given | {"policy": "equal", "seed": None}), Problem()
        stated = {name: getattr(problem, name) for name in KEYWORDS if getattr(problem, name) != getattr(usual, name)}
        source = count_or_file(alternatives)
        found = auditing.audit(options.policy_of(policy), source, seed=seed, **stated)
        picture = draw and found.draw(draw)
    answer(f"{found}" + f"\n\nWrote {picture}" * bool(picture), found.to_dict() | {"picture": picture}, as_json)
