"""The ask-and-tell face of the two models."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from nextbest.errors import InputError, nearest
from nextbest.numerics.arrays import Floats
from nextbest.prior import Prior
from nextbest.study.closing import Closing
from nextbest.study.store import Store
from nextbest.tables import is_table
from nextbest.tables.files import FilePath
from nextbest.tuning import checks
from nextbest.tuning.earlier import read_earlier
from nextbest.tuning.exact.model import ExactModel
from nextbest.tuning.general.model import GeneralModel
from nextbest.tuning.history import Change, Evidence, Period
from nextbest.tuning.logbook import Logbook
from nextbest.tuning.result import CENTRAL_95, Curve, TuningResult, ValueFunction, describe
from nextbest.tuning.rounding import for_setting
from nextbest.tuning.settings import Settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Tuner(Closing):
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
        earlier: `(input, output)` pairs from before, oldest first, or a table of them. They use up no periods.
        value: The column of that table that holds the outputs.
        drift: Allow for a peak that moves slowly, at a rate that is learnt.
        unit_cost: Makes the first input a price and the output demand, and maximises (price − unit_cost) × demand.
        policy: "exact" (Wang's model only), "lookahead", or "auto" for the first of them that applies.
        seed: Fixes the suggestions.
        path: A file that has every change when its call returns. One that exists is resumed if its settings are these.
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
        earlier: Any = None,
        value: str | None = None,
        drift: bool = False,
        unit_cost: float | None = None,
        policy: str = "auto",
        seed: int | None = None,
        path: FilePath | None = None,
    ) -> None:
        given = dict(locals())
        if is_table(earlier):
            settings = Settings.check(given | {"earlier": None})
            settings = replace(settings, earlier=read_earlier(settings, earlier, value).rows)
        elif value is None:
            settings = Settings.check(given)
        else:
            raise InputError(f"value={value!r} names a column, but earlier is not a table. Leave it out.")
        self._adopt(Logbook.start(settings, path, any_seed=seed is None))

    def _adopt(self, logbook: Logbook) -> None:
        self.logbook, self._settings, self._space = logbook, logbook.settings, logbook.settings.space
        self._model = (ExactModel if self._settings.policy == "exact" else GeneralModel)(self._settings)
        self._is_warm = logbook.store is None

    @classmethod
    def of(cls, logbook: Logbook) -> Self:
        tuner = cls.__new__(cls)
        tuner._adopt(logbook)
        return tuner

    @classmethod
    def open(cls, path: FilePath) -> Self:
        """Open a tuner's file. It goes on exactly as the tuner that wrote it would."""
        return cls.of(Logbook.open(path))

    @classmethod
    def restore(cls, settings: Mapping[str, Any], history: Iterable[Period]) -> Self:
        """Rebuild a tuner from its `settings` and `history`. It goes on exactly as the original would."""
        tuner = cls(**settings)
        with tuner.logbook.changing() as so_far:
            for period in history:
                number = checks.whole("The id of the next period in history", period.id, so_far.last_id + 1)
                point = tuner._space.read(f"The input of period {number}", period.input)
                if period.output is None:
                    tuner.logbook.record(Change("ask", number, point))
                else:
                    output = checks.number(f"The output of period {number}", period.output)
                    tuner.logbook.record(Change("observe", number, point, output))
        return tuner

    @property
    def settings(self) -> dict[str, Any]:
        """Arguments that make the same tuner, seed included, as JSON values."""
        return self._settings.as_json()

    @property
    def history(self) -> list[Period]:
        """The periods in the order in which they began, pending ones included."""
        return self.logbook.periods()

    @property
    def pending(self) -> list[Any]:
        """The suggested inputs that have no output yet, oldest first."""
        return [period.input for period in self.logbook.pending()]

    def ask(self, *, rounded: bool = False) -> Any:
        """Begin a period, pending until told or cancelled, and return its input: if `rounded`, to be set by hand."""
        self.warm_up()
        with self.logbook.changing() as history:
            evidence = history.evidence(self._settings.horizon)
            wanted = self._model.suggest(evidence, last := self._last_input(evidence))
            point = (for_setting(self._space, wanted, last) if rounded else wanted).tolist()
            self.logbook.record(Change("ask", history.last_id + 1, point))
        return self._space.write(point)

    def warm_up(self) -> None:
        """Compile and solve now, so that other processes do not wait for it behind the file's lock."""
        if not self._is_warm:
            self._model.suggest(self.logbook.evidence(), None)
            self._is_warm = True

    def tell(self, input: Any, output: float, *, period: int | str | Period | None = None) -> int:
        """Give the input that was really used and its output, and return the period's id.

        This answers the pending period whose input is nearest. If none is pending, it is a period of its own.
        Or name the `period`: then an `input` of None is the suggested one, and telling it again does nothing.
        """
        point = None if input is None and period is not None else self._space.read("The input", input)
        value = checks.number("The output", output)
        with self.logbook.changing() as history:
            found = history.find(period) if point is None or period is not None else self._nearest_pending(point)
            if found is None:
                return self.observe(input, value)
            self.logbook.answer(found, point, value)
        return found

    def observe(self, input: Any, output: float) -> int:
        """Add a period that nobody asked for, leaving pending ones as they are, and return its id."""
        point, value = self._space.read("The input", input), checks.number("The output", output)
        with self.logbook.changing() as history:
            self.logbook.record(Change("observe", history.last_id + 1, point, value))
            return history.last_id

    def correct(self, period: int | str | Period, output: float, input: Any = None) -> None:
        """Replace a period's output, and its input if one is given."""
        with self.logbook.changing() as history:
            found = history.find_told(period)
            point = history.row(found)[0] if input is None else self._space.read("The input", input)
            self.logbook.record(Change("correct", found, point, checks.number("The output", output)))

    def retract(self, period: int | str | Period) -> None:
        """Remove a period that has an output, as if it had never run."""
        with self.logbook.changing() as history:
            found = history.find_told(period)
            self.logbook.record(Change("retract", found, history.row(found)[0]))

    def cancel(self, input: Any = None, *, period: int | str | Period | None = None) -> None:
        """Remove the pending period whose input is nearest, or the one named, as if it had never been asked for."""
        with self.logbook.changing() as history:
            if period is None:
                found = self._nearest_pending(self._space.read("The input", input))
            else:
                found = history.find(period)
            if found is None:
                raise InputError(
                    f"Nothing is pending, so {input!r} cannot be cancelled. To remove a result, use retract()."
                )
            point, output = history.row(found)
            if not math.isnan(output):
                raise InputError(f"Cannot cancel T{found}: it has a result. To remove that, use retract.")
            self.logbook.record(Change("cancel", found, point))

    def expected_output(self) -> float:
        """The expected total output (or profit) of the periods not yet begun.

        For the exact policy this is the value function. Otherwise it is the total from holding the best known input,
        which further learning should improve on, and it is NaN until there is a result.
        """
        return self._model.expected_output(self.logbook.evidence())

    def result(self) -> TuningResult:
        """The best known input, where the peak probably is, and what the data say of the response's shape."""
        now = self.logbook.scratch()
        return describe(self._settings, self._model.findings(now.evidence()), now.history)

    def curve(self, along: int | str = 0, points: int = 101) -> Curve:
        """The fitted output (or profit) along one input, given by position or name. It is NaN while unknown."""
        space, evidence = self._space, self.logbook.evidence()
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

    def fitted(self, inputs: Floats) -> Floats:
        """The expected output (or profit) at each row of a (row, input) array. It is NaN while unknown."""
        return self._model.predict(self.logbook.evidence(), inputs)[0]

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

    def export(self, path: FilePath | None = None, what: str = "results") -> dict[str, list[Any]]:
        """The "results" or the "log" as a dict of columns, which is also written to `path` if given."""
        from nextbest.tuning.export import export

        return export(self.logbook, path, what)

    def report(self, path: FilePath, *, title: str | None = None) -> Path:
        """Write one self-contained HTML page with the recommendation and the evidence. Returns its path."""
        from nextbest.tuning.report.contents import write_report

        return write_report(self, path, title)

    def charts(self) -> dict[str, "Figure"]:
        """The report's charts as Matplotlib figures, such as "curve", "inputs" and "outputs", once they exist."""
        from nextbest.tuning.report.contents import charts

        return charts(self)

    @property
    def _store(self) -> Store | None:
        return self.logbook.store

    def _last_input(self, evidence: Evidence) -> Floats | None:
        if self._settings.start and not self.logbook.history.ids:
            return np.array(self._settings.start)
        return evidence.inputs[-1] if len(evidence.inputs) else None

    def _nearest_pending(self, point: list[float]) -> int | None:
        space = self._space
        return self.logbook.history.nearest_pending(point, space.high - space.low if space.bounded else np.ones(1))
