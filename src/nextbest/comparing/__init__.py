"""Runs policies on the same truths and noise, many times over, and says how they differ."""

from nextbest.comparing.comparison import Comparison
from nextbest.comparing.experiment import compare

__all__ = ["Comparison", "compare"]
