"""A problem, its trials, and the search that follows from them. `Study` and `select` both drive this."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy, deepcopy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from nextbest.errors import InputError
from nextbest.study import alternatives as stored_alternatives
from nextbest.study.alternatives import Listed
from nextbest.study.ledger import FAILED, Event, Ledger
from nextbest.study.problem import Problem
from nextbest.study.search import Plan, Results, Search
from nextbest.study.setup import make_plan, make_rules
from nextbest.study.store import Store
from nextbest.tables import Candidates

FilePath = str | os.PathLike[str]

_SEED_MASK = 2**31 - 1  # the largest seed that every simulator takes
_UNREADABLE = (ValueError, TypeError, KeyError, IndexError)


class Campaign:
    def __init__(self, problem: Problem, size: int, store: Store | None = None) -> None:
        self.problem, self.store = problem, store
        self.ledger = Ledger(size)
        self.budget = float("inf")
        self.reading: Candidates | None = None  # how the table was read, if that happened in this process
        self._first_size, self._latest_alternatives = size, ""
        self._sign, self._shares_streams = problem.sign, problem.shares_streams
        self._first_seed = int(np.random.SeedSequence(problem.seed).generate_state(1)[0])
        self._search: Search | None = None
        self._unsaved: list[Event] = []
        self._is_warm = False

    @classmethod
    def start(
        cls, source: Any, problem: Problem, path: FilePath | None, *, measure: str = "", resume: bool = True
    ) -> "Campaign":
        """Begin a campaign, or carry on with the one at `path` if it is for the same problem and `measure`."""
        alternatives, reading = problem.read(source)
        if path is not None and resume and Path(path).exists():
            campaign = cls.open(path, problem.policy)
            campaign._check_same(problem, alternatives, measure)
            return campaign
        campaign = cls(problem.seeded(), len(alternatives))
        campaign.alternatives, campaign.reading = alternatives, reading
        campaign.plan  # noqa: B018 - refuses a bad problem before any file is made
        events = campaign._import(reading) if reading else []
        if path is not None:
            about = {"kind": "study", "problem": campaign.problem.to_json(), "measure": measure}
            about |= {"size": str(len(alternatives)), "alternatives": alternatives.to_json()}
            campaign.store = Store.create(path, about, events)
        return campaign

    @classmethod
    def open(cls, path: FilePath, policy: Any = None) -> "Campaign":
        store = Store.open(path)
        if (kind := store.about("kind")) != "study":
            raise InputError(f"{path} holds a {kind}, not a study of alternatives.")
        with _readable(store):
            problem, size = Problem.from_json(store.about("problem")), int(store.about("size"))
        campaign = cls(replace(problem, policy=policy) if callable(policy) else problem, size, store)
        campaign.catch_up()
        return campaign

    def _import(self, reading: Candidates) -> list[Event]:
        events = []
        for position, (alternative, value) in enumerate(reading.results):
            if refusal := self.problem.refusal(value):
                raise InputError(f"A result of {reading.ids[alternative]!r} in {reading.table.origin}: {refusal}.")
            kind, replication = "observe", self.ledger.next_replication[alternative]
            if reading.replications is not None:
                kind, replication = "import", reading.replications[position]
            events.append(Event(kind, position, alternative, replication, value))
            self.ledger.apply(events[-1])
        return events

    def _check_same(self, problem: Problem, alternatives: Listed, measure: str) -> None:
        assert self.store is not None
        was = json.loads(self.store.about("problem"))
        now = json.loads(replace(problem, seed=was["seed"] if problem.seed is None else problem.seed).to_json())
        differences = [f"{name} was {was[name]!r:.60}" for name in now if now[name] != was[name]]
        if stored_alternatives.from_json(self.store.about("alternatives")).fingerprint() != alternatives.fingerprint():
            differences.append("its alternatives were others")
        if measure and self.store.about("measure") != measure:
            differences.append(f"it was measured {self.store.about('measure') or 'by hand'}")
        if differences:
            raise InputError(
                f"{self.store.path} was made for a different problem: {'; '.join(differences)}. Choose another path."
            )

    @cached_property
    def alternatives(self) -> Listed:
        """Read from the file only when needed, which telling a result by its trial does not."""
        assert self.store is not None
        with _readable(self.store):
            return stored_alternatives.from_json(self._latest_alternatives or self.store.about("alternatives"))

    @cached_property
    def plan(self) -> Plan:
        return make_plan(self.problem, self.alternatives)

    @property
    def search(self) -> Search:
        """The search as it stands after taking the results one by one."""
        if self._search is None:
            self._search = self.new_search(replay=True)
        return self._search

    def new_search(self, *, replay: bool = False, unavailable: Sequence[int] = ()) -> Search:
        """A search of its own for the caller; unless `replay`, fitted to all the results at once."""
        search = self.fit(self.plan, replay=replay, unavailable=unavailable)
        for trial in self.ledger.with_status(FAILED):
            search.reserve(self.ledger.alternative[trial])
            search.release(self.ledger.alternative[trial], failed=True)
        for trial in self.ledger.pending:
            search.reserve(self.ledger.alternative[trial])
        return search

    def fit(
        self, plan: Plan, *, replay: bool = False, unavailable: Sequence[int] = (), first: int | None = None
    ) -> Search:
        """A search that knows the results, or the `first` so many, and nothing of other trials."""
        ledger, plan = self.ledger, replace(plan, budget=self.budget + len(self.ledger.asked) - sum(self.ledger.asked))
        eligible = ~ledger.flags([*ledger.excluded, *ledger.set_aside])
        search = Search(plan, make_rules(self.problem, plan), eligible, ledger.flags([*ledger.given_up, *unavailable]))
        told = ledger.told[:first]
        stated = np.zeros(len(ledger))
        stated[list(ledger.sd)] = np.square(list(ledger.sd.values()))
        seeded = np.array(ledger.seeded, np.bool_) & self._learns_sharing
        columns = ledger.alternative, ledger.replication, self._sign * np.array(ledger.value), stated, seeded
        search.load(Results(*(np.array(column)[told] for column in columns)), replay=replay)
        return search

    @cached_property
    def _learns_sharing(self) -> bool:
        return self._shares_streams and self.plan.model.learns_sharing

    def seed(self, trial: int) -> int:
        """A one-to-one scramble, so that streams never repeat and neighbouring ones are unrelated."""
        word = (self._first_seed + (self.ledger.replication[trial] if self._shares_streams else trial)) & _SEED_MASK
        word = (word ^ word >> 16) * 0x45D9F3B & _SEED_MASK
        word = (word ^ word >> 15) * 0x2C1B3C6D & _SEED_MASK
        return word ^ word >> 16

    def begin(self, alternative: int, reason: str | None = None, *, reserved: bool = True) -> int:
        """Record a new trial, which the running search has `reserved` if it made the choice."""
        ledger = self.ledger
        if self._search and not reserved:
            self._search.reserve(alternative)
        trial = ledger.open(alternative, ledger.next_replication[alternative])
        if reason:
            ledger.notes[trial] = reason
        if self.store:
            self._unsaved.append(Event("ask", trial, alternative, ledger.replication[trial], note=reason))
        return trial

    def finish(self, trial: int, value: float, sd: float | None = None, sheet: str | None = None) -> None:
        ledger = self.ledger
        ledger.finish(trial, value, sd, sheet)
        if self.store:
            self._unsaved.append(Event("tell", trial, value=value, sd=sd, note=sheet))
        if self._search:
            self._tell(self._search, trial, True)

    def extend(self, alternatives: Listed) -> None:
        self.record(Event("add", alternative=len(alternatives), note=alternatives.to_json() if self.store else None))
        self.alternatives = alternatives

    def record(self, event: Event) -> None:
        self._apply(event)
        if self.store:
            self._unsaved.append(event)

    def _tell(self, search: Search, trial: int, pending: bool) -> None:
        ledger = self.ledger
        seeded = ledger.seeded[trial] and self._learns_sharing
        value, stated = self._sign * ledger.value[trial], ledger.sd.get(trial, 0.0) ** 2
        search.tell(ledger.alternative[trial], value, ledger.replication[trial], bool(seeded), stated, pending)

    def _apply(self, event: Event) -> None:
        """Keep the search in step where that is cheap. Otherwise drop it, to be rebuilt from the ledger."""
        ledger, search = self.ledger, self._search
        ledger.apply(event)
        if event.kind == "add":
            self._latest_alternatives = event.note or ""
            for name in ("alternatives", "plan"):
                vars(self).pop(name, None)
        if search is None or event.kind == "arrive":
            return
        if event.trial is None or event.kind not in ("ask", "tell", "observe", "fail"):
            self._search = None
        elif event.kind == "ask":
            search.reserve(ledger.alternative[event.trial])
        elif event.kind == "fail":
            alternative = ledger.alternative[event.trial]
            search.release(alternative, failed=True, bar=alternative in ledger.given_up)
            if alternative in ledger.given_up and not ledger.results[alternative]:
                search.goal.eligible[alternative] = False  # from its next review on
        else:
            self._tell(search, event.trial, event.kind == "tell")

    def catch_up(self) -> None:
        """Take in what other processes have written."""
        if self.store:
            with _readable(self.store):
                for event in self.store.new_events():
                    self._apply(event)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Changes made inside see everyone else's, and are durable on leaving. After an error there are none."""
        if self.store is None:
            yield
            return
        try:
            with self.store.writing():
                self.catch_up()
                yield
                self.store.append(self._unsaved)
        except BaseException:
            self.store.rewind()
            self.ledger, self._search, self._latest_alternatives = Ledger(self._first_size), None, ""
            vars(self).pop("alternatives", None), vars(self).pop("plan", None)
            raise
        finally:
            self._unsaved.clear()

    def save(self) -> None:
        """Write what has been recorded, for a run that has the file to itself."""
        if self._unsaved and self.store:
            events, self._unsaved = self._unsaved, []
            with self.store.writing():
                self.store.append(events)

    def keep(self, trial: int, value: float, error: str | None) -> None:
        """Save an outcome that must wait for its turn. May be called from any thread."""
        assert self.store is not None
        # If this fails so will the next save, where the user can be told.
        with suppress(InputError), self.store.writing():
            self.store.append([Event("arrive", trial, value=None if error else value, note=error)])

    def scratch(self) -> "Campaign":
        """A copy whose changes go nowhere."""
        campaign = copy(self)
        campaign.ledger, campaign.store, campaign._search = deepcopy(self.ledger), None, None
        campaign.alternatives = self.alternatives
        return campaign

    def warm_up(self) -> None:
        """Load the compiled code now, so that other processes do not wait for it behind our lock."""
        if not self._is_warm:
            self.fit(self.plan, first=0)
            self._is_warm = True

    def drop_search(self) -> None:
        self._search = None


@contextmanager
def _readable(store: Store) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _UNREADABLE as error:
        raise store.damaged(error) from None
