"""Adjust a live process so that the total output over a horizon is as large as it can be."""

from nextbest.tuning.history import Period
from nextbest.tuning.result import Curve, TuningResult, ValueFunction
from nextbest.tuning.tuner import Tuner

__all__ = ["Curve", "Period", "Tuner", "TuningResult", "ValueFunction"]
