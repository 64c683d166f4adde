"""The trials of a study: what its log of events adds up to. Trials and alternatives are indexed from 0 here."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from nextbest.numerics.arrays import Flags, Ints
from nextbest.study.store import Event

PENDING, DONE, FAILED, CANCELLED, RETRACTED = range(5)
STATUS_NAMES = ("pending", "done", "failed", "cancelled", "retracted")

_FAILURES_IF_NEVER_WORKED = 5
_FAILURES_IF_IT_HAS = 20


def trial_name(trial: int) -> str:
    return f"T{trial + 1}"


class Ledger:
    """Its fields are columns, numbers, and containers of what JSON can hold, so that a snapshot can keep them.

    Replications are counted for each *slot*: one test of one alternative. Without tests, every trial is of test 0.
    """

    def __init__(self, size: int, proxy: Sequence[bool] = ()) -> None:
        self.proxy = list(proxy) or [False]  # for each test
        self.alternative, self.replication = array("q"), array("q")
        self.status, self.seeded, self.asked, self.test = bytearray(), bytearray(), bytearray(), bytearray()
        self.value = array("d")
        self.order = array("q")  # the trials with results, as they were told
        self.sd: dict[int, float] = {}
        self.notes: dict[int, str] = {}  # why a trial was suggested
        self.errors: dict[int, str] = {}
        self.sheets: dict[int, str] = {}  # which sheet a result came from
        self.arrived: dict[int, tuple[float, str | None]] = {}  # a parallel run's outcomes, waiting for their turn
        self.withdrawn: dict[int, list[float]] = {}  # corrected and retracted trials, and the values that they had
        self.additions: list[str] = []  # alternatives added since the start, as stored
        self.excluded: set[int] = set()
        self.given_up: dict[int, int] = {}  # alternatives that keep failing, and the number of results at that time
        self.failing: Counter[int] = Counter()  # failures of real tests since the last real result
        self.failing_proxies: Counter[int] = Counter()  # the same by slot; they say nothing against an alternative
        self.next_replication = array("q", bytes(8 * size * len(self.proxy)))  # by slot
        self.results = array("q", bytes(8 * size))  # of real tests, by alternative
        self.spent = 0  # trials that were asked for and not cancelled

    def __len__(self) -> int:
        return len(self.status)

    def slot(self, alternative: int, test: int) -> int:
        return alternative * len(self.proxy) + test

    def slot_of(self, trial: int) -> int:
        return self.slot(self.alternative[trial], self.test[trial])

    def apply(self, events: Iterable[Event]) -> None:
        """Raises ValueError, TypeError or IndexError for an event that no study could have written."""
        freed: set[int] = set()  # slots whose last replication may be free again
        for event in events:
            self._apply(event)
            if event.kind in ("retract", "cancel") and event.trial is not None:
                freed.add(self.slot_of(event.trial))
        if freed:
            slots = np.array(self.alternative) * len(self.proxy) + np.array(self.test)
            standing, following = np.array(self.status) < CANCELLED, np.zeros(len(self.next_replication), np.int64)
            np.maximum.at(following, slots[standing], np.array(self.replication)[standing] + 1)
            for slot in freed:
                self.next_replication[slot] = following[slot]

    def _apply(self, event: Event) -> None:
        kind, trial, alternative, replication, value, sd, note, test = event
        if trial is None:
            self._apply_to_alternatives(event)
            return
        if alternative is not None and replication is not None:
            test = range(len(self.proxy))[test] if test else 0
            if trial != self.open(alternative, replication, test, asked=kind == "ask", seeded=kind != "observe"):
                raise ValueError(f"trial {trial} is out of turn")
            if kind == "ask":
                if note:
                    self.notes[trial] = note
                return
        if kind == "arrive":
            self.arrived[trial] = (math.nan if value is None else value, note)
            return
        if self.arrived:
            self.arrived.pop(trial, None)
        if kind in ("tell", "observe", "import") and value is not None and self.status[trial] == PENDING:
            self.finish(trial, value, sd, note)
        elif kind == "fail":
            self.fail(trial, note or "")
        elif kind in ("retract", "cancel") or (kind == "correct" and value is not None):
            self._amend(event, trial)
        else:
            raise ValueError(f"an event of the kind {kind!r} makes no sense for trial {trial}")

    def _apply_to_alternatives(self, event: Event) -> None:
        kind, alternative = event.kind, event.alternative
        if alternative is None or kind not in ("add", "exclude", "include"):
            raise ValueError(f"an event of the kind {kind!r} has no trial")
        if kind == "add":
            self.additions.append(event.note or "")
            self.next_replication.extend([0] * (self.slot(alternative, 0) - len(self.next_replication)))
            self.results.extend([0] * (alternative - len(self.results)))
        elif kind == "exclude":
            self.excluded.add(range(len(self.results))[alternative])
        else:
            self.excluded.discard(alternative)
            self.given_up.pop(alternative, None)
            del self.failing[alternative]
            for test in range(len(self.proxy)):
                del self.failing_proxies[self.slot(alternative, test)]

    def open(
        self, alternative: int, replication: int, test: int = 0, *, asked: bool = True, seeded: bool = True
    ) -> int:
        self.alternative.append(alternative)
        self.replication.append(replication)
        self.value.append(math.nan)
        self.seeded.append(seeded)
        self.asked.append(asked)
        self.status.append(PENDING)
        self.test.append(test)
        if replication >= self.next_replication[slot := self.slot(alternative, test)]:
            self.next_replication[slot] = replication + 1
        self.spent += asked
        return len(self.status) - 1

    def finish(self, trial: int, value: float, sd: float | None = None, sheet: str | None = None) -> None:
        self.value[trial], self.status[trial] = value, DONE
        self.results[self.alternative[trial]] += not self.proxy[self.test[trial]]
        if sd:
            self.sd[trial] = sd
        if sheet:
            self.sheets[trial] = sheet
        if self.errors:
            failing, key = self._failures(trial)
            del failing[key]
        self.order.append(trial)

    def fail(self, trial: int, error: str) -> None:
        alternative = self.alternative[trial]
        self.status[trial], self.errors[trial] = FAILED, error
        failing, key = self._failures(trial)
        failing[key] += 1
        most = _FAILURES_IF_IT_HAS if self.results[alternative] else _FAILURES_IF_NEVER_WORKED
        if failing is self.failing and failing[key] >= most:
            self.given_up.setdefault(alternative, len(self.order))

    def _failures(self, trial: int) -> tuple[Counter[int], int]:
        """Where the failures of such a trial are counted."""
        if self.proxy[self.test[trial]]:
            return self.failing_proxies, self.slot_of(trial)
        return self.failing, self.alternative[trial]

    def is_hopeless(self, trial: int) -> bool:
        """Whether its alternative, or for a proxy just that test of it, has failed too often to be tried again."""
        if self.proxy[self.test[trial]]:
            return self.failing_proxies[self.slot_of(trial)] >= _FAILURES_IF_NEVER_WORKED
        return self.alternative[trial] in self.given_up

    def _amend(self, event: Event, trial: int) -> None:
        alternative, status, is_real = self.alternative[trial], self.status[trial], not self.proxy[self.test[trial]]
        self.sd.pop(trial, None)
        self.spent += status == CANCELLED
        if status == DONE:
            self.withdrawn.setdefault(trial, []).append(self.value[trial])
        elif status == FAILED:
            if event.kind != "cancel":
                self.withdrawn.setdefault(trial, [])
            del self.errors[trial]
            failing, key = self._failures(trial)
            failing[key] = max(failing[key] - 1, 0)
            if is_real:
                self.given_up.pop(alternative, None)
        if event.kind == "correct" and event.value is not None:
            if status != DONE:
                self.finish(trial, event.value, None, event.note)
            self.value[trial] = event.value
            self.sd |= {trial: event.sd} if event.sd else {}
            slot = self.slot_of(trial)
            self.next_replication[slot] = max(self.next_replication[slot], self.replication[trial] + 1)
            return
        if status == DONE:
            del self.order[int(np.flatnonzero(self.told == trial)[0])]
            self.results[alternative] -= is_real
        self.value[trial] = math.nan
        self.status[trial] = CANCELLED if event.kind == "cancel" else PENDING if self.asked[trial] else RETRACTED
        self.spent -= event.kind == "cancel"

    def with_status(self, status: int) -> list[int]:
        trials: list[int] = np.flatnonzero(np.array(self.status) == status).tolist()
        return trials

    @property
    def pending(self) -> list[int]:
        return self.with_status(PENDING)

    @property
    def set_aside(self) -> list[int]:
        """Alternatives that have only ever failed, and so cannot be chosen."""
        return sorted(alternative for alternative in self.given_up if not self.results[alternative])

    def flags(self, alternatives: Iterable[int]) -> Flags:
        flags = np.zeros(len(self.results), np.bool_)
        flags[list(alternatives)] = True
        return flags

    @property
    def told(self) -> Ints:
        return np.array(self.order, dtype=np.int64)

    @property
    def real(self) -> Ints:
        """As `told`, without the results of proxies, which may be on another scale."""
        told = self.told
        return told.compress(~np.array(self.proxy)[np.array(self.test)[told]])
