"""The solver against independent answers, and against the results of Wang's paper."""

import csv
import math

import numpy as np
import pytest

from nextbest.prior import Prior
from nextbest.tuning import Tuner
from nextbest.tuning.exact.cache import load_table
from nextbest.tuning.exact.forms import myopic_regret, regret_after, steady_regret
from nextbest.tuning.exact.table import decide, later_regret

INF = math.inf
Z = np.linspace(-8, 8, 1601)
NORMAL = np.exp(-(Z**2) / 2) / np.exp(-(Z**2) / 2).sum()


def solved(mean, precision, left, low=-INF, high=INF):
    return decide(load_table(low, high, 100), float(mean), float(precision), left, low, high)


def value_of_information(mean, precision, left, choice):
    """The paper's V̄ − V for the `left` periods after an input, in canonical units."""
    after = later_regret(load_table(-INF, INF, 100), mean, precision, left + 1, choice) - (choice - mean) ** 2
    return 1 / precision + solved(mean, precision, left)[1] - after


@pytest.fixture
def surface(canonical):
    return canonical(100, 0, 1).value_function([1, 2, 3, 10, 37, 100], [0.2, 0.7, 1, 2, 5, 40], np.linspace(-8, 8, 65))


def test_reference_values(shared_data, canonical):
    with (shared_data.parent / "spec" / "tuning-reference.csv").open(encoding="utf-8") as file:
        rows = [[float(cell) for cell in row] for row in list(csv.reader(file))[1:]]
    assert rows
    for left, mean, precision, regret, choice in rows:
        tuner = canonical(left, mean, precision)
        assert left * (mean**2 + 1 / precision) - tuner.expected_output() == pytest.approx(regret, rel=0.003)
        assert tuner.ask() == pytest.approx(choice, abs=0.01)


@pytest.mark.parametrize("precision", [1e-20, 0.01, 0.25, 0.9, 1, 4])
def test_two_periods_match_the_closed_form(canonical, precision):
    assert canonical(2, 0, precision).ask() == pytest.approx(math.sqrt(max(0, 1 - precision)), abs=0.01)


@pytest.mark.parametrize(
    ("mean", "precision", "low", "high"),
    [(0, 1, -INF, INF), (-0.7, 0.3, -INF, INF), (0.1, 1, -3.0, 0.2), (-0.5, 0.25, 0.0, 5.0)],
)
def test_three_periods_match_nested_quadrature(canonical, mean, precision, low, high):
    """Maximise the output itself by brute force, sharing no formula with the solver."""
    choices = np.linspace(max(low, -3), min(high, 3), 61)
    means = np.linspace(-14, 14, 561)

    def one_left(m):
        return np.clip(m, low, high) * (2 * m - np.clip(m, low, high))

    def expect(function, m, p, u):
        return function(np.add.outer(m, Z[::20] * math.sqrt(1 / p - 1 / (p + u * u)))) @ NORMAL[::20] * 20

    def total(first):
        sharper = precision + first**2
        two_left = np.max([u * (2 * means - u) + expect(one_left, means, sharper, u) for u in choices], axis=0)
        if math.isinf(high):  # the best second input can lie beyond the list
            two_left = np.maximum(two_left, 2 * means**2 + 1 / sharper - 1 / (sharper + means**2))
        spread = math.sqrt(1 / precision - 1 / sharper)
        return first * (2 * mean - first) + np.interp(mean + spread * Z, means, two_left) @ NORMAL

    tuner = canonical(3, mean, precision, bounds=None if math.isinf(high) else (low, high))
    value, choice = tuner.expected_output(), tuner.ask()
    assert total(choice) == pytest.approx(value, abs=0.01)
    assert max(map(total, choices[::4])) < total(choice) + 0.003


@pytest.mark.parametrize(("mean", "variance"), [(0.3, 2.0), (-4.0, 1.0), (2.5, 0.5)])
def test_myopic_regret_matches_quadrature(mean, variance):
    peaks = mean + Z * math.sqrt(variance)
    losses = (np.clip(mean, -1, 2) - peaks) ** 2 - (np.clip(peaks, -1, 2) - peaks) ** 2
    assert myopic_regret(mean, variance, -1.0, 2.0) == pytest.approx(losses @ NORMAL, rel=1e-3)


@pytest.mark.parametrize("bounds", [(-INF, INF), (-1.0, 2.0)])
def test_steady_regret_matches_its_sum(bounds):
    terms = [regret_after(1.5, 3.0, 0.5 + 2.25 * period, *bounds) for period in range(500)]
    assert steady_regret(1.5, 3.0, 0.5, 500, *bounds) == pytest.approx(sum(terms), rel=2e-3)


@pytest.mark.parametrize(
    ("one", "other"), [((1, 9999), (1, 10001)), ((0, 9999), (0, 10001)), ((30, 11.11), (30, 11.112))]
)
def test_the_table_meets_its_asymptotic_form(one, other):
    (choice, later), (other_choice, other_later) = solved(*one, 100), solved(*other, 100)
    assert choice == pytest.approx(other_choice, abs=1e-5)
    assert 1 / one[1] + later == pytest.approx(1 / other[1] + other_later, rel=3e-3)


def test_extreme_beliefs_reach_their_limits():
    # Knowing nothing, one observation all but finds the peak: u² + 1/u² is least at 1.
    assert solved(0, 1e-30, 100) == pytest.approx((1, 2), abs=0.005)
    assert solved(0.5, 1e30, 100) == pytest.approx((0.5, 99e-30), rel=1e-6, abs=0)
    assert solved(-1e9, 1, 3) == pytest.approx((-1e9, 1.5e-18), rel=1e-6, abs=0)


