"""The choice of the best, of the top few, or of all above a threshold."""

from dataclasses import dataclass, replace

import numpy as np

from nextbest.beliefs.base import Belief, Posterior
from nextbest.goals.aim import Choice, Moves
from nextbest.goals.cut import Cut, new_cut
from nextbest.goals.odds import CutJudge, Odds
from nextbest.numerics.arrays import Flags, Ints

_SIMULATED_VALUES = 2_000_000


@dataclass(frozen=True)
class CutAim:
    size: int
    floor: float
    noun: str = "alternative"
    has_unit_stakes: bool = True

    def new_goal(self, eligible: Flags) -> Cut:
        return new_cut(self.size, self.floor, eligible)

    def choose(
        self, posterior: Posterior, eligible: Flags, counts: Ints, tolerance: float, certified: Ints | None
    ) -> Choice:
        choosable = eligible if posterior.choosable is None else posterior.choosable
        ranking = np.lexsort((counts == 0, -posterior.mean, ~choosable))
        ranking = ranking[eligible[ranking]]
        chosen, leaders = np.zeros(len(counts), np.bool_), ranking[: self.size]
        if certified is not None:
            chosen[certified] = True
        else:
            chosen[leaders] = (posterior.mean[leaders] > self.floor) & choosable[leaders]
            chosen &= (counts > 0) | posterior.has_scale | (self.floor == -np.inf)
        judge = CutJudge(chosen, eligible & ~chosen, self.size, self.floor, tolerance)
        odds = posterior.judged_by(judge) if len(ranking) else Odds(1.0, 1.0, 0.0)
        if not posterior.has_scale and (len(ranking) > self.size or self.floor > -np.inf):
            chance = 0.5 ** min(len(ranking), 60)
            if self.floor == -np.inf:
                chance = posterior.judged_by(replace(judge, tolerance=0.0)).probability_best
            odds = Odds(chance, chance, np.inf)
        return Choice(ranking[np.argsort(~chosen[ranking], kind="stable")], chosen, odds)

    def gain(self, belief: Belief, eligible: Flags, moving: Ints, moves: Moves) -> float:
        still = np.sort(np.delete(np.where(eligible, belief.mean, -np.inf), moving))[::-1][: self.size]
        # Of those that hold still, only as many as move can lose or gain a place.
        safe = max(min(self.size - len(moving), len(still)), 0)
        still, places = still[safe:], self.size - safe
        moved = belief.mean[moving] + moves(min(_SIMULATED_VALUES // (len(moving) + len(still)) // 2 + 1, 20_000))
        means = np.maximum(np.hstack([moved, np.broadcast_to(still, (len(moved), len(still)))]), self.floor)
        places = min(places, int(np.isfinite(means[0]).sum()))
        totals = np.partition(means, -places, axis=1)[:, -places:].sum(axis=1)
        return float((totals[1:] - totals[0]).mean())

    def prospect(self, is_chosen: bool, has_prior: bool) -> str | None:
        return "expected to do well" if is_chosen and has_prior else None

    def doubt(self, is_chosen: bool) -> str:
        if is_chosen:
            return "checks the current choice" if self.size == 1 else "chosen, but not yet safely"
        return "could still be the best" if self.size == 1 else "could still be chosen"
