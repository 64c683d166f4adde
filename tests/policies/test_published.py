"""Each named policy against worked examples, through the public interface where that can state them."""

import numpy as np
import pytest
from scipy import stats

from nextbest import InputError, Prior, Study, Top, select

SAMPLES = ([1, 0.6, 0, -1.5], [1, 2.25, 1, 1], [10, 6, 8, 10])


def with_statistics(means, variances, counts, **keywords):
    study = Study(len(means), **keywords)
    for alternative, (mean, variance, count) in enumerate(zip(means, variances, counts, strict=True)):
        for value in mean + np.sqrt(variance) * stats.zscore(np.arange(count), ddof=1):
            study.observe(alternative, value)
    return study


def owed(study, batch):
    return study.campaign.new_search().scores(batch)


def allocation(study, batch):
    return np.bincount([trial.alternative for trial in study.ask(batch)], minlength=len(study.scores())).tolist()


def test_knowledge_gradient():
    study = Study(5, prior=Prior([3, 4, 5, 4.5, 3.5], [8, 8, 8, 9, 10]), noise_sd=1, policy="kg")
    assert study.scores() == pytest.approx([2.26688, 2.69199, 2.92317, 3.32409, 3.26464], rel=1e-5)
    assert study.ask().alternative == 3


def test_knowledge_gradient_still_chooses_when_every_score_underflows():
    study = Study(3, prior=Prior([0, 1, 2], [0.01, 0.02, 0.01]), noise_sd=1, policy="kg")
    assert not study.scores().any()
    assert study.ask().alternative == 1


def test_kg_star_finds_the_best_run():
    keywords = {"prior": Prior(0, 1), "noise_sd": 10, "fallback": 1.0}
    assert Study(1, policy="kg", **keywords).scores() == pytest.approx([4.46763e-26], rel=1e-5, abs=0)
    assert Study(1, policy="kg-star", **keywords).scores() == pytest.approx([2.51438e-4], rel=1e-5)
    assert Study(1, policy="auto", **keywords).scores() == pytest.approx([2.51438e-4], rel=0.1)


def test_expected_improvement_and_intervals():
    keywords = {"prior": Prior([0, 1], [2, 0.5]), "noise_sd": 1}
    improvement = [2 * (stats.norm.pdf(0.5) - 0.5 * stats.norm.sf(0.5)), 0.5 * stats.norm.pdf(0)]
    assert Study(2, policy="ei", **keywords).scores() == pytest.approx(improvement)
    assert Study(2, policy="ie", **keywords).scores() == pytest.approx([3.92, 1.98])
    assert Study(2, policy="greedy", **keywords).scores() == pytest.approx([0, 1])


def test_ocba():
    study = with_statistics(*SAMPLES, policy="ocba")
    assert owed(study, 20) == pytest.approx([4.45015, 15.5499, 0, 0], rel=1e-5)
    assert owed(study, 10**12) / 1e12 == pytest.approx([0.382505, 0.570440, 0.0405646, 0.00649034], rel=1e-5)


def test_ocba_reproduces_chen_and_lee():
    study = with_statistics(
        [1.2, 2.1, 3.4, 4.87, 6.05], [3.3, 2, 4.5, 5.3, 6.9], [12, 6, 5, 5, 4], policy="ocba", minimize=True
    )
    assert owed(study, 100) == pytest.approx([46.8899, 38.1828, 11.6370, 2.04129, 1.24897], rel=1e-5)
    assert allocation(study, 100) == [47, 38, 12, 2, 1]
    unmeasured = Study(5, prior=Prior([1, 2, 3, 4, 5], 1), noise_sd=[1, 1, 3, 3, 2], policy="ocba", minimize=True)
    assert allocation(unmeasured, 50) == [11, 9, 19, 9, 2]


def test_ocba_m():
    study = with_statistics(*SAMPLES, policy="ocba-m", goal=Top(2))
    assert owed(study, 10**12) / 1e12 == pytest.approx([0.0429133, 0.406392, 0.541856, 0.00883785], rel=1e-5)


def test_ocba_for_linear_loss():
    scores = with_statistics(*SAMPLES, policy="ocba-ll").scores()
    assert scores == pytest.approx([0.00263015, 0.0133542, 0.000598916, 4.75781e-10], rel=1e-5, abs=0)


def test_ll_s():
    study = with_statistics(*SAMPLES, policy="ll-s")
    assert owed(study, 20) == pytest.approx([4.4, 15.6, 0, 0])
    means, variances, counts = map(np.array, SAMPLES)
    variance, dof = variances[1:] / counts[1:] + variances[0] / counts[0], np.array([7.71734, 15.1424, 18])
    z = (means[0] - means[1:]) / np.sqrt(variance)
    gamma = (dof + z**2) / (dof - 1) * stats.t(dof).pdf(z) / np.sqrt(variance)
    weights = np.sqrt(variances * np.append(gamma.sum(), gamma))
    assert owed(study, 10**12) / 1e12 == pytest.approx(weights / weights.sum(), rel=1e-5)


def test_ll_1():
    scores = with_statistics(*SAMPLES, policy="ll-1").scores()
    assert scores == pytest.approx([8.08641e-5, 0.0141393, 5.59299e-6, 1.30159e-10], rel=1e-5, abs=0)


@pytest.mark.parametrize("policy", ["thompson", "top-two"])
def test_randomised_policies_choose_with_the_right_probabilities(policy):
    mean = np.array([0.0, 0.5, 1.5])
    best = np.bincount(np.random.default_rng(0).normal(mean, 1, (100_000, 3)).argmax(axis=1)) / 1e5
    runner_up = best * ((best / (1 - best)).sum() - best / (1 - best))
    # With noise this large, pending trials barely narrow the belief.
    shares = np.array(allocation(Study(3, prior=Prior(mean, 1), noise_sd=1e6, policy=policy, seed=0), 5000)) / 5000
    assert shares == pytest.approx(best if policy == "thompson" else (best + runner_up) / 2, abs=0.025)


def test_a_users_function_can_be_a_built_in_policy():
    def knowledge_gradient(belief, rng):
        rivals = np.array([np.delete(belief.mean, i).max() for i in range(len(belief.mean))])
        step = belief.sd**2 / np.hypot(belief.sd, belief.noise_sd)
        z = abs(belief.mean - rivals) / step
        gains = step * (stats.norm.pdf(z) - z * stats.norm.sf(z))
        assert belief.knowledge_gradient(1) == pytest.approx(gains[1])
        assert belief.budget_left == 25 - belief.count.sum()
        assert belief.covariance == pytest.approx(np.diag(belief.sd**2))
        return gains.argmax()

    def measured(policy):
        order, prior = [], Prior([0.1, 0.2, 0.3, 0.0], [1, 1.1, 1.2, 1.3])
        keywords = {"prior": prior, "noise_sd": 3, "common_random_numbers": False, "minimize": True, "seed": 1}
        select(lambda x, rng: order.append(x) or rng.normal(x / 4, 3), 4, budget=25, policy=policy, **keywords)
        return order

    assert measured(knowledge_gradient) == measured("kg")


@pytest.mark.parametrize("answer", [3, -1, 1.0, None, np.array([0, 1])])
def test_a_users_function_must_return_an_index(answer):
    with pytest.raises(InputError, match="index from 0 to 2"):
        Study(3, policy=lambda belief, rng: answer).ask()
