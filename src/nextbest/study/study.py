"""`Study`: ask what to measure, tell the results, and read the answer at any time."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

from nextbest.errors import InputError
from nextbest.numerics.arrays import Floats
from nextbest.numerics.tree import NOBODY
from nextbest.study import checks, outlook
from nextbest.study.campaign import Campaign, FilePath
from nextbest.study.ledger import DONE, FAILED, PENDING, STATUS_NAMES, Event
from nextbest.study.problem import Problem
from nextbest.study.result import Result
from nextbest.study.setup import make_plan
from nextbest.study.sheets import Told, tell_plate
from nextbest.study.summary import summarise, trial_name
from nextbest.study.telling import as_number, checked_result, find_trial, record_result
from nextbest.study.trial import Trial, view
from nextbest.tables import read_plate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ASKED = 1_000_000


class Study:
    """A search for the best of some alternatives, measured by you.

    >>> study = Study(["a", "b", "c"], noise_sd=0, seed=1)
    >>> for trial in study.ask(3):
    ...     study.tell(trial, {"a": 1.0, "b": 3.0, "c": 2.0}[trial.alternative])
    >>> study.result().best
    'b'

    `alternatives` is a count, a sequence or a table. With `path`, every change is on disk when its call returns, and a
    file that is already there is resumed if it is for the same problem. docs/reference.md lists the keywords.
    """

    def __init__(self, alternatives: Any, *, path: FilePath | None = None, **problem: Any) -> None:
        self.campaign = Campaign.start(alternatives, Problem.of(problem), path)

    @classmethod
    def open(cls, path: FilePath, *, policy: Callable[..., Any] | None = None) -> Self:
        """Open a study file. A file cannot hold your own `policy` function, so pass that again."""
        return cls.of(Campaign.open(path, policy))

    @classmethod
    def of(cls, campaign: Campaign) -> Self:
        study = cls.__new__(cls)
        study.campaign = campaign
        return study

    @overload
    def ask(self) -> Trial: ...
    @overload
    def ask(self, n: int, *, unavailable: Iterable[Any] = (), preview: bool = False) -> list[Trial]: ...
    def ask(
        self, n: int | None = None, *, unavailable: Iterable[Any] = (), preview: bool = False
    ) -> Trial | list[Trial]:
        """Suggest the next `n` trials, or fewer if no more can be measured. Without `n`, return one trial, not a list.

        They stay pending, and steer later suggestions, until told or cancelled. `unavailable` alternatives are passed
        over this time. A `preview` shows the same trials and records nothing.
        """
        count = 1 if n is None else checks.whole("The number of trials", n, least=0, most=MOST_ASKED)
        campaign = self._current()
        barred = self._indices(unavailable)
        if preview:
            campaign = campaign.scratch()
        elif campaign.store:
            campaign.warm_up()
        with campaign.changing():
            trials = [view(campaign, trial) for trial in _suggest(campaign, count, barred)]
        if n is None and not trials:
            raise InputError("Nothing is left to measure: every alternative is measured exactly, pending or excluded.")
        return trials[0] if n is None else trials

    def tell(self, trial: Trial | str, value: Any, *, standard_error: float | None = None) -> None:
        """Give a trial's result. NaN or an infinity marks it as failed. Telling the same result again does nothing."""
        if not math.isfinite(as_number(value)):
            return self.fail(trial, f"the result was {float(value)}")
        campaign = self.campaign
        value, sd = checked_result(campaign, value, standard_error)
        with campaign.changing():
            index = find_trial(campaign, trial)
            if campaign.ledger.status[index] != DONE:
                record_result(campaign, index, value, sd)
            elif (earlier := campaign.ledger.value[index]) != value:
                raise InputError(f"{trial_name(index)} already has the result {earlier:g}. To change it, correct it.")
        return None

    def observe(self, alternative: Any, value: Any, *, standard_error: float | None = None) -> Trial:
        """Give a result that nobody asked for. `alternative` may be an id."""
        campaign = self.campaign
        value, sd = checked_result(campaign, value, standard_error)
        with campaign.changing():
            return view(
                campaign, record_result(campaign, None, value, sd, alternative=campaign.alternatives.index(alternative))
            )

    def tell_sheet(self, path: FilePath, *, sheet: str | int | None = None, again: bool = False) -> Told:
        """Enter a file of results, wholly or not at all. Rows that were entered before are skipped, unless `again`."""
        campaign = self._current()
        id_column = getattr(campaign.alternatives, "id_column", None)
        plate = read_plate(path, value=campaign.problem.value, id=id_column, sheet=sheet)
        with campaign.changing():
            return tell_plate(campaign, plate, again=again)

    def fail(self, trial: Trial | str, error: str = "no result") -> None:
        """Record that a pending trial gave no result. An alternative that only ever fails is set aside."""
        self._change(Event("fail", note=str(error)), trial, PENDING)

    def cancel(self, trial: Trial | str) -> None:
        """Withdraw a pending trial that will not be run."""
        self._change(Event("cancel"), trial, PENDING)

    def correct(self, trial: Trial | str, value: Any, *, standard_error: float | None = None) -> None:
        """Replace a result, as if it had been right from the start. Its standard error stays unless one is given."""
        value, sd = checked_result(self.campaign, value, standard_error)
        self._change(Event("correct", value=value, sd=sd), trial, DONE, FAILED)

    def retract(self, trial: Trial | str) -> None:
        """Take a result back, as if it had never been entered. A trial that was asked for is pending again."""
        self._change(Event("retract"), trial, DONE, FAILED)

    def add(self, alternatives: Any, *, sheet: str | int | None = None) -> list[str]:
        """Add alternatives, in the same form as the first ones, with any results that they have. Returns their ids."""
        campaign = self.campaign
        with campaign.changing():
            before = len(campaign.alternatives)
            extended, results = campaign.alternatives.extended(alternatives, campaign.problem.value, sheet)
            make_plan(campaign.problem, extended)
            checked = [(before + index, *checked_result(campaign, value, None)) for index, value in results]
            campaign.extend(extended)
            for alternative, value, sd in checked:
                record_result(campaign, None, value, sd, alternative=alternative)
        return extended.ids[before:]

    def exclude(self, *alternatives: Any) -> None:
        """Neither measure nor choose these any more, and cancel their pending trials. Their results are kept."""
        campaign = self.campaign
        with campaign.changing():
            indices = set(self._indices(alternatives))
            if len(indices | campaign.ledger.excluded) == len(campaign.alternatives):
                raise InputError("That would exclude every alternative. Keep at least one.")
            for index in sorted(indices):
                campaign.record(Event("exclude", alternative=index))
            for trial in campaign.ledger.pending:
                if campaign.ledger.alternative[trial] in indices:
                    campaign.record(Event("cancel", trial))

    def include(self, *alternatives: Any) -> None:
        """Bring back alternatives that were excluded or set aside."""
        with self.campaign.changing():
            for index in self._indices(alternatives):
                self.campaign.record(Event("include", alternative=index))

    def pending(self) -> list[Trial]:
        campaign = self._current()
        return [view(campaign, trial) for trial in campaign.ledger.pending]

    def trials(self) -> list[Trial]:
        campaign = self._current()
        return [view(campaign, trial) for trial in range(len(campaign.ledger))]

    def result(self) -> Result:
        return summarise(self._current())

    def scores(self) -> Floats:
        """The policy's current value for each alternative, in input order. For "kg", the knowledge gradient."""
        return self._current().new_search().scores()

    def expected_gain(self, n: int) -> float:
        """How much `n` more trials, beyond those pending, are likely to lower the expected loss."""
        return outlook.expected_gain(self._current(), checks.whole("The number of trials", n, least=1, most=MOST_ASKED))

    def report(self, path: FilePath, *, title: str | None = None) -> Path:
        """Write one self-contained HTML page with the recommendation and the evidence. Returns its path."""
        from nextbest.report.contents import write_report

        return write_report(self.campaign, self.result(), path, title)

    def charts(self) -> dict[str, "Figure"]:
        """The report's charts as Matplotlib figures: "contenders", "effort", "loss" and "results", once they exist."""
        from nextbest.report.contents import charts

        return charts(self.campaign, self.result())

    def close(self) -> None:
        """Let go of the file. Everything is already saved."""
        if self.campaign.store:
            self.campaign.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _current(self) -> Campaign:
        self.campaign.catch_up()
        return self.campaign

    def _indices(self, alternatives: Iterable[Any]) -> list[int]:
        listed = [alternatives] if isinstance(alternatives, str) else alternatives
        return [self.campaign.alternatives.index(alternative) for alternative in listed]

    def _change(self, event: Event, trial: Trial | str, *allowed: int) -> None:
        campaign = self.campaign
        with campaign.changing():
            index = find_trial(campaign, trial)
            if (status := campaign.ledger.status[index]) not in allowed:
                needed = " or ".join(STATUS_NAMES[status] for status in allowed)
                raise InputError(
                    f"Cannot {event.kind} {trial_name(index)}: it is {STATUS_NAMES[status]}, not {needed}."
                )
            sd = event.sd or (campaign.ledger.sd.get(index) if event.kind == "correct" else None)
            campaign.record(event._replace(trial=index, sd=sd))


def _suggest(campaign: Campaign, count: int, unavailable: list[int]) -> list[int]:
    """A batch is worth a fit to every result. A single trial comes from the running search, in microseconds."""
    alone = count == 1 and not unavailable
    search = campaign.search if alone else campaign.new_search(unavailable=unavailable)
    chosen = []
    try:
        for left in range(count, 0, -1):
            if (alternative := search.ask(left)) == NOBODY:
                break
            chosen.append((alternative, outlook.reason(search, alternative)))
    except BaseException:
        campaign.drop_search()
        raise
    return [campaign.begin(alternative, reason, reserved=alone) for alternative, reason in chosen]
