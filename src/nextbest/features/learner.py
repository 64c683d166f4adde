"""Keeps a forecast in step with the results, doing the slow work only when someone needs it."""

from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from nextbest.beliefs.base import Belief
from nextbest.features.evidence import Evidence
from nextbest.features.fit import Fit, Tests, fit
from nextbest.features.forecast import Forecast, threads_for
from nextbest.features.model import FeatureModel
from nextbest.features.others import OtherResults
from nextbest.features.space import Space
from nextbest.features.taming import Taming
from nextbest.features.trust import trust
from nextbest.numerics.arrays import Floats


class Learner:
    """What it knows is fixed by `note`, however much later it is asked."""

    def __init__(self, model: FeatureModel, places: int, floor: float) -> None:
        self._model, self._places, self._floor = model, places, floor
        self.others = OtherResults(model.menu, model.sources)

    def note(self, belief: Belief, refit: bool) -> None:
        """Take in a belief that has just been refitted without the features."""
        self._own = self._model.sites.evidence(belief)
        rows = Evidence.joined([self._own, self.others.evidence()])
        is_real = rows.source == 0
        self.taming = Taming.of(rows.value[is_real & self._model.sites.has_penalties], self._places, self._floor)
        self.evidence = replace(rows, value=np.where(is_real, self.taming.tamed(rows.value), rows.value))
        self.real = self.evidence.take(is_real)
        if refit:
            self._for_fit = self.evidence
        self._forget(refit)

    def without_features(self) -> "Learner":
        """One that has noted the same results, and sees nothing alike in any two alternatives."""
        blind = copy(self)
        blind._model = replace(self._model, space=Space(self._model.size), latest={})
        blind._forget(True)
        return blind

    def _forget(self, refit: bool) -> None:
        for name in ("forecast", "is_informed", *("fit", "trust") * refit):
            vars(self).pop(name, None)

    @cached_property
    def fit(self) -> Fit:
        model = self._model
        tests = Tests(model.sources, model.mean_cost / model.mean_cost[0])
        with threads_for(0):
            return model.recalled("fit", self._for_fit, lambda: fit(model.space, tests, self._for_fit))

    @cached_property
    def forecast(self) -> Forecast:
        with threads_for(len(self.evidence)):
            return self._model.recalled(
                "forecast",
                (self._for_fit, self.evidence),
                lambda: Forecast(self.fit, self.evidence, self._model.sites.link),
            )

    @cached_property
    def trust(self) -> Floats:
        return trust(self.fit, self._for_fit)

    @cached_property
    def is_informed(self) -> bool:
        """Whether some source's results differ."""
        evidence = self.evidence
        return any(np.ptp(evidence.value[evidence.source == source]) for source in np.unique(evidence.source))

    @property
    def has_scale(self) -> bool:
        """Whether results of the real outcome differ."""
        return bool(len(self.real) and np.ptp(self.real.value))

    def priors(self) -> tuple[Floats, Floats]:
        """Each alternative's mean and variance, given everything but its own results from the main test."""
        return self.forecast.priors(replace(self._own, value=self.evidence.value[: len(self._own)]), self._own.value)

    def noise(self, test: int) -> float:
        """The learnt variance of one result."""
        return float(self.fit.noise[test] * self.fit.unit[self._model.sources[test]] ** 2)

    @property
    def main_noise(self) -> float | None:
        """None unless the main test's noise is learnt together with the features."""
        return self.noise(0) if (self._own.learnt == 0).any() or not len(self._own) else None
