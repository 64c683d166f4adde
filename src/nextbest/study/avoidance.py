"""Keeps a guided search away from alternatives whose neighbours' trials fail."""

import math

import numpy as np

from nextbest.features.evidence import Evidence
from nextbest.features.failures import log_chances_of_working
from nextbest.features.model import FeatureModel
from nextbest.numerics.arrays import Flags, Floats
from nextbest.study.account import Account
from nextbest.study.display import counted


class Avoidance:
    """Its methods change the goal's `eligible`, and return whether the step must plan again."""

    def __init__(self, model: FeatureModel, account: Account) -> None:
        self._model, self._account = model, account
        self.doomed = np.zeros(model.size, np.bool_)  # not eligible only because their trials are likely to fail
        self.log_chance: Floats = np.zeros(model.size)  # of working, as last assessed

    def assess(self, real: Evidence, eligible: Flags, is_open: Flags) -> bool:
        """Take out of the running what is likelier than not to fail, given the results of real tests."""
        model = self._model
        failures = self._account.failed[model.sources == 0].sum(axis=0)
        if not (failures.any() and len(real) and model.space.columns):
            return False
        results = np.bincount(real.alternative, real.repeats + 1, model.size).astype(np.int64)
        self.log_chance = log_chances_of_working(model, results, failures)
        self.pardon(eligible, is_open)
        self.doomed = (self.log_chance < math.log(0.5)) & eligible
        eligible[self.doomed] = False
        return True

    def pardon(self, eligible: Flags, is_open: Flags) -> bool:
        """Put the doomed back in the running, unless they have been barred since."""
        had_any = bool(self.doomed.any())
        eligible |= self.doomed & is_open
        self.doomed[:] = False
        return had_any

    def notes(self) -> list[str]:
        doomed = int(self.doomed.sum())
        return [f"Left out, because trials of similar ones failed: {counted(doomed, 'alternative')}."] if doomed else []
