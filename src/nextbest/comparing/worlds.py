"""The truths and the noise of each replication.

Both are addressed, never consumed: a truth by its replication, and an observation by its replication, its alternative
and how many of that alternative came before. So no policy, budget or worker can change what another one meets.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nextbest.numerics.arrays import Floats, Ints
from nextbest.numerics.jit import kernel, record, specialise
from nextbest.numerics.stream import Stream, new_stream

# The shapes of noise. The first three are scaled to a given standard deviation.
NORMAL, HEAVY_TAILED, RARELY_HIGH, BINARY, COUNT, DURATION = range(6)
SHAPE_OF_OUTCOME = {"real": NORMAL, "binary": BINARY, "count": COUNT, "duration": DURATION}
LOGNORMAL_SD = math.sqrt((math.e - 1.0) * math.e)

Maker = Callable[[Floats], Floats | float]
"""Turns uniform draws, a row per replication and a column per alternative, into values that broadcast to them."""


@kernel
def _poisson(stream: Stream, mean: float) -> float:
    """Inversion outwards from the mode, which takes about √mean steps and cannot underflow."""
    if mean <= 0.0:
        return 0.0
    count = low = high = float(math.floor(mean))
    mass = math.exp(count * math.log(mean) - mean - math.lgamma(count + 1.0))
    left, below, above = stream.uniform() - mass, mass * low / mean, mass * mean / (high + 1.0)
    while left > 0.0 and max(above, below) > 1e-18:
        left -= max(above, below)
        if above >= below:
            count = high = high + 1.0
            above *= mean / (high + 1.0)
        else:
            count = low = low - 1.0
            below *= low / mean
    return count


@record
class Worlds(NamedTuple):
    """Consecutive replications, a row each, from the `first`."""

    first: int
    sign: float
    shape: int
    mean: Floats  # in the outcome's own sign
    noise_sd: Floats
    order: Ints  # a shuffle of the alternatives, for a policy's arbitrary choices
    recorded: Floats
    starts: Ints
    shares_rows: bool
    stream: Stream

    def observation_at(self, row: int, alternative: int, index: int) -> float:
        """Oriented so that larger is better."""
        stream, size = self.stream, self.mean.shape[1]
        stream.seek((self.first + row) * size + (0 if self.shares_rows else alternative))
        stream.seek(int(stream.state[0] >> np.uint64(2)) + index)
        value, sd = self.mean[row, alternative], self.noise_sd[row, alternative]
        count = self.starts[alternative + 1] - self.starts[alternative]
        if count:
            value = self.recorded[self.starts[alternative] + int(stream.uniform() * count)]
        elif self.shape == NORMAL:
            value += sd * stream.normal()
        elif self.shape == HEAVY_TAILED:
            value += sd * stream.student(3.0) / math.sqrt(3.0)
        elif self.shape == RARELY_HIGH:
            value += sd * (math.exp(stream.normal()) - math.exp(0.5)) / LOGNORMAL_SD
        elif self.shape == BINARY:
            value = 1.0 if stream.uniform() < value else 0.0
        elif self.shape == COUNT:
            value = _poisson(stream, value)
        else:
            value *= -math.log(stream.uniform())
        return float(self.sign * value)


def sampler(worlds: Worlds, row: int) -> Callable[[int], float]:
    """A function from an alternative's index to its next observation, oriented as the worlds are."""
    observation, taken = specialise(Worlds.observation_at, worlds, 0, 0, 0), [0] * worlds.mean.shape[1]

    def sample(alternative: int) -> float:
        index = taken[alternative]  # refuses what the compiled code would read out of bounds
        taken[alternative] += 1
        return observation(worlds, row, int(alternative) % len(taken), index)

    return sample


@dataclass(frozen=True)
class Scenario:
    """How truths and observations come about, in the outcome's own sign."""

    size: int
    means: Maker
    noise_sd: Maker = lambda uniforms: 0.0
    shape: int = NORMAL
    # Alternative i draws from recorded[starts[i] : starts[i + 1]], unless that is empty.
    recorded: Floats = field(default_factory=lambda: np.zeros(0))
    starts: Ints | None = None
    shares_rows: bool = False  # whether every alternative's r-th draw is from the same place in its record

    @property
    def can_tie(self) -> bool:
        return self.shape in (BINARY, COUNT) or bool(len(self.recorded))

    def worlds(self, seed: int, sign: float, first: int, count: int) -> Worlds:
        bits = np.random.PCG64(seed).advance(3 * self.size * first)
        uniforms = np.random.Generator(bits).random((count, 3, self.size)).clip(min=2.0**-54)
        mean, noise_sd = np.empty((2, count, self.size))
        mean[:], noise_sd[:] = self.means(uniforms[:, 0]), self.noise_sd(uniforms[:, 1])
        return Worlds(
            first=first,
            sign=sign,
            shape=self.shape,
            mean=mean,
            noise_sd=noise_sd,
            order=np.ascontiguousarray(uniforms[:, 2].argsort(axis=1), np.int64),
            recorded=self.recorded,
            starts=np.zeros(self.size + 1, np.int64) if self.starts is None else self.starts,
            shares_rows=self.shares_rows,
            stream=new_stream(derived_seed(seed, 0)),
        )


def derived_seed(seed: int, *purpose: int) -> int:
    return int(np.random.SeedSequence(seed, spawn_key=purpose).generate_state(1, np.uint64)[0]) >> 1


def resampled(size: int, owners: Ints, values: Floats, shares_rows: bool = False) -> Scenario:
    """Each alternative's truth is the average of its values, and an observation is one of them, with replacement."""
    counts = np.bincount(owners, minlength=size)
    means = np.bincount(owners, values, size) / counts
    recorded, starts = values[np.argsort(owners, kind="stable")], np.append(0, counts.cumsum())
    return Scenario(size, lambda uniforms: means, recorded=recorded, starts=starts, shares_rows=shares_rows)
