"""The `nextbest` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import typer

from nextbest.cli.demo import demo
from nextbest.cli.output import explaining_mistakes
from nextbest.cli.report import report
from nextbest.cli.run import run

app = typer.Typer(
    help="What to measure next, which option to pick, and when to stop.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (demo, run):
    app.command()(explaining_mistakes(command))
app.command()(explaining_mistakes(report))


def main() -> None:
    app(prog_name="nextbest")
