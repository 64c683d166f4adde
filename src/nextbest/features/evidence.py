"""The results so far, averaged for each alternative and test."""

from dataclasses import dataclass, fields, replace

import numpy as np

from nextbest.numerics.arrays import Flags, Floats, Ints

_LEAST_ERROR = 1e-6  # in units of the results' variance, so that every matrix can be factorised
STATED = -1  # in place of a test whose noise is learnt: the row's error is known


@dataclass(frozen=True, eq=False)
class Evidence:
    """One row per average. Its error has the variance `error`, times the noise of the test `learnt` if there is one.

    Source 0 is the real outcome, whichever test measured it, and each proxy is a further source.
    """

    alternative: Ints
    source: Ints
    learnt: Ints
    value: Floats
    error: Floats
    repeats: Floats  # results beyond the first
    squares: Floats  # their squared deviations from the average, on the scale of `error`

    def __len__(self) -> int:
        return len(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Evidence) and all(map(np.array_equal, vars(self).values(), vars(other).values()))

    def take(self, rows: Ints | Flags) -> "Evidence":
        return Evidence(*(getattr(self, part.name)[rows] for part in fields(self)))

    def sample(self, most: int) -> "Evidence":
        """Whole alternatives at random, those with a result of the real outcome first."""
        if len(self) <= most:
            return self
        luck = np.random.default_rng(0).random(int(self.alternative.max()) + 1)
        luck[self.alternative[self.source == 0]] -= 1
        return self.take(np.argsort(luck[self.alternative], kind="stable")[:most])

    @classmethod
    def joined(cls, parts: "list[Evidence]") -> "Evidence":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def in_units(self, centre: Floats, unit: Floats) -> "Evidence":
        """Each source has its own centre and unit."""
        scale = unit[self.source]
        error = np.where(self.learnt == STATED, self.error / scale**2, self.error)
        return replace(
            self, value=(self.value - centre[self.source]) / scale, error=error, squares=self.squares / scale**2
        )

    def errors(self, noise: Floats) -> Floats:
        """The variance of each row's error, given each test's noise."""
        return np.asarray(self.error * np.append(noise, 1.0)[self.learnt] + _LEAST_ERROR)
