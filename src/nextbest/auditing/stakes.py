"""The two things that an audit asks of a goal: where one mean changes the decision, and what knowing it is worth."""

import math
from collections.abc import Callable
from typing import Protocol

import numpy as np

from nextbest.auditing.setting import Setting
from nextbest.goals.decision_aim import DecisionAim, Linear
from nextbest.numerics.arrays import Floats
from nextbest.numerics.jit import specialise
from nextbest.study.search import Search

_REACHES = (0.5 * 2.0 ** np.arange(8)).tolist()  # in sds of the noise
_HALVINGS = 12
_SURPRISES = np.linspace(-7.0, 7.0, 141)
_WEIGHTS = np.exp(-0.5 * _SURPRISES**2) / np.exp(-0.5 * _SURPRISES**2).sum()


class Stakes(Protocol):
    """Both are about the search's belief as it stands."""

    def bar(self, alternative: int) -> float:
        """The nearest mean at which the decision changes. Infinite if there is none."""

    def worth(self, alternative: int) -> float:
        """What knowing this one true value would add to the decision."""


class _AskedOfGoal:
    def __init__(self, setting: Setting, search: Search) -> None:
        self._belief, self._goal, self._endless = search.belief, search.goal, setting.family.endless
        self._bar = specialise(type(search.goal).bar, search.goal, 0)

    def bar(self, alternative: int) -> float:
        return self._bar(self._goal, alternative)

    def worth(self, alternative: int) -> float:
        return math.exp(self._goal.log_gain_of(self._belief, alternative, self._endless))


class _FoundByTrying:
    """For payoffs that are any function. The other alternatives are held at their means."""

    def __init__(self, setting: Setting, search: Search, payoffs: Callable[[Floats], Floats]) -> None:
        self._setting, self._belief, self._payoffs = setting, search.belief, payoffs

    def bar(self, alternative: int) -> float:
        def decision(shift: float) -> int:
            return int(self._shifted(alternative, np.array([shift])).argmax())

        now, unit = decision(0.0), self._setting.noise_sd[alternative]
        shifts = (side * reach * unit for reach in _REACHES for side in (-1, 1))
        near, far = 0.0, next((shift for shift in shifts if decision(shift) != now), math.inf)
        for _ in range(_HALVINGS if far < math.inf else 0):
            middle = (near + far) / 2
            near, far = (middle, far) if decision(middle) == now else (near, middle)
        return float(self._belief.mean[alternative] + far)

    def worth(self, alternative: int) -> float:
        payoffs = self._shifted(alternative, math.sqrt(self._belief.variance[alternative]) * _SURPRISES)
        return float(_WEIGHTS @ (payoffs.max(axis=1) - payoffs[:, (_WEIGHTS @ payoffs).argmax()]))

    def _shifted(self, alternative: int, shifts: Floats) -> Floats:
        truths, sign = np.tile(self._belief.mean, (len(shifts), 1)), self._setting.sign
        truths[:, alternative] += shifts
        return self._payoffs(sign * self._setting.family.clip(sign * truths))


def stakes_of(setting: Setting, search: Search) -> Stakes:
    aim = setting.plan.aim
    if isinstance(aim, DecisionAim) and not isinstance(aim.payoffs, Linear):
        return _FoundByTrying(setting, search, aim.payoffs)
    return _AskedOfGoal(setting, search)
