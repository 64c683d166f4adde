"""Gaps, gains and beliefs of routes, against enumeration and quadrature."""

import math

import numpy as np
import pytest
from scipy import integrate, stats

from nextbest import InputError, Prior, Route, Study, select
from nextbest.beliefs.link_times import lognormal_log_gain

pytestmark = pytest.mark.usefixtures("interpreted")

EXAMPLE = [("s", "a", 2), ("s", "b", 3), ("a", "b", 0.5), ("a", "t", 4), ("b", "t", 2)]


def simple_paths(links, node, target, undirected, seen=()):
    if node == target:
        yield []
        return
    for index, (tail, head) in enumerate(links):
        for near, far in [(tail, head), (head, tail)][: 1 + undirected]:
            if near == node and far not in (*seen, node):
                yield from ([index, *rest] for rest in simple_paths(links, far, target, undirected, (*seen, node)))


def loss(z):
    return stats.norm.pdf(z) - z * stats.norm.sf(z)


def test_kg_gives_the_reference_numbers():
    study = Study(EXAMPLE, goal=Route("s", "t"), prior=Prior([2, 3, 0.5, 4, 2], 1), noise_sd=1, policy="kg")
    assert study.scores() == pytest.approx([0.0998206] * 3 + [0.00431143] * 2, rel=1e-5)
    result = study.result()
    assert result.best == [EXAMPLE[0], EXAMPLE[2], EXAMPLE[4]]
    assert result.interval == pytest.approx(stats.norm.interval(0.95, 4.5, 3**0.5))
    assert [option.name for option in result.options] == ["s → a → b → t", "s → b → t", "s → a → t"]


@pytest.mark.parametrize("kind", ["directed", "undirected", "acyclic", "longest"])
def test_kg_agrees_with_path_enumeration(kind):
    rng, checked = np.random.default_rng(1), 0
    for _ in range(60):
        links = rng.integers(7, size=(11 if kind == "undirected" else 20, 2))
        acyclic, sign = kind in ("acyclic", "longest"), -1 if kind == "longest" else 1
        links = list(map(tuple, (np.sort(links) if acyclic else links).tolist()))
        mean = rng.integers(-2 * acyclic, 6, len(links)).astype(float)  # with ties and zeros
        paths = list(simple_paths(links, 0, 6, kind == "undirected"))
        goal = Route(0, 6, undirected=kind == "undirected", longest=kind == "longest")
        if not paths:
            with pytest.raises(InputError, match=r"no route|No link"):
                Study(links, goal=goal)
            continue
        scores = Study(links, goal=goal, prior=Prior(mean, 2), noise_sd=0, policy="kg").scores()
        costs = np.array([sign * mean[path].sum() for path in paths])
        for link, score in enumerate(scores):
            uses = np.array([link in path for path in paths])
            gap = costs[uses].min(initial=np.inf) - costs[~uses].min(initial=np.inf)
            exact = 2 * loss(abs(gap) / 2) if math.isfinite(gap) else 0.0
            if acyclic or gap <= 0 or score > 2 * loss(mean[link] / 2) + 1e-9:
                assert score == pytest.approx(exact, abs=1e-12)
                checked += 1
            else:  # the link could win only at a cost of 0 or less, and the score is a bound
                assert score >= exact - 1e-12
    assert checked > 100


@pytest.mark.parametrize(("bar", "sd"), [(2.5, 0.4), (1.2, 0.4), (2.0, 1.5), (2.001, 5e-4), (0.5, 0.15)])
def test_the_lognormal_gain_agrees_with_quadrature(bar, sd):
    edge, side = (math.log(bar / 2) + sd**2 / 2) / sd, 1 if bar >= 2 else -1
    exact = integrate.quad(
        lambda t: abs(2 * math.exp(sd * (edge + side * t) - sd**2 / 2) - bar) * stats.norm.pdf(edge + side * t),
        0,
        15,
        epsabs=0,
    )[0]
    assert lognormal_log_gain(2.0, bar, sd**2) == pytest.approx(math.log(exact), abs=1e-3)


