import math

import numpy as np
import pytest
from scipy import integrate, stats

from nextbest import Above, InputError, Study, Top, select
from nextbest.stopping.evidence import BoundedEvidence, NormalEvidence
from nextbest.stopping.guarantee import Guarantee
from nextbest.stopping.kn import h_squared


def guaranteed(truth, seed, *, sd=1.0, shared=0.0, **keywords):
    noise, sd, shared = np.random.default_rng(seed), *np.broadcast_arrays(sd, shared, truth)[:2]

    def simulate(x, rng):
        return truth[x] + sd[x] * noise.normal() + shared[x] * rng.normal()

    return select(simulate, len(truth), seed=seed, **{"confidence": 0.9, "tolerance": 0.5} | keywords)


@pytest.mark.parametrize("values", [[0.3], [1.0, -0.2, 0.7], [2.0, 2.1, 1.9, 2.4, -0.5]])
def test_normal_evidence_is_the_ratio_of_mixed_likelihoods(values):
    values, precision = np.array(values), 4.0

    def likelihood(effect):
        return integrate.quad(
            lambda sd: np.exp(-0.5 * ((values / sd - effect) ** 2).sum()) / sd ** (len(values) + 1), 0, np.inf
        )[0]

    mixed = integrate.quad(lambda effect: likelihood(effect) * stats.halfnorm.pdf(effect, scale=precision**-0.5), 0, 6)[
        0
    ]
    evidence = NormalEvidence(precision).log_evidence(float(len(values)), values.mean(), len(values) * values.var())
    assert evidence == pytest.approx(math.log(mixed / likelihood(0)), abs=1e-6)


@pytest.mark.parametrize("chance", [0.02, 0.5, 0.98])
def test_bounded_evidence_has_an_expectation_of_at_most_one(chance):
    count, ones = 40, np.arange(41)
    evidence = [BoundedEvidence(4).log_evidence(40.0, n / count - chance, n * (1 - n / count)) for n in ones]
    assert 0.3 < stats.binom(count, chance).pmf(ones) @ np.exp(evidence) <= 1


@pytest.mark.parametrize(
    "keywords",
    [{}, {"sd": [0.3, 1, 2]}, {"sd": 0.2, "shared": [1, -1, 1]}],
    ids=["equal", "unequal", "opposed streams"],
)
def test_the_guarantee_holds_where_it_is_hardest(keywords):
    results = [guaranteed([0, 0, 0.501], seed, **keywords) for seed in range(60)]
    assert np.mean([result.best == 2 for result in results]) >= 0.9
    assert all(result.guarantee_reached and result.stop_reason == "confidence" for result in results)


def test_a_higher_confidence_and_a_smaller_tolerance_cost_more():
    def cost(**keywords):
        return np.mean([guaranteed(np.zeros(4), seed, **keywords).n_observations for seed in range(8)])

    assert 1.2 * cost() < cost(confidence=0.999) < cost(confidence=0.999, tolerance=0.25) / 2


def test_the_guarantee_for_binary_outcomes():
    def simulate(chance, rng):
        return rng.random() < chance

    keywords = {"outcome": "binary", "confidence": 0.9, "tolerance": 0.2, "minimize": True}
    results = [select(simulate, [0.5, 0.299, 0.51], seed=seed, **keywords) for seed in range(30)]
    assert np.mean([result.best == 0.299 and result.guarantee_reached for result in results]) >= 0.9


@pytest.mark.parametrize(
    ("keywords", "right"),
    [
        ({"goal": Top(2)}, [1, 3]),
        ({"goal": Above(0.55)}, [1, 3]),
        ({"fallback": 1.65}, None),
        ({"goal": Top(3), "fallback": 0.55}, [1, 3]),
    ],
)
def test_the_guarantee_for_other_goals(keywords, right):
    results = [guaranteed([0, 1.1, 0, 1.1], seed, **keywords) for seed in range(10)]
    assert all(result.guarantee_reached for result in results)
    assert sum((result.best and sorted(result.best)) == right for result in results) >= 9


