"""When a guided search is reviewed and refitted: whenever any one test's results have grown by a share."""

import numpy as np

from nextbest.numerics.arrays import Ints
from nextbest.study.schedule import BETWEEN_REVIEWS

_BETWEEN_FITS = 0.2


class Timetable:
    def __init__(self, tests: int) -> None:
        self.results, self._next_review, self._next_fit = np.zeros((3, tests), np.int64)

    def count(self, test: int) -> bool:
        """Count a result, and return whether a review is due."""
        self.results[test] += 1
        return bool(self.results[test] >= self._next_review[test])

    def reschedule(self, refit: bool = False) -> bool:
        """At a review, set the next. Returns whether this one is to refit."""
        self._next_review = self.results + np.maximum(BETWEEN_REVIEWS * self.results, 1).astype(np.int64)
        if refit := refit or bool((self.results >= self._next_fit).any()):
            self._next_fit = self.results + np.maximum(_BETWEEN_FITS * self.results, 1).astype(np.int64)
        return refit

    def pass_over(self, tests: Ints, one_by_one: bool) -> tuple[int, int]:
        """Count results up to the end of `tests`. Returns how many were in at the last fit and review, or 0."""
        # How many results are in when each test has its first, its second and so on, and then one too many.
        places = [np.append(np.flatnonzero(tests == test), len(tests)) + 1 for test in range(len(self.results))]
        fitted = reviewed = 0
        while self.results.sum() < len(tests):
            due = (own[min(next_one, len(own)) - 1] for own, next_one in zip(places, self._next_review, strict=True))
            end = int(min(due)) if one_by_one else len(tests)
            self.results[:] = [own[:-1].searchsorted(end, "right") for own in places]
            if end <= len(tests):
                reviewed = end
                if self.reschedule(refit=not one_by_one):
                    fitted = end
        return fitted, reviewed
