"""`nextbest demo`."""

from typing import Annotated

from typer import Option, echo

from nextbest.cli import options
from nextbest.cli.output import answer_run


def demo(
    budget: Annotated[int, Option(metavar="N", help="The most days to simulate.")] = 3000,
    jobs: options.Jobs = 1,
    seed: options.Seed = None,
    as_json: options.Json = False,
) -> None:
    """Staff a simulated emergency room at the lowest daily cost."""
    from nextbest.demo import designs, simulate
    from nextbest.run.select import select

    rows = designs()
    echo(
        f"Which of {len(rows)} designs of an emergency room costs least, in dollars a day of staff, waiting and\n"
        "patients who leave? Each has so many doctors (D), nurses (N), beds (B) and lab analysers (A).\n"
        f"Simulating {budget:,} days, where they tell us most.\n",
        err=True,
    )
    result = select(simulate, rows, budget=budget, minimize=True, tolerance=150, jobs=jobs, seed=seed, progress=True)
    answer_run(result, as_json)
