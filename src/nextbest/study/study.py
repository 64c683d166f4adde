"""`Study`: ask what to measure, tell the results, and read the answer at any time."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack, overload

from nextbest.errors import InputError
from nextbest.menu import Test
from nextbest.numerics.arrays import Floats
from nextbest.study import adding, export, outlook, plates, sheets, telling
from nextbest.study.asking import AskOptions, batch_size, most_trials, suggest, why_no_more
from nextbest.study.campaign import Campaign
from nextbest.study.closing import Closing
from nextbest.study.ledger import DONE, FAILED, PENDING, STATUS_NAMES, trial_name
from nextbest.study.problem import Problem
from nextbest.study.result import Result
from nextbest.study.status import Status, status_of
from nextbest.study.store import Event, Store
from nextbest.study.summary import summarise
from nextbest.study.telling import checked_result, find_trial, record_result
from nextbest.study.told import Told
from nextbest.study.trial import Trial, view
from nextbest.tables.files import FilePath

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Study(Closing):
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
    def ask(self, **options: Unpack[AskOptions]) -> Trial: ...
    @overload
    def ask(self, n: int, *, budget: float | None = None, **options: Unpack[AskOptions]) -> list[Trial]: ...
    @overload
    def ask(self, n: int | None = None, *, budget: float, **options: Unpack[AskOptions]) -> list[Trial]: ...
    def ask(
        self,
        n: int | None = None,
        *,
        budget: float | None = None,
        unavailable: Iterable[Any] = (),
        preview: bool = False,
        out: FilePath | None = None,
    ) -> Trial | list[Trial]:
        """Suggest the next `n` trials, or fewer if no more can be measured, or as many as cost `budget` in all.

        With neither, return one trial, not a list. Without tests, each trial costs 1.
        They stay pending, and steer later suggestions, until told or cancelled. `unavailable` alternatives are passed
        over this time. A `preview` shows the same trials and records nothing. `out` is a .csv or .xlsx file to write
        them to: if that fails, none is recorded.
        """
        if preview and out is not None:
            raise InputError("A preview records no trials, so its plate could not be told. Leave out one of the two.")
        with self._looking() as campaign, ExitStack() as undo:
            count, barred = most_trials(campaign, n, budget), self._indices(unavailable)
            if preview:
                campaign = campaign.scratch()
            elif campaign.store:
                campaign.warm_up()
            with campaign.changing():
                chosen = suggest(campaign, count, barred, out, budget)
                if out is not None and chosen:
                    undo.callback(Path(out).expanduser().unlink)
                trials = [view(campaign, trial) for trial in chosen]
            undo.pop_all()
        if n is not None or budget is not None:
            return trials
        if not trials:
            raise InputError(why_no_more(campaign))
        return trials[0]

    def tell(self, trial: Trial | str, value: Any, *, standard_error: float | None = None) -> None:
        """Give a trial's result. NaN or an infinity marks it as failed. Telling the same result again does nothing."""
        if not math.isfinite(telling.as_number(value)):
            self.fail(trial, f"the result was {float(value)}")
            return
        campaign = self.campaign
        value, sd = checked_result(campaign, value, standard_error)
        with campaign.changing():
            index = find_trial(campaign, trial)
            if campaign.ledger.status[index] == DONE:
                telling.check_unchanged(campaign, index, value, sd)
            else:
                record_result(campaign, index, value, sd)

    def observe(
        self,
        alternative: Any,
        value: Any,
        *,
        test: Test | str | None = None,
        standard_error: float | None = None,
        answer_pending: bool = False,
    ) -> Trial:
        """Give a result that nobody asked for. `alternative` may be an id. Without a `test`, it is the main one.

        With `answer_pending`, it is the result of that alternative's oldest pending trial, if there is one.
        """
        campaign = self.campaign
        value, sd = checked_result(campaign, value, standard_error)
        with campaign.changing():
            return view(campaign, telling.observe(campaign, alternative, value, sd, test, answer_pending))

    def tell_sheet(
        self, path: FilePath, *, sheet: str | int | None = None, test: Test | str | None = None, again: bool = False
    ) -> Told:
        """Enter a file of results, wholly or not at all. Rows that were entered before are skipped, unless `again`."""
        with self._looking() as campaign:
            plate = sheets.read_sheet(campaign, path, sheet)
            with campaign.changing():
                return sheets.tell_plate(campaign, plate, again=again, test=test)

    def fail(self, trial: Trial | str, error: str = "no result") -> None:
        """Record that a pending trial gave no result. An alternative that only ever fails is set aside."""
        with self.campaign.changing():
            if self.campaign.ledger.status[find_trial(self.campaign, trial)] != FAILED:
                self.campaign.record(Event("fail", self._trial_to("fail", trial, PENDING), note=str(error)))

    def cancel(self, *trials: Trial | str) -> None:
        """Withdraw pending trials that will not be run."""
        self._withdraw("cancel", trials, PENDING)

    def correct(self, trial: Trial | str, value: Any, *, standard_error: float | None = None) -> None:
        """Replace a result, as if it had been right from the start. Its standard error stays unless one is given."""
        campaign = self.campaign
        value, sd = checked_result(campaign, value, standard_error)
        with campaign.changing():
            index = self._trial_to("correct", trial, DONE, FAILED)
            campaign.record(Event("correct", index, value=value, sd=sd or campaign.ledger.sd.get(index)))

    def retract(self, *trials: Trial | str) -> None:
        """Take results back, as if they had never been entered. A trial that was asked for is pending again."""
        self._withdraw("retract", trials, DONE, FAILED)

    def add(self, alternatives: Any, *, sheet: str | int | None = None) -> list[str]:
        """Add alternatives, in the same form as the first ones, with any results that they have. Returns their ids."""
        with self.campaign.changing():
            return adding.add(self.campaign, alternatives, sheet)

    def exclude(self, *alternatives: Any) -> None:
        """Neither measure nor choose these any more, and cancel their pending trials. Their results are kept."""
        campaign = self.campaign
        with campaign.changing():
            ledger, indices = campaign.ledger, set(self._indices(alternatives))
            if len(indices | ledger.excluded) == len(campaign.alternatives):
                raise InputError("That would exclude every alternative. Keep at least one.")
            campaign.record(
                *(Event("exclude", alternative=index) for index in sorted(indices)),
                *(Event("cancel", trial) for trial in ledger.pending if ledger.alternative[trial] in indices),
            )

    def include(self, *alternatives: Any) -> None:
        """Bring back alternatives that were excluded or set aside."""
        with self.campaign.changing():
            self.campaign.record(*(Event("include", alternative=index) for index in self._indices(alternatives)))

    def trial(self, trial: Trial | str) -> Trial:
        """A trial as it stands now."""
        with self._looking() as campaign:
            return view(campaign, find_trial(campaign, trial))

    def pending(self, *, out: FilePath | None = None) -> list[Trial]:
        """The trials that wait for a result. `out` is a .csv or .xlsx file to write them to, if there are any."""
        with self._looking() as campaign:
            if (waiting := campaign.ledger.pending) and out is not None:
                plates.write_plate(campaign, out, waiting)
            return [view(campaign, trial) for trial in waiting]

    def trials(self) -> list[Trial]:
        with self._looking() as campaign:
            return [view(campaign, trial) for trial in range(len(campaign.ledger))]

    def result(self) -> Result:
        with self._looking() as campaign:
            return summarise(campaign)

    def status(self, n: int | None = None) -> Status:
        """The result, what is pending, and what `n` more trials are likely to gain: as many as are pending, or 8."""
        with self._looking() as campaign:
            return status_of(campaign, None if n is None else batch_size(n))

    def scores(self) -> Floats:
        """The policy's current value for each alternative, in input order. For "kg", the knowledge gradient."""
        with self._looking() as campaign:
            return campaign.new_search().scores()

    def expected_gain(self, n: int) -> float:
        """How much `n` more trials, beyond those pending, are likely to lower the expected loss."""
        with self._looking() as campaign:
            return outlook.expected_gain(campaign, batch_size(n))

    def export(self, path: FilePath | None = None, what: str = "results") -> export.Columns:
        """The "results", "standings" or "log" as a dict of columns, which is also written to `path` if given."""
        with self._looking() as campaign:
            columns = export.table_of(campaign, what)
            if path is not None:
                export.save_table(campaign.store, path, columns)
            return columns

    def report(self, path: FilePath, *, title: str | None = None) -> Path:
        """Write one self-contained HTML page with the recommendation and the evidence. Returns its path."""
        from nextbest.report.contents import write_report

        return write_report(self.campaign, self.result(), path, title)

    def charts(self) -> dict[str, "Figure"]:
        """The report's charts as Matplotlib figures: "contenders", "effort", "loss" and "results", once they exist."""
        from nextbest.report.contents import charts

        return charts(self.campaign, self.result())

    @property
    def _store(self) -> Store | None:
        return self.campaign.store

    @contextmanager
    def _looking(self) -> Iterator[Campaign]:
        """The campaign with every other process's changes in it, and kept from other threads."""
        with self.campaign.lock:
            self.campaign.catch_up()
            yield self.campaign

    def _indices(self, alternatives: Any) -> list[int]:
        is_one = isinstance(alternatives, str | dict) or not isinstance(alternatives, Iterable)
        listed = [alternatives] if is_one else alternatives
        return [self.campaign.alternatives.index(alternative) for alternative in listed]

    def _trial_to(self, verb: str, trial: Trial | str, *allowed: int) -> int:
        index = find_trial(self.campaign, trial)
        if (status := self.campaign.ledger.status[index]) not in allowed:
            needed = " or ".join(STATUS_NAMES[status] for status in allowed)
            raise InputError(f"Cannot {verb} {trial_name(index)}: it is {STATUS_NAMES[status]}, not {needed}.")
        return index

    def _withdraw(self, kind: str, trials: Iterable[Trial | str], *allowed: int) -> None:
        with self.campaign.changing():
            indices = dict.fromkeys(self._trial_to(kind, trial, *allowed) for trial in trials)
            self.campaign.record(*(Event(kind, index) for index in indices))
