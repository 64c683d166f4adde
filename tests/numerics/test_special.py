import math

import mpmath
import numpy as np
import pytest
from scipy import special, stats

from nextbest.numerics.special import log_incomplete_beta, log_loss, student_cdf
from nextbest.numerics.stream import new_stream
from nextbest.numerics.tree import NOBODY, empty_tree


@pytest.mark.parametrize(
    ("z", "dof", "expected"),
    [
        (1, math.inf, -2.485121),
        (10, math.inf, -55.553122),
        (40, math.inf, -808.298568),
        (1000, math.inf, -500014.734452),
        (1, 4, -1.767143),
        (40, 4, -11.069136),
        (1000, 500, -1903.681430),
    ],
)
def test_log_loss_matches_the_reference_values(z, dof, expected):
    assert log_loss(float(z), float(dof)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("dof", [2, 3.7, 39, 41, 1e4])
@pytest.mark.parametrize("z", [0, 0.4, 1.7, 5, 11.99, 12.01, 300])
def test_log_loss_matches_high_precision(z, dof):
    with mpmath.workdps(60):
        z, dof = mpmath.mpf(z), mpmath.mpf(dof)
        density = (1 + z**2 / dof) ** (-(dof + 1) / 2) / mpmath.sqrt(dof) / mpmath.beta(dof / 2, 0.5)
        tail = mpmath.betainc(dof / 2, 0.5, 0, dof / (dof + z**2), regularized=True) / 2
        expected = float(mpmath.log((dof + z**2) / (dof - 1) * density - z * tail))
    assert log_loss(float(z), float(dof)) == pytest.approx(expected, rel=1e-9, abs=1e-9)


def test_an_overflowing_gap_has_no_gain():
    assert log_loss(1e200, 5.0) == log_loss(math.inf, math.inf) == -math.inf


def test_tails_match_scipy():
    rng = np.random.default_rng(0)
    for a, b, x, z in zip(*np.exp(rng.uniform(-2, 6, (2, 200))), rng.random(200), rng.normal(0, 3, 200), strict=True):
        assert math.exp(log_incomplete_beta(a, b, x)) == pytest.approx(special.betainc(a, b, x), rel=1e-9, abs=1e-290)
        assert student_cdf(z, 1 + a) == pytest.approx(special.stdtr(1 + a, z), rel=1e-9)


@pytest.mark.parametrize(
    ("draw", "distribution"),
    [
        (lambda stream: stream.gamma(0.3), stats.gamma(0.3)),
        (lambda stream: stream.gamma(7.0), stats.gamma(7.0)),
        (lambda stream: stream.student(4.0), stats.t(4)),
        (lambda stream: stream.student(math.inf), stats.norm()),
    ],
)
def test_stream_draws_from_the_right_distribution(draw, distribution):
    stream = new_stream(3)
    stream.seek(0)
    assert stats.kstest([draw(stream) for _ in range(5000)], distribution.cdf).pvalue > 0.01


@pytest.mark.parametrize("size", [1, 2, 7, 64])
def test_tree_always_has_the_first_of_the_largest_on_top(size):
    rng, tree, keys = np.random.default_rng(size), empty_tree(size), np.full(size, -np.inf)
    for _ in range(300):
        item = int(rng.integers(size))
        keys[item] = key = float(rng.choice([-np.inf, 0, 1, 2, 3]))
        tree.assign(item, key)
        assert tree.top() == (keys.argmax() if keys.max() > -np.inf else NOBODY)
