"""The largest tables that are read."""

from nextbest.errors import InputError

MAX_BYTES = 1_000_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 60_000_000


def check_size(origin: str, *, rows: int = 0, columns: int = 0, size: int = 0) -> None:
    """Refuse a table that is past a limit. `size` is in bytes."""
    for count, limit, unit in (
        (size, MAX_BYTES, "bytes"),
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"There are at least {count:,} {unit} in {origin}, and the limit is {limit:,}. "
                "Keep only the rows and columns that are needed."
            )
