"""The ask/tell step that everything drives, compiled whenever its parts can be."""

from typing import NamedTuple

from nextbest.beliefs.base import Belief
from nextbest.beliefs.history import History
from nextbest.goals.base import Goal
from nextbest.numerics.arrays import Flags
from nextbest.numerics.jit import record
from nextbest.numerics.tree import NOBODY
from nextbest.policies.base import BATCH, LEFT, Chooser, Turn
from nextbest.policies.quota import Quota

# What `Step.run` can be told to do.
ASK, RESERVE, RELEASE, ABSORB, ANSWER, RANK, PLAN = range(7)


@record
class Step(NamedTuple):
    belief: Belief
    goal: Goal
    chooser: Chooser
    quota: Quota
    turn: Turn
    exact: Flags
    barred: Flags

    def run(self, history: History, action: int, subject: int, left: float, batch: int) -> int:
        """One entry point for every action, because each entry point compiles the whole step again.

        ASK chooses and reserves an alternative, with the random numbers at position `subject`, and returns it.
        RESERVE and RELEASE start and end a pending trial of `subject`. ABSORB takes in the history up to entry
        `subject`, and ANSWER does so for results that were pending. After a refit, RANK updates the goal alone, and
        PLAN everything.
        """
        self.turn.counts[LEFT], self.turn.counts[BATCH] = left, batch
        if action == ASK:
            self.turn.stream.seek(subject)
            subject = self.quota.tree.top()
            if subject == NOBODY:
                subject = self.chooser.choose(self.belief, self.goal, self.turn)
        if action == PLAN:
            self.start_afresh()
        elif action == RANK:
            self.goal.reset(self.belief.mean)
        elif action in (ABSORB, ANSWER):
            while history.extent[0] < subject:
                entry = history.admit()
                alternative = history.alternative[entry]
                self.belief.observe(history, entry, action == ANSWER)
                if self.belief.independent:
                    self.goal.update(self.belief.mean, alternative)
                else:
                    self.goal.reset(self.belief.mean)
                self.changed(alternative)
        elif subject != NOBODY:
            self.belief.reserve(subject, -1.0 if action == RELEASE else 1.0)
            self.changed(subject)
        return subject

    def is_available(self, alternative: int) -> bool:
        return not (self.barred[alternative] or (self.exact[alternative] and self.belief.tally.taken[alternative]))

    def changed(self, alternative: int) -> None:
        self.turn.available[alternative] = self.is_available(alternative)
        self.quota.follow(self.belief.tally, self.turn, alternative)
        self.chooser.touch(self.belief, self.goal, self.turn, alternative)

    def start_afresh(self) -> None:
        for alternative in range(len(self.barred)):
            self.turn.available[alternative] = self.is_available(alternative)
        self.goal.reset(self.belief.mean)
        self.quota.follow_all(self.belief.tally, self.turn)
        self.chooser.plan(self.belief, self.goal, self.turn)
