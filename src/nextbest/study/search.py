"""A belief, a goal, a policy and stopping rules, kept in step with the results.

Its state depends only on the results in their order and on which trials are pending, never on when it was asked or
looked at. That is why a study can be rebuilt from its log and carry on as if unbroken. The slow work (refitting,
rescoring everything, checking the stopping rules) happens at reviews, which fall at fixed numbers of results.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nextbest.beliefs.base import Belief, Posterior
from nextbest.beliefs.history import new_history
from nextbest.numerics.arrays import Flags, Floats, Ints
from nextbest.numerics.jit import specialise
from nextbest.numerics.tree import NOBODY
from nextbest.policies.base import new_turn
from nextbest.policies.custom import Custom
from nextbest.policies.quota import new_quota
from nextbest.stopping.base import Situation, Stop, StoppingRule
from nextbest.study.needs import new_needs
from nextbest.study.plan import Plan
from nextbest.study.schedule import Schedule
from nextbest.study.step import ASK, PLAN, RELEASE, RESERVE, WAIT, Step

_OPENING_SHARE = 0.5  # of a budget too small to try everything twice
_OPEN_ENDED = 100  # alternatives that show the prior well enough, when there is no budget to plan for


class Results(NamedTuple):
    """Columns, as in `History`, and each result's test."""

    alternative: Ints
    replication: Ints
    value: Floats
    stated: Floats
    seeded: Flags
    test: Ints


