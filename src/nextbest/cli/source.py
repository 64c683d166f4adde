"""The table of alternatives, and the options that name its columns, as `new` and `run` both take them."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from nextbest.cli.arguments import names_in

Levels = Annotated[
    bool, Option("--levels", help="The table has a column of levels for each factor: use every combination.")
]


def stated_source(path: Path, given: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """What to read the alternatives from, and a command's parameters with their lists of columns spelt out."""
    from nextbest.tables import read_levels
    from nextbest.tables.cells import fold
    from nextbest.tables.files import read_grid

    @cache
    def is_column(name: str) -> bool:
        return fold(name) in map(fold, read_grid(path, given["sheet"], [name])[1].names)

    lists = {
        option: given[option] and names_in(given[option], is_column) for option in ("features", "ignore", "smiles")
    }
    lists |= {option: [] for option, names in lists.items() if [name.lower() for name in names or ()] == ["none"]}
    if given["levels"]:
        return read_levels(path, sheet=given["sheet"]), {**given, **lists, "sheet": None}
    return path, {**given, **lists}
