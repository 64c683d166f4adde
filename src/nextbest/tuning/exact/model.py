"""The exact model as a tuner sees it: pure functions of the evidence, in the user's units."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from nextbest.numerics.arrays import Floats, Ints
from nextbest.numerics.jit import kernel, specialise
from nextbest.tuning.exact.cache import load_table
from nextbest.tuning.exact.forms import extra_loss, myopic_regret
from nextbest.tuning.exact.table import Table, decide, later_regret
from nextbest.tuning.history import Evidence
from nextbest.tuning.result import CENTRAL_95, Findings, ValueFunction
from nextbest.tuning.settings import Settings

_SHARPEST = 1e200  # the precision that stands for a known slope


@kernel
def _sums(inputs: Floats, outputs: Floats, intercept: float, curvature: float) -> tuple[float, float, float]:
    """Σx² and Σx·(y − intercept + curvature·x²) over the results, and Σx² over the pending inputs."""
    squares = cross = pending = 0.0
    for row in range(len(outputs)):
        x = inputs[row, 0]
        if math.isnan(outputs[row]):
            pending += x * x
        else:
            squares += x * x
            cross += x * (outputs[row] - intercept + curvature * x * x)
    return squares, cross, pending


class ExactModel:
    """Converts between the user's units and the canonical ones, in which one table serves every problem."""

    def __init__(self, settings: Settings) -> None:
        assert settings.curvature
        assert settings.intercept
        assert settings.slope
        assert settings.noise_sd
        self._space, self._sign, self._horizon = settings.space, settings.sign, settings.horizon
        self._intercept, self._curvature, self._noise_sd = (
            settings.intercept.mean,
            settings.curvature.mean,
            settings.noise_sd,
        )
        self._input_unit = math.sqrt(self._noise_sd / (2 * self._curvature))
        self._output_unit = self._noise_sd / 2
        self._slope_unit = self._sign * 2 * self._curvature * self._input_unit
        self._low, self._high = (float(edge[0]) / self._input_unit for edge in self._space.within_reach(None))
        self._prior = self._canonical(*settings.slope)

    def suggest(self, evidence: Evidence, last: Floats | None) -> Floats:
        """The next input. Steps and largest moves restrict this period, but the plan ignores them in later ones."""
        space, unit = self._space, self._input_unit
        mean, precision, awaited = self._belief(evidence)
        state = (self._table, mean, precision + awaited, max(evidence.left, 1))
        if not space.restricted:
            choice = self._decide(*state, self._low, self._high)[0] * unit
            return np.array([min(max(choice, space.low[0]), space.high[0])])
        low, high = space.within_reach(last)
        choice = self._decide(*state, float(low[0]) / unit, float(high[0]) / unit)[0] * unit
        options = [space.tidy(np.clip(choice + shift * space.step, low, high)) for shift in (0, 1, -1)]
        return min(options, key=lambda option: self._cost_on_steps(*state, float(option[0]) / unit))

    def expected_output(self, evidence: Evidence) -> float:
        """The value function. Pending results are taken to sharpen the belief without moving it."""
        mean, precision, awaited = self._belief(evidence)
        return self._solution(mean, precision + awaited, evidence.left)[0] if evidence.left else 0.0

    def predict(self, evidence: Evidence, inputs: Floats) -> tuple[Floats, Floats]:
        """The mean and sd of the response at (row, input) points."""
        mean, precision, _ = self._belief(evidence)
        choices = inputs[:, 0] / self._input_unit
        unit = self._output_unit
        response = self._intercept + self._sign * unit * choices * (2 * mean - choices)
        return response, 2 * unit * np.abs(choices) / math.sqrt(precision)

    def findings(self, evidence: Evidence) -> Findings:
        """The peak's belief is normal."""
        mean, precision, _ = self._belief(evidence)
        reach = CENTRAL_95 / math.sqrt(precision)
        best, low, high = (
            self._space.tidy(np.array([(mean + shift) * self._input_unit])) for shift in (0, -reach, reach)
        )
        output = float(self.predict(evidence, best[None])[0][0])
        outside = not self._space.low[0] <= mean * self._input_unit <= self._space.high[0]
        return Findings(best, output, low, high, np.array([outside]), np.array([False]), self._noise_sd)

    def value_function(self, periods: Ints, slope_sds: Floats | None, slope_means: Floats | None) -> ValueFunction:
        """Solve at every combination. By default the beliefs are those over which exploring matters."""
        unit = abs(self._slope_unit)
        sds = unit * np.array([0.25, 0.5, 1.0, 2.0]) if slope_sds is None else slope_sds
        means = unit * np.linspace(-4, 4, 81) if slope_means is None else slope_means
        beliefs = [self._canonical(mean, sd) for sd in sds.tolist() for mean in means.tolist()]
        solved = np.array([[self._solution(*belief, left) for belief in beliefs] for left in periods.tolist()])
        return ValueFunction(periods, sds, means, *solved.transpose(2, 0, 1).reshape(4, -1, len(sds), len(means)))

    def _solution(self, mean: float, precision: float, left: int) -> tuple[float, float, float, float]:
        """The value, regret, optimal input and deviation."""
        choice, later = self._decide(self._table, mean, precision, left, self._low, self._high)
        myopic = min(max(mean, self._low), self._high)
        now = myopic_regret(mean, 1 / precision, self._low, self._high)
        later = min(later, (left - 1) * now)  # the cost of never learning, which interpolation can overstep
        gain = left * myopic * (2 * mean - myopic) + (left - 1) * now - later
        value = left * self._intercept + self._sign * self._output_unit * gain
        return value, self._output_unit * (now + later), choice * self._input_unit, (choice - myopic) * self._input_unit

    def _cost_on_steps(self, table: Table, mean: float, precision: float, left: int, choice: float) -> float:
        if choice:
            return later_regret(table, mean, precision, left, choice)
        # The table would put off exploring until a finer step, which never comes. An input of 0 teaches nothing, so
        # to choose it now is to choose it to the end.
        low, high = self._low, self._high
        return left * extra_loss(mean, 0.0, low, high) + (left - 1) * myopic_regret(mean, 1 / precision, low, high)

    def _canonical(self, slope_mean: float, slope_sd: float) -> tuple[float, float]:
        variance = min(abs(slope_sd / self._slope_unit), 1e100) ** 2
        return slope_mean / self._slope_unit, 1 / max(variance, 1 / _SHARPEST)

    def _belief(self, evidence: Evidence) -> tuple[float, float, float]:
        """The posterior mean and precision, and the precision that pending results will add."""
        squares, cross, pending = self._sums(
            evidence.inputs, evidence.outputs, self._intercept, self._sign * self._curvature
        )
        mean, precision = self._prior
        area = self._input_unit**2
        precision += squares / area
        return mean + (cross / self._slope_unit - mean * squares) / area / precision, precision, pending / area

    @cached_property
    def _sums(self) -> Callable[[Floats, Floats, float, float], tuple[float, float, float]]:
        return specialise(_sums, np.empty((2, 1)), np.empty(2), 0.0, 0.0)

    @cached_property
    def _table(self) -> Table:
        return load_table(self._low, self._high, self._horizon)

    @cached_property
    def _decide(self) -> Callable[[Table, float, float, int, float, float], tuple[float, float]]:
        return specialise(decide, self._table, 0.0, 1.0, 1, 0.0, 1.0)
