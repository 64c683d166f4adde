"""The study file: one SQLite database with the problem and an append-only log. docs/study-file.md gives the format."""

import os
import sqlite3
import threading
import weakref
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from nextbest.errors import InputError
from nextbest.tables.files import FilePath

FORMAT = 1
MOST_LINES = 20_000_000
_APPLICATION = 0x4E425354  # "NBST"
_PATIENCE = 600.0  # seconds to wait for another process, which may be choosing a large batch
_UNREADABLE = (ValueError, TypeError, KeyError, IndexError, OverflowError, AttributeError)
_OPENERS = {"study": "Study.open", "tuner": "Tuner.open"}
_SCHEMA = (
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
    "CREATE TABLE about (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE log (line INTEGER PRIMARY KEY, time TEXT NOT NULL, kind TEXT NOT NULL, trial INTEGER,"
    " alternative INTEGER, replication INTEGER, value REAL, sd REAL, note TEXT, test INTEGER)",
    "CREATE TABLE snapshot (line INTEGER NOT NULL, checksum INTEGER NOT NULL, state BLOB NOT NULL)",
)


class Event(NamedTuple):
    """One line of the log. docs/study-file.md lists the kinds."""

    kind: str
    trial: int | None = None
    alternative: int | None = None
    replication: int | None = None
    value: float | None = None
    sd: float | None = None
    note: str | None = None
    test: int | None = None  # of a new trial; the main one if left out


_FIELDS = ", ".join(Event._fields)


class TakenError(InputError):
    """A file is already there."""

    def __init__(self, path: FilePath) -> None:
        super().__init__(f"{path} already exists, and is never overwritten. Choose another name.")


