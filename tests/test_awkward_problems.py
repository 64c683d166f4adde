"""Problems that defeat a model which takes alternatives to be alike, or a rule that waits for the impossible."""

import itertools

import numpy as np
import pytest

from nextbest import Above, InputError, Prior, Study, select


def share_right(simulate, size, right, runs=20, **keywords):
    """`simulate` also gets a generator of its own."""

    def pick(seed):
        own = np.random.default_rng(seed)
        return select(lambda x, rng: simulate(x, rng, own), size, seed=seed, **keywords).best

    return np.mean([pick(seed) == right for seed in range(runs)])


@pytest.mark.parametrize("quiet_sd", [0, 0.05])
@pytest.mark.parametrize(("mean", "sd"), [(2, 5), (1.5, 1)])
def test_a_noisy_best_is_found_among_quiet_tied_rivals(quiet_sd, mean, sd):
    assert (
        share_right(lambda x, _, own: own.normal(*((mean, sd) if x == 9 else (1, quiet_sd))), 10, 9, budget=2000)
        >= 0.85
    )


def test_exact_and_noisy_alternatives_mix():
    result = select(lambda x, rng: rng.normal(0.5 * x, x > 0), 3, noise_sd=[0, 1, 1], budget=200, seed=1)
    assert result.best == 2
    assert result.interval[0] < 1 < result.interval[1]


def test_one_very_slow_alternative_does_not_drag_the_others():
    result = select(
        lambda x, rng: rng.exponential(x), [1, 2, 3, 1e4], outcome="duration", minimize=True, budget=400, seed=1
    )
    assert (result.best, result.estimate) == (1, pytest.approx(1, rel=0.25))


@pytest.mark.parametrize("penalty", [1e9, 1e30])
def test_a_penalty_value_does_not_blur_the_rest(penalty):
    own = np.random.default_rng(0)
    result = select(lambda x, _: own.normal(x) if x else penalty, 6, budget=300, minimize=True, seed=1)
    assert result.best == 1
    assert 0.5 < result.interval[0] < result.interval[1] < 1.5
    assert result.expected_loss < 0.05


def test_an_exact_result_stands_against_a_smooth_prior():
    x = np.arange(20.0)
    prior = Prior(0, covariance=np.exp(-(np.subtract.outer(x, x) ** 2) / 50))
    result = select(lambda i, _: np.sin(i / 3) + 2 * (i == 7), 20, prior=prior, noise_sd=0)
    assert result.columns()["estimate"] == pytest.approx(np.sin(x / 3) + 2 * (x == 7), abs=1e-4)


def test_a_few_tied_results_are_not_taken_as_exact():
    result = select(lambda x, _: 0.0, 3, budget=12)
    assert result.probability_best < 0.5


def test_nothing_unmeasured_is_chosen_on_one_result():
    assert len(select(lambda x, _: 9.0, 10, goal=Above(4.5), budget=1).best) == 1


def test_the_guarantee_holds_for_results_that_are_mostly_zero():
    keywords = {"confidence": 0.95, "tolerance": 0.05}
    assert share_right(lambda x, rng, _: float(rng.random() < [0.02, 0.1][x]), 2, 1, **keywords) >= 0.95
    assert share_right(lambda x, rng, _: [0.5, 10.0 * (rng.random() < 0.12)][x], 2, 1, **keywords) >= 0.95


def test_failures_that_hide_the_best_void_the_guarantee():
    def simulate(x, rng):
        value = rng.normal([0, 1][x], [0.1, 4][x])
        return None if x and value > 0 else value

    results = [select(simulate, 2, confidence=0.95, tolerance=0.5, seed=seed) for seed in range(10)]
    assert not any(result.guarantee_reached and not result.set_aside for result in results)


def test_one_bad_stream_does_not_end_a_run():
    def simulate(x, rng):
        return None if rng.random() < 0.3 else x + 0.1 * rng.normal()

    assert all(select(simulate, 30, budget=200, seed=seed).best == 29 for seed in range(12))


@pytest.mark.parametrize(
    "keywords",
    [
        {"confidence": 0.95, "tolerance": 0.5},
        {"confidence": 0.95, "tolerance": 0.5, "policy": "kn"},
        {"observation_cost": 1e-3},
    ],
)
def test_no_rule_waits_for_an_alternative_that_has_stopped_working(keywords):
    calls, own = itertools.count(), np.random.default_rng(0)
    result = select(
        lambda x, _: None if x == 2 and next(calls) > 1 else own.normal(0.1 * x), 3, budget=9000, **keywords
    )
    assert result.stop_reason != "budget"
    assert not result.guarantee_reached


def test_a_run_goes_on_after_an_outage(tmp_path):
    calls = itertools.count()

    def simulate(x, rng):
        return None if 50 <= next(calls) < 150 else x + rng.normal()

    first, second = (select(simulate, 5, budget=300, path=tmp_path / "run.db") for _ in range(2))
    assert (first.stop_reason, first.n_observations) == ("failures", 50)
    assert (second.stop_reason, second.n_observations) == ("budget", 200)


def test_a_wrong_prior_cannot_hold_up_the_guarantee():
    result = select(
        lambda x, rng: rng.normal(x), 2, prior=Prior([2, 0], [0, 1]), confidence=0.95, tolerance=0.5, budget=9000
    )
    assert (result.best, result.guarantee_reached) == (1, True)


def test_binary_figures_are_shares():
    keywords = {"outcome": "binary", "confidence": 0.95}
    assert select(lambda x, rng: rng.random() < 0.5, 2, tolerance=0.6, budget=500, **keywords).guarantee_reached
    for mistake in ({"tolerance": 5}, {"tolerance": 0.1, "goal": Above(50)}):
        with pytest.raises(InputError, match=r"5% as 0\.05"):
            Study(2, **keywords, **mistake)


def test_a_second_result_is_told_apart_at_any_offset():
    study = Study(2)
    study.tell(trial := study.ask(), 1e9 + 0.1)
    with pytest.raises(InputError, match="correct"):
        study.tell(trial, 1e9 + 0.9)


def test_the_odds_allow_for_a_long_tail_of_hidden_winners():
    claimed, right = [], []
    for seed in range(25):
        own = np.random.default_rng(seed)
        truth = 0.4 * own.lognormal(0, 0.6, 1000)
        result = select(lambda x, _: own.normal(truth[x], 2), 1000, budget=2000, tolerance=0.2, seed=seed)  # noqa: B023
        claimed.append(result.probability_good)
        right.append(truth.max() - truth[result.best] <= 0.2)
    assert np.mean(claimed) == pytest.approx(np.mean(right), abs=0.25)
