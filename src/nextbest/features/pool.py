"""The joint belief about the alternatives worth a close look, narrowed by trials whose results it has not seen."""

import numpy as np

from nextbest.features.forecast import Forecast
from nextbest.numerics.arrays import Floats, Ints

MOST_TRIALS = 1024  # beyond these, a trial narrows only its own alternative


class Pool:
    """Members are known by their positions in `members`. Each source is in its own units, as the user gave them."""

    def __init__(self, forecast: Forecast, members: Ints) -> None:
        self.members, self._conditioned = members, forecast.conditioned
        self._unit = np.outer(forecast.fit.unit, np.ones(len(members)))  # a row for each source
        self._unit[0] = forecast.stretch(members)
        self._points = [forecast.points(members, source) for source in range(len(self._unit))]
        paired, real = self._conditioned.paired, self._points[0]
        self.variance = np.array([paired(points, points) for points in self._points]) * self._unit**2
        self.with_real = np.array([paired(real, points) for points in self._points]) * self._unit * self._unit[0]
        self.trials = 0
        self._moves = np.empty((len(self._unit), 8, len(members)))

    def position(self, alternative: int) -> int | None:
        position = int(np.searchsorted(self.members, alternative))
        return position if position < len(self.members) and self.members[position] == alternative else None

    def moves(self, source: int = 0) -> Floats:
        """One row per trial: how far each mean will move per standard deviation of its result's surprise."""
        return np.asarray(self._moves[source, : self.trials])

    def covariance(self, source: int, few: Ints, other: int, many: Ints | None = None) -> Floats:
        """A row for each of the `few` under `source`, and a column for each of the `many`, or all, under `other`."""
        points = self._points[other] if many is None else self._points[other].take(many)
        before = self._conditioned.covariance(points, self._points[source].take(few)).T
        moves = self.moves(other) if many is None else self.moves(other)[:, many]
        before *= self._unit[source, few, None] * (self._unit[other] if many is None else self._unit[other, many])
        return np.asarray(before - self.moves(source)[:, few].T @ moves)

    def expect(self, position: int, source: int, noise: float) -> None:
        """Narrow the belief as a result would, without moving its means."""
        sd = np.sqrt(max(self.variance[source, position], 0.0) + noise + 1e-6 * self._unit[source, position] ** 2)
        moves = np.zeros(self.variance.shape)
        if self.trials < MOST_TRIALS:
            moves[:] = [self.covariance(source, np.array([position]), other)[0] for other in range(len(moves))]
            if self.trials == self._moves.shape[1]:
                self._moves = np.concatenate([self._moves, np.empty_like(self._moves)], axis=1)
            self._moves[:, self.trials] = moves / sd
            self.trials += 1
        else:
            moves[[0, source], position] = self.with_real[source, position], self.variance[source, position]
        self.variance -= (moves / sd) ** 2
        self.with_real -= moves * moves[0] / sd**2
