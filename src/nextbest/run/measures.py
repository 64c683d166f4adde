"""Measures: picklable callables that take an alternative and a seed, and return a value."""

from collections.abc import Callable
from contextlib import suppress
from inspect import signature
from typing import Any

from nextbest.errors import InputError
from nextbest.run.command import Command
from nextbest.run.loading import LoadedFunction, load_function
from nextbest.run.outcomes import Measure, Outcome, attempt
from nextbest.run.streams import stream

__all__ = ["Command", "Measure", "Outcome", "Simulation", "SimulationWithTests", "attempt", "load_function"]


class Simulation:
    """Measures with `simulate(alternative, rng)`, where `rng` behaves as `np.random.default_rng(seed)`."""

    def __init__(self, simulate: Callable[..., object]) -> None:
        self.simulate = simulate

    def __call__(self, alternative: Any, seed: int) -> object:
        return self.simulate(alternative, stream(seed))


class SimulationWithTests(Simulation):
    """Measures a pair of an alternative and a test's name, with `simulate(alternative, rng, test)`."""

    def __init__(self, simulate: Callable[..., object]) -> None:
        super().__init__(simulate)
        try:
            with suppress(ValueError):  # some compiled functions have no signature
                function = simulate.load() if isinstance(simulate, LoadedFunction) else simulate
                signature(function).bind("alternative", "rng", "test")
        except TypeError:
            raise InputError("With tests, the function takes the test's name too: (alternative, rng, test).") from None

    def __call__(self, alternative: Any, seed: int) -> object:
        return self.simulate(alternative[0], stream(seed), alternative[1])
