"""What the sections of a tuner's report share, all taken at one moment."""

import math
from typing import TYPE_CHECKING

import numpy as np

from nextbest.numerics.arrays import Floats
from nextbest.tuning.rounding import as_known

if TYPE_CHECKING:
    from nextbest.tuning.tuner import Tuner


class View:
    def __init__(self, live: "Tuner") -> None:
        tuner = self._tuner = live.of(live.logbook.scratch())
        self.settings, self.result, self.total = tuner.logbook.settings, tuner.result(), tuner.expected_output()
        self.periods, self.withdrawn = tuner.history, tuner.logbook.history.withdrawn
        self.inputs, outputs, _ = tuner.logbook.evidence()  # the earlier data, then the periods
        self.payoffs = self.settings.payoff(self.inputs, outputs)
        space = self.settings.space
        self.best = space.read("best", self.result.best)
        interval = self.result.peak_interval
        self.interval = np.reshape(list(interval.values()) if space.names else interval, (space.size, 2))
        self.curves = [tuner.curve(axis) for axis in range(space.size)]
        self.shifted = [self._shifted(axis) for axis in range(space.size)]

    @property
    def output_precision(self) -> float:
        """Half the band's width at the best input, or a stand-in while there is no band."""
        curve = self.curves[0]
        width = float(np.interp(self.best[0], curve.inputs, curve.high - curve.mean))
        return width if 0 < width < math.inf else abs(self.result.expected_output or 0.0) / 100

    def rounded(self, axis: int, value: float) -> str:
        low, high = self.interval[axis]
        return as_known(self.settings.space, axis, value, (high - low) / 2)

    def chart_name(self, kind: str, axis: int) -> str:
        return kind if self.settings.space.size == 1 else f"{kind}-{axis}"

    def _shifted(self, axis: int) -> Floats:
        """The payoffs as they would have been with the other inputs at their best."""
        if self.settings.space.size == 1 or not len(self.inputs):
            return self.payoffs
        moved = np.where(np.arange(self.settings.space.size) == axis, self.inputs, self.best)
        return self.payoffs + self._tuner.fitted(moved) - self._tuner.fitted(self.inputs)
