"""The choice of one of a user's decisions, and its odds by simulation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nextbest.beliefs.base import Belief, Posterior
from nextbest.goals.aim import LEVEL, Choice, Moves, Whole
from nextbest.goals.base import Goal
from nextbest.goals.draws import Draws, odds_of
from nextbest.goals.payoffs import new_payoffs
from nextbest.goals.simulated import Simulated, draws_of
from nextbest.numerics.arrays import Flags, Floats, Ints

_SHOWN = 6
_SIMULATED_VALUES, _MOST_DRAWS = 4_000_000, 100_000
_CALLS, _INNER_DRAWS = 8_000, 32  # of a user's function


@dataclass(frozen=True)
class Linear:
    weights: Floats  # one row per alternative, one column per decision
    constants: Floats

    def __call__(self, truths: Floats) -> Floats:
        return np.asarray(truths @ self.weights + self.constants)


@dataclass(frozen=True)
class DecisionAim:
    payoffs: Callable[[Floats], Floats]  # from rows of true values to rows of payoffs
    names: Sequence[Any] | None
    noun: str = "decision"
    has_unit_stakes: bool = False

    def new_goal(self, eligible: Flags) -> Goal:
        if isinstance(self.payoffs, Linear):
            return new_payoffs(self.payoffs.weights, self.payoffs.constants, eligible)
        return Simulated(self.payoffs, eligible)

    def choose(
        self, posterior: Posterior, eligible: Flags, counts: Ints, tolerance: float, certified: Ints | None
    ) -> Choice:
        everyone = np.arange(len(counts))
        values = np.vstack(list(map(self.payoffs, posterior.judged_by(Draws(everyone, self._affordable())))))
        means = self.payoffs(posterior.mean[None])[0] if isinstance(self.payoffs, Linear) else values.mean(axis=0)
        leaders = np.argsort(-means, kind="stable")[:_SHOWN]
        odds = odds_of(values[:, leaders], values.max(axis=1), tolerance)
        lows, highs = np.quantile(values[:, leaders], [(1 - LEVEL) / 2, (1 + LEVEL) / 2], axis=0).tolist()
        wholes = [
            Whole(
                self.names[index] if self.names else index, None, float(means[index]), low, high, own.probability_best
            )
            for index, low, high, own in zip(leaders.tolist(), lows, highs, odds, strict=True)
        ]
        overall = odds[0] if posterior.has_scale else replace(odds[0], expected_loss=np.inf)
        return Choice(everyone[eligible], np.zeros(len(counts), np.bool_), overall, wholes)

    def gain(self, belief: Belief, eligible: Flags, moving: Ints, moves: Moves) -> float:
        if isinstance(self.payoffs, Linear):
            values = self.payoffs(belief.mean) + moves(self._affordable() // 2) @ self.payoffs.weights[moving]
        else:
            shifts = moves(_CALLS // _INNER_DRAWS // 2)
            means = np.tile(belief.mean, (len(shifts), 1))
            means[:, moving] += shifts
            # What would still be in doubt, kept within what the belief allows, since a function may need that.
            possible = draws_of(belief, _CALLS // _INNER_DRAWS)
            doubt = possible[:_INNER_DRAWS] - possible[:_INNER_DRAWS].mean(axis=0)
            is_signed = (possible > 0).all(axis=0) | (possible < 0).all(axis=0)
            near = possible[np.abs(possible).argmin(axis=0), np.arange(len(belief.mean))]
            truths = (np.where(is_signed & ((mean + doubt) * near <= 0), near, mean + doubt) for mean in means)
            values = np.array([self.payoffs(rows).mean(axis=0) for rows in truths])
        return float((values.max(axis=1) - values[:, values.mean(axis=0).argmax()]).mean())

    def prospect(self, is_chosen: bool, has_prior: bool) -> str | None:
        return None

    def doubt(self, is_chosen: bool) -> str:
        return "could still change the decision"

    def _affordable(self) -> int:
        if isinstance(self.payoffs, Linear):
            return min(max(_SIMULATED_VALUES // max(self.payoffs.weights.shape), 200), _MOST_DRAWS)
        return _CALLS