def test_proposition_1_the_value_is_convex_in_the_mean(surface):
    assert np.diff(surface.value, 2, axis=2).min() > 0


def test_proposition_2_the_value_is_even_and_least_at_zero(surface):
    assert surface.value == pytest.approx(surface.value[..., ::-1])
    assert np.diff(surface.value[..., 32:], axis=2).min() > 0


def test_proposition_3_the_value_falls_with_the_precision(surface):
    assert np.diff(surface.value, axis=1).min() > -1e-4


@pytest.mark.parametrize("left", [1, 2, 20, 99])
@pytest.mark.parametrize("belief", [(0.0, 1.0), (0.4, 0.25), (-2.0, 4.0)])
def test_lemma_1_and_proposition_4_information_is_worth_more_the_larger_the_input(belief, left):
    sizes = np.linspace(0, 4, 17).tolist()
    worth = np.array([value_of_information(*belief, left, size) for size in sizes])
    assert worth[0] == pytest.approx(0, abs=0.01)
    assert np.diff(worth).min() > 0
    assert worth == pytest.approx([value_of_information(*belief, left, -size) for size in sizes])


def test_lemma_1_part_2_is_false():
    # With curvature ½ and noise sd 1 the inputs are canonical, and an output is half a canonical one.
    worth = [value_of_information(3.0, 0.25, left, 0.5) / 2 for left in (1, 2)]
    assert worth == pytest.approx([1.0, 0.9573], abs=0.001)


def test_theorem_1_the_input_overshoots_away_from_zero(surface):
    assert (surface.deviation * np.where(surface.slope_means < 0, -1, 1)).min() >= 0
    assert (surface.deviation[0] == 0).all()
    assert (surface.deviation[1:, 1:, :32] < 0).all()


@pytest.mark.parametrize(("mean", "precision", "bounds"), [(0, 1, None), (0.1, 1, (-3, 0.2))])
def test_the_policy_earns_the_value_it_predicts(canonical, run, mean, precision, bounds):
    peaks = np.random.default_rng(1).normal(mean, precision**-0.5, 1500)
    low, high = bounds or (-INF, INF)
    regrets = []
    for seed, peak in enumerate(peaks):
        tuner = canonical(12, mean, precision, bounds=bounds)
        inputs = run(tuner, lambda x, peak=peak: x * (2 * peak - x), 12, noise_sd=2, seed=seed)
        regrets.append(np.sum((inputs - peak) ** 2 - (np.clip(peak, low, high) - peak) ** 2))
    truths = mean + Z / math.sqrt(precision)
    clairvoyant = 12 * (np.clip(truths, low, high) * (2 * truths - np.clip(truths, low, high))) @ NORMAL
    predicted = clairvoyant - canonical(12, mean, precision, bounds=bounds).expected_output()
    assert np.mean(regrets) == pytest.approx(predicted, abs=3 * np.std(regrets) / math.sqrt(len(peaks)))


def test_the_posterior_is_the_papers():
    tuner = Tuner(10, curvature=0.3, intercept=5, noise_sd=2, slope=Prior(1, 4))
    inputs, outputs = np.array([1.0, -2.0, 3.5]), np.array([6.1, 0.2, 7.7])
    for pair in zip(inputs, outputs, strict=True):
        tuner.tell(*pair)
    precision = 1 / 16 + inputs @ inputs / 4
    mean = (1 / 16 + inputs @ (outputs - 5 + 0.3 * inputs**2) / 4) / precision
    result, curve = tuner.result(), tuner.curve()
    assert result.best == pytest.approx(mean / 0.6)
    assert result.expected_output == pytest.approx(5 + mean**2 / 1.2)
    assert result.peak_interval == pytest.approx((mean + np.array([-1.96, 1.96]) / precision**0.5) / 0.6, rel=1e-4)
    assert curve.high - curve.mean == pytest.approx(1.96 * np.abs(curve.inputs) / precision**0.5, rel=1e-4)


def test_units_sign_and_offset_change_nothing(canonical, run):
    plain = canonical(20, 0.4, 1)
    x, y = 1e-7, -3e9
    scaled = Tuner(
        20, curvature=-y / x**2, intercept=7e9, noise_sd=-2 * y, slope=Prior(0.8 * y / x, -2 * y / x), minimize=True
    )
    assert scaled.expected_output() == pytest.approx(20 * 7e9 + y * plain.expected_output())
    inputs = run(plain, lambda u: u * (3 - u), 20, noise_sd=2)
    assert run(scaled, lambda u: 7e9 + y * u / x * (3 - u / x), 20, noise_sd=2 * y) / x == pytest.approx(inputs)


def test_a_known_slope_is_simply_exploited():
    tuner = Tuner(10, curvature=0.5, intercept=1, noise_sd=1, slope=3)
    assert tuner.expected_output() == pytest.approx(10 * 5.5)
    assert tuner.ask() == pytest.approx(3)


def test_a_coarse_step_does_not_end_the_learning(canonical):
    assert canonical(100, 0, 1, step=2).ask() == 2


def test_a_bound_at_zero_does_not_end_the_learning(canonical):
    assert canonical(100, -0.5, 0.25, bounds=(0, 5)).ask() > 0.5


def test_a_peak_beyond_the_bounds_is_reported(canonical):
    tuner = canonical(100, 9, 4, bounds=(0, 5))
    assert tuner.ask() == 5
    assert tuner.result().peak_outside_bounds
