"""The study file: one SQLite database with the problem and an append-only log. docs/study-file.md gives the format."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from nextbest.errors import InputError
from nextbest.study.ledger import Event

FORMAT = 1
_APPLICATION = 0x4E425354  # "NBST"
_PATIENCE = 600.0  # seconds to wait for another process, which may be choosing a large batch
_SCHEMA = (
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
    "CREATE TABLE about (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE log (line INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL, trial INTEGER,"
    " alternative INTEGER, replication INTEGER, value REAL, sd REAL, note TEXT)",
)
_FIELDS = ", ".join(Event._fields)


class Store:
    """A rollback journal, not a write-ahead log: between writes the study is a single file that is safe to copy."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._lock = threading.RLock()
        self._lines_read = 0
        with self._explained():
            address = f"{self.path.absolute().as_uri()}?mode=rw"
            self._db = sqlite3.connect(address, _PATIENCE, uri=True, isolation_level=None, check_same_thread=False)
            self.close = weakref.finalize(self, self._db.close)
            self._db.execute("PRAGMA synchronous = EXTRA")

    @classmethod
    def create(cls, path: str | os.PathLike[str], about: dict[str, str], events: Sequence[Event] = ()) -> "Store":
        try:
            Path(path).touch(exist_ok=False)
        except FileExistsError:
            raise InputError(f"{path} already exists, and a study is never overwritten. Choose another name.") from None
        except OSError as error:
            raise InputError(f"{path} cannot be created: {error.strerror}.") from None
        try:
            store = cls(path)
            with store.writing():
                for statement in _SCHEMA:
                    store._db.execute(statement)
                store._db.executemany("INSERT INTO about VALUES (?, ?)", about.items())
                store.append(events)
        except BaseException:
            Path(path).unlink()
            raise
        return store

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "Store":
        if not Path(path).is_file():
            raise InputError(f"There is no study file {path}. `nextbest new` makes one.")
        store = cls(path)
        with store._explained():
            (application,), (version,) = (
                store._db.execute(f"PRAGMA {name}").fetchone() for name in ("application_id", "user_version")
            )
        if application != _APPLICATION:
            raise InputError(f"{path} is not a nextbest study file.")
        if version > FORMAT:
            raise InputError(
                f"{path} was written by a newer nextbest (format {version}, not {FORMAT}). Upgrade to open it."
            )
        return store

    def about(self, name: str) -> str:
        with self._explained():
            row = self._db.execute("SELECT value FROM about WHERE name = ?", (name,)).fetchone()
        if row is None:
            raise self.damaged(f"its {name} is missing")
        return str(row[0])

    def new_events(self) -> list[Event]:
        """The events that this object has not yet read or written."""
        with self._explained():
            query = f"SELECT {_FIELDS} FROM log WHERE line > ? ORDER BY line"
            events = list(map(Event._make, self._db.execute(query, (self._lines_read,))))
            self._lines_read += len(events)
        return events

    def rewind(self) -> None:
        self._lines_read = 0

    def timed_events(self) -> list[tuple[str, Event]]:
        with self._explained():
            rows = self._db.execute(f"SELECT time, {_FIELDS} FROM log ORDER BY line")
            return [(time, Event(*fields)) for time, *fields in rows]

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other writers out. Everything appended inside is on disk on leaving, or none of it is."""
        with self._explained():
            self._db.execute("BEGIN IMMEDIATE")
            lines_read = self._lines_read
            try:
                yield
                self._db.commit()
            except BaseException:
                self._lines_read = lines_read
                self._db.rollback()
                raise

    def append(self, events: Sequence[Event]) -> None:
        """Numbering the lines here makes it an error to append without having read the others' first."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        rows = ((line, now, *event) for line, event in enumerate(events, self._lines_read + 1))
        self._db.executemany("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self._lines_read += len(events)

    def damaged(self, detail: object) -> InputError:
        return InputError(f"{self.path} is damaged ({detail}). Restore it from a copy.")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            kind = getattr(error, "sqlite_errorname", "")
            if kind == "SQLITE_NOTADB":
                raise InputError(f"{self.path} is not a nextbest study file.") from None
            if kind.startswith("SQLITE_CONSTRAINT"):
                raise InputError(f"Another process wrote to {self.path} during this run. Run one at a time.") from None
            if kind.startswith(("SQLITE_CORRUPT", "SQLITE_ERROR")):
                raise self.damaged(error) from None
            advice = "Nothing was changed. Check that the disk has room and that the file and its folder are writable."
            raise InputError(f"{self.path} cannot be used: {error}. {advice}") from None