class Search:
    def __init__(
        self, plan: Plan, rules: Sequence[StoppingRule] = (), eligible: Flags | None = None, barred: Flags | None = None
    ) -> None:
        """`eligible` alternatives may be chosen in the end, and `barred` ones may not be measured."""
        model, size = plan.model, plan.model.size
        eligible = np.ones(size, np.bool_) if eligible is None else eligible
        self.plan, self._rules = plan, rules
        self.belief = self._new_belief()
        self.goal = plan.new_goal(eligible)
        turn = new_turn(eligible.copy(), plan.seed)
        self.needs = new_needs(plan, self.belief, self._first_stage(turn.luck), bool(rules))
        self._custom = plan.policy.function and Custom(plan.policy.function, model)
        self.step = Step(
            belief=self.belief,
            goal=self.goal,
            chooser=plan.policy.build(self.belief),
            quota=new_quota(self.needs.first_stage.copy()),
            turn=turn,
            exact=model.exact,
            barred=~eligible if barred is None else barred | ~eligible,
        )
        self.history = new_history(256)
        self.observed = self._pending = self._failed = self.next_review = 0
        self.stop: Stop | None = None
        self.has_sequel = False  # whether the budget is one batch's, with more to come
        self.test = 0  # of the latest trial asked for
        self.why: str | None = None  # and a reason for it, if the search has a better one than the usual
        self._run = specialise(Step.run, self.step, self.history, 0, ASK, 0, 0.0, 1)
        self.review()

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule(self.needs, int(self.needs.first_stage.sum()), np.zeros(1, np.int64))

    @cached_property
    def _take_stock(self) -> Callable[..., int]:
        arguments = self.schedule, self.belief, self.goal, self.history, self.step.quota.need
        return specialise(Schedule.take_stock, *arguments)

    def _new_belief(self) -> Belief:
        return self.plan.model.belief(self.plan.policy.pooled)

    def _first_stage(self, luck: Floats) -> Floats:
        """The observations that each alternative gets before the policy has a say."""
        plan, model, policy = self.plan, self.plan.model, self.plan.policy
        needed = model.learns_prior or (model.learns_noise and not policy.pooled)
        need = np.full(model.size, float(policy.first_stage * needed))
        opening = max(_OPENING_SHARE * plan.budget, 2) if plan.budget < math.inf else max(_OPEN_ENDED, 4 * plan.size)
        if not policy.covers_everyone and opening < model.size and not model.exact.all():
            need[luck >= np.partition(luck, int(opening))[int(opening)]] = 0
        return need

    def ask(self, batch: int = 1) -> int:
        """Choose an alternative and hold a place for its result, or return NOBODY. `batch` trials are yet to choose."""
        trials = self.observed + self._pending + self._failed
        action, subject = (ASK, trials) if self._custom is None else (RESERVE, self._own_choice(batch))
        left = self.plan.budget - trials
        alternative = self._run(self.step, self.history, self.observed, action, subject, left, batch)
        if alternative >= 0 and not self.goal.eligible[alternative] and self._custom is None:
            alternative = self._ask_again(alternative, trials, left, batch)
        self._pending += alternative >= 0
        return int(alternative)

    def _ask_again(self, unwanted: int, trials: int, left: float, batch: int) -> int:
        """What is out of the running, as when its neighbours fail, is measured only if nothing else can be."""
        step = self.step
        if not (step.turn.available & self.goal.eligible).any():
            return unwanted
        self._act(RELEASE, unwanted)
        passed_over = ~self.goal.eligible & ~step.barred
        step.barred[passed_over] = True
        self._act(PLAN, 0)
        alternative = self._run(step, self.history, self.observed, ASK, trials, left, batch)
        step.barred[passed_over] = False
        self._act(PLAN, 0)
        return int(alternative)

    def ask_batch(self, count: int) -> Iterator[int]:
        """Ask `count` times, or until nothing can be measured. Each alternative is chosen when it is drawn."""
        for left in range(count, 0, -1):
            if (alternative := self.ask(left)) == NOBODY:
                return
            yield alternative

    def tell(
        self,
        alternative: int,
        value: float,
        replication: int,
        seeded: bool,
        stated: float = 0.0,
        pending: bool = True,
        test: int = 0,
    ) -> None:
        self._write(alternative, value, replication, seeded, stated, pending)
        if self.observed >= self.next_review:
            self.review()

    def _write(
        self, alternative: int, value: float, replication: int, seeded: bool, stated: float, pending: bool
    ) -> None:
        entry = self.observed
        if entry >= len(self.history.value) or replication >= len(self.history.value):
            self.make_room(2 * max(entry, replication))
        history = self.history
        history.alternative[entry] = alternative
        history.replication[entry] = replication
        history.value[entry] = value
        history.stated[entry] = stated
        history.seeded[entry] = seeded
        history.was_pending[entry] = pending
        self._pending -= pending
        self.observed = entry + 1  # the next call into the step takes it in

    def load(self, results: Results, *, replay: bool) -> None:
        """Take in many results at the start: reviewing as if they had come one by one, or else just once."""
        count = len(results.value)
        self._write_all(results)
        while self.observed < count:
            self.observed = min(count, self.next_review) if replay else count
            if not replay:
                self.next_review = self.schedule.next_refit[0] = 0
            if self.observed >= self.next_review:
                self.review()
        self._act(WAIT, 0)

    def load_failures(self, alternatives: Ints, tests: Ints, is_hopeless: Flags) -> None:
        """Take in failed trials at the start, when hopeless alternatives are barred already."""
        self._failed += len(alternatives)
        np.add.at(self.step.quota.failures, alternatives, 1)
        self.step.quota.follow_all(self.belief.tally, self.step.turn)
        for latest in alternatives[-1:].tolist():  # a correlated belief is worked out afresh at each, and one will do
            self._act(RESERVE, latest)
            self._act(RELEASE, latest)

    def _write_all(self, results: Results) -> None:
        count = len(results.value)
        self.make_room(max(count, int(results.replication.max(initial=0))) + 256)
        for name in Results._fields[:-1]:
            getattr(self.history, name)[:count] = getattr(results, name)

    def make_room(self, entries: int) -> None:
        self.history = new_history(max(entries, len(self.history.value)), self.history)

    def reserve(self, alternative: int, test: int = 0) -> None:
        self._pending += 1
        self._act(RESERVE, alternative)

    def release(self, alternative: int, test: int = 0, *, failed: bool = False, bar: bool = False) -> None:
        """End a pending trial without a result. With `bar`, never measure its alternative again."""
        self._pending -= 1
        self._failed += failed
        self.step.quota.failures[alternative] += failed
        self.step.barred[alternative] |= bar
        self._act(RELEASE, alternative)

    def notes(self) -> list[str]:
        """What a result should say about its posterior."""
        return []

    def counts(self) -> Ints:
        """Each alternative's results and pending trials, of the real outcome."""
        return self.belief.tally.taken.astype(np.int64)

    def posterior(self) -> Posterior:
        """Uses up a search that has just been loaded without replay, and has nothing pending."""
        return self.plan.model.posterior(self.belief)

    def expected_gain(self, trials: int) -> float | None:
        """Of that many more trials, or None if the belief's own variances tell. May use up the search."""
        return None

    def is_chosen(self, alternative: int) -> bool:
        return self._chosen(self.goal, self.belief.mean, alternative)

    @cached_property
    def _chosen(self) -> Callable[..., bool]:
        return specialise(type(self.goal).chosen, self.goal, self.belief.mean, 0)

    def in_first_stage(self, alternative: int) -> bool:
        return bool(self.belief.tally.taken[alternative] <= self.needs.first_stage[alternative])

    def scores(self, batch: int = 1) -> Floats:
        step, scores = self._prepared(batch), np.empty(self.plan.model.size)
        (self._custom or step.chooser).fill(step.belief, step.goal, step.turn, scores)
        return np.exp(scores) if self.plan.policy.in_logs else scores

    def _own_choice(self, batch: int) -> int:
        assert self._custom is not None
        step = self._prepared(batch)
        return self._custom.choose(step.belief, step.goal, step.turn)

    def _prepared(self, batch: int) -> Step:
        """The step as a decision would find it."""
        trials = self.observed + self._pending + self._failed
        self._run(self.step, self.history, self.observed, WAIT, trials, self.plan.budget - trials, batch)
        return self.step

    def review(self) -> None:
        self._act(WAIT, 0)
        patience = self._take_stock(self.schedule, self.belief, self.goal, self.history, self.step.quota.need)
        self._conclude_review()
        self.next_review = self.observed + int(min([patience, *(rule.patience() for rule in self._rules)]))

    def _conclude_review(self) -> None:
        """Ask every stopping rule, since each may add to the quota, and then rescore."""
        if self._rules:
            need, barred = self.step.quota.need, self.step.barred
            situation = Situation(self.belief, self.goal, self.history, need, barred, self._pays_jointly)
            stops = [rule.review(situation) for rule in self._rules]
            self.stop = next(filter(None, stops), None)
        self._act(PLAN, 0)

    def _pays_jointly(self, cost: float) -> bool | None:
        return None

    def _act(self, action: int, subject: int) -> int:
        return self._run(self.step, self.history, self.observed, action, subject, self.plan.budget - self.observed, 1)
