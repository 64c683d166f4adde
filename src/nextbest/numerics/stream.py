"""Random numbers for kernels.

Handing NumPy's generator to compiled code costs more than a decision does. This one (SplitMix64) is a single word,
and can be set from a seed and a position at no cost, so that a decision never depends on how it was reached.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nextbest.numerics.jit import kernel, record

_STEP = np.uint64(0x9E3779B97F4A7C15)


@kernel
def _mix(word: np.uint64) -> np.uint64:
    word = np.multiply(word ^ (word >> np.uint64(30)), np.uint64(0xBF58476D1CE4E5B9))
    word = np.multiply(word ^ (word >> np.uint64(27)), np.uint64(0x94D049BB133111EB))
    return np.uint64(word ^ (word >> np.uint64(31)))


@record
class Stream(NamedTuple):
    seed: int
    state: NDArray[np.uint64]

    def seek(self, position: int) -> None:
        self.state[0] = _mix(np.add(_mix(np.uint64(self.seed)), np.uint64(position)))

    def uniform(self) -> float:
        """A draw from the open interval (0, 1)."""
        self.state[0] = np.add(self.state[0], _STEP)
        return (float(_mix(self.state[0]) >> np.uint64(12)) + 0.5) / 2.0**52

    def normal(self) -> float:
        return math.sqrt(-2.0 * math.log(self.uniform())) * math.cos(2.0 * math.pi * self.uniform())

    def gamma(self, shape: float) -> float:
        """Marsaglia and Tsang's method, with unit rate."""
        boost = self.uniform() ** (1.0 / shape) if shape < 1.0 else 1.0
        centre = shape - 1.0 / 3.0 + (1.0 if shape < 1.0 else 0.0)
        while True:
            z = self.normal()
            cube = (1.0 + z / math.sqrt(9.0 * centre)) ** 3
            if cube > 0.0 and math.log(self.uniform()) < 0.5 * z * z + centre * (1.0 - cube + math.log(cube)):
                return max(float(boost * centre * cube), 1e-300)

    def student(self, dof: float) -> float:
        return self.normal() if math.isinf(dof) else self.normal() * math.sqrt(0.5 * dof / self.gamma(0.5 * dof))


def new_stream(seed: int) -> Stream:
    return Stream(seed, np.zeros(1, np.uint64))