class Store:
    """A rollback journal, not a write-ahead log: between writes the study is a single file that is safe to copy."""

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path).expanduser()
        self.lines_read = 0
        self._lock = threading.RLock()
        with self._explained():
            address = f"{self.path.absolute().as_uri()}?mode=rw"
            self._db = sqlite3.connect(address, _PATIENCE, uri=True, isolation_level=None, check_same_thread=False)
            self.close = weakref.finalize(self, self._db.close)
            self._db.execute("PRAGMA synchronous = EXTRA")

    @classmethod
    def is_taken(cls, path: FilePath) -> bool:
        """An empty file is free to use: it is what a crash during `create` leaves, once rolled back."""
        file = Path(path).expanduser()
        if os.path.exists(f"{file}-journal"):  # noqa: PTH110 - unlike Path.exists, this never raises
            with suppress(InputError):
                cls(file).close()
        return os.path.exists(file) and (not file.is_file() or file.stat().st_size > 0)  # noqa: PTH110

    @classmethod
    def create(cls, path: FilePath, about: dict[str, str], events: Sequence[Event] = ()) -> "Store":
        if cls.is_taken(path):
            raise TakenError(path)
        file = Path(path).expanduser()
        try:
            file.touch()
        except OSError as error:
            raise InputError(f"{path} cannot be created: {error.strerror}.") from None
        try:
            store = cls(file)
            with store.writing():
                if file.stat().st_size:  # another process was quicker
                    raise TakenError(path)
                for statement in _SCHEMA:
                    store._db.execute(statement)
                store._db.executemany("INSERT INTO about VALUES (?, ?)", about.items())
                store.append(events)
        except BaseException:
            if not cls.is_taken(file):
                file.unlink(missing_ok=True)
            raise
        return store

    @classmethod
    def open(cls, path: FilePath) -> "Store":
        if not os.path.isfile(Path(path).expanduser()):  # noqa: PTH113
            raise InputError(f"There is no study file {path}. `nextbest new` makes one, as does `nextbest tune`.")
        store = cls(path)
        with store._explained():
            store._db.execute("BEGIN")  # so that no writer changes the size meanwhile
            application, version, pages, page_size = (
                store._db.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version", "page_count", "page_size")
            )
            is_whole = store.path.stat().st_size >= pages * page_size
            store._db.rollback()
        if application != _APPLICATION:
            raise InputError(f"{path} is not a nextbest study file.")
        if version > FORMAT:
            raise InputError(
                f"{path} was written by a newer nextbest (format {version}, not {FORMAT}). Upgrade to open it."
            )
        if not is_whole:
            raise store.damaged("its end is missing")
        return store

    def about(self, name: str) -> str:
        with self._explained():
            row = self._db.execute("SELECT value FROM about WHERE name = ?", (name,)).fetchone()
        if row is None:
            raise self.damaged(f"its {name} is missing")
        return str(row[0])

    def check_kind(self, wanted: str) -> None:
        if (kind := self.about("kind")) != wanted:
            advice = f"Open it with {_OPENERS[kind]}." if kind in _OPENERS else "Upgrade nextbest to open it."
            raise InputError(f"{self.path} holds a {kind}, not a {wanted}. {advice}")

    def check_no_differences(self, differences: Sequence[str]) -> None:
        """Refuse to resume the file for a problem that differs from its own."""
        if differences:
            raise InputError(
                f"{self.path} was made for a different problem: {'; '.join(differences)}. "
                f"Choose another path, or open it as it is with {_OPENERS[self.about('kind')]}."
            )

    def new_events(self) -> list[Event]:
        """The events after the first `lines_read`, which are those that this object has read or written."""
        with self._explained():
            (last,) = self._db.execute("SELECT coalesce(max(line), 0) FROM log").fetchone()
            if last == self.lines_read:
                return []
            query = f"SELECT {_FIELDS} FROM log WHERE line > ? AND line <= ? ORDER BY line"
            events = list(map(Event._make, self._db.execute(query, (self.lines_read, last))))
            if self.lines_read + len(events) != last:
                raise self.damaged("lines of its log are missing")
            self.lines_read = last
        return events

    def timed_events(self) -> list[tuple[str, Event]]:
        """The first `lines_read` events, each with its time."""
        with self._explained():
            rows = self._db.execute(f"SELECT time, {_FIELDS} FROM log WHERE line <= ? ORDER BY line", [self.lines_read])
            return [(time, Event(*fields)) for time, *fields in rows]

    def snapshot(self) -> tuple[int, bytes] | None:
        """A number of lines and what they add up to. It only saves time, so a damaged one is passed over."""
        with self._explained():
            line, checksum, state = self._db.execute("SELECT * FROM snapshot").fetchone() or (0, 0, None)
        return (line, state) if isinstance(state, bytes) and _checksum(line, state) == checksum else None

    def keep_snapshot(self, state: bytes) -> None:
        """Inside `writing`, keep what the lines read so far add up to."""
        self._db.execute("DELETE FROM snapshot")
        row = self.lines_read, _checksum(self.lines_read, state), state
        self._db.execute("INSERT INTO snapshot VALUES (?, ?, ?)", row)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep other writers out. Everything appended inside is on disk on leaving, or none of it is."""
        with self._explained():
            try:
                self._db.execute("BEGIN IMMEDIATE")
                yield
                self._db.commit()
            except BaseException:
                self._db.rollback()
                raise

    def append(self, events: Sequence[Event]) -> None:
        """Inside `writing`, add to the log. Numbering the lines here makes it an error not to have read the others'.

        If the writing then fails, set `lines_read` back before reading or writing again.
        """
        if self.lines_read + len(events) > MOST_LINES:
            raise InputError(f"{self.path} cannot hold more than {MOST_LINES:,} lines of log. Start another study.")
        now = datetime.now(UTC).isoformat(timespec="seconds")
        rows = ((line, now, *event) for line, event in enumerate(events, self.lines_read + 1))
        self._db.executemany("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self.lines_read += len(events)

    def append_now(self, events: list[Event]) -> None:
        """Move events from the list to the disk, for a process that has the file to itself."""
        with self._lock:
            lines_read, count = self.lines_read, len(events)
            try:
                with self.writing():
                    self.append(events)
            finally:
                # Ctrl-C may come on either side of the commit, so the file says which.
                if self.lines_read == lines_read + count and self._has_line(self.lines_read):
                    events.clear()
                else:
                    self.lines_read = lines_read

    def _has_line(self, line: int) -> bool:
        with self._explained():
            return self._db.execute("SELECT 1 FROM log WHERE line = ?", (line,)).fetchone() is not None

    def damaged(self, detail: object) -> InputError:
        return InputError(f"{self.path} is damaged ({detail}). Restore it from a copy.")

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Take an error in making sense of what was read for damage to the file."""
        try:
            yield
        except InputError:
            raise
        except _UNREADABLE as error:
            raise self.damaged(error) from None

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
            if not kind and "closed" in str(error):
                raise InputError(f"{self.path} has been closed. Open it again.") from None
            if not kind or kind.startswith(("SQLITE_CORRUPT", "SQLITE_ERROR")):
                raise self.damaged(f"{error!s:.80}") from None
            advice = "Check that the disk has room, that the file and its folder are writable, and that no other "
            raise InputError(
                f"{self.path} cannot be used: {error}. Nothing was changed. {advice}program holds it."
            ) from None


def _checksum(line: object, state: bytes) -> int:
    return zlib.crc32(state, zlib.crc32(str(line).encode()))
