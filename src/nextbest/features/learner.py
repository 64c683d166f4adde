"""Keeps a forecast in step with the results, doing the slow work only when someone needs it."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from nextbest.beliefs.base import Belief
from nextbest.features.evidence import Evidence
from nextbest.features.fit import Fit, Tests, fit
from nextbest.features.forecast import Forecast, threads_for
from nextbest.features.model import FeatureModel
from nextbest.features.others import OtherResults
from nextbest.features.trust import trust
from nextbest.numerics.arrays import Floats

_BETWEEN_REVIEWS, _BETWEEN_FITS = 1 / 32, 0.2  # as shares of any one test's results so far


class Learner:
    """What it knows is fixed by `note`, however much later it is asked."""

    def __init__(self, model: FeatureModel) -> None:
        self._model = model
        self.others = OtherResults(model.menu, model.sources)
        self.results, self.next_review, self._next_fit = np.zeros((3, len(model.sources)), np.int64)  # per test

    def reschedule(self, refit: bool = False) -> bool:
        """At a review, set the next. Returns whether this one is to refit."""
        self.next_review = self.results + np.maximum(_BETWEEN_REVIEWS * self.results, 1).astype(np.int64)
        if refit := refit or bool((self.results >= self._next_fit).any()):
            self._next_fit = self.results + np.maximum(_BETWEEN_FITS * self.results, 1).astype(np.int64)
        return refit

    def note(self, belief: Belief, refit: bool) -> None:
        """Take in a belief that has just been refitted without the features."""
        self._own = self._model.sites.evidence(belief)
        self.evidence = self._model.sites.tamed(Evidence.joined([self._own, self.others.evidence()]))
        if refit:
            self._for_fit = self.evidence
        for name in ("forecast", "is_informed", *("_fit", "trust") * refit):
            vars(self).pop(name, None)

    @cached_property
    def _fit(self) -> Fit:
        model = self._model
        with threads_for(0):
            return fit(model.space, Tests(model.sources, model.mean_cost / model.mean_cost[0]), self._for_fit)

    @cached_property
    def forecast(self) -> Forecast:
        with threads_for(len(self.evidence)):
            return Forecast(self._fit, self.evidence)

    @cached_property
    def trust(self) -> Floats:
        return trust(self._fit, self._for_fit)

    @cached_property
    def is_informed(self) -> bool:
        """Whether some source's results differ."""
        evidence = self.evidence
        return any(np.ptp(evidence.value[evidence.source == source]) for source in np.unique(evidence.source))

    def priors(self) -> tuple[Floats, Floats]:
        """Each alternative's mean and variance, given everything but its own results from the main test."""
        return self.forecast.priors(replace(self._own, value=self.evidence.value[: len(self._own)]), self._own.value)

    def noise(self, test: int) -> float:
        """The learnt variance of one result."""
        return float(self._fit.noise[test] * self._fit.unit[self._model.sources[test]] ** 2)

    @property
    def main_noise(self) -> float | None:
        """None unless the main test's noise is learnt together with the features."""
        return self.noise(0) if (self._own.learnt == 0).any() else None
