"""What every policy must do, and what `auto` promises besides."""

import re
from pathlib import Path

import numpy as np
import pytest

from nextbest import Above, InputError, Prior, Study, Top, select
from nextbest.policies import catalogue
from nextbest.policies.catalogue import POLICIES

NAMES = [name for name in POLICIES if name != "kn"]
FAMILIES = {
    "real": lambda rng, mean: rng.normal(mean, 0.3),
    "binary": lambda rng, mean: rng.random() < mean,
    "count": lambda rng, mean: rng.poisson(mean),
    "duration": lambda rng, mean: rng.exponential(mean),
}


def decisions(truth, transform=lambda y: y, *, shared=0.0, budget=300, **keywords):
    order, noise = [], np.random.default_rng(0)

    def simulate(x, rng):
        order.append(x)
        return transform(truth[x] + noise.normal() + shared * rng.normal())

    return order, select(simulate, len(truth), budget=budget, **{"seed": 1} | keywords)


@pytest.mark.parametrize("policy", NAMES)
def test_every_policy_finds_a_clear_best_and_mirrors_when_minimising(policy):
    truth = [0, 1, 4, 2, 0.5]
    order, result = decisions(truth, budget=60, policy=policy)
    assert (result.best, len(order), result.stop_reason) == (2, 60, "budget")
    assert decisions(truth, np.negative, budget=60, policy=policy, minimize=True)[0] == order
    assert decisions(truth, budget=60, policy=policy, fallback=7.0, batch=7)[1].best is None


@pytest.mark.parametrize("policy", NAMES)
def test_every_policy_copes_with_degenerate_problems(policy):
    assert select(lambda x, rng: rng.normal(), 1, budget=8, policy=policy).n_observations == 8
    assert select(lambda x, rng: 0.0, 3, budget=30, policy=policy).estimate == 0
    tied = select(lambda x, rng: min(x, 2), 4, budget=40, policy=policy)
    assert tied.best in (2, 3)
    assert tied.expected_loss < 0.05
    exact = select(lambda x, rng: -abs(x - 2), 5, budget=30, noise_sd=0, policy=policy)
    assert (exact.best, exact.n_observations, exact.stop_reason, exact.expected_loss) == (2, 5, "exhausted", 0)
    assert np.isfinite(Study(3, policy=policy).scores()).all()


@pytest.mark.parametrize("policy", ["kg", "ei", "ie", "equal"])
@pytest.mark.parametrize("goal", [None, Top(3), Above(0.2)])
def test_a_ranked_policy_always_measures_its_highest_score(policy, goal):
    rng = np.random.default_rng(4)
    study = Study(9, prior=Prior(rng.normal(size=9), rng.uniform(1, 2, 9)), noise_sd=2, policy=policy, goal=goal)
    for _ in range(40):
        scores, trial = study.scores(), study.ask()
        assert scores[trial.alternative] == pytest.approx(scores.max())
        study.tell(trial, rng.normal())


@pytest.mark.parametrize("shared", [0.0, 2.0])
@pytest.mark.parametrize("goal", [None, Top(4)])
@pytest.mark.parametrize(("scale", "shift"), [(1e-12, 0), (1, 1e9), (1e20, 0), (-3, 7)])
def test_units_and_sign_change_no_decision_of_auto(scale, shift, goal, shared):
    truth = np.random.default_rng(5).normal(size=25)
    order, result = decisions(truth, goal=goal, shared=shared)
    moved_order, moved = decisions(truth, lambda y: scale * y + shift, goal=goal, shared=shared, minimize=scale < 0)
    assert (moved_order, moved.best) == (order, result.best)
    assert moved.probability_best == pytest.approx(result.probability_best, abs=1e-3)
    assert moved.expected_loss == pytest.approx(abs(scale) * result.expected_loss, rel=0.01, abs=0)


@pytest.mark.parametrize("seed", range(5))
def test_units_change_no_decision_even_when_results_tie(seed):
    truth = np.random.default_rng(seed).normal(size=30) / 2
    assert decisions(truth, lambda y: 0.1 * round(y) + 0.7)[0] == decisions(truth, round)[0]


@pytest.mark.parametrize("outcome", FAMILIES)
@pytest.mark.parametrize("minimize", [False, True])
def test_auto_recovers_from_a_misleading_start_in_every_family(outcome, minimize):
    truth, rng = [0.35, 0.5, 0.65], np.random.default_rng(0)
    best, worst = (0, 2) if minimize else (2, 0)
    study = Study(3, outcome=outcome, minimize=minimize, seed=0)
    for _ in range(2):
        study.observe(best, float(minimize))
        study.observe(worst, float(not minimize))
    for _ in range(2500):
        trial = study.ask()
        study.tell(trial, FAMILIES[outcome](rng, truth[trial.alternative]))
    assert study.result().best == best


@pytest.mark.parametrize("policy", ["kg", "thompson"])
def test_binary_outcomes_work_with_other_policies(interpreted, policy):
    assert (
        select(
            lambda x, rng: rng.random() < x, [0.1, 0.8, 0.3], outcome="binary", policy=policy, budget=90, seed=0
        ).best
        == 0.8
    )


def test_top_and_above():
    truth = np.arange(12.0)
    assert decisions(truth, goal=Top(3))[1].best == [11, 10, 9]
    assert sorted(decisions(truth, goal=Above(2.5), minimize=True)[1].best) == [0, 1, 2]
    assert decisions(truth, goal=Above(20))[1].best == []
    assert sorted(decisions(truth, goal=Top(4), fallback=9.5)[1].best) == [10, 11]


def test_a_budget_below_the_number_of_alternatives_samples_them_at_random_and_checks_the_best():
    truth = np.sort(np.random.default_rng(0).normal(size=2000))
    chosen = [decisions(truth, budget=200, seed=seed)[1].best for seed in range(30)]
    assert truth[chosen].mean() > 2.1  # the best single result of 200 is worth 1.94 on average
    assert [decisions(truth, budget=budget)[1].n_observations for budget in (0, 1, 2)] == [0, 1, 2]


def test_the_seed_decides_the_run():
    truth = np.zeros(20)
    assert decisions(truth) == decisions(truth)
    assert decisions(truth)[0] != decisions(truth, seed=2)[0]


def test_a_policy_that_cannot_serve_the_goal_is_refused():
    with pytest.raises(InputError, match="ocba-m"):
        Study(5, policy="ocba", goal=Top(2))
    with pytest.raises(InputError, match="Did you mean 'thompson'"):
        Study(5, policy="thomson")


def test_the_new_policy_of_the_architecture_page_needs_only_a_name(interpreted, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/architecture.md").read_text("utf-8")
    rule, entry = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    names = vars(catalogue).copy()
    exec(f"{rule}\nnew = {{{entry}}}", names)
    monkeypatch.setitem(POLICIES, *names["new"].popitem())
    study = Study(3, prior=Prior(0, [1, 3, 2]), noise_sd=1, policy="widest")
    assert [trial.alternative for trial in study.ask(3)] == [1, 2, 0]
    assert decisions([0, 1, 9], budget=20, policy="guarded-widest")[1].best == 2
