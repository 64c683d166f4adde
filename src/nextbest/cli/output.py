"""What commands print: an answer on standard output, and everything else on standard error."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec

import typer

from nextbest.errors import InputError
from nextbest.study.display import aligned

if TYPE_CHECKING:
    from nextbest.study.result import Result
    from nextbest.study.trial import Trial

Arguments = ParamSpec("Arguments")

_STATUS_OF_STOP = {"interrupted": 130, "workers lost": 1}


def explaining_mistakes(command: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """Turn a user's mistake into one message and exit status 2."""

    @wraps(command)
    def guarded(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> None:
        try:
            command(*arguments, **keywords)
        except InputError as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(2) from None

    return guarded


def answer(text: object, document: Any, as_json: bool) -> None:
    typer.echo(json.dumps(document, allow_nan=False, default=str) if as_json else text)


def tabulated(names: Sequence[str], rows: Sequence[Sequence[Any]], most: int | None = None) -> str:
    """A table for a terminal, of at `most` so many rows."""
    lines = [["" if cell is None else " ".join(str(cell).split()) for cell in row] for row in (names, *rows[:most])]
    table = "\n".join(aligned(lines))
    return table + f"\nand {len(rows) - len(lines) + 1:,} more" * (len(rows) >= len(lines))


def subject_of(trial: "Trial") -> str:
    return trial.alternative_id + (f" ({trial.test})" if trial.test else "")


def direction(minimize: bool) -> str:
    return f"{'Lower' if minimize else 'Higher'} is better."


def answer_run(result: "Result", as_json: bool, postscript: str = "") -> None:
    """Print how a run ended, and exit with a status that tells a script if it was cut short."""
    answer(f"{result}\n\n{postscript}".rstrip(), result.to_dict(), as_json)
    raise typer.Exit(_STATUS_OF_STOP.get(result.stop_reason or "", 0))


@contextmanager
def prints_to_stderr() -> Iterator[None]:
    """Keep what a simulator prints, from Python or from a program that it starts, out of the answer."""
    sys.stdout.flush()
    original = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(original, 1)
        os.close(original)
