"""`nextbest status`."""

from typing import Annotated

from typer import Option

from nextbest.cli import options
from nextbest.cli.arguments import OwnPolicy, StudyFile, open_study
from nextbest.cli.output import answer


def status(
    path: StudyFile,
    n: Annotated[
        int | None, Option("-n", metavar="N", help="The size of the next batch. Default: as many as are pending, or 8.")
    ] = None,
    policy: OwnPolicy = None,
    as_json: options.Json = False,
) -> None:
    """Say what to choose now, how sure that is, and whether to go on."""
    standing = open_study(path, policy).status(n)
    answer(standing, standing.to_dict(), as_json)
