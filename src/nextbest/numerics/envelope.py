"""The upper envelope of lines, and its generalisation to the sum of the highest few."""

import math

from nextbest.numerics.arrays import Flags, Floats
from nextbest.numerics.jit import kernel
from nextbest.numerics.special import log_add, log_normal_loss

_NEGLIGIBLE = 36.0  # in logarithms: below the precision of the sum


@kernel
def log_half_gain(height: Floats, slope: Floats, inside: Flags, pivot: int, direction: float) -> float:
    """Sum the kinks, on one side of z = 0, of the total of the highest lines `height + slope·z`.

    `inside` marks the highest lines at 0, of which `pivot` is the lowest; it is overwritten. The total is convex and
    piecewise linear, so its expected rise under a normal z is Σ (change of slope)·L(|kink|) over both sides. The walk
    follows the lowest inside line outwards, and needs no sorting.
    """
    total = -math.inf
    reach = 0.0
    for line in range(len(slope)):
        reach += 2.0 * abs(slope[line])
    while True:
        crossing, steepest, other = math.inf, 0.0, pivot
        for line in range(len(height)):
            closing = direction * (slope[line] - slope[pivot])
            if closing < 0.0 if inside[line] else closing > 0.0:
                at = max((height[pivot] - height[line]) / closing, 0.0)
                if at < crossing or (at == crossing and abs(closing) > steepest):
                    crossing, steepest, other = at, abs(closing), line
        if math.isinf(crossing):
            return total
        loss = log_normal_loss(crossing)
        if loss + math.log(reach) < total - _NEGLIGIBLE:
            return total
        if not inside[other]:
            total = log_add(total, math.log(steepest) + loss)
            inside[pivot], inside[other] = False, True
        pivot = other
