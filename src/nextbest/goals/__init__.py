"""The decision to be made at the end."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Top:
    """Choose the best `count` alternatives."""

    count: int


@dataclass(frozen=True)
class Above:
    """Choose every alternative that is better than `threshold`: above it, or below it when minimising."""

    threshold: float
