"""The periods so far, in the order in which they ran. With the settings, this is a tuner's whole state."""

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

    def append(self, point: Sequence[float] | Floats, output: float) -> int:
        """Begin a period, and return its id."""
        row = self._first + len(self.ids)
        if row == len(self._outputs):
            self._inputs, self._outputs = np.tile(self._inputs, (2, 1)), np.tile(self._outputs, 2)
        self._inputs[row], self._outputs[row] = point, output
        self.last_id += 1
        self.ids.append(self.last_id)
        return self.last_id

    def remove(self, index: int) -> None:
        """Drop a period, and close the gap."""
        for column in self.periods():
            column[index:-1] = column[index + 1 :]
        del self.ids[index]

    def nearest_pending(self, point: Sequence[float], widths: Floats) -> int | None:
        """The index of the pending period whose input is closest, and the oldest of equals."""
        inputs, outputs = self.periods()
        pending = np.flatnonzero(np.isnan(outputs))
        if len(pending) < 2:
            return int(pending[0]) if len(pending) else None
        return int(pending[np.argmin(np.abs((inputs[pending] - point) / widths).sum(axis=1))])

    def index_of_result(self, period: Any) -> int:
        """The index of a period that has its output, given the period or its id."""
        wanted = period.id if isinstance(period, Period) else period
        if isinstance(wanted, bool) or not isinstance(wanted, int | np.integer) or wanted not in self.ids:
            raise InputError(f"There is no period {wanted!r}. Give an id that tell() returned, or one from history.")
        index = self.ids.index(int(wanted))
        if np.isnan(self.periods()[1][index]):
            raise InputError(f"Period {wanted} has no output yet. Use tell() to give one, or cancel() to drop it.")
        return index
