"""One policy's part in a comparison: a search at each budget in each world."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nextbest.comparing.compiled import can_compile, search_compiled
from nextbest.comparing.referee import Referee
from nextbest.comparing.worlds import Scenario, Worlds, derived_seed, sampler
from nextbest.numerics.arrays import Flags, Floats
from nextbest.study.plan import Plan
from nextbest.study.problem import Problem
from nextbest.study.search import Search
from nextbest.study.searches import start_search
from nextbest.study.setup import make_rules


@dataclass(frozen=True)
class Entrant:
    problem: Problem
    plan: Plan
    scenario: Scenario
    budgets: tuple[float, ...]
    batch: int
    seed: int

    @cached_property
    def is_compiled(self) -> bool:
        """Whether whole searches run compiled. Otherwise Python drives each one."""
        search = start_search(self.plan)
        return can_compile(search) and not make_rules(self.problem, self.plan) and max(self.budgets) < math.inf

    @property
    def seeded(self) -> bool:
        return bool(self.problem.common_random_numbers and self.plan.model.learns_sharing)

    def play(self, first: int, count: int) -> Floats:
        """The losses and the numbers of observations of some replications, each with a row per budget."""
        worlds = self.scenario.worlds(self.seed, self.problem.sign, first, count)
        referee, outcome = Referee(self.plan, worlds), np.empty((2, len(self.budgets), count))
        for column, budget in enumerate(self.budgets):
            chosen, outcome[1, column] = self._search_all(replace(self.plan, budget=budget), worlds, referee)
            outcome[0, column] = referee.losses(chosen)
        return outcome

    def _search_all(self, plan: Plan, worlds: Worlds, referee: Referee) -> tuple[Flags, Floats]:
        if self.is_compiled:
            search = start_search(replace(plan, seed=derived_seed(self.seed, 1)))
            means, spent = search_compiled(search, worlds, self.batch, self.seeded, self.scenario.can_tie)
            return referee.choices(means), spent
        chosen, spent = [], np.zeros(len(worlds.mean))
        for row in range(len(spent)):
            seed = derived_seed(self.seed, 1, worlds.first + row)
            search = self.search_stepwise(replace(plan, seed=seed), worlds, row)
            chosen.append(referee.choice(search))
            spent[row] = search.observed
        return np.array(chosen), spent

    def search_stepwise(self, plan: Plan, worlds: Worlds, row: int) -> Search:
        search, sample = start_search(plan, make_rules(self.problem, plan)), sampler(worlds, row)
        taken, seeded = [0] * self.scenario.size, self.seeded
        while search.stop is None:
            batch = list(search.ask_batch(int(min(self.batch, plan.budget - search.observed))))
            if not batch:
                break
            for alternative in batch:
                search.tell(alternative, sample(alternative), taken[alternative], seeded)
                taken[alternative] += 1
                if search.stop is not None:
                    break
        return search
