"""The `nextbest` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from nextbest.cli.amend import cancel, correct, retract
from nextbest.cli.arguments import AsTyped
from nextbest.cli.ask import ask, pending
from nextbest.cli.audit import audit
from nextbest.cli.candidates import add, exclude, include
from nextbest.cli.compare import compare
from nextbest.cli.demo import demo
from nextbest.cli.export import export
from nextbest.cli.kinds import for_either_kind
from nextbest.cli.new import new
from nextbest.cli.output import explaining_mistakes
from nextbest.cli.report import report
from nextbest.cli.run import run
from nextbest.cli.status import status
from nextbest.cli.tell import plain_arguments, tell
from nextbest.cli.tune import tune

app = typer.Typer(
    help="What to measure next, which option to pick, and when to stop.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"nextbest {version('nextbest')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


app.command()(explaining_mistakes(demo))
_STANDALONE: tuple[Callable[..., None], ...] = (run, new, tune, audit, compare)
for command in _STANDALONE:
    app.command(cls=AsTyped)(explaining_mistakes(command))
for lab_command in (ask, tell, status, report, export, pending, cancel, correct, retract, add, exclude, include):
    app.command(cls=AsTyped)(explaining_mistakes(for_either_kind(lab_command)))


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack a letter of someone's id
    command = sys.argv[1] if len(sys.argv) > 1 else None
    if command in ("ask", "tell", "status"):
        # These are mostly imports, among which collecting garbage finds none, on the way or at the end.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    if command != "tell" or (arguments := plain_arguments(sys.argv[2:])) is None:
        app(prog_name="nextbest")
        return
    try:
        explaining_mistakes(for_either_kind(tell))(**arguments)
    except typer.Exit as end:
        sys.exit(end.exit_code)
