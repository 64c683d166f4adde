"""KN (Kim and Nelson 2001): measure the survivors in rounds, dropping each once another leads it by enough.

For normal outputs it picks the best with the stated confidence whenever the best leads by the tolerance or more.
"""

import numpy as np

from nextbest.numerics.arrays import Floats
from nextbest.stopping.base import Situation, Stop

FIRST_STAGE = 20
MOST_FOR_KN = 10_000  # it keeps a variance for every pair


def h_squared(size: int, confidence: float) -> float:
    return float((2 * (1 - confidence) / (size - 1)) ** (-2 / (FIRST_STAGE - 1)) - 1) * (FIRST_STAGE - 1)


class KimNelson:
    def __init__(self, size: int, confidence: float, tolerance: float) -> None:
        self._confidence, self._tolerance = confidence, tolerance
        self._samples: list[list[float]] = [[] for _ in range(size)]
        self._read = self._rounds = 0
        self._survivors = np.arange(size)
        self._sums = self._reach = np.zeros(0)

    def patience(self) -> float:
        """Until the round is complete."""
        round_ = max(self._rounds + 1, FIRST_STAGE)
        return max(sum(max(round_ - len(self._samples[survivor]), 0) for survivor in self._survivors), 1)

    def review(self, situation: Situation) -> Stop | None:
        history = situation.history
        for entry in range(self._read, history.extent[0]):
            self._samples[history.alternative[entry]].append(history.value[entry])
        self._read = history.extent[0]
        if not self._rounds:
            self._survivors = np.flatnonzero(situation.goal.eligible)
        while len(self._survivors) > 1:
            samples = [self._samples[survivor] for survivor in self._survivors]
            if min(map(len, samples)) < max(self._rounds + 1, FIRST_STAGE):
                situation.need[self._survivors] = 1e15
                return Stop("failures") if situation.barred[self._survivors].any() else None
            if self._rounds:
                self._sums += [own[self._rounds] for own in samples]
                self._rounds += 1
            else:
                self._start(np.array([own[:FIRST_STAGE] for own in samples]))
            self._screen()
        return Stop("confidence", self._survivors)

    def _start(self, first_stage: Floats) -> None:
        covariance = np.cov(first_stage)
        of_differences = np.add.outer(covariance.diagonal(), covariance.diagonal()) - 2 * covariance
        self._reach = h_squared(len(first_stage), self._confidence) * of_differences / (2 * self._tolerance)
        self._sums, self._rounds = first_stage.sum(axis=1), FIRST_STAGE

    def _screen(self) -> None:
        allowed = np.maximum(self._reach - self._rounds * self._tolerance / 2, 0.0)
        keep = (self._sums[:, None] >= self._sums - allowed).all(axis=1)
        if not allowed.any():  # whoever is left is tied, and the paper lets any of them win
            keep = np.arange(len(self._sums)) == self._sums.argmax()
        if not keep.all():
            self._survivors, self._sums = self._survivors[keep], self._sums[keep]
            self._reach = self._reach[np.ix_(keep, keep)]
