import math

import numpy as np
import pytest
from scipy import integrate, stats

from nextbest import InputError, Prior, Study
from nextbest.beliefs.bernoulli import Bernoulli
from nextbest.beliefs.exponential import Exponential
from nextbest.beliefs.gain import normal_log_gain
from nextbest.beliefs.poisson import Poisson


@pytest.mark.parametrize(
    ("family", "strength", "total", "bar", "observations", "expected"),
    [
        (Bernoulli(), 5, 2, 0.45, 1, 0.02),
        (Bernoulli(), 5, 2, 0.6, 1, 0),
        (Bernoulli(), 5, 2, 0.6, 5, 0.00476190),
        (Poisson(), 2, 6, 3.5, 1, 0.121044),
        (Poisson(), 2, 6, 2.5, 1, 0.0731596),
        (Poisson(), 2, 6, 2.5, 4, 0.166364),
        (Poisson(), 4, 20, 3, 1, 0),
        (Poisson(), 4, 20, 3, 1e7, 0.00585062),
        (Exponential(), 3, 6, 2.5, 1, 0.108),
        (Exponential(), 3, 6, 1.8, 1, 0.0893519),
        (Exponential(), 3, 6, 1.8, 3, 0.191624),
        (Exponential(), 3, 6, 1.4, 1, 0),
    ],
)
def test_knowledge_gradients_match_the_worked_examples(family, strength, total, bar, observations, expected):
    gain = math.exp(family.log_crossing(*map(float, (strength, total, bar, observations))))
    assert gain == pytest.approx(expected, rel=2e-5, abs=0)


@pytest.mark.parametrize(("observations", "expected"), [(1.0, 0.0297754), (5.0, 0.100634)])
def test_normal_gamma_knowledge_gradient(observations, expected):
    noise = 6 / 2.5
    assert math.exp(normal_log_gain(0.5, noise / 4, noise, 5.0, observations)) == pytest.approx(expected, rel=1e-5)


def test_discrete_knowledge_gradients_match_enumeration():
    rng = np.random.default_rng(1)
    for _ in range(60):
        a, b, m, bar = *rng.uniform(0.5, 9, 2), int(rng.integers(1, 30)), rng.random()
        sums = np.arange(3000)
        for family, strength, masses, at in [
            (Bernoulli(), a + b, stats.betabinom(m, a, b).pmf(sums), bar),
            (Poisson(), b, stats.nbinom(a, b / (b + m)).pmf(sums), 2 * bar * a / b),
        ]:
            expected = masses @ np.maximum((a + sums) / (strength + m) - at, 0) - max(a / strength - at, 0)
            assert math.exp(family.log_crossing(strength, a, at, float(m))) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("minimize", [False, True])
@pytest.mark.parametrize(
    ("outcome", "prior", "results", "posteriors"),
    [
        ("binary", stats.beta(2, 3), [[1, 1, 0], [0, 1]], [stats.beta(4, 4), stats.beta(3, 4)]),
        (
            "count",
            stats.gamma(6, scale=1 / 2),
            [[4, 5], [1]],
            [stats.gamma(15, scale=1 / 4), stats.gamma(7, scale=1 / 3)],
        ),
        (
            "duration",
            stats.invgamma(4, scale=6),
            [[3, 5], [1]],
            [stats.invgamma(6, scale=14), stats.invgamma(5, scale=7)],
        ),
    ],
)
def test_a_given_prior_has_its_conjugate_posterior(outcome, prior, results, posteriors, minimize):
    study = Study(2, outcome=outcome, prior=Prior(prior.mean(), prior.std()), minimize=minimize)
    for alternative, values in enumerate(results):
        for value in values:
            study.observe(alternative, value)
    result, (high, low) = study.result(), posteriors
    chosen = low if minimize else high
    assert (result.best, result.estimate) == (int(minimize), pytest.approx(chosen.mean()))
    assert result.interval == pytest.approx(chosen.interval(0.95))
    end = high.ppf(1 - 1e-10)
    assert result.probability_best == pytest.approx(
        integrate.quad(lambda x: high.pdf(x) * low.cdf(x), 0, end)[0], abs=1e-3
    )
    assert result.expected_loss == pytest.approx(integrate.quad(lambda x: high.cdf(x) * low.sf(x), 0, 20)[0], rel=5e-3)


@pytest.mark.parametrize(
    ("outcome", "spread", "draw"),
    [
        ("real", stats.norm(50, 2), lambda rng, mean: rng.normal(mean, 4, 6)),
        ("binary", stats.beta(3, 9), lambda rng, mean: rng.random(6) < mean),
        ("count", stats.gamma(5), lambda rng, mean: rng.poisson(mean, 6)),
        ("duration", stats.invgamma(9, scale=80), lambda rng, mean: rng.exponential(mean, 6)),
    ],
)
def test_a_learnt_prior_sharpens_estimates_and_keeps_intervals_honest(outcome, spread, draw):
    rng = np.random.default_rng(2)
    truth = spread.rvs(600, random_state=rng)
    samples = np.array([draw(rng, mean) for mean in truth], dtype=float)
    study = Study(len(truth), outcome=outcome)
    for (alternative, _), value in np.ndenumerate(samples):
        study.observe(alternative, value)
    columns = study.result().columns()
    assert np.mean((columns["estimate"] - truth) ** 2) < 0.9 * np.mean((samples.mean(axis=1) - truth) ** 2)
    assert 0.92 < np.mean((columns["low"] < truth) & (truth < columns["high"])) < 0.98


@pytest.mark.parametrize(("outcome", "value"), [("binary", 0.5), ("count", 1.5), ("count", -1), ("duration", -0.1)])
def test_a_result_outside_the_family_is_refused(outcome, value):
    with pytest.raises(InputError, match=f"not a {outcome} outcome"):
        Study(2, outcome=outcome).observe(0, value)


def test_an_impossible_prior_is_refused():
    with pytest.raises(InputError, match=r"mean 0\.5 and sd 0\.6"):
        Study(2, outcome="binary", prior=Prior(0.5, 0.6))
