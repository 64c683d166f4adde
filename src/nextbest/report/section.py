"""What a page is made of. All text here is plain, and the page escapes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_UNFOLDED = 20


@dataclass(frozen=True)
class Text:
    text: str
    role: Literal["plain", "lead", "note", "aside"] = "plain"


@dataclass(frozen=True)
class Facts:
    """Labels with their values: as large `figures`, a row's small `cells`, or `terms` with their meanings."""

    pairs: Sequence[tuple[str, str]]
    role: Literal["figures", "cells", "terms"] = "figures"


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int] = ()  # the columns to align on the right
    marked: Sequence[bool] = ()  # which rows are of chosen alternatives

    @property
    def is_folded(self) -> bool:
        return len(self.rows) > _MOST_UNFOLDED


@dataclass(frozen=True)
class Chart:
    """`draw` is called for each width that the chart is shown in, so it should compute nothing slow."""

    name: str
    description: str  # for those who cannot see it
    draw: Callable[["Axes"], None]
    height: float = 2.8  # inches


Part = Text | Facts | Table | Chart


@dataclass(frozen=True)
class Section:
    """A section without parts is left off the page."""

    title: str
    parts: Sequence[Part]
