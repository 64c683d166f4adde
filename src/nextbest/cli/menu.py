"""The `--test` option."""

from typing import Annotated

from typer import Option

from nextbest.menu import Test

Tests = Annotated[list[str] | None, Option("--test", metavar="NAME:COST[:proxy]", help="A test to choose among.")]


def stated_tests(texts: list[str] | None) -> list[Test]:
    return [Test(text) for text in texts or ()]
