"""The chance that the features say nothing, and what follows if so.

The kernel's prior expects them to explain most of the differences. That suits a search, but a few dozen results of pure
chance then pass for a pattern, and whole regions are written off unmeasured. So the odds also heed a fit without them.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

from scipy import special

from nextbest.beliefs.base import Belief, Judge
from nextbest.beliefs.marginals import LEAST_CHANCE
from nextbest.features.fit import FEWEST_ROWS
from nextbest.features.learner import Learner
from nextbest.features.model import FeatureModel
from nextbest.goals.contenders import Contenders, contenders_posterior
from nextbest.numerics.arrays import Flags, Floats, Ints

Verdict = TypeVar("Verdict")


@dataclass(frozen=True)
class UselessFeatures:
    model: FeatureModel
    belief: Belief  # to be used up
    learner: Learner
    eligible: Flags

    @cached_property
    def chance(self) -> float:
        """From even odds, by the heights of the two fits' peaks. Their widths differ little."""
        chance = float(special.expit(self._blind.fit.height - self.learner.fit.height))
        return chance if chance > LEAST_CHANCE else 0.0

    def moments(self, alternatives: Ints) -> tuple[Floats, Floats]:
        marginals = self._posterior.marginals
        return marginals.mean[alternatives], marginals.sd[alternatives] ** 2

    def judged_by(self, judge: Judge[Verdict]) -> Verdict:
        return self._posterior.judged_by(judge)

    @cached_property
    def _blind(self) -> Learner:
        return self.learner.without_features()

    @cached_property
    def _posterior(self) -> Contenders:
        self.model.sites.inform(self.belief, *self._blind.priors(), self._blind.main_noise)
        return contenders_posterior(self.model, self.belief, self._blind, self.eligible)


def doubting_posterior(model: FeatureModel, belief: Belief, learner: Learner, eligible: Flags) -> Contenders:
    """Doubt ends once the fits see only samples of the results. The kernel's prior has little say by then."""
    posterior = contenders_posterior(model, belief, learner, eligible)
    if not (model.space.columns and learner.has_scale) or len(learner.evidence) > FEWEST_ROWS:
        return posterior
    rival = UselessFeatures(model, belief, learner, eligible)
    return replace(posterior, marginals=replace(posterior.marginals, rival=rival))
