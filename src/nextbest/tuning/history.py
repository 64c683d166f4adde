"""The periods so far, in the order in which they ran. With the settings, this is a tuner's whole state."""

import math
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nextbest.errors import InputError
from nextbest.numerics.arrays import Floats


@dataclass(frozen=True)
class Period:
    """One period: its lasting `id`, its input, and its output, which is None while pending."""

    id: int
    input: Any
    output: float | None

    @property
    def name(self) -> str:
        """What the command line and the report call it: "T3"."""
        return f"T{self.id}"

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {"trial": self.name, "input": self.input, "output": self.output}


class Change(NamedTuple):
    """What happens to a period, and its input and output from then on. docs/study-file.md lists the kinds."""

    kind: str
    period: int
    point: list[float]
    output: float = math.nan


class Evidence(NamedTuple):
    """What a model may see: the earlier data, then the periods."""

    inputs: Floats  # (row, input)
    outputs: Floats  # NaN while pending
    left: int  # periods not yet begun


class History:
    """Rows of input and output, kept as arrays so that no decision pays to convert them."""

    def __init__(self, size: int, earlier: Sequence[tuple[list[float], float]]) -> None:
        self.ids: list[int] = []
        self.last_id = 0
        self.withdrawn: dict[int, list[float]] = {}  # corrected and retracted periods, and the outputs that they had
        self._first = len(earlier)
        self._inputs, self._outputs = np.empty((self._first + 16, size)), np.empty(self._first + 16)
        for row, (point, output) in enumerate(earlier):
            self._inputs[row], self._outputs[row] = point, output

    def evidence(self, horizon: int) -> Evidence:
        """Views of all rows, valid until the next change."""
        end = self._first + len(self.ids)
        return Evidence(self._inputs[:end], self._outputs[:end], max(horizon - len(self.ids), 0))

    def periods(self) -> tuple[Floats, Floats]:
        """Views of the inputs and outputs, without the earlier data."""
        rows = slice(self._first, self._first + len(self.ids))
        return self._inputs[rows], self._outputs[rows]

    def apply(self, change: Change) -> None:
        """Raises ValueError for a change that no tuner could have made."""
        kind, period, point, output = change
        if kind in ("ask", "observe") and period > self.last_id and math.isnan(output) == (kind == "ask"):
            self._append(period, point, output)
            return
        index, (inputs, outputs) = self._index(period), self.periods()
        is_pending, removes = math.isnan(outputs[index]), kind in ("cancel", "retract")
        if kind not in (("tell", "cancel") if is_pending else ("correct", "retract")) or math.isnan(output) != removes:
            raise ValueError(f"an event of the kind {kind!r} makes no sense for period {period}")
        if not is_pending:
            self.withdrawn.setdefault(period, []).append(float(outputs[index]))
        if removes:
            inputs[index:-1], outputs[index:-1] = inputs[index + 1 :], outputs[index + 1 :]
            del self.ids[index]
        else:
            inputs[index], outputs[index] = point, output

    def row(self, period: int) -> tuple[list[float], float]:
        """A period's input and output."""
        index, (inputs, outputs) = self._index(period), self.periods()
        return inputs[index].tolist(), float(outputs[index])

    def nearest_pending(self, point: Sequence[float], widths: Floats) -> int | None:
        """The id of the pending period whose input is closest, and the oldest of equals."""
        inputs, outputs = self.periods()
        pending = np.flatnonzero(np.isnan(outputs))
        if len(pending) < 2:
            return self.ids[pending[0]] if len(pending) else None
        return self.ids[int(pending[np.argmin(np.abs((inputs[pending] - point) / widths).sum(axis=1))])]

    def find(self, period: Any) -> int:
        """The id of a period that stands, given the period, its id or its name."""
        wanted = period_id(period)
        if wanted is None or not 1 <= wanted <= self.last_id:
            known = f"They run from T1 to T{self.last_id}." if self.last_id else "None has begun yet."
            raise InputError(f"There is no period {getattr(period, 'id', period)!r}. {known}")
        if wanted not in self.ids:
            fate = "retracted" if wanted in self.withdrawn else "cancelled"
            raise InputError(f"There is no period {wanted} any more: T{wanted} was {fate}. Tell it as a new one.")
        return wanted

    def find_told(self, period: Any) -> int:
        """As `find`, for a period that must have its output."""
        found = self.find(period)
        if math.isnan(self.row(found)[1]):
            raise InputError(f"Period {found} has no output yet. Use tell to give one, or cancel to drop it.")
        return found

    def _index(self, period: int) -> int:
        index = bisect_left(self.ids, period)
        if self.ids[index : index + 1] != [period]:
            raise ValueError(f"period {period} is out of turn")
        return index

    def _append(self, period: int, point: list[float], output: float) -> None:
        row = self._first + len(self.ids)
        if row == len(self._outputs):
            self._inputs, self._outputs = np.tile(self._inputs, (2, 1)), np.tile(self._outputs, 2)
        self._inputs[row], self._outputs[row] = point, output
        self.ids.append(period)
        self.last_id = period


def period_id(period: Any) -> int | None:
    """The id that a period, a whole number or a name such as "T3" stands for."""
    if isinstance(period, str):
        match = re.fullmatch(r"[Tt](\d{1,12})", period.strip())
        return int(match[1]) if match else None
    number = period.id if isinstance(period, Period) else period
    return int(number) if isinstance(number, int | np.integer) and not isinstance(number, bool) else None
