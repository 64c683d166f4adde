"""The prior covariance of alternatives' true values: joint effects + main effects + a part of each one's own.

Joint effects are a Matérn 5/2 function of the weighted sum of the terms' distances, so they fade as soon as any term
that matters differs. Main effects add up term by term: a level's effect, as in Free and Wilson's model, a line and a
curve along a number, or the similarity of two fingerprints.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from nextbest.features.fingerprints import Panel
from nextbest.features.space import Space
from nextbest.numerics.arrays import Floats, Ints

CURVE_SHARE = 0.3  # of a number's main effect


@dataclass(frozen=True)
class Kernel:
    space: Space
    relevance: Floats  # per term: its weight in the distance
    main: Floats  # per term: the variance of its main effect
    joint: float
    own: float

    def main_effects(self, coordinates: Floats) -> Floats:
        """Coordinates whose inner product is the numeric terms' main effects."""
        sd = np.sqrt(self.main[self.space.term_of_axis] * self.space.share_of_axis).astype(coordinates.dtype)
        return np.hstack(
            [coordinates * (sd * (1 - CURVE_SHARE) ** 0.5), self.space.curves(coordinates) * (sd * CURVE_SHARE**0.5)]
        )

    def variance(self, alternatives: Ints, dtype: DTypeLike = float) -> Floats:
        effects = self.main_effects(self.space.coordinates(alternatives, dtype))
        return np.asarray(
            np.einsum("ij,ij->i", effects, effects) + self.main[len(self.space.numbers) :].sum() + self.joint + self.own
        )


class Likeness:
    """The similarity of any alternatives to some fixed ones, under each categorical and each fingerprint term."""

    def __init__(self, space: Space, fixed: Ints) -> None:
        self._space = space
        self._codes = [term.codes[fixed] for term in space.levels]
        self._panels = [Panel(term.prints, term.codes[fixed]) for term in space.fragments]

    def __call__(self, alternatives: Ints) -> list[Floats]:
        same = [
            term.codes[alternatives, None] == codes for term, codes in zip(self._space.levels, self._codes, strict=True)
        ]
        return same + [
            panel.similarity(term.codes[alternatives])
            for term, panel in zip(self._space.fragments, self._panels, strict=True)
        ]


class Against:
    """The covariance of any alternatives with some fixed ones."""

    def __init__(self, kernel: Kernel, fixed: Ints, dtype: DTypeLike = float) -> None:
        space = kernel.space
        self._kernel, self._fixed, self._likeness, self._dtype = kernel, fixed, Likeness(space, fixed), dtype
        self._is_fixed = np.zeros(space.size, np.bool_)
        self._is_fixed[fixed] = True
        self._stretch = np.sqrt(kernel.relevance[space.term_of_axis] * space.share_of_axis).astype(dtype)
        coordinates = space.coordinates(fixed, dtype)
        self._effects, stretched = kernel.main_effects(coordinates).T, coordinates * self._stretch
        half = (stretched**2).sum(axis=1) / 2 + float(kernel.relevance[len(space.numbers) :].sum())
        self._distances = np.vstack([-stretched.T, np.ones_like(half), half])

    def __call__(self, alternatives: Ints) -> Floats:
        """One row per alternative given."""
        kernel, first = self._kernel, len(self._kernel.space.numbers)
        coordinates = kernel.space.coordinates(alternatives, self._dtype)
        stretched = coordinates * self._stretch
        half = (stretched**2).sum(axis=1) / 2
        distance = np.vstack([stretched.T, half, np.ones_like(half)]).T @ self._distances
        covariance: Floats = kernel.main_effects(coordinates) @ self._effects
        for term, alike in enumerate(self._likeness(alternatives), first):
            distance -= np.multiply(kernel.relevance[term], alike, dtype=self._dtype)
            covariance += np.multiply(kernel.main[term], alike, dtype=self._dtype)
        joint = matern(distance)[0]
        joint *= float(kernel.joint)
        covariance += joint
        rows = np.flatnonzero(self._is_fixed[alternatives])
        covariance[rows] += kernel.own * (alternatives[rows, None] == self._fixed)
        return covariance


def matern(distance: Floats) -> tuple[Floats, Floats, Floats]:
    """Use up a squared distance. Returns the correlation, then r and exp(−r), of which its slope is made."""
    np.abs(distance, out=distance)  # rounding can take a distance of 0 below it
    distance *= 5
    root = np.sqrt(distance)
    fading = np.exp(-root)
    distance *= 1 / 3
    distance += root
    distance += 1
    distance *= fading
    return distance, root, fading
