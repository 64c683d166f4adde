"""Laplace's approximation to a density of one variable."""

import math
from typing import Protocol

from nextbest.numerics.jit import kernel

_LIMIT = 15.0


class Curve(Protocol):
    def height(self, at: float) -> float: ...


@kernel
def climb(curve: Curve, start: float) -> tuple[float, float]:
    """Return the peak of a log density nearest to `start`, within 15 of it, and the standard deviation it implies.

    Parabolas through three points, not a line search to convergence: the answer is then a smooth function of the
    data, and rounding errors in the data cannot move it.
    """
    at, step, sd = start, 1.0, 1.0
    for _ in range(2):
        left, middle, right = curve.height(at - step), curve.height(at), curve.height(at + step)
        while max(left, right) > middle and abs(at - start) < _LIMIT:
            if right > left:
                at += step
                left, middle, right = middle, right, curve.height(at + step)
            else:
                at -= step
                left, middle, right = curve.height(at - step), left, middle
        bend = 2.0 * middle - left - right
        if not bend > 0.0 or abs(at - start) >= _LIMIT:
            break
        at += 0.5 * step * (right - left) / bend
        sd = step / math.sqrt(bend)
        step = 0.25
    return at, min(sd, 2.0)
