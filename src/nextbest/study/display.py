"""Numbers, lists and tables as text."""

import math
from collections.abc import Sequence
from itertools import chain, repeat


def figure(value: float, precision: float) -> str:
    """Round a value to about two significant digits of how precisely it is known."""
    if not math.isfinite(value):
        return "unknown"
    if not 0 < precision < math.inf:
        return f"{value:,.15g}"
    decimals = 1 - math.floor(math.log10(precision))
    if decimals > 6 or abs(value) > 1e15:
        digits = decimals + math.floor(math.log10(abs(value) or precision)) + 1
        return f"{value:.{min(max(digits, 2), 7)}g}"
    return f"{round(value, max(decimals, 0)) + 0.0:,.{max(decimals, 0)}f}"


def chance(probability: float) -> str:
    if probability > 0.999:
        return "over 99.9%"
    if probability < 0.001:
        return "under 0.1%"
    return f"{probability:.0%}" if 0.01 <= probability <= 0.99 else f"{probability:.1%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def some(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def aligned(table: Sequence[Sequence[str]], sides: str = "") -> list[str]:
    """A line for each row. `sides` has "<" or ">" for the first columns, and the rest are aligned on the left."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    formats = [f"{side}{width}" for width, side in zip(widths, chain(sides, repeat("<")), strict=False)]
    return ["  ".join(map(format, row, formats)).rstrip() for row in table]
