"""Puts a real search into any belief, however sharp, and asks its policy what it would measure there."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from nextbest.auditing.setting import Setting
from nextbest.auditing.stakes import stakes_of
from nextbest.beliefs.conjugate import Conjugate
from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.jit import specialise
from nextbest.policies.custom import Custom
from nextbest.study.step import ASK, PLAN, RELEASE, WAIT, Step


@dataclass(frozen=True)
class Probe:
    """A belief, as the results that lead to it. A *rung* multiplies the counts of the stuck alternatives."""

    count: Floats
    average: Floats  # in the outcome's own sign
    spread: Floats  # the sample sd, where the outcome leaves it free
    stuck: Flags
    focus: int  # an alternative that is not stuck, and is close enough to changing the decision to matter

    @property
    def is_prior(self) -> bool:
        """Whether it stands for a prior of the user's, in which the stuck are known from the start."""
        return not self.count[self.focus]

    def with_focus(self, **values: float | Floats) -> "Probe":
        changed = {name: getattr(self, name).copy() for name in values}
        for name, value in values.items():
            changed[name][self.focus] = value
        return replace(self, **changed)


@dataclass
class Casebook:
    """What has been seen of a policy, over all the benches of an audit."""

    rungs: tuple[float, float, float]  # all so high that the stuck are as good as known
    beliefs: int = 0
    violations: int = 0
    is_random: bool = False


class Bench:
    """What the search learns from all alternatives together is learnt once, from a few typical results."""

    def __init__(self, setting: Setting, casebook: Casebook) -> None:
        self.setting, self.casebook, self.top = setting, casebook, casebook.rungs[-1]
        family, size = setting.family, len(setting.centre)
        averages = family.clip(setting.centre + setting.noise_sd * np.linspace(-0.8, 0.8, size))
        self.known = setting.search([[]] * size).belief.variance == 0
        search = setting.search([family.results(10, *each) for each in zip(averages, setting.noise_sd, strict=True)])
        self.belief, self.goal, self._search = search.belief, search.goal, search
        self._custom = setting.plan.policy.function and Custom(setting.plan.policy.function, setting.plan.model)
        self._run = specialise(Step.run, search.step, search.history, 0, ASK, 0, 0.0, 1)
        self._reserve = specialise(type(self.belief).reserve, self.belief, 0, 0.0)
        self.stakes = stakes_of(setting, search)
        self._tally_sign = np.sign(self.belief.tally.average @ averages)
        self._asked = 0

    def place(self, probe: Probe, rung: float) -> None:
        belief, tally, family = self.belief, self.belief.tally, self.setting.family
        count = np.where(probe.stuck, rung * probe.count, probe.count)
        spread = family.noise_sd(probe.average) if family.lowest > -math.inf else probe.spread
        tally.taken[:] = tally.observed[:] = count
        tally.average[:] = self._tally_sign * probe.average
        tally.squares[:] = count * spread**2
        if isinstance(belief, Conjugate):
            belief.sums[:] = count * probe.average
        for alternative in range(len(count)):
            self._reserve(belief, alternative, 0.0)  # which works its posterior out afresh
        self._act(PLAN, 0)

    def choice(self) -> int:
        """What the policy measures in the belief last placed, with fresh random numbers."""
        self._asked += 1
        if self._custom:
            self._act(WAIT, self._asked)
            return self._custom.choose(self.belief, self.goal, self._search.step.turn)
        return self._act(RELEASE, self._act(ASK, self._asked))

    def leaves(self, probe: Probe, rung: float, draws: int = 1) -> bool:
        """Whether the policy measures something that is not stuck, in any of that many tries."""
        self.place(probe, rung)
        first = choice = self.choice()
        for _ in range(draws - 1):
            if not probe.stuck[choice]:
                break
            choice = self.choice()
            self.casebook.is_random |= choice != first
        return not probe.stuck[choice]

    def gap(self, alternative: int) -> float:
        """How many of its standard deviations a mean is above the value at which the decision changes."""
        sd = math.sqrt(self.belief.variance[alternative])
        return float(self.belief.mean[alternative] - self.stakes.bar(alternative)) / sd if sd else math.inf

    def line(self, probe: Probe) -> Callable[[float], Probe] | None:
        """The probes that differ only in the focus's average, by about its gap. None if no average would matter."""
        belief, focus, sign, family = self.belief, probe.focus, self.setting.sign, self.setting.family
        for _ in range(2):  # the sd may depend on the mean, so look again from near the bar, though not from a tie
            self.place(probe, self.top)
            gap, variance = self.gap(focus), belief.variance[focus]
            if not math.isfinite(gap):
                return None
            weight = min(max(probe.count[focus] * variance / belief.noise[focus], 1e-3), 1.0)
            step = sign * math.sqrt(variance) / weight
            level = probe.average[focus] - gap * step
            probe = probe.with_focus(average=family.clip(level + 0.1 * step))
        return lambda gap: probe.with_focus(average=family.clip(level + gap * step))

    def _act(self, action: int, subject: int) -> int:
        search = self._search
        return self._run(search.step, search.history, search.observed, action, subject, math.inf, 1)
