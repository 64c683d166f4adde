"""A search in which features, and the results of other tests, inform every alternative.

The compiled step sees the main test's results only, under priors that a `Learner` supplies at each review. Trials that
the learner has not seen, pending or just told, narrow a pool of contenders, in which a `Guide` chooses.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nextbest.beliefs.base import Belief, Posterior
from nextbest.features.failures import log_chances_of_working
from nextbest.features.forecast import threads_for
from nextbest.features.learner import Learner
from nextbest.features.model import FeatureModel
from nextbest.features.pool import MOST_TRIALS
from nextbest.goals.contenders import contenders_posterior, expected_gain
from nextbest.numerics.arrays import Flags, Floats, Ints
from nextbest.numerics.tree import NOBODY
from nextbest.stopping.base import StoppingRule
from nextbest.stopping.economic import Economic
from nextbest.stopping.joint_economic import JointEconomic
from nextbest.study.account import Account
from nextbest.study.display import counted
from nextbest.study.focus import Focus
from nextbest.study.guide import Guide
from nextbest.study.plan import Plan
from nextbest.study.schedule import NEXT_REFIT, SPARED
from nextbest.study.search import Results, Search
from nextbest.study.step import PLAN, WAIT
from nextbest.study.timetable import Timetable

_FEWEST_TO_STOP = 10  # measured alternatives
_JOINT_RESULTS, _JOINT_REPEATS = 100, 4  # once results are mostly repeats, neighbours add little to the next choice


class GuidedSearch(Search):
    def __init__(self, plan: Plan, rules: Sequence[StoppingRule], eligible: Flags | None, barred: Flags | None) -> None:
        assert isinstance(plan.model, FeatureModel)
        self._model, self.learner = plan.model, Learner(plan.model, plan.size, plan.floor)
        self._timetable = Timetable(len(plan.model.sources))
        self._account = Account(plan.model.cost, plan.budget)
        self._priced_out = np.zeros(plan.model.size, np.bool_)  # barred only because the main test is too dear
        self._focus: Focus | None = None
        self._doomed = np.zeros(plan.model.size, np.bool_)  # not eligible only because their trials are likely to fail
        has_tests = len(plan.model.sources) > 1
        rules = [
            JointEconomic(rule, has_tests, self._log_best_gain) if isinstance(rule, Economic) else rule
            for rule in rules
        ]
        super().__init__(plan, rules, eligible, barred)
        self._custom = self._custom and replace(self._custom, covariance=self._covariance)

    def _new_belief(self) -> Belief:
        self._alone = self._model.belief()
        informed: Belief = self._model.sites.informed(self._alone)
        return informed

    def _first_stage(self, luck: Floats) -> Floats:
        return np.zeros(len(luck))

    def ask(self, batch: int = 1) -> int:
        self._learn()
        self._bar_unaffordable()
        self.test, self.why = 0, None
        if self._is_joint and self._prepared(batch).quota.tree.top() == NOBODY:
            with threads_for(len(self.learner.evidence)):
                if advice := self._guide().advice():
                    alternative, self.test, self.why = advice
                    self.reserve(alternative, self.test)
                    return alternative
                self._allow_for_unseen()
        if (alternative := super().ask(batch)) != NOBODY:
            self._account.begin(alternative, 0)
        return alternative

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
        if self._doomed.any():
            self._doom(np.zeros_like(self._doomed))
        self._alone.refit(self.history)
        self.learner.note(self._alone, is_fit_due)
        self._account.mark_results_seen()
        self._focus = None
        self._priors: tuple[Floats, Floats] | None = None
        has_tests, rows = len(self._model.sources) > 1, len(self.learner.evidence)
        self._is_joint = has_tests or self.observed < _JOINT_RESULTS + _JOINT_REPEATS * rows
        self.schedule.marks[SPARED] = np.count_nonzero(self.belief.tally.observed == 0)
        # What the rules and the schedule decide must not depend on when the next trial is asked for.
        if is_last and (
            self._rules or not self._is_joint or self.observed > self._model.size or self.belief.skew[0] < 0
        ):
            self._learn()

    def _learn(self) -> tuple[Floats, Floats]:
        """Finish the last review, if that is still to do. Returns the priors."""
        if self._priors is None:
            self._priors = self.learner.priors()
            self._model.sites.inform(self.belief, *self._priors, self.learner.main_noise)
            self.schedule.marks[NEXT_REFIT] = np.iinfo(np.int64).max
            super().review()
        return self._priors

    def _bar_unaffordable(self) -> None:
        account, barred = self._account, self.step.barred
        if (
            self._model.menu
            and account.left < account.dearest
            and (dear := (account.cost[0] > account.left) & ~barred).any()
        ):
            self._priced_out |= dear
            barred |= dear
            self._act(PLAN, 0)

    def _avoid_failures(self) -> Floats:
        """Take out of the running what is likelier than not to fail. Returns each one's log chance of working."""
        is_real, size = self._model.sources == 0, self._model.size
        failures, real = self._account.failed[is_real].sum(axis=0), self.learner.real
        if not (failures.any() and len(real) and self._model.space.columns):
            return np.zeros(size)
        results = np.bincount(real.alternative, real.repeats + 1, size).astype(np.int64)
        log_chance = log_chances_of_working(self._model.space, results, failures)
        self._doom(log_chance < math.log(0.5))
        return log_chance

    def _doom(self, doomed: Flags) -> None:
        eligible = self.goal.eligible
        eligible |= self._doomed & (~self.step.barred | self._priced_out)
        self._doomed = doomed & eligible
        eligible &= ~doomed
        self._act(PLAN, 0)

    def _log_best_gain(self) -> float:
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
            log_chance = self._avoid_failures()
            is_open = (~self.step.barred | self._priced_out) & ~self._doomed
            self._focus = Focus(self._model, self.learner, self._account, self.step, is_open, log_chance)
        return self._focus

    def _guide(self) -> Guide:
        model, focus = self._model, self._current_focus()
        allowed = [self.step.turn.available[focus.members]]
        allowed += [self._allowed(test, focus.members) for test in range(1, len(model.sources))]
        return Guide(self.plan, model, self.learner, self._account, focus, np.array(allowed), self.has_sequel)

    def _allowed(self, test: int, members: Ints) -> Flags:
        """Which of them may have a trial of a test other than the main one."""
        model, account = self._model, self._account
        assert model.menu is not None
        cost, taken = model.cost[:, members], account.taken[:, members]
        is_known = (model.menu.noise[:, members] == 0) & (taken > 0)
        # An exact answer is among the measured, so a cheap test is of use only if the main one can follow.
        needed = cost[test] + cost[0] * (cost[0] <= self.plan.budget) * (model.is_exact and not self.has_sequel)
        is_barred = (self.step.barred[members] & ~self._priced_out[members]) | account.closed[test, members]
        if model.sources[test]:  # a proxy's repeat waits to see whether it is needed, and never follows the main test
            is_barred |= np.isin(members, account.waiting(test)) | (taken[[0, test]] > 0).all(axis=0)
        is_barred |= is_known[0] | is_known[test] | account.is_broken[test]
        return np.asarray((needed <= account.left) & ~is_barred)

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
        doomed = int(self._doomed.sum())
        return [f"Left out, because trials of similar ones failed: {counted(doomed, 'alternative')}."] if doomed else []

    def counts(self) -> Ints:
        return np.asarray(self._account.taken[self._model.sources == 0].sum(axis=0, dtype=np.int64))

    def posterior(self) -> Posterior:
        self._learn()
        self._avoid_failures()
        return contenders_posterior(self._model, self.belief, self.learner, self.goal.eligible)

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
