import numpy as np
import pytest
from scipy import stats

from nextbest import Study
from nextbest.beliefs.uneven import UnevenNoise
from nextbest.goals.odds import CutJudge

# Most are precise and alike. The last is one of the very noisy, and its two results happen to agree.
RESULTS = [[0.1, 0.3], [-0.6, -0.9], [0.9, 0.4], [1.2, -0.8], [-14, 9], [6, -3], [-0.3], [0.5, 0.7, 0.6], [25, 18]]


def result_of(results, scale=1.0, shift=0.0):
    study = Study(len(results), tolerance=0.2 * scale)
    for alternative, values in enumerate(results):
        for value in values:
            study.observe(alternative, shift + scale * value)
    return study.result()


def test_the_grids_agree_with_weighted_draws_from_the_prior():
    results = [np.array(values) for values in ([0.1, 0.9], [-1.6, -0.9], [1.4], [-4, 3], [0.2, 0.4], [7, 4.5])]
    rng, count, size = np.random.default_rng(0), 600_000, len(results)
    unevenness = rng.choice([0.5, 1.0, 1.5, 2.2, 3.2], (count, 1), p=[0.55, 0.2, 0.12, 0.08, 0.05])
    centre, log_noise = rng.uniform(-2, 3, (count, 1)), rng.uniform(-4, 3.5, (count, 1))
    noise = np.exp(log_noise + unevenness * rng.normal(size=(count, size)))
    wider = rng.choice([0.0, 0.7, 2.8], (count, size), p=[0.85, 0.1, 0.05])
    prior = np.exp(log_noise + rng.logistic(size=(count, 1)) + wider)
    taken, average = np.array([(len(values), values.mean()) for values in results]).T
    squares, error = np.array([values.var() for values in results]) * taken, noise / taken
    log_weights = stats.norm.logpdf(average, centre, np.sqrt(prior + error))
    weights = np.exp((log_weights - ((taken - 1) * np.log(noise) + squares / noise) / 2).sum(axis=1))
    uneven = weights * (unevenness[:, 0] > 1)
    trust = prior / (prior + error)
    truths = centre + trust * (average - centre) + np.sqrt(trust * error) * rng.normal(size=(count, size))

    model, last = UnevenNoise(taken, average, squares, spread=3.0, noise=5.0), np.arange(size) == size - 1
    odds = model.judged_by(CutJudge(last, ~last, 1, -np.inf, 0.0))
    assert model.chance == pytest.approx(uneven.sum() / weights.sum(), abs=0.04)
    assert model.moments(np.arange(size))[0] == pytest.approx(np.average(truths, 0, uneven), abs=0.3)
    assert odds.probability_best == pytest.approx(np.average(truths.argmax(axis=1) == size - 1, 0, uneven), abs=0.06)


def test_two_lucky_results_of_a_very_noisy_alternative_are_not_taken_as_proof():
    result = result_of(RESULTS)
    assert result.probability_good < 0.7
    assert result.columns()["low"][-1] < 0


def test_a_lead_that_many_repeats_confirm_stands():
    result = result_of([*RESULTS[:4], [0.3, 0.0], np.random.default_rng(0).normal(21, 4, 30)])
    assert result.probability_good > 0.99


def test_the_unit_and_origin_change_nothing():
    plain, moved = result_of(RESULTS), result_of(RESULTS, 1e-6, 3.0)
    assert moved.probability_good == pytest.approx(plain.probability_good, abs=1e-3)
    assert moved.expected_loss == pytest.approx(1e-6 * plain.expected_loss, rel=1e-2)
