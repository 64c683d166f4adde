"""The searches of a comparison are those of `select`, and meet the noise that they should."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, stats

from nextbest import Above, Decision, Prior, Route, Top, compare, select
from nextbest.comparing import worlds
from nextbest.comparing.compiled import search_compiled
from nextbest.comparing.entrant import Entrant
from nextbest.comparing.referee import Referee, refitted
from nextbest.comparing.setting import simulated
from nextbest.study.problem import Problem
from nextbest.study.searches import start_search
from nextbest.study.setup import make_plan

LINKS = [("s", "a"), ("s", "b"), ("a", "b"), ("a", "t"), ("b", "t")]
CORRELATED = Prior(0, covariance=0.6 ** np.abs(np.subtract.outer(range(4), range(4))))


def check_against_select(source, budget, batch=1, alternatives=None, told=True, **keywords):
    """The second of two compiled searches, so that nothing may be left over from the first."""
    setting = simulated(source, alternatives, Problem.of({"common_random_numbers": False, "seed": 5} | keywords))
    problem = setting.problem if told else replace(setting.problem, prior=None, noise_sd=None)
    plan, size = make_plan(problem, setting.alternatives, budget), setting.scenario.size
    entrant = Entrant(problem, plan, setting.scenario, (budget,), batch, 0)
    assert entrant.is_compiled
    both = setting.scenario.worlds(3, problem.sign, 0, 2)
    both.order[1] = range(size)  # unshuffled, it has the luck of the seed itself
    means, spent = search_compiled(start_search(plan), both, batch, entrant.seeded, setting.scenario.can_tie)
    stepwise = entrant.search_stepwise(plan, both, 1)
    assert spent[1] == stepwise.observed
    assert means[1] == pytest.approx(refitted(stepwise).posterior().mean, rel=1e-9)

    sample, listed = worlds.sampler(both, 1), setting.alternatives
    given = {name: getattr(problem, name) for name in (*keywords, "prior", "common_random_numbers", "seed")}
    result = select(
        lambda x, rng: problem.sign * sample(listed.index(x)), alternatives or size, budget=budget, batch=batch, **given
    )
    assert problem.sign * result.columns()["estimate"] == pytest.approx(means[1], rel=1e-9)
    referee = Referee(plan, both)
    chosen = referee.choices(means)[1]
    assert (chosen == referee.choice(stepwise)).all()
    if isinstance(problem.goal, Decision):
        assert np.flatnonzero(chosen).tolist() == [result.best]
    else:
        assert (chosen == result.columns()["chosen"]).all()


@pytest.mark.parametrize(
    ("source", "budget", "keywords"),
    [
        ("normal", 90, {"alternatives": 4, "common_random_numbers": True}),
        ("normal", 12, {}),
        ("skewed", 200, {"alternatives": 3, "minimize": True}),
        ("unequal", 60, {"alternatives": 5, "batch": 7, "goal": Top(2)}),
        ("normal", 50, {"alternatives": 4, "policy": "ll-s", "batch": 6}),
        ("normal", 50, {"alternatives": 4, "policy": "ll-1", "batch": 5}),
        ("normal", 40, {"alternatives": 4, "policy": "thompson"}),
        ("normal", 70, {"alternatives": 3, "policy": "guarded-greedy", "noise_sd": 2}),
        (Prior(0, 1), 60, {"policy": "kg", "noise_sd": 2}),
        (Prior(0, 1), 60, {"noise_sd": 2, "goal": Above(0.3)}),
        (Prior(0, 1), 30, {"noise_sd": 0, "batch": 4}),
        (CORRELATED, 20, {"policy": "kg", "noise_sd": 1}),
        (CORRELATED, 20, {"noise_sd": 1, "told": False, "fallback": 0.2}),
        ([0.3, 0.4, 0.5], 60, {"outcome": "binary"}),
        (Prior(4, 1), 30, {"outcome": "count", "minimize": True, "alternatives": 3}),
        (Prior([2, 3, 0.5, 4, 2], 0.3), 15, {"noise_sd": 1, "goal": Route("s", "t"), "alternatives": LINKS}),
        (Prior([0, 0, 0], 1), 15, {"noise_sd": 1, "goal": Decision([[1, 1, 0], [0, 1, 1], [2, 0, -1], [0, 0, 0]])}),
    ],
)
def test_a_whole_search_ends_where_select_does(interpreted, monkeypatch, source, budget, keywords):
    monkeypatch.setattr("nextbest.comparing.compiled._POSITIONS", 0)  # every replication gets the seed's own draws
    check_against_select(source, budget, **keywords)


@pytest.mark.parametrize("batch", [1, 7])
def test_so_does_a_compiled_one(batch):
    check_against_select("normal", 200, batch, policy="ocba")


def test_ocba_reproduces_its_reference_figures():
    comparison = compare("ocba", "monotone", budgets=[700, 1100], replications=2000, batch=20, first_stage=10)
    assert comparison.score("ocba", 700).probability_correct == pytest.approx(0.966, abs=0.013)
    assert comparison.score("ocba", 1100).probability_correct == pytest.approx(0.991, abs=0.007)


def test_a_first_stage_alone_matches_quadrature():
    comparison = compare("ocba", "monotone", budgets=700, replications=3000, first_stage=70)
    gaps = np.arange(1, 10) * np.sqrt(70) / 6
    exact = integrate.quad(lambda z: stats.norm.pdf(z) * stats.norm.cdf(z + gaps).prod(), -8, 8)[0]
    assert comparison.score("ocba").probability_correct == pytest.approx(exact, abs=0.021)


def test_kn_stops_by_itself_near_its_reference_figures():
    score = compare("kn", "slippage", confidence=0.95, tolerance=0.5, replications=150).score("kn")
    assert score.n_observations == pytest.approx(326.5, abs=17)
    assert score.probability_correct == pytest.approx(0.968, abs=0.04)


@pytest.mark.parametrize(
    ("shape", "mean", "distribution"),
    [
        (worlds.NORMAL, 1.0, stats.norm(1, 2)),
        (worlds.HEAVY_TAILED, 1.0, stats.t(3, 1, 2 / np.sqrt(3))),
        (worlds.RARELY_HIGH, 2 * np.exp(0.5) / worlds.LOGNORMAL_SD, stats.lognorm(1, 0, 2 / worlds.LOGNORMAL_SD)),
        (worlds.BINARY, 0.2, stats.bernoulli(0.2)),
        *((worlds.COUNT, mean, stats.poisson(mean)) for mean in (0.0, 0.3, 4.0, 2500.5)),
        (worlds.DURATION, 3.0, stats.expon(scale=3)),
    ],
)
def test_noise_has_its_distribution(shape, mean, distribution):
    sample = worlds.sampler(worlds.Scenario(2, lambda _: mean, lambda _: 2.0, shape).worlds(0, 1.0, 0, 1), 0)
    first, second = np.array([(sample(0), sample(1)) for _ in range(5000)]).T
    points = distribution.ppf(np.linspace(0.02, 0.98, 13))
    assert (first[:, None] <= points).mean(axis=0) == pytest.approx(distribution.cdf(points), abs=0.025)
    assert not mean or abs(stats.spearmanr(first, second).statistic) < 0.05


@pytest.mark.parametrize(
    ("prior", "outcome"), [(Prior(0.3, 0.1), "binary"), (Prior(5, 1), "count"), (Prior(5, 1), "duration")]
)
def test_truths_have_the_priors_moments(prior, outcome):
    truths = simulated(prior, None, Problem.of({"outcome": outcome})).scenario.worlds(0, 1.0, 0, 1000).mean
    assert (truths.mean(), truths.std()) == pytest.approx((prior.mean, prior.sd), rel=0.04)


def test_correlated_truths_have_their_covariance_however_they_are_split():
    scenario = simulated(CORRELATED, None, Problem.of({"noise_sd": 1})).scenario
    truths = scenario.worlds(0, 1.0, 0, 5000).mean
    assert np.cov(truths.T) == pytest.approx(CORRELATED.covariance, abs=0.06)
    assert (scenario.worlds(0, 1.0, 77, 1).mean == truths[77]).all()


@pytest.mark.parametrize(
    ("truth", "keywords", "loss"),
    [
        ([3, 3, 1, 1], {}, 2),
        ([3, 0, 3, 1], {}, 0),
        ([5, 3, 1, 1], {"minimize": True}, 4),
        ([3, 1, 1, 3], {"goal": Top(2)}, 2),
        ([3, 3.5, 1, 1], {"goal": Above(2.5)}, 3),
        ([7, 3, 1, 1], {"fallback": 6}, 1),
        ([3, 0, 1, 0], {"goal": Decision(lambda truth: [truth[0] ** 2, truth[2] ** 2])}, 8),
        ([1, 5, 2, 1], {"goal": Route("s", "t"), "alternatives": [LINKS[i] for i in (0, 3, 1, 4)]}, 3),
    ],
)
def test_loss_is_the_true_shortfall(interpreted, truth, keywords, loss):
    sure = Prior([0, 1, 4, 2], 1e-6)  # so that it decides alone
    comparison = compare("equal", truth, prior=sure, noise_sd=1, budgets=2, replications=2, **keywords)
    assert comparison.losses.ravel().tolist() == [loss, loss]
