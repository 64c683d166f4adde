"""Where the later regret is tabulated, and the basis in which its expectation is a product.

The expectation over the next mean is a heat flow. The regret has a narrow bump at a mean of 0 and long tails, so the
means are spaced unevenly, and the eigenvectors of the Laplacian on those nodes take the place of cosines.
"""

import math
from typing import NamedTuple

import numpy as np

from nextbest.numerics.arrays import Floats, Ints
from nextbest.numerics.jit import kernel, record

LOG_PRECISION_STEP = 0.25
TOP_PRECISION = 1e5


@record
class Grid(NamedTuple):
    """The nodes for one pair of bounds. If those are symmetric, only means and inputs from 0 up are held."""

    low: float
    high: float
    means: Floats
    precisions: Floats
    inputs: Floats
    rates: Floats  # each mode decays by exp(−rate × variance of the next mean)
    modes: Floats  # (mean, mode)
    projection: Floats  # (mean, mode): values at the nodes, times this, are the modes' amplitudes


class _Cluster(NamedTuple):
    """Nodes `step × scale` apart at `centre`, in geometric steps beyond `scale`, and 4 times sparser beyond `far`."""

    centre: float
    scale: float
    far: float
    step: float

    def count_to(self, x: Floats) -> Floats:
        distance = x - self.centre
        return (np.arcsinh(distance / self.scale) - 0.75 * np.arcsinh(distance / self.far)) / self.step


def make_grid(low: float, high: float) -> Grid:
    """Lay out the nodes. They do not depend on the horizon, so a short table is the start of a long one."""
    even = low == -high
    reach = min(1.0, max(-low, high))  # small inputs teach slowly, which stretches every scale of belief
    limit = 1e4 * max(1 / reach, low / 10, -high / 10)
    clusters = [_Cluster(0.0, 0.15 * max(1.0, 0.01 / reach), 20 / reach, 0.092 if even else 0.12)]
    for edge in (low, high):
        if 0.1 < abs(edge) < 1e3:
            scale = 0.3 / max(1.0, abs(edge))
            clusters.append(_Cluster(edge, scale, 3 * scale, 0.25))
    if even:
        means = _nodes(clusters, 0.0, limit)
    else:
        means = np.concatenate([_nodes(clusters, -limit, 0.0)[:-1], _nodes(clusters, 0.0, limit)])
    inputs = _nodes([_Cluster(0.0, 0.25 * reach, 40.0, 0.19)], 0.0 if even else max(low, -limit), min(high, limit))
    rows = math.ceil(math.log(TOP_PRECISION / (0.01 * reach**2)) / LOG_PRECISION_STEP)
    precisions = TOP_PRECISION * np.exp(LOG_PRECISION_STEP * np.arange(-rows, 1))
    return Grid(low, high, means, precisions, inputs, *_heat_modes(means))


def kept_periods(horizon: int) -> Ints:
    """The numbers of periods left whose layers are kept: the regret is smooth enough to interpolate between them."""
    periods = [1, 2]
    while periods[-1] < horizon:
        periods.append(periods[-1] + max(1, periods[-1] // 12))
    return np.array(periods, dtype=np.int64)


def _nodes(clusters: list[_Cluster], start: float, stop: float) -> Floats:
    def count_to(x: Floats) -> Floats:
        return np.asarray(sum(cluster.count_to(x) for cluster in clusters))

    first, last = count_to(np.array([start, stop]))
    targets = np.linspace(first, last, max(8, math.ceil(last - first)) + 1)
    below, above = np.full_like(targets, start), np.full_like(targets, stop)
    for _ in range(80):
        middle = (below + above) / 2
        short = count_to(middle) < targets
        below, above = np.where(short, middle, below), np.where(short, above, middle)
    above[0], above[-1] = start, stop
    return above


def _heat_modes(nodes: Floats) -> tuple[Floats, Floats, Floats]:
    """Diagonalise the finite-volume Laplacian with reflecting ends, slowest mode first."""
    gaps = np.diff(nodes)
    root_mass = np.sqrt((np.append(gaps, 0.0) + np.append(0.0, gaps)) / 2)
    # The rates span over twelve decades. Singular values of the gradient keep the small ones accurate.
    gradient = np.diff(np.eye(len(nodes)), axis=0) / np.sqrt(gaps)[:, None] / root_mass
    _, singular, rows = np.linalg.svd(gradient)
    vectors = np.ascontiguousarray(rows[::-1].T)
    return np.append(0.0, singular[::-1] ** 2 / 2), vectors / root_mass[:, None], vectors * root_mass[:, None]


@kernel
def precision_stencil(precisions: Floats, precision: float) -> tuple[int, float, float, float, float]:
    """The first of four rows, and their weights, that interpolate the later regret at a precision.

    Off the grid the regret takes its limits: constant as the belief gets vague, and falling as 1/p as it gets sharp.
    """
    last = len(precisions) - 1
    if precision >= precisions[last]:
        return last - 3, 0.0, 0.0, 0.0, precisions[last] / precision
    position = max(math.log(precision / precisions[0]) / LOG_PRECISION_STEP, 0.0)
    row = min(max(int(position) - 1, 0), last - 3)
    a = position - row
    b, c, d = a - 1.0, a - 2.0, a - 3.0
    return row, -b * c * d / 6.0, a * c * d / 2.0, -a * b * d / 2.0, a * b * c / 6.0
