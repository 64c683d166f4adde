"""What a user sees when little is known."""

import numpy as np
import pytest

from nextbest.tuning import Tuner


def hill(x):
    return -((x - 1.3) ** 2) / 2


def test_regret_is_low_and_the_interval_holds_the_peak(run):
    regrets, covered = [], 0
    for seed, peak in enumerate(np.linspace(-3, 3, 12)):
        tuner = Tuner(100, (-6, 6), seed=seed)
        inputs = run(tuner, lambda x, peak=peak: -((x - peak) ** 2) / 2, 100, seed=seed)
        regrets.append(np.sum((inputs - peak) ** 2) / 2)
        low, high = tuner.result().peak_interval
        covered += low <= peak <= high
        assert not tuner.result().peak_outside_bounds
    assert np.mean(regrets) < 24
    assert covered >= 10


@pytest.mark.parametrize(("x_unit", "x_zero", "y_unit", "y_zero"), [(1e-9, 0, 1e12, 0), (50, 1e5, -1e-3, 40)])
def test_units_sign_and_offset_change_nothing(run, x_unit, x_zero, y_unit, y_zero):
    plain = run(Tuner(25, (-6, 6), seed=3), hill, 25)
    tuner = Tuner(25, (x_zero - 6 * x_unit, x_zero + 6 * x_unit), minimize=y_unit < 0, seed=3)
    inputs = run(tuner, lambda x: y_zero + y_unit * hill((x - x_zero) / x_unit), 25, noise_sd=y_unit)
    assert (inputs - x_zero) / x_unit == pytest.approx(plain, abs=1e-6)


@pytest.mark.parametrize(
    ("response", "peak"),
    [
        (lambda x: 10 * x / 0.2 * np.exp(1 - x / 0.2), 0.2),
        (lambda x: 10 * min(x / 0.6, 1) - 8 * x, 0.6),
        (lambda x: 10 * np.exp(-(((x - 0.75) / 0.15) ** 2)), 0.75),
    ],
)
def test_it_settles_near_a_peak_that_is_not_quadratic(run, response, peak):
    assert run(Tuner(60, (0, 1), seed=0), response, 60, noise_sd=0.3)[-5:] == pytest.approx(peak, abs=0.05)


def test_without_noise_it_finds_the_peak_closely(run):
    assert run(Tuner(30, (-6, 6), seed=0), hill, 30, noise_sd=0)[-1] == pytest.approx(1.3, abs=0.005)


def test_it_searches_on_while_every_output_is_the_same(run):
    inputs = run(Tuner(40, (0, 10), seed=0), lambda x: max(0, 1 - (x - 9) ** 2), 40, noise_sd=0)
    assert inputs[-1] == pytest.approx(9, abs=0.2)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_convex_response_leads_to_the_better_edge(run, side):
    tuner = Tuner(60, (-1, 1), seed=0)
    assert run(tuner, lambda x: 6 * (x + 0.2 * side) ** 2, 60)[-1] == side
    assert tuner.result().not_concave
    assert "not concave" in str(tuner.result())


@pytest.mark.parametrize("seed", range(6))
def test_a_start_on_the_wrong_side_of_a_valley_still_finds_the_better_edge(run, seed):
    tuner = Tuner(30, (-1, 1), start=-0.9, seed=seed)
    assert run(tuner, lambda x: 10 * np.exp(4 * (x - 1)) - 2 * x, 30, seed=seed).max() == 1
    assert tuner.result().best == 1


def test_a_peak_beyond_the_bounds_is_reported(run):
    tuner = Tuner(40, (2.5, 9), minimize=True, seed=0)
    assert run(tuner, lambda x: -hill(x), 40)[-1] == 2.5
    result = tuner.result()
    assert (result.best, result.peak_outside_bounds, result.not_concave) == (2.5, True, False)
    assert "minimum is probably at or below the lower bound" in str(result)


def test_earlier_data_from_outside_the_bounds_give_a_start():
    earlier = [(x, hill(x) + 0.1 * (-1) ** row) for row, x in enumerate(np.linspace(-9, 9, 14))]
    tuner = Tuner(10, (1, 5), earlier=earlier, seed=0)
    assert tuner.result().periods_left == 10
    assert tuner.expected_output() == pytest.approx(0, abs=2)
    assert tuner.ask() == pytest.approx(1.3, abs=0.1)


def test_it_follows_a_drifting_peak(run):
    def regret(drift):
        peaks = np.linspace(-2, 2, 80)
        now = iter(peaks)
        inputs = run(Tuner(80, (-6, 6), drift=drift, seed=0), lambda x: -((x - next(now)) ** 2), 80, noise_sd=0.5)
        return np.sum((inputs - peaks) ** 2)

    assert regret(True) < regret(False) / 2


def test_several_inputs_that_interact(run):
    peak = np.array([0.3, -0.5, 0.1, 0.6, -0.2])

    def response(x):
        offset = np.array(x) - peak
        return -10 * offset @ offset - 6 * offset[0] * offset[1]

    tuner = Tuner(70, [(-1, 1)] * 5, seed=0)
    run(tuner, response, 70, noise_sd=0.2)
    assert tuner.result().best == pytest.approx(peak, abs=0.15)


def test_pricing_maximises_profit_from_demand(run):
    tuner = Tuner(60, (2, 10), unit_cost=2, seed=0)
    run(tuner, lambda price: 100 - 10 * price, 60, noise_sd=3)
    result = tuner.result()
    assert result.best == pytest.approx(6, abs=0.4)
    assert result.expected_output == pytest.approx(160, rel=0.05)
    assert tuner.curve().mean[0] == 0


def test_pricing_a_curved_demand(run):
    # With a constant elasticity of 3, the best price is 1.5 times the cost.
    tuners = [Tuner(60, (2.2, 6), unit_cost=2, seed=seed) for seed in range(5)]
    prices = [run(tuner, lambda price: 2700 / price**3, 60, 2, seed)[-1] for seed, tuner in enumerate(tuners)]
    assert np.median(prices) == pytest.approx(3, abs=0.2)
