"""Finds a network in what the user gave: the links' ends and nominal times, and the nodes' coordinates."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nextbest.errors import InputError
from nextbest.numerics.arrays import Flags
from nextbest.study import checks
from nextbest.study.alternatives import Listed, Rows
from nextbest.tables import Table, id_text, is_table, read_table
from nextbest.tables.cells import fold, words
from nextbest.tables.tntp import is_tntp, read_tntp_links, read_tntp_nodes

TWO_WAY = "two_way"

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
    ways = {} if source.is_directed() else {TWO_WAY: True}
    names = ("from", "to", "key") if source.is_multigraph() else ("from", "to")
    edges = source.edges(data=True, keys=True) if source.is_multigraph() else source.edges(data=True)
    return [(ends := dict(zip(names, edge, strict=False))) | edge[-1] | ends | ways for edge in edges]


def node_name(node: Any) -> str:
    """The same for a tuple as for the list that a study file makes of it."""
    return f"({', '.join(map(node_name, node))})" if isinstance(node, tuple | list) else id_text(node)


def lookalikes(names: list[str]) -> list[str]:
    """A note if two nodes may be one, since a slip in typing silently cuts the network."""
    first: dict[str, str] = {}
    for name in names:
        if not name.isdigit() and (other := first.setdefault(fold(name), name)) != name:
            return [f"{other!r} and {name!r} are taken to be different nodes. If they are one, spell them alike."]
    return []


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
                    f"{item!r} is not a link. Give pairs (from, to), a table with those columns, or a graph."
                )
        return [node_name(item[0]) for item in items], [node_name(item[1]) for item in items]
    tails, heads = (_nodes_in(links.table, column) for column in end_columns(links.table))
    return tails, heads


def _nodes_in(table: Table, column: str) -> list[str]:
    values = table.values(column)
    names = list(map(node_name, values)) if {tuple, list} & set(map(type, values)) else table.labels(column)
    if "" in names:
        raise InputError(f"Column {column!r} is blank in {table.place(names.index(''))}. Give both ends of every link.")
    return names


def switch_column(table: Table, column: str) -> str | None:
    """An optional column, whose name may have a space or a dash for its underscore."""
    return next((name for name in table.names if "".join(words(name)) == column.replace("_", "")), None)


def marked(links: Listed, column: str) -> Flags:
    """Which links have a yes in an optional column."""
    if isinstance(links, Rows) and (name := switch_column(links.table, column)):
        return np.asarray(np.nan_to_num(links.table.numbers(name, allow_blank=True)) != 0)
    return np.zeros(len(links), np.bool_)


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
    return dict(zip(names, places.tolist(), strict=True))
