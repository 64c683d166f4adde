"""The inputs that may be suggested, and the form in which the user writes one."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from nextbest.errors import InputError, nearest
from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.jit import kernel
from nextbest.tuning import checks

MOST_INPUTS = 8


@kernel
def snap_value(value: float, low: float, high: float, step: float) -> float:
    """The nearest value within the bounds that is a whole number of steps from the lower one, or from 0 if none."""
    value = min(max(value, low), high)
    if step == 0.0:
        return value
    origin = 0.0 if math.isinf(low) else low
    count = min(np.rint((value - origin) / step), np.floor((high - origin) / step + 1e-9))
    return min(origin + float(count) * step, high)


@kernel
def _snap_rows(inputs: Floats, low: Floats, high: Floats, step: Floats) -> None:
    for row in range(len(inputs)):
        for axis in range(len(low)):
            inputs[row, axis] = snap_value(inputs[row, axis], low[axis], high[axis], step[axis])


def spell(value: float) -> str:
    """A number for people: as it was typed or stepped to, or else to six digits."""
    return f"{value + 0.0:.10g}" if float(f"{value:.10g}") == value else f"{float(f'{value:.6g}'):.10g}"


class Space:
    """Bounds, steps and largest moves, as arrays with one item per input.

    An input is a number, a tuple or a dict, according as `bounds` is a pair, a list of pairs or a dict of pairs.
    A step of 0 and an infinite move mean no restriction.
    """

    def __init__(self, bounds: Any, step: Any = None, max_move: Any = None) -> None:
        self.names = tuple(bounds) if isinstance(bounds, Mapping) else None
        if self.names is not None and not all(isinstance(name, str) for name in self.names):
            raise InputError(f"bounds has the keys {self.names!r}. Name each input with a string.")
        pairs = list(bounds.values()) if self.names is not None else list(bounds) if checks.is_sequence(bounds) else []
        self.single = self.names is None and not any(map(checks.is_sequence, pairs))
        if self.single:
            pairs = [pairs or bounds]
        if not 1 <= len(pairs) <= MOST_INPUTS:
            raise InputError(f"bounds has {len(pairs)} inputs. Give from 1 to {MOST_INPUTS}.")
        self.size = len(pairs)
        self.bounded = bounds is not None
        limits = (
            [self._limits(axis, given) for axis, given in enumerate(pairs)] if self.bounded else [(-np.inf, np.inf)]
        )
        self.low: Floats = np.array([low for low, _ in limits])
        self.high: Floats = np.array([high for _, high in limits])
        self.step = self._sizes("step", step, 0.0)
        self.max_move = self._sizes("max_move", max_move, np.inf)
        self.restricted = bool(self.step.any() or np.isfinite(self.max_move).any())
        for axis in range(self.size):
            for what, room in (("the bounds' width", self.high - self.low), ("max_move", self.max_move)):
                if self.step[axis] > room[axis] * (1 + 1e-9):
                    raise InputError(
                        f"step{self.subscript(axis)} is {self.step[axis]:g}, more than {what} of {room[axis]:g}, "
                        "so the input could never move. Give a smaller step."
                    )

    def subscript(self, axis: int) -> str:
        """What follows a setting's name to say which input is meant."""
        return "" if self.single else f"[{self.names[axis] if self.names else axis!r}]"

    def read(self, name: str, given: Any) -> list[float]:
        """Check an input in the user's form. It may lie outside the bounds: what was done is a fact."""
        if self.single:
            return [checks.number(name, given)]
        return [checks.number(name + self.subscript(axis), item) for axis, item in enumerate(self._items(name, given))]

    def write(self, values: Any) -> Any:
        """Put one value per input into the user's form."""
        items = values.tolist() if isinstance(values, np.ndarray) else values
        if self.single:
            return items[0]
        return dict(zip(self.names, items, strict=True)) if self.names else tuple(items)

    def snap(self, inputs: Floats) -> Floats:
        """The nearest allowed inputs, for an array whose last axis runs over the inputs."""
        snapped = np.array(inputs, order="C")
        _snap_rows(snapped.reshape(-1, self.size), self.low, self.high, self.step)
        return snapped

    def within_reach(self, last: Floats | None) -> tuple[Floats, Floats]:
        """The lowest and highest inputs allowed after `last`. From outside the bounds, the bounds prevail."""
        if last is None:
            return self.low, self._highest
        low, high = self.snap(last - self.max_move), self.snap(last + self.max_move)
        slack = self.max_move * (1 + 1e-9)  # snapping may have rounded outwards
        return self.snap(low + self.step * (last - low > slack)), self.snap(high - self.step * (high - last > slack))

    def at_edge(self, point: Floats) -> Flags:
        """For each input, whether a snapped point has its lowest or highest allowed value."""
        return (point <= self.low) | (point >= self._highest)

    @cached_property
    def _highest(self) -> Floats:
        return self.snap(self.high) if self.step.any() else self.high

    def tidy(self, point: Floats) -> Floats:
        """Snap one input, and drop the rounding error of its steps, so that three steps of 0.1 are 0.3."""
        point = self.snap(point)
        for axis in np.flatnonzero(self.step):
            point[axis] = round(float(point[axis]), 9 - math.floor(math.log10(self.step[axis])))
        return np.minimum(np.maximum(point, self.low), self.high)

    def _limits(self, axis: int, given: Any) -> tuple[float, float]:
        name = "bounds" + self.subscript(axis)
        low, high = (checks.number(f"An end of {name}", end) for end in checks.pair(name, given, "(lowest, highest)"))
        if low >= high:
            raise InputError(f"{name} is ({low:g}, {high:g}). Give the lowest input first, and a higher one second.")
        return low, high

    def _sizes(self, name: str, given: Any, default: float) -> Floats:
        """One size for all inputs, or one each, with None or a missing key for no restriction."""
        if isinstance(given, Mapping) and self.names:
            given = dict.fromkeys(self.names) | dict(given)
        several = not self.single and (checks.is_sequence(given) or isinstance(given, Mapping))
        items = enumerate(self._items(name, given) if several else [given] * self.size)
        return np.array(
            [default if v is None else checks.positive(name + self.subscript(axis), v) for axis, v in items]
        )

    def _items(self, name: str, given: Any) -> list[Any]:
        if isinstance(given, Mapping) and self.names:
            for key in given:
                if key not in self.names:
                    raise InputError(f"{name} has {key!r}, which is not in bounds.{nearest(str(key), self.names)}")
            items = [given[key] for key in self.names if key in given]
        else:
            items = list(given) if checks.is_sequence(given) else []
        if len(items) != self.size:
            wanted = f"each of {', '.join(self.names)}" if self.names else f"each of the {self.size} inputs, in order"
            raise InputError(f"{name} is {given!r}. Give one value for {wanted}.")
        return items