@pytest.mark.parametrize("reading", [-3.0, 0.0, 1.0, 9.0])
def test_a_reading_with_added_noise_leaves_the_time_positive(reading):
    study = Study(EXAMPLE, goal=Route("s", "t", undirected=True), noise_sd=1.0)
    study.observe(EXAMPLE[0], reading)
    result = study.result()
    assert (result.columns()["low"] > 0).all()
    assert (result.columns()["estimate"][0] > 2) == (reading > 2)
    assert len(set(result.options[0].nodes)) == len(result.best) + 1


@pytest.mark.parametrize(("bias", "spread", "is_noise_given"), [(1.5, 0.1, True), (60.0, 0.6, False)])
def test_bias_and_spread_are_learnt(bias, spread, is_noise_given):
    rng, links = np.random.default_rng(2), [(node, node + 1, 2.0) for node in range(41)]
    study = Study(links, goal=Route(0, 41), noise_sd=0.1 * bias if is_noise_given else None)
    truths = 2 * bias * rng.lognormal(0, spread, 40)
    for link in [*range(40), *range(10)]:
        study.observe(links[link], truths[link] * rng.lognormal(0, 0.05))
    columns = study.result().columns()
    assert columns["estimate"][-1] == pytest.approx(truths.mean(), rel=0.06)
    assert math.log(columns["high"][-1] / columns["low"][-1]) / 3.92 == pytest.approx(np.log(truths).std(), rel=0.25)


def test_the_odds_agree_with_a_direct_simulation(monkeypatch):
    monkeypatch.setattr("nextbest.goals.route_aim._MOST_DRAWS", 6000)
    mean, paths = np.array([2, 3, 0.5, 4, 2]), [[0, 2, 4], [1, 4], [0, 3]]
    result = Study(EXAMPLE, goal=Route("s", "t"), prior=Prior(mean, 0.7), noise_sd=1, tolerance=0.3).result()
    truths = np.random.default_rng(5).normal(mean, 0.7, (200_000, 5))
    shortfall = truths[:, paths[0]].sum(axis=1) - np.min([truths[:, path].sum(axis=1) for path in paths], axis=0)
    assert result.expected_loss == pytest.approx(shortfall.mean(), rel=0.06)
    assert result.probability_best == pytest.approx((shortfall == 0).mean(), abs=0.02)
    assert result.probability_good == pytest.approx((shortfall <= 0.3).mean(), abs=0.02)


def test_auto_values_a_detour_that_no_single_result_could_make_best():
    links = [("s", "t"), ("s", "a"), ("a", "b"), ("b", "c"), ("c", "t")]
    given = {"goal": Route("s", "t"), "prior": Prior([3, 1.1, 1.1, 1.1, 1.1], [0, 0.4, 0.4, 0.4, 0.4]), "noise_sd": 0}
    kg, auto = (Study(links, policy=policy, seed=1, **given).scores() for policy in ("kg", "auto"))
    assert auto[0] == 0
    assert auto[1:].mean() > 5 * kg[1:].mean()


def least_known(belief, rng):
    return np.where(belief.chosen, belief.sd, -1).argmax()


@pytest.mark.parametrize(
    "policy", ["auto", "kg", "kg-star", "greedy", "thompson", "equal", "guarded-greedy", least_known]
)
def test_each_policy_finds_a_jam(policy):
    def timed(link, rng):
        return (9 if link[:2] == ("b", "t") else link[2]) * rng.lognormal(0, 0.05)

    assert select(timed, EXAMPLE, goal=Route("s", "t"), budget=10, policy=policy, seed=1).best == EXAMPLE[::3]


def test_auto_goes_on_to_links_that_one_step_never_would():
    links = [("s", "t", 1.0), ("s", "a", 1.2), ("a", "t", 1.2)]

    def timed(link, rng):
        return rng.normal(1.0 if link == links[0] else 0.2, 0.1)

    given = {"goal": Route("s", "t"), "noise_sd": 0.1, "budget": 20, "seed": 1}
    assert select(timed, links, **given).best == links[1:]
