"""The decision to be made at the end."""

from dataclasses import KW_ONLY, dataclass
from typing import Any


@dataclass(frozen=True)
class Top:
    """Choose the best `count` alternatives."""

    count: int


@dataclass(frozen=True)
class Above:
    """Choose every alternative that is better than `threshold`: above it, or below it when minimising."""

    threshold: float


@dataclass(frozen=True)
class Route:
    """Choose the quickest route from `source` to `target`. The alternatives are the links of a network.

    `undirected` links can be used both ways. The `longest` route, such as a project's critical path, needs a network
    without cycles. `nodes` gives coordinates for the report's map: a table with node, x and y, or a dict of pairs.
    """

    source: Any
    target: Any
    _: KW_ONLY
    undirected: bool = False
    longest: bool = False
    nodes: Any = None


@dataclass(frozen=True)
class Decision:
    """Choose one of several decisions, whose payoffs depend on the alternatives' true values θ.

    `payoffs` is a matrix or a table, with a row for each decision and a column for each alternative, so that the
    payoffs are `payoffs @ θ + constants`. Or it is a function from θ to every decision's payoff. When minimising, they
    are losses. `names` name the decisions, which are otherwise numbered from 0.
    """

    payoffs: Any
    _: KW_ONLY
    constants: Any = None
    names: Any = None
