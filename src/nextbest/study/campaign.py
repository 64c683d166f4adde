"""A problem, its trials, and the search that follows from them. `Study` and `select` both drive this."""

from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

from nextbest.beliefs.menu import Menu
from nextbest.errors import InputError
from nextbest.study import alternatives as stored_alternatives
from nextbest.study import identity, seeds, snapshot, spending
from nextbest.study import replay as replaying
from nextbest.study.alternatives import Listed
from nextbest.study.first_results import first_results
from nextbest.study.journal import Journal
from nextbest.study.ledger import Ledger
from nextbest.study.menu import main_first, make_menu
from nextbest.study.plan import Plan
from nextbest.study.problem import OWN_POLICY, Problem
from nextbest.study.search import Search
from nextbest.study.setup import make_plan
from nextbest.study.store import Event, Store, TakenError
from nextbest.tables import Candidates
from nextbest.tables.files import FilePath

_SNAPSHOT_AFTER = 4000  # lines of log, or a hundredth of them if that is more


class Campaign(Journal[Ledger]):
    def __init__(self, problem: Problem, size: int, store: Store | None = None) -> None:
        super().__init__(store)
        self.problem = problem
        self.ledger = Ledger(size, [test.proxy for test in problem.tests])
        self.budget = float("inf")  # in cost
        self.reading: Candidates | None = None  # how the table was read, if that happened in this process
        self._first_size, self._snapshot_line = size, 0
        self._sign, self._shares_streams = problem.sign, problem.shares_streams
        self._first_seed = seeds.first_seed(problem.seed)
        self._search: Search | None = None
        self._is_warm = False

    @classmethod
    def start(
        cls, source: Any, problem: Problem, path: FilePath | None, *, measure: str = "", resume: bool = True
    ) -> "Campaign":
        """Begin a campaign, or carry on with the one at `path` if it is for the same problem and `measure`."""
        if path is not None and not resume and Store.is_taken(path):
            raise TakenError(path)
        alternatives, reading = problem.read(source)
        problem = replace(problem, tests=main_first(problem.tests, alternatives))
        if reading and problem.value and not reading.table.match(problem.value):  # it was named without its unit
            problem = replace(problem, value=reading.table.meant(problem.value) or problem.value)
        if path is None or not Store.is_taken(path):
            campaign = cls(problem.seeded(), len(alternatives))
            campaign.alternatives, campaign.reading = alternatives, reading
            campaign.plan  # noqa: B018 - refuses a bad problem before any file is made
            events = first_results(problem, reading) if reading else []
            campaign.ledger.apply(events)
            if path is None:
                return campaign
            with suppress(TakenError):
                about = identity.describe_study(campaign.problem, alternatives, reading, measure)
                campaign.store = Store.create(path, about, events)
                with suppress(InputError), campaign.changing():  # for the snapshot
                    pass
                return campaign
        if not resume:
            raise TakenError(path)
        campaign = cls.open(path)
        assert campaign.store is not None
        identity.check_same(campaign.store, problem, alternatives, reading, measure)
        campaign.problem = replace(campaign.problem, policy=problem.policy, goal=problem.goal)  # for their functions
        return campaign

    @classmethod
    def open(cls, path: FilePath, policy: Any = None) -> "Campaign":
        store = Store.open(path)
        store.check_kind("study")
        with store.decoding():
            problem, size = Problem.from_json(store.about("problem")), int(store.about("size"))
        if policy is not None and not (callable(policy) and problem.policy == OWN_POLICY):
            raise InputError(f"The policy of {path} is {problem.policy}, and cannot be changed.")
        campaign = cls(replace(problem, policy=policy or problem.policy), size, store)
        campaign.catch_up()
        return campaign

    @cached_property
    def alternatives(self) -> Listed:
        """Read from the file only when needed, which telling a result by its trial does not."""
        assert self.store is not None
        with self.store.decoding():
            return stored_alternatives.from_json(self.store.about("alternatives"), *self.ledger.additions)

    @cached_property
    def plan(self) -> Plan:
        return make_plan(self.problem, self.alternatives)

    @cached_property
    def menu(self) -> Menu | None:
        """The plan's, without the work of making a model."""
        return make_menu(self.problem, self.alternatives) if self.problem.tests else None

    @property
    def search(self) -> Search:
        """The search as it stands after taking the results one by one."""
        if self._search is None:
            self._search = self.new_search(replay=True)
        return self._search

    def new_search(
        self, *, replay: bool = False, unavailable: Sequence[int] = (), budget: float | None = None
    ) -> Search:
        """A search of its own for the caller; unless `replay`, fitted to all the results at once."""
        plan = self._funded(self.plan, budget)
        search = replaying.fitted(self.problem, plan, self.ledger, replay=replay, unavailable=unavailable)
        replaying.add_pending(search, self.ledger)
        return search

    def fit(self, plan: Plan, *, first: int | None = None, with_rules: bool = True) -> Search:
        """A search that knows the results, or the `first` so many, and nothing of other trials."""
        return replaying.fitted(self.problem, self._funded(plan), self.ledger, first=first, with_rules=with_rules)

    def _funded(self, plan: Plan, budget: float | None = None) -> Plan:
        free = spending.unasked(self.ledger, plan.menu)
        return replace(plan, budget=(self.budget if budget is None else budget) + free)

    @cached_property
    def _learns_sharing(self) -> bool:
        return self._shares_streams and self.plan.model.learns_sharing

    def seed(self, trial: int) -> int:
        """Where streams are shared, each replication of each test has one for all alternatives."""
        ledger = self.ledger
        stream = ledger.slot(ledger.replication[trial], ledger.test[trial]) if self._shares_streams else trial
        return seeds.scrambled(self._first_seed + stream)

    def begin(self, alternative: int, test: int = 0, reason: str | None = None, *, reserved: bool = True) -> int:
        """Record a new trial, which the running search has `reserved` if it made the choice."""
        ledger = self.ledger
        if self._search and not reserved:
            self._search.reserve(alternative, test)
        replication = ledger.next_replication[ledger.slot(alternative, test)]
        if not ledger.order:  # until something works, the fault may be in one replication's stream
            replication = max(replication, len(ledger.errors))
        trial = ledger.open(alternative, replication, test)
        if reason:
            ledger.notes[trial] = reason
        if self.store:
            self._unsaved.append(Event("ask", trial, alternative, replication, note=reason, test=test or None))
        return trial

    def finish(self, trial: int, value: float, sd: float | None = None, sheet: str | None = None) -> None:
        ledger = self.ledger
        ledger.finish(trial, value, sd, sheet)
        if self.store:
            self._unsaved.append(Event("tell", trial, value=value, sd=sd, note=sheet))
        if self._search:
            self._tell(self._search, trial, True)

    def extend(self, alternatives: Listed) -> None:
        """Take on `alternatives`, which start with the present ones."""
        added = alternatives.to_json(len(self.alternatives)) if self.store else None
        self.record(Event("add", alternative=len(alternatives), note=added))
        self.alternatives = alternatives

    def record(self, *events: Event) -> None:
        if self.store:
            self._unsaved += events
        self._apply(events)

    def _tell(self, search: Search, trial: int, pending: bool) -> None:
        ledger = self.ledger
        alternative = ledger.alternative[trial]
        if ledger.given_up and alternative in ledger.given_up:  # it may be eligible again
            self._search = None
            return
        seeded = ledger.seeded[trial] and self._learns_sharing
        value, stated = self._sign * ledger.value[trial], ledger.sd.get(trial, 0.0) ** 2
        search.tell(alternative, value, ledger.replication[trial], bool(seeded), stated, pending, ledger.test[trial])

    def _apply(self, events: Sequence[Event]) -> None:
        """Keep the search in step where that is cheap. Otherwise drop it, to be rebuilt from the ledger."""
        ledger, kinds = self.ledger, {event.kind for event in events}
        if "add" in kinds:
            self._forget_alternatives()
        if self._search is None or not kinds <= {"ask", "tell", "observe", "fail", "arrive"}:
            self._search = None
            ledger.apply(events)
            return
        for event in events:
            ledger.apply([event])
            if (search := self._search) is None or event.trial is None:
                continue
            if event.kind == "ask":
                search.reserve(ledger.alternative[event.trial], ledger.test[event.trial])
            elif event.kind == "fail" and self.plan.own_aim and ledger.is_hopeless(event.trial):
                self._search = None  # others may be moot now
            elif event.kind == "fail":
                replaying.add_failure(search, ledger, event.trial)
            elif event.kind != "arrive":
                self._tell(search, event.trial, event.kind == "tell")

    def _forget_alternatives(self) -> None:
        for name in ("alternatives", "plan", "menu", "_learns_sharing"):
            vars(self).pop(name, None)

    @property
    def _state(self) -> Ledger:
        return self.ledger

    def _read_on(self, store: Store) -> None:
        if not store.lines_read:
            self._resume_from_snapshot(store)
        if events := store.new_events():
            self._apply(events)

    def _resume_from_snapshot(self, store: Store) -> None:
        if (kept := store.snapshot()) and (ledger := snapshot.load(kept[1])) is not None:
            self.ledger, self._search = ledger, None
            self._forget_alternatives()
            self._snapshot_line = store.lines_read = kept[0]

    def _forget(self) -> None:
        self.ledger, self._search = Ledger(self._first_size, self.ledger.proxy), None
        self._forget_alternatives()

    def _append(self, store: Store) -> None:
        super()._append(store)
        if store.lines_read - self._snapshot_line > max(_SNAPSHOT_AFTER, store.lines_read // 100):
            store.keep_snapshot(snapshot.dump(self.ledger))
            self._snapshot_line = store.lines_read

    def save(self) -> None:
        """Write what has been recorded, for a run that has the file to itself."""
        if self._unsaved and self.store:
            self.store.append_now(self._unsaved)

    def keep(self, trial: int, value: float, error: str | None) -> None:
        """Save an outcome that must wait for its turn. May be called from any thread."""
        assert self.store is not None
        with suppress(InputError):  # if this fails so will the next save, where the user can be told
            self.store.append_now([Event("arrive", trial, value=None if error else value, note=error)])

    def scratch(self) -> "Campaign":
        """A copy whose changes go nowhere."""
        campaign = copy(self)
        campaign.ledger, campaign.store, campaign._search = snapshot.copied(self.ledger), None, None
        campaign.alternatives = self.alternatives
        return campaign

    def warm_up(self) -> None:
        """Load the compiled code now, so that other processes do not wait for it behind our lock."""
        if not self._is_warm:
            self.fit(self.plan, first=0)
            self._is_warm = True

    def drop_search(self) -> None:
        self._search = None
