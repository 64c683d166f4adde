"""A search in which features, and the results of other tests, inform every alternative.

The compiled step sees the main test's results only, under priors that a `Learner` supplies at each review. Trials that
the learner has not seen, pending or just told, narrow a pool of contenders, in which a `Guide` chooses.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from nextbest.beliefs.base import Belief, Posterior
from nextbest.features.forecast import threads_for
from nextbest.features.learner import Learner
from nextbest.features.model import FeatureModel
from nextbest.features.pool import MOST_TRIALS
from nextbest.goals.contenders import expected_gain
from nextbest.goals.useless import doubting_posterior
from nextbest.numerics.arrays import Flags, Floats, Ints
from nextbest.numerics.tree import NOBODY
from nextbest.stopping.base import StoppingRule
from nextbest.study.account import Account
from nextbest.study.avoidance import Avoidance
from nextbest.study.focus import Focus
from nextbest.study.guide import Guide
from nextbest.study.permits import Permits
from nextbest.study.plan import Plan
from nextbest.study.search import Results, Search
from nextbest.study.step import PLAN, WAIT
from nextbest.study.timetable import Timetable

_FEWEST_TO_STOP = 10  # measured alternatives
_JOINT_RESULTS, _JOINT_REPEATS = 100, 4  # once results are mostly repeats, neighbours add little to the next choice


class GuidedSearch(Search):
    """Its reviews follow a `Timetable`, which counts each test's results, in place of a `Schedule`."""

    def __init__(self, plan: Plan, rules: Sequence[StoppingRule], eligible: Flags | None, barred: Flags | None) -> None:
        assert isinstance(plan.model, FeatureModel)
        self._model, self.learner = plan.model, Learner(plan.model, plan.size, plan.floor)
        self._timetable = Timetable(len(plan.model.sources))
        self._account = Account(plan.model.cost, plan.budget)
        self._avoidance = Avoidance(plan.model, self._account)
        self._has_tests = len(plan.model.sources) > 1
        self._focus: Focus | None = None
        super().__init__(plan, rules, eligible, barred)
        self._custom = self._custom and replace(self._custom, covariance=self._covariance)

    @cached_property
    def _permits(self) -> Permits:
        return Permits(self._model, self._account, self.step)

    def _new_belief(self) -> Belief:
        self._alone = self._model.belief()
        informed: Belief = self._model.sites.informed(self._alone)
        return informed

    def _first_stage(self, luck: Floats) -> Floats:
        return np.zeros(len(luck))

    def ask(self, batch: int = 1) -> int:
        self._learn()
        if self._permits.bar_unaffordable():
            self._act(PLAN, 0)
        self.test, self.why = 0, None
        if self._is_joint and not self._is_crowded and self._prepared(batch).quota.tree.top() == NOBODY:
            with threads_for(len(self.learner.evidence)):
                if advice := self._guide().advice():
                    alternative, self.test, self.why = advice
                    self.reserve(alternative, self.test)
                    return alternative
                self._allow_for_unseen()
        if (alternative := super().ask(batch)) != NOBODY:
            self._account.begin(alternative, 0)
        return alternative

    @property
    def _is_crowded(self) -> bool:
        """Whether the pool has stopped allowing for further unseen trials, so that each may as well be scored alone."""
        can_be_alone = self.plan.policy.longest_run and not (self._has_tests or self._model.is_exact)
        return bool(can_be_alone) and len(self._account.unseen) >= MOST_TRIALS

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
        if not pending:
            self._account.begin(alternative, test)
        self._account.finish(alternative, test)
        if test:
            self.learner.others.add(alternative, test, value, stated)
        else:
            self._write(alternative, value, replication, seeded, stated, pending)
        if self._timetable.count(test):
            self.review()

    def load(self, results: Results, *, replay: bool) -> None:
        """A replay skips the reviews that would be overtaken before anything used them."""
        self._write_all(Results._make(column[results.test == 0] for column in results))
        start, count = int(self._timetable.results.sum()), len(results.value)
        fitted, reviewed = self._timetable.pass_over(results.test, replay)
        for end in sorted({end for end in (fitted, reviewed, count) if end > start}):
            new = Results._make(column[start:end] for column in results)
            self.learner.others.add(
                *(part[new.test > 0] for part in (new.alternative, new.test, new.value, new.stated))
            )
            self._account.add_results(new.alternative, new.test, is_seen=end <= reviewed)
            self.observed, start = self.observed + int((new.test == 0).sum()), end
            if end <= reviewed:
                self._take_note(end == fitted, is_last=end == reviewed)
        self._act(WAIT, 0)

    def load_failures(self, alternatives: Ints, tests: Ints, is_hopeless: Flags) -> None:
        self._account.add_failures(alternatives, tests, is_hopeless)
        self._focus = None
        super().load_failures(alternatives[tests == 0], tests[tests == 0], is_hopeless[tests == 0])

    def reserve(self, alternative: int, test: int = 0) -> None:
        self._account.begin(alternative, test)
        if not test:
            super().reserve(alternative)

    def release(self, alternative: int, test: int = 0, *, failed: bool = False, bar: bool = False) -> None:
        self._account.abandon(alternative, test, failed=failed, bar=bar)
        self._focus = None
        if not test:
            super().release(alternative, failed=failed, bar=bar)

    def review(self) -> None:
        self._take_note(self._timetable.reschedule())

    def _take_note(self, is_fit_due: bool, is_last: bool = True) -> None:
        self._act(WAIT, 0)
        if self._avoidance.pardon(self.goal.eligible, self._permits.is_open):
            self._act(PLAN, 0)
        self._alone.refit(self.history)
        self.learner.note(self._alone, is_fit_due)
        self._account.mark_results_seen()
        self._focus = None
        self._priors: tuple[Floats, Floats] | None = None
        self._is_joint = self._has_tests or self.observed < _JOINT_RESULTS + _JOINT_REPEATS * len(self.learner.evidence)
        self._unmeasured = int(np.count_nonzero(self.belief.tally.observed == 0))
        # What the rules and the needs decide must not depend on when the next trial is asked for.
        has_needs = self.observed > self._model.size or self.belief.skew[0] < 0
        if is_last and (self._rules or has_needs or not self._is_joint):
            self._learn()

    def _learn(self) -> tuple[Floats, Floats]:
        """Finish the last review, if that is still to do. Returns the priors."""
        if self._priors is None:
            self._priors = self.learner.priors()
            self._model.sites.inform(self.belief, *self._priors, self.learner.main_noise)
            self._act(WAIT, 0)
            self.needs.restate(self.belief, self.goal, self.observed, self._unmeasured, self.step.quota.need)
            self._conclude_review()
        return self._priors

    def _avoid_failures(self) -> None:
        if self._avoidance.assess(self.learner.real, self.goal.eligible, self._permits.is_open):
            self._act(PLAN, 0)

    def _pays_jointly(self, cost: float) -> bool | None:
        """With one test, an alternative's own belief may still see a reason to go on."""
        if self._log_best_gain() > math.log(cost):
            return True
        return False if self._has_tests else None

    def _log_best_gain(self) -> float:
        """For the cost of a main trial. It is ∞ while it is too early to say, and −∞ if neighbours add nothing."""
        learner, size = self.learner, self._model.size
        if not self._is_joint:
            return -math.inf
        if not learner.has_scale or len(learner.real) < min(_FEWEST_TO_STOP, int((~self.step.barred).sum())):
            return math.inf if self._timetable.results.sum() < _JOINT_RESULTS + _JOINT_REPEATS * size else -math.inf
        with threads_for(len(learner.evidence)):
            guide = self._guide()
            return float(guide.log_rates(guide.focus.adviser(), math.inf).max() + math.log(self._model.mean_cost[0]))

    def _current_focus(self) -> Focus:
        if self._focus is None or not self._focus.catch_up():
            self._avoid_failures()
            is_open, log_chance = self._permits.is_open & ~self._avoidance.doomed, self._avoidance.log_chance
            self._focus = Focus(self._model, self.learner, self._account, self.step, is_open, log_chance)
        return self._focus

    def _guide(self) -> Guide:
        focus = self._current_focus()
        allowed = self._permits.allowed(focus.members, self.has_sequel)
        return Guide(self.plan, self._model, self.learner, self._account, focus, allowed, self.has_sequel)

    def _allow_for_unseen(self) -> None:
        """For policies that know only each alternative's own belief: narrow it by its neighbours' trials."""
        if self._account.unseen:
            mean, variance = self._learn()
            self._model.sites.inform(self.belief, mean, self._current_focus().narrowed(variance), None)
            self._act(PLAN, 0)

    def _covariance(self, belief: Belief) -> Floats:
        return self._current_focus().full_covariance()

    def is_chosen(self, alternative: int) -> bool:
        self._learn()
        return super().is_chosen(alternative)

    def scores(self, batch: int = 1) -> Floats:
        """The best gain per cost of any test. Outside the pool, an alternative has the score that it would alone."""
        self._learn()
        with threads_for(len(self.learner.evidence)):
            self._allow_for_unseen()
            scores = super().scores(batch)
            if self.plan.policy.longest_run:
                guide, scores = self._guide(), scores / self._model.cost[0]
                scores[guide.focus.members] = guide.scores()
        return scores

    def notes(self) -> list[str]:
        return self._avoidance.notes()

    def counts(self) -> Ints:
        return np.asarray(self._account.taken[self._model.sources == 0].sum(axis=0, dtype=np.int64))

    def posterior(self) -> Posterior:
        self._learn()
        self._avoid_failures()
        return doubting_posterior(self._model, self.belief, self.learner, self.goal.eligible)

    def expected_gain(self, trials: int) -> float | None:
        self._learn()
        if not self._is_joint or len(self._account.unseen) + trials > MOST_TRIALS:
            return None
        if not self.learner.has_scale:
            return math.inf
        earlier, was_taken = len(self._account.unseen), self._account.taken[0] > 0
        list(self.ask_batch(trials))
        in_hand = (was_taken, self._account.taken[0] > 0) if self._model.is_exact else None
        pool = self._current_focus().pool
        return expected_gain(self.plan.aim, self.belief, self.goal, pool.members, pool.moves()[earlier:], in_hand)
