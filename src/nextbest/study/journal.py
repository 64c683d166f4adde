"""State that is the sum of a log, kept in step with the study file if there is one."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from nextbest.errors import InputError
from nextbest.study.store import Event, Store

State = TypeVar("State")


class Journal(ABC, Generic[State]):
    """A change is applied at once, and its events wait in `_unsaved`. If they cannot be saved, the log is read anew."""

    def __init__(self, store: Store | None) -> None:
        self.store = store
        self.lock = threading.RLock()
        self._unsaved: list[Event] = []
        self._is_changing = False

    @property
    @abstractmethod
    def _state(self) -> State: ...

    @abstractmethod
    def _read_on(self, store: Store) -> None:
        """Apply the lines after `store.lines_read`."""

    @abstractmethod
    def _forget(self) -> None:
        """Go back to the state of an empty log."""

    def _append(self, store: Store) -> None:
        store.append(self._unsaved)

    def catch_up(self) -> State:
        """Take in what other processes have written."""
        if store := self.store:
            with self.lock, store.decoding():
                try:
                    self._read_on(store)
                except BaseException:
                    self._start_over(store)
                    raise
        return self._state

    @contextmanager
    def changing(self) -> Iterator[State]:
        """Changes made inside see everyone else's, and are durable on leaving. After an error the file has none."""
        with self.lock:
            if (store := self.store) is None or self._is_changing:  # the latter is part of a larger change
                yield self._state
                return
            try:
                self._is_changing = True
                with store.writing():
                    yield self.catch_up()
                    self._append(store)
            except BaseException as error:
                if self._unsaved or not isinstance(error, InputError):
                    self._start_over(store)
                raise
            finally:
                self._is_changing = False
                self._unsaved.clear()

    def _start_over(self, store: Store) -> None:
        store.lines_read = 0
        self._forget()
