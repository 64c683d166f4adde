"""The trials of a study: what its log of events adds up to. Trials and alternatives are indexed from 0 here."""

import math
from array import array
from collections import Counter
from typing import NamedTuple

import numpy as np

from nextbest.numerics.arrays import Flags, Ints

PENDING, DONE, FAILED, CANCELLED, RETRACTED = range(5)
STATUS_NAMES = ("pending", "done", "failed", "cancelled", "retracted")

_FAILURES_IF_NEVER_WORKED = 5
_FAILURES_IF_IT_HAS = 20


class Event(NamedTuple):
    """One line of the log. docs/study-file.md lists the kinds."""

    kind: str
    trial: int | None = None
    alternative: int | None = None
    replication: int | None = None
    value: float | None = None
    sd: float | None = None
    note: str | None = None


class Ledger:
    def __init__(self, size: int) -> None:
        self.alternative, self.replication = array("q"), array("q")
        self.status, self.seeded, self.asked = bytearray(), bytearray(), bytearray()
        self.value = array("d")
        self.order = array("q")  # the trials with results, as they were told
        self.sd: dict[int, float] = {}
        self.notes: dict[int, str] = {}  # why a trial was suggested
        self.errors: dict[int, str] = {}
        self.sheets: dict[int, str] = {}  # which sheet a result without a trial's name came from
        self.arrived: dict[int, tuple[float, str | None]] = {}  # a parallel run's outcomes, waiting for their turn
        self.amendments: list[Event] = []
        self.withdrawn: set[tuple[int, float]] = set()  # trials and the values that they no longer have
        self.excluded: set[int] = set()
        self.given_up: set[int] = set()  # alternatives that keep failing
        self.failing: Counter[int] = Counter()  # failures since the last result
        self.next_replication, self.results = array("q", bytes(8 * size)), array("q", bytes(8 * size))
        self.spent = 0  # trials that were asked for and not cancelled

    def __len__(self) -> int:
        return len(self.status)

    def apply(self, event: Event) -> None:
        kind, trial, alternative, replication, value, sd, note = event
        if alternative is not None and replication is not None:
            trial = self.open(alternative, replication, asked=kind == "ask", seeded=kind != "observe")
            if kind == "ask" and note:
                self.notes[trial] = note
        if kind == "exclude" and alternative is not None:
            self.excluded.add(alternative)
        elif kind == "include" and alternative is not None:
            self.excluded.discard(alternative)
            self.given_up.discard(alternative)
            del self.failing[alternative]
        elif kind == "add" and alternative is not None:
            for counts in (self.next_replication, self.results):
                counts.extend([0] * (alternative - len(counts)))
        elif trial is None:
            raise ValueError(f"an event of the kind {kind!r} has no trial")
        elif kind in ("tell", "observe", "import") and value is not None:
            self.finish(trial, value, sd, note)
        elif kind == "fail":
            self.fail(trial, note or "")
        elif kind == "arrive":
            self.arrived[trial] = (math.nan if value is None else value, note)
        elif kind in ("correct", "retract", "cancel"):
            self._amend(event, trial)
        elif kind != "ask":
            raise ValueError(f"an event of the unknown kind {kind!r}")

    def open(self, alternative: int, replication: int, *, asked: bool = True, seeded: bool = True) -> int:
        self.alternative.append(alternative)
        self.replication.append(replication)
        self.value.append(math.nan)
        self.seeded.append(seeded)
        self.asked.append(asked)
        self.status.append(PENDING)
        if replication >= self.next_replication[alternative]:
            self.next_replication[alternative] = replication + 1
        self.spent += asked
        return len(self.status) - 1

    def finish(self, trial: int, value: float, sd: float | None = None, sheet: str | None = None) -> None:
        alternative = self.alternative[trial]
        self.value[trial], self.status[trial] = value, DONE
        self.results[alternative] += 1
        if sd:
            self.sd[trial] = sd
        if sheet:
            self.sheets[trial] = sheet
        if self.failing:
            del self.failing[alternative]
        self.order.append(trial)

    def fail(self, trial: int, error: str) -> None:
        alternative = self.alternative[trial]
        self.status[trial], self.errors[trial] = FAILED, error
        self.failing[alternative] += 1
        if self.failing[alternative] >= (
            _FAILURES_IF_IT_HAS if self.results[alternative] else _FAILURES_IF_NEVER_WORKED
        ):
            self.given_up.add(alternative)

    def _amend(self, event: Event, trial: int) -> None:
        alternative = self.alternative[trial]
        self.amendments.append(event)
        self.sd.pop(trial, None)
        if self.status[trial] == DONE:
            self.withdrawn.add((trial, self.value[trial]))
        self.spent += self.status[trial] == CANCELLED
        if self.status[trial] == FAILED:
            del self.errors[trial]
            self.failing[alternative] = max(self.failing[alternative] - 1, 0)
            self.given_up.discard(alternative)
        if event.kind == "correct" and event.value is not None:
            if self.status[trial] != DONE:
                self.finish(trial, event.value)
            self.value[trial] = event.value
            self.sd |= {trial: event.sd} if event.sd else {}
        else:
            if self.status[trial] == DONE:
                self.order.remove(trial)
                self.results[alternative] -= 1
            self.value[trial] = math.nan
            self.status[trial] = CANCELLED if event.kind == "cancel" else PENDING if self.asked[trial] else RETRACTED
            self.spent -= event.kind == "cancel"
        standing = (np.array(self.alternative) == alternative) & (np.array(self.status) < CANCELLED)
        self.next_replication[alternative] = np.array(self.replication)[standing].max(initial=-1) + 1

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

    def flags(self, alternatives: set[int] | list[int]) -> Flags:
        flags = np.zeros(len(self.results), np.bool_)
        flags[list(alternatives)] = True
        return flags

    @property
    def told(self) -> Ints:
        return np.array(self.order, dtype=np.int64)
