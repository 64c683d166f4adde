"""A tuner's settings and history, kept in step with its file if it has one."""

import json
import math
from contextlib import suppress
from copy import deepcopy
from typing import Any, Self

from nextbest.errors import InputError
from nextbest.study.journal import Journal
from nextbest.study.store import Event, Store, TakenError
from nextbest.study.told import is_same
from nextbest.tables.files import FilePath
from nextbest.tuning.history import Change, Evidence, History, Period
from nextbest.tuning.settings import Settings

_KIND = "tuner"


class Logbook(Journal[History]):
    def __init__(self, settings: Settings, store: Store | None = None) -> None:
        super().__init__(store)
        self.settings = settings
        self._forget()

    @classmethod
    def create(cls, settings: Settings, path: FilePath) -> Self:
        return cls(settings, Store.create(path, {"kind": _KIND, "settings": json.dumps(settings.as_json())}))

    @classmethod
    def start(cls, settings: Settings, path: FilePath | None, *, any_seed: bool) -> Self:
        """Begin a logbook, or carry on with the one at `path` if it has the same settings."""
        if path is None:
            return cls(settings)
        with suppress(TakenError):
            return cls.create(settings, path)
        logbook = cls.open(path)
        assert logbook.store is not None
        was, now = logbook.settings.as_json(), settings.as_json()
        if any_seed:
            now["seed"] = was["seed"]
        # As text, because the order of named inputs matters.
        changed = [name for name in now if str(now[name]) != str(was[name])]
        logbook.store.check_no_differences([f"{name} was {was[name]!r:.60}" for name in changed])
        return logbook

    @classmethod
    def open(cls, path: FilePath) -> Self:
        store = Store.open(path)
        store.check_kind(_KIND)
        stored = store.about("settings")
        with store.decoding():
            try:
                logbook = cls(Settings.check(json.loads(stored)), store)
            except InputError as error:
                raise store.damaged(str(error).partition(". ")[0]) from None
        logbook.catch_up()
        return logbook

    def scratch(self) -> Self:
        """A copy whose changes go nowhere."""
        copy = type(self)(self.settings)
        with self.lock:
            copy.history = deepcopy(self.catch_up())
        return copy

    def evidence(self) -> Evidence:
        """All rows as they are now, whatever other threads do next."""
        with self.lock:
            inputs, outputs, left = self.catch_up().evidence(self.settings.horizon)
            return Evidence(inputs.copy(), outputs.copy(), left)

    def periods(self) -> list[Period]:
        with self.lock:
            return list(map(self._period, self.catch_up().ids))

    def period(self, period: Any) -> Period:
        """One period as it stands, by its id or name."""
        with self.lock:
            return self._period(self.catch_up().find(period))

    def pending(self) -> list[Period]:
        return [period for period in self.periods() if period.output is None]

    def record(self, change: Change) -> None:
        """Inside `changing`, make a change."""
        if self.store:
            kind, period, point, output = change
            value = None if math.isnan(output) else output
            self._unsaved.append(Event(kind, period - 1, value=value, note=json.dumps(point)))
        self.history.apply(change)

    def answer(self, period: int, point: list[float] | None, output: float) -> bool:
        """Inside `changing`, give a period its output. Returns whether that was news."""
        had_point, had_output = self.history.row(period)
        point = point or had_point
        if math.isnan(had_output):
            self.record(Change("tell", period, point, output))
            return True
        if not all(map(is_same, [*had_point, had_output], [*point, output])):
            raise InputError(
                f"T{period} already has the result {had_output:.12g}, at {self.settings.spell(had_point)}. "
                "To change it, use correct."
            )
        return False

    def change_of(self, event: Event) -> Change:
        """Raises ValueError or TypeError for an event that no tuner could have written."""
        point = [float(value) for value in json.loads(event.note or "")]
        if event.trial is None or len(point) != self.settings.space.size or not all(map(math.isfinite, point)):
            raise ValueError(f"an event of the kind {event.kind!r} lacks its period or its input")
        return Change(event.kind, event.trial + 1, point, math.nan if event.value is None else float(event.value))

    def _period(self, number: int) -> Period:
        point, output = self.history.row(number)
        return Period(number, self.settings.space.write(point), None if math.isnan(output) else output)

    @property
    def _state(self) -> History:
        return self.history

    def _read_on(self, store: Store) -> None:
        for event in store.new_events():
            self.history.apply(self.change_of(event))

    def _forget(self) -> None:
        self.history = History(self.settings.space.size, self.settings.earlier)
