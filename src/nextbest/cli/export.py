"""`nextbest export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from nextbest.cli import options
from nextbest.cli.arguments import StudyFile
from nextbest.cli.kinds import open_either
from nextbest.cli.output import answer
from nextbest.errors import InputError
from nextbest.study.display import counted


def export(
    path: StudyFile,
    file: Annotated[Path | None, Argument(help="A .csv, .tsv or .xlsx file. Default: print CSV.")] = None,
    out: Annotated[Path | None, Option("--out", "-o", metavar="FILE", help="The same as FILE.")] = None,
    standings: Annotated[bool, Option("--standings", help="Every alternative's estimate and interval.")] = False,
    log: Annotated[bool, Option("--log", help="All that has happened, corrections included.")] = False,
    as_json: options.Json = False,
) -> None:
    """Write out the results, the standings or the whole log.

    \b
      nextbest export lab.db > results.csv
      nextbest export lab.db standings.xlsx --standings
    """
    from nextbest.tables.writing import delimited

    if (standings and log) or (file and out):
        raise InputError("Export one table, to one file, at a time.")
    what, file = "standings" if standings else "log" if log else "results", file or out
    columns = open_either(path).export(file, what)
    rows = list(zip(*columns.values(), strict=True))
    if file:
        answer(f"Wrote {counted(len(rows), 'row')} to {file}.", {"out": file, "n_rows": len(rows)}, as_json)
    elif as_json:
        answer(None, {what: [dict(zip(columns, row, strict=True)) for row in rows]}, as_json)
    else:
        echo(delimited([list(columns), *rows]), nl=False)
