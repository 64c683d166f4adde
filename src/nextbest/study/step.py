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
ASK, RESERVE, RELEASE, WAIT, PLAN = range(5)


@record
class Step(NamedTuple):
    belief: Belief
    goal: Goal
    chooser: Chooser
    quota: Quota
    turn: Turn
    exact: Flags
    barred: Flags

    def run(self, history: History, observed: int, action: int, subject: int, left: float, batch: int) -> int:
        """Take in the history up to `observed` entries, then act. One entry point is quickest to compile and to call.

        ASK chooses and reserves an alternative, with the random numbers at position `subject`, and returns it.
        RESERVE and RELEASE start and end a pending trial of `subject`. PLAN updates everything after a refit.
        """
        self.take_in(history, observed)
        self.set_turn(subject, left, batch)
        if action == ASK:
            subject = self.next_choice()
        if action == PLAN:
            self.start_afresh()
        if action in (ASK, RESERVE, RELEASE) and subject != NOBODY:
            self.hold_place(subject, -1.0 if action == RELEASE else 1.0)
        return subject

    def take_in(self, history: History, observed: int) -> None:
        while history.extent[0] < observed:
            entry = history.admit()
            self.belief.observe(history, entry)
            if self.belief.independent:
                self.goal.update(self.belief.mean, history.alternative[entry])
            else:
                self.goal.reset(self.belief.mean)
            self.changed(history.alternative[entry])

    def set_turn(self, position: int, left: float, batch: int) -> None:
        self.turn.counts[LEFT], self.turn.counts[BATCH] = left, batch
        self.turn.stream.seek(position)

    def next_choice(self) -> int:
        owed = self.quota.tree.top()
        return self.chooser.choose(self.belief, self.goal, self.turn) if owed == NOBODY else owed

    def hold_place(self, alternative: int, change: float) -> None:
        self.belief.reserve(alternative, change)
        self.changed(alternative)

    def is_available(self, alternative: int) -> bool:
        return not (self.barred[alternative] or (self.exact[alternative] and self.belief.tally.taken[alternative]))

    def changed(self, alternative: int) -> None:
        self.turn.available[alternative] = self.is_available(alternative)
        self.quota.follow(self.belief.tally, self.turn, alternative)
        self.chooser.touch(self.belief, self.goal, self.turn, alternative)

    def start_afresh(self) -> None:
        self.goal.reset(self.belief.mean)
        for alternative in range(len(self.barred)):
            self.turn.available[alternative] = self.is_available(alternative)
        self.quota.follow_all(self.belief.tally, self.turn)
        self.chooser.plan(self.belief, self.goal, self.turn)
