"""Whole searches in one compiled call, from the step and the schedule that `select` uses.

One search is built in Python, and its arrays are moved into one block of memory. Copying that block back starts the
next replication.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextbest.beliefs.base import Belief
from nextbest.beliefs.conjugate_model import ConjugateModel
from nextbest.beliefs.correlated import Correlated, CorrelatedModel
from nextbest.beliefs.history import History
from nextbest.beliefs.marginals import HERMITE_POINTS, HERMITE_WEIGHTS, Learner
from nextbest.beliefs.normal import Normal
from nextbest.beliefs.normal_model import NormalModel
from nextbest.comparing.worlds import Worlds
from nextbest.numerics.arrays import Floats, Ints
from nextbest.numerics.jit import record
from nextbest.numerics.tree import NOBODY
from nextbest.study.schedule import Schedule
from nextbest.study.search import Search
from nextbest.study.step import Step

Words = NDArray[np.uint64]

_POSITIONS = 2**32  # of the policy's random numbers, for each replication


@record
class Replica(NamedTuple):
    step: Step
    schedule: Schedule
    history: History
    judge: Belief  # the step's belief, pooled: it makes the final choice
    learner: Learner
    taken: Ints


@record
class Repeater(NamedTuple):
    budget: int
    batch: int
    first_review: int
    learns: bool
    seeded: bool
    memory: Words
    at_start: Words
    luck: Floats
    first_stage: Floats
    # The outcome in each world. As arguments, arrays of one row would be another type, and be compiled for again.
    means: Floats
    spent: Floats

    def search_each(self, replica: Replica, worlds: Worlds) -> None:
        step, history = replica.step, replica.history
        for row in range(len(self.spent)):
            for word in range(len(self.memory)):
                self.memory[word] = self.at_start[word]
            for alternative, other in enumerate(worlds.order[row]):
                step.turn.luck[alternative] = self.luck[other]
                step.quota.need[alternative] = self.first_stage[other]
                replica.schedule.needs.first_stage[alternative] = self.first_stage[other]
            # The step's parts are called here once each, so that they are compiled in place: a call of `Step.run`
            # copies its arguments, which takes a fifth of a decision's time.
            observed = asked = wanted = 0
            next_review, is_planned = self.first_review, False
            while True:
                step.take_in(history, observed)
                if observed == self.budget:
                    break
                if observed == next_review:
                    next_review += replica.schedule.take_stock(step.belief, step.goal, history, step.quota.need)
                    is_planned = False
                if not is_planned:
                    step.set_turn(0, float(self.budget - observed), 1)
                    step.start_afresh()
                    is_planned = True
                if asked == observed:
                    wanted = min(self.batch, self.budget - asked)
                while wanted:
                    step.set_turn((worlds.first + row) * _POSITIONS + asked, float(self.budget - asked), wanted)
                    chosen = step.next_choice()
                    wanted = 0 if chosen == NOBODY else wanted - 1
                    if chosen != NOBODY:
                        self.note_observation(history, worlds, replica.taken, row, chosen, asked)
                        asked += 1
                        if self.batch > 1:  # otherwise the result is in before the next choice
                            step.hold_place(chosen, 1.0)
                if asked == observed:
                    break
                observed = min(asked, next_review)
            self.spent[row] = observed
            self.final_means(replica.judge, replica.learner, history, self.means[row])

    def note_observation(
        self, history: History, worlds: Worlds, taken: Ints, row: int, alternative: int, entry: int
    ) -> None:
        history.alternative[entry], history.replication[entry] = alternative, taken[alternative]
        history.value[entry] = worlds.observation_at(row, alternative, taken[alternative])
        history.seeded[entry], history.was_pending[entry] = self.seeded, self.batch > 1
        taken[alternative] += 1

    def final_means(self, judge: Belief, learner: Learner, history: History, mean: Floats) -> None:
        """The posterior means, as `averaged_over_fits` gives them."""
        if self.learns:
            judge.refit(history)
        for node in range(len(HERMITE_WEIGHTS)):
            if self.learns:
                learner.assume(HERMITE_POINTS[node], 1.0)
            for alternative in range(len(mean)):
                mean[alternative] += HERMITE_WEIGHTS[node] * judge.mean[alternative]


def can_compile(search: Search) -> bool:
    """Whether a search is all in its records, and ends with the posterior that `final_means` works out."""
    plan = search.plan
    if type(search) is not Search or plan.policy.function is not None:
        return False
    is_plain = all(isinstance(leaf, np.ndarray | int | float | np.generic) for leaf in _leaves(search.step))
    return is_plain and type(plan.model) in (NormalModel, ConjugateModel, CorrelatedModel)


def search_compiled(search: Search, worlds: Worlds, batch: int, seeded: bool, can_tie: bool) -> tuple[Floats, Floats]:
    """Repeat a new search in each world. Returns the posterior means, and the numbers of observations."""
    model, budget, belief = search.plan.model, int(search.plan.budget), search.belief
    search.make_room(budget)
    judge: Any = belief._replace(pooled=True) if isinstance(belief, Normal) else belief
    learner = judge.alone if isinstance(judge, Correlated) else judge
    parts = Replica(search.step, search.schedule, search.history, judge, learner, np.zeros(model.size, np.int64))
    replica, memory = _in_one_block(parts)
    learns = model.learns_prior or model.learns_noise or seeded
    is_classical = isinstance(belief, Normal) and not belief.pooled
    # Reviews would change nothing if there is nothing to learn, or if the policy reads only sample statistics.
    on_samples = is_classical and not can_tie and search.needs.first_stage.min() >= 3
    is_settled = not learns or (on_samples and not search.schedule.opening % batch)
    repeater = Repeater(
        budget=budget,
        batch=batch,
        first_review=budget if is_settled and not search.plan.policy.is_wary else search.next_review,
        learns=bool(learns),
        seeded=seeded,
        memory=memory,
        at_start=memory.copy(),
        luck=search.step.turn.luck,
        first_stage=search.needs.first_stage,
        means=np.zeros(worlds.mean.shape),
        spent=np.zeros(len(worlds.mean)),
    )
    repeater.search_each(replica, worlds)
    return repeater.means, repeater.spent


def _leaves(value: Any) -> list[Any]:
    return [leaf for part in value for leaf in _leaves(part)] if hasattr(value, "_fields") else [value]


def _in_one_block(replica: Replica) -> tuple[Replica, Words]:
    """An array that two records share is still shared afterwards."""
    arrays = {id(leaf): leaf for leaf in _leaves(replica) if isinstance(leaf, np.ndarray)}
    ends = np.cumsum([-(-array.nbytes // 8) for array in arrays.values()]).tolist()
    memory, moved = np.zeros(ends[-1], np.uint64), {}
    for (key, array), start in zip(arrays.items(), [0, *ends], strict=False):
        moved[key] = np.ndarray(array.shape, array.dtype, memory, 8 * start)
        moved[key][...] = array

    def rebuilt(value: Any) -> Any:
        return value._make(map(rebuilt, value)) if hasattr(value, "_fields") else moved.get(id(value), value)

    return rebuilt(replica), memory
