"""Finds a network in what the user gave: the links' ends and nominal times, and the nodes' coordinates."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from nextbest.errors import InputError, shown
from nextbest.numerics.arrays import Flags, Floats, Ints
from nextbest.study import checks
from nextbest.study.alternatives import Listed, Rows
from nextbest.tables import Table, id_text, is_table, read_table
from nextbest.tables.cells import words
from nextbest.tables.numerals import is_missing
from nextbest.tables.tntp import is_tntp, read_tntp_links, read_tntp_nodes

TWO_WAY, ONE_WAY = "two_way", "one_way"

_ANSWERS = {"yes": 1.0, "y": 1.0, "true": 1.0, "1": 1.0, "no": 0.0, "n": 0.0, "false": 0.0, "0": 0.0}
_ENDS = (
    *(("from", "to"), ("source", "target"), ("tail", "head"), ("init", "term")),
    *(("origin", "destination"), ("start", "end"), ("u", "v"), ("a", "b")),
)
# In order of preference. A column's name must be made of these alone, so that "time_sd" is not taken for a time.
_TIMES = (
    "time minutes min mins seconds secs sec hours hrs hr days weeks duration fftt nominal "
    "cost weight length distance km miles"
)
_QUALIFIERS = {
    *("free", "flow", "freeflow", "travel", "mean", "prior", "usual", "typical", "expected", "planned", "in"),
    *("s", "h", "ms"),  # units that say too little alone
}
_COORDINATES = (("x", "y"), ("lon", "lat"), ("lng", "lat"), ("longitude", "latitude"), ("easting", "northing"))


def as_links(source: Any) -> Any:
    """A TNTP file or a NetworkX graph as a table. Anything else stays as it is."""
    if is_tntp(source):
        return read_tntp_links(source)
    if not (hasattr(source, "is_multigraph") and hasattr(source, "edges")):
        return source
    if not source.number_of_edges():
        raise InputError("The graph has no edges. Add the links that a route may use.")
    names = ("from", "to", "key") if source.is_multigraph() else ("from", "to")
    edges = source.edges(data=True, keys=True) if source.is_multigraph() else source.edges(data=True)
    rows = [(ends := dict(zip(names, edge, strict=False))) | edge[-1] | ends for edge in edges]
    if not source.is_directed():
        return [row | {TWO_WAY: True} for row in rows]
    # As from OSMnx, whose `oneway` describes the street, while each direction of it is an edge.
    is_of_streets = switch_column({str(name) for row in rows for name in row}, ONE_WAY)
    return [row | {TWO_WAY: row.get(TWO_WAY, False)} for row in rows] if is_of_streets else rows


def node_name(node: Any) -> str:
    """The same for a tuple as for a list."""
    return f"({', '.join(map(node_name, node))})" if isinstance(node, tuple | list) else id_text(node)


def end_columns(table: Table) -> tuple[str, str]:
    named = {"".join(word for word in words(name) if word not in ("node", "id")): name for name in table.names[::-1]}
    for tail, head in (*_ENDS, ("fromnode", "tonode")):
        if tail in named and head in named:
            return named[tail], named[head]
    raise InputError(
        f"A route needs the columns 'from' and 'to', for the ends of each link. {table.origin} has "
        f"{', '.join(map(repr, table.names[:12]))}. Rename the two."
    )


def ends_of(links: Listed) -> tuple[list[str], list[str]]:
    if not isinstance(links, Rows):
        items = list(map(links.get, range(len(links))))
        for item in items:
            if not isinstance(item, tuple | list) or len(item) < 2:
                raise InputError(
                    f"{shown(item)} is not a link. Give pairs (from, to), a table with those columns, or a graph."
                )
        return [node_name(item[0]) for item in items], [node_name(item[1]) for item in items]
    tails, heads = (_nodes_in(links.table, column) for column in end_columns(links.table))
    return tails, heads


def _nodes_in(table: Table, column: str) -> list[str]:
    values = table.values(column)
    names = list(map(node_name, values)) if {tuple, list} & set(map(type, values)) else table.labels(column)
    if "" in names:
        raise InputError(f"Column {column!r} is blank in {table.place(names.index(''))}. Name a node in every row.")
    return names


def switch_column(names: Iterable[str], column: str) -> str | None:
    """An optional column, whose name may have a space, a dash or nothing for its underscore."""
    return next((name for name in names if "".join(words(name)) == column.replace("_", "")), None)


def answers(links: Listed, column: str, wanted: Flags | bool = True) -> Floats:
    """Of an optional column, in the `wanted` rows: 1 for a yes, 0 for a no, and otherwise NaN."""
    if not isinstance(links, Rows) or not (name := switch_column(links.table.names, column)):
        return np.full(len(links), np.nan)
    cells = links.table.labels(name)
    meanings = {cell: _ANSWERS.get(cell.casefold(), np.nan if is_missing(cell) else -1.0) for cell in set(cells)}
    found = np.where(wanted, np.fromiter(map(meanings.__getitem__, cells), float), np.nan)
    if (found < 0).any():
        row = int(np.argmax(found < 0))
        raise InputError(
            f"{shown(cells[row])} in column {name!r}, {links.table.place(row)}, is neither yes nor no. Put one of them."
        )
    return found


def both_ways(links: Listed, tail: Ints, head: Ints, otherwise: bool) -> Flags:
    """Which links can be used against their direction: as `two_way` says, or else as `one_way` does."""
    two_way = answers(links, TWO_WAY)
    one_way = answers(links, ONE_WAY, np.isnan(two_way))
    is_open, nodes = one_way == 0, max(tail.max(), head.max()) + 1
    # A street that has a row for each direction needs no more, and each keeps its own time.
    is_open[is_open] = ~np.isin((head * nodes + tail)[is_open], (tail * nodes + head)[is_open])
    return np.asarray((two_way == 1) | is_open | (np.isnan(two_way) & np.isnan(one_way) & otherwise))


def time_column(table: Table, taken: Sequence[str]) -> str | None:
    """The column that holds the nominal times, by its name. `taken` columns have another use."""
    times, used = _TIMES.split(), set(map(table.meant, taken))
    fitting = [name for name in table.names if name not in used and set(words(name)) <= {*times, *_QUALIFIERS}]
    return next((name for word in (*times, "mean") for name in fitting if word in words(name)), None)


def coordinates(nodes: Any) -> dict[str, list[float]]:
    """From a mapping of nodes to pairs, a table, or a TNTP file."""
    if isinstance(nodes, Mapping) and nodes:
        names, places = list(map(node_name, nodes)), checks.as_array("A node's position", list(nodes.values()))
        if places.shape[1:] != (2,):
            raise InputError("Each node's position must be two numbers, x and y.")
    elif is_table(nodes):
        table = read_tntp_nodes(nodes) if is_tntp(nodes) else read_table(nodes)
        axes = next((pair for pair in _COORDINATES if all(map(table.match, pair))), _COORDINATES[0])
        places = np.column_stack([table.numbers(axis) for axis in axes])
        others = [name for name in table.names if name not in map(table.find, axes)]
        names = _nodes_in(table, table.match("node") or table.match("id") or table.find(next(iter(others), "node")))
    else:
        raise InputError(f"nodes is {nodes!r:.60}. Give a table with the columns node, x and y, or a dict of pairs.")
    found: dict[str, list[float]] = {}
    for name, place in zip(names, places.tolist(), strict=True):
        if found.setdefault(name, place) != place:
            raise InputError(f"The node {name!r} has two positions. Give the nodes' coordinates, with a row for each.")
    return found
