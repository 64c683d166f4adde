"""Road networks in the TNTP format: a `_net` file of links, or a `_node` file of coordinates."""

import re
from pathlib import Path
from typing import Any

from nextbest.errors import InputError
from nextbest.tables.columns import packed
from nextbest.tables.files import FilePath, read_bytes
from nextbest.tables.sources import is_path
from nextbest.tables.table import Table

LEAVES_ZONE = "leaves_zone"

# The format fixes their order, but not their names.
_LINK_COLUMNS = ("from", "to", "capacity", "length", "free_flow_time", "b", "power", "speed", "toll", "link_type")


def is_tntp(source: Any) -> bool:
    return is_path(source) and Path(source).suffix.lower() == ".tntp"


def read_tntp_links(path: FilePath) -> Table:
    """A link `leaves_zone` if it starts below the first through node. Only a route that starts there may use it."""
    text = _text(path)
    table = _table(path, text, _LINK_COLUMNS, 5, "a link, as in a _net.tntp file")
    if (stated := _metadata(text, "NUMBER OF LINKS")) not in (None, len(table)):
        raise InputError(f"{table.origin} says that it has {stated:,} links, but has {len(table):,}. Correct it.")
    first = _metadata(text, "FIRST THRU NODE") or 1
    zones = {LEAVES_ZONE: packed([int(node < first) for node in table.columns["from"]])} if first > 1 else {}
    return Table({**table.columns, **zones}, table.origins)


def read_tntp_nodes(path: FilePath) -> Table:
    return _table(path, _text(path), ("node", "x", "y"), 3, "a node, its x and its y")


def _text(path: FilePath) -> str:
    content = read_bytes(Path(path))
    return content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")


def _metadata(text: str, name: str) -> int | None:
    found = re.search(rf"<{name}>\s*(\d+)", text, re.IGNORECASE)
    return int(found[1]) if found else None


def _table(path: FilePath, text: str, names: tuple[str, ...], fewest: int, expected: str) -> Table:
    name, rows, numbers = Path(path).name, list[list[float]](), []
    for number, line in enumerate(text.splitlines(), 1):
        cells = line.partition("~")[0].replace(";", " ").split()[: len(names)]
        if not cells or cells[0].startswith("<") or (not rows and cells[0][0].isalpha()):
            continue
        try:
            rows.append(list(map(float, cells)))
        except ValueError:
            cells = []
        if len(cells) < fewest:
            raise InputError(f"Line {number} of {name} is {line.strip()[:60]!r}. It should be {expected}.")
        numbers.append(number)
    if not rows:
        raise InputError(f"{name} has no rows. Each should be {expected}.")
    columns = (
        list(map(int, cells)) if all(map(float.is_integer, cells)) else list(cells)
        for cells in zip(*rows, strict=False)
    )
    return Table(dict(zip(names, map(packed, columns), strict=False)), [(name, packed(numbers))])
