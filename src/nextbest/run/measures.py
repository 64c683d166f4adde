"""Measures: picklable callables that take an alternative and a seed, and return a value."""

from collections.abc import Callable
from typing import Any

from numpy.random import Generator

from nextbest.run.command import Command
from nextbest.run.loading import load_function
from nextbest.run.outcomes import Measure, Outcome, attempt
from nextbest.run.streams import stream

__all__ = ["Command", "Measure", "Outcome", "Simulation", "attempt", "load_function"]


class Simulation:
    """Measures with `simulate(alternative, rng)`, where `rng` behaves as `np.random.default_rng(seed)`."""

    def __init__(self, simulate: Callable[[Any, Generator], object]) -> None:
        self.simulate = simulate

    def __call__(self, alternative: Any, seed: int) -> object:
        return self.simulate(alternative, stream(seed))
