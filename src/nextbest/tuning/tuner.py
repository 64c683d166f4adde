"""The ask-and-tell face of the two models."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np

from nextbest.errors import InputError, nearest
from nextbest.numerics.arrays import Floats
from nextbest.prior import Prior
from nextbest.tuning import checks
from nextbest.tuning.exact.model import ExactModel
from nextbest.tuning.general.model import GeneralModel
from nextbest.tuning.history import Evidence, History, Period
from nextbest.tuning.result import CENTRAL_95, Curve, TuningResult, ValueFunction, describe
from nextbest.tuning.settings import Settings


class Tuner:
    """Chooses an input each period so that the total output over `horizon` periods is as large as it can be.

    >>> tuner = Tuner(horizon=100, bounds=(0, 320), seed=1)
    >>> dose = tuner.ask()
    >>> period = tuner.tell(dose, 9.4)

    Args:
        horizon: The number of periods that count. After them, every suggestion is the best known input.
        bounds: `(lowest, highest)`, or a list or dict of such pairs. Inputs come back as a number, tuple or dict.
        minimize: Seek the smallest total instead.
        curvature, slope, intercept: Of the response `intercept + slope·x − curvature·x²` (`+` when minimising), each
            a number if known or a `Prior`. Giving any declares that the response is exactly quadratic.
        noise_sd: The sd of one output about the response.
        step: Suggest only the lower bound (or 0, without bounds) plus multiples of this.
        max_move: The largest change in the input from one period to the next.
        start: The input that the process is at now.
        earlier: `(input, output)` pairs from before, oldest first. They use up no periods.
        drift: Allow for a peak that moves slowly, at a rate that is learnt.
        unit_cost: Makes the first input a price and the output demand, and maximises (price − unit_cost) × demand.
        policy: "exact" (Wang's model only), "lookahead", or "auto" for the first of them that applies.
        seed: Fixes the suggestions.
    """

    def __init__(
        self,
        horizon: int,
        bounds: Any = None,
        *,
        minimize: bool = False,
        curvature: float | Prior | None = None,
        slope: float | Prior | None = None,
        intercept: float | Prior | None = None,
        noise_sd: float | None = None,
        step: Any = None,
        max_move: Any = None,
        start: Any = None,
        earlier: Iterable[tuple[Any, float]] | None = None,
        drift: bool = False,
        unit_cost: float | None = None,
        policy: str = "auto",
        seed: int | None = None,
    ) -> None:
        settings = self._settings = Settings.check(locals())
        self._space = settings.space
        self._model = ExactModel(settings) if settings.policy == "exact" else GeneralModel(settings)
        self._history = History(self._space.size, settings.earlier)

    @classmethod
    def restore(cls, settings: Mapping[str, Any], history: Iterable[Period]) -> Self:
        """Rebuild a tuner from its `settings` and `history`. It goes on exactly as the original would."""
        tuner = cls(**settings)
        for period in history:
            tuner._history.append(
                tuner._space.read(f"The input of period {period.id}", period.input),
                math.nan
                if period.output is None
                else checks.number(f"The output of period {period.id}", period.output),
            )
            tuner._history.ids[-1] = period.id
        tuner._history.last_id = max(tuner._history.ids, default=0)
        return tuner

    @property
    def settings(self) -> dict[str, Any]:
        """Arguments that make the same tuner, seed included, as JSON values."""
        return self._settings.as_json()

    @property
    def history(self) -> list[Period]:
        """The periods in the order in which they began, pending ones included."""
        inputs, outputs = self._history.periods()
        return [
            Period(number, self._space.write(point), None if math.isnan(output) else output)
            for number, point, output in zip(self._history.ids, inputs, outputs.tolist(), strict=True)
        ]

    @property
    def pending(self) -> list[Any]:
        """The suggested inputs that have no output yet, oldest first."""
        return [period.input for period in self.history if period.output is None]

    def ask(self) -> Any:
        """Begin a period, and return its input. It is pending until told or cancelled."""
        evidence = self._evidence()
        point = self._model.suggest(evidence, self._last_input(evidence))
        self._history.append(point, math.nan)
        return self._space.write(point)

    def tell(self, input: Any, output: float) -> int:
        """Give the input that was really used and its output, and return the period's id.

        This answers the pending period whose input is nearest. If none is pending, it is a period of its own.
        """
        point, value = self._space.read("The input", input), checks.number("The output", output)
        index = self._nearest_pending(point)
        if index is None:
            return self._history.append(point, value)
        self._rewrite(index, point, value)
        return self._history.ids[index]

    def observe(self, input: Any, output: float) -> int:
        """Add a period that nobody asked for, leaving pending ones as they are, and return its id."""
        return self._history.append(self._space.read("The input", input), checks.number("The output", output))

    def correct(self, period: int | Period, output: float, input: Any = None) -> None:
        """Replace a period's output, and its input if one is given."""
        index = self._history.index_of_result(period)
        point = self._history.periods()[0][index].tolist() if input is None else self._space.read("The input", input)
        self._rewrite(index, point, checks.number("The output", output))

    def retract(self, period: int | Period) -> None:
        """Remove a period that has an output, as if it had never run."""
        self._history.remove(self._history.index_of_result(period))

    def cancel(self, input: Any) -> None:
        """Remove the pending period whose input is nearest, as if it had never been asked for."""
        index = self._nearest_pending(self._space.read("The input", input))
        if index is None:
            raise InputError(
                f"Nothing is pending, so {input!r} cannot be cancelled. To remove a result, use retract()."
            )
        self._history.remove(index)

    def expected_output(self) -> float:
        """The expected total output (or profit) of the periods not yet begun.

        For the exact policy this is the value function. Otherwise it is the total from holding the best known input,
        which further learning should improve on, and it is NaN until there is a result.
        """
        return self._model.expected_output(self._evidence())

    def result(self) -> TuningResult:
        """The best known input, where the peak probably is, and what the data say of the response's shape."""
        evidence = self._evidence()
        pending = int(np.isnan(evidence.outputs).sum())
        found = self._model.findings(evidence)
        return describe(self._settings, found, len(evidence.outputs) - pending, pending, evidence.left)

    def curve(self, along: int | str = 0, points: int = 101) -> Curve:
        """The fitted output (or profit) along one input, given by position or name. It is NaN while unknown."""
        space, evidence = self._space, self._evidence()
        names = space.names or ()
        if along not in (*names, *range(space.size)):
            choices = ", ".join(map(repr, names or range(space.size)))
            raise InputError(f"along is {along!r}. Give one of {choices}.{nearest(str(along), names)}")
        axis = names.index(along) if isinstance(along, str) else int(along)
        found = self._model.findings(evidence)
        ends = (space.low, space.high) if space.bounded else (found.peak_low, found.peak_high, np.zeros(1))
        seen = np.vstack([evidence.inputs, *ends])[:, axis]
        inputs = np.tile(found.best, (checks.whole("points", points, 2), 1))
        inputs[:, axis] = np.linspace(seen.min(), seen.max(), len(inputs))
        mean, sd = self._model.predict(evidence, inputs)
        return Curve(inputs[:, axis], mean, mean - CENTRAL_95 * sd, mean + CENTRAL_95 * sd)

    def value_function(self, periods_left: Any = None, slope_sds: Any = None, slope_means: Any = None) -> ValueFunction:
        """The exact policy's value, regret, input and deviation, at each combination of time and belief.

        Each argument is a number or a list, with a default that suits a chart.
        """
        if not isinstance(self._model, ExactModel):
            raise InputError(
                "Only the exact policy has a value function. Give curvature, intercept, noise_sd and slope."
            )
        horizon = self._settings.horizon
        periods = checks.numbers("periods_left", periods_left, 1)
        if periods is None:
            periods = np.unique(np.geomspace(1, horizon, 12).round())
        if periods.max() > horizon or (periods % 1).any():
            raise InputError(f"periods_left is {periods_left!r}. Give whole numbers up to the horizon, {horizon}.")
        sds, means = checks.numbers("slope_sds", slope_sds, 0), checks.numbers("slope_means", slope_means, -math.inf)
        return self._model.value_function(periods.astype(np.int64), sds, means)

    def _evidence(self) -> Evidence:
        return self._history.evidence(self._settings.horizon)

    def _last_input(self, evidence: Evidence) -> Floats | None:
        if self._settings.start and not self._history.ids:
            return np.array(self._settings.start)
        return evidence.inputs[-1] if len(evidence.inputs) else None

    def _nearest_pending(self, point: list[float]) -> int | None:
        space = self._space
        return self._history.nearest_pending(point, space.high - space.low if space.bounded else np.ones(1))

    def _rewrite(self, index: int, point: list[float], output: float) -> None:
        inputs, outputs = self._history.periods()
        inputs[index], outputs[index] = point, output