def test_ties_and_constants_end():
    assert select(lambda x, rng: 1.0, 4, confidence=0.95, tolerance=0.1).n_observations < 400
    assert select(lambda x, rng: 1.0, 4, confidence=0.95, tolerance=0.1, policy="kn").n_observations == 80
    assert select(lambda x, rng: x, 4, confidence=0.95, tolerance=0.1, noise_sd=0).guarantee_reached
    assert select(lambda x, rng: rng.normal(), 1, confidence=0.95, tolerance=0.1).guarantee_reached


def test_a_budget_that_ends_first_gives_no_guarantee():
    result = guaranteed(np.zeros(5), 0, budget=70)
    assert (result.stop_reason, result.guarantee_reached, result.n_observations) == ("budget", False, 70)
    assert "not reached" in repr(result)


@pytest.mark.parametrize(("failing", "reached"), [(2, False), (0, True)])
def test_failures_of_a_contender_void_the_guarantee(failing, reached):
    noise = np.random.default_rng(0)

    def simulate(x, rng):
        value = [-30, 0, 1][x] + noise.normal()
        return math.nan if x == failing and noise.random() < 0.4 else value

    result = select(simulate, 3, confidence=0.9, tolerance=0.5, seed=0)
    assert result.n_failed
    assert (result.guarantee_reached, result.stop_reason) == (reached, "confidence" if reached else "failures")


def test_an_alternative_that_always_fails_does_not_hold_up_the_guarantee():
    result = select(lambda x, rng: 1 / x + rng.normal(), 4, confidence=0.9, tolerance=0.1, seed=0)
    assert (result.best, result.set_aside) == (1, ["0"])


def test_a_rare_disaster_is_waited_for_when_the_others_show_a_long_tail():
    def pick(seed):
        noise = np.random.default_rng(seed)

        def simulate(x, rng):
            return 1 + 0.1 * x + 0.3 * noise.exponential() if x else 0.9 + 50 * (noise.random() < 0.03)

        return select(simulate, 30, confidence=0.95, tolerance=0.5, minimize=True, seed=seed).best

    assert sum(pick(seed) == 0 for seed in range(20)) <= 1


def test_a_study_reaches_the_guarantee_too():
    noise, study = np.random.default_rng(0), Study(4, confidence=0.95, tolerance=0.5, seed=0)
    assert study.result().guarantee_reached is False
    for _ in range(40):
        for trial in study.ask(10):
            study.tell(trial, trial.alternative + noise.normal())
        if (result := study.result()).stop_reason:
            break
    assert (result.best, result.stop_reason, result.guarantee_reached) == (3, "confidence", True)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"confidence": 0.95}, "needs a tolerance"),
        ({"confidence": 95, "tolerance": 1}, "below 1"),
        ({"confidence": 0.9, "tolerance": 1, "policy": "greedy"}, "Add a budget"),
        ({"policy": "kn", "budget": 100}, "needs a confidence"),
    ],
)
def test_a_promise_that_cannot_be_kept_is_refused(keywords, message):
    with pytest.raises(InputError, match=message):
        select(lambda x, rng: 0.0, 3, **keywords)


def test_kn_reproduces_its_reference_figures():
    assert h_squared(10, 0.95) == pytest.approx(11.5115, rel=1e-5)
    results = [guaranteed([0.5] + [0] * 9, seed, confidence=0.95, policy="kn") for seed in range(200)]
    assert np.mean([result.n_observations for result in results]) == pytest.approx(326.5, abs=15)
    assert np.mean([result.best == 0 for result in results]) == pytest.approx(0.968, abs=0.035)


def test_a_run_that_has_stopped_does_not_review_its_results_again(monkeypatch):
    review, reviewed = Guarantee.review, []

    def counting(rule, *arguments):
        reviewed.append(rule)
        return review(rule, *arguments)

    monkeypatch.setattr(Guarantee, "review", counting)
    assert select(lambda x, rng: rng.normal(x), 3, confidence=0.9, tolerance=1, seed=1).guarantee_reached
    assert len(set(reviewed)) == 1
