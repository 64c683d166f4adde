"""`nextbest report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from nextbest.cli import options
from nextbest.cli.arguments import StudyFile, open_study
from nextbest.cli.output import answer


def report(
    path: StudyFile,
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: beside the study, ending in .html.")] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="Default: the name of the study file.")] = None,
    as_json: options.Json = False,
) -> None:
    """Write one web page with the recommendation and the evidence."""
    from nextbest.report.contents import write_report

    with open_study(path) as study:
        result = study.result()
        page = write_report(study.campaign, result, out or path.with_suffix(".html"), title)
    answer(f"Wrote {page}", result.to_dict() | {"report": str(page)}, as_json)
