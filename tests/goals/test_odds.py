import numpy as np
import pytest
from scipy import stats

from nextbest import Above, Prior, Study, Top
from nextbest.beliefs.marginals import Marginals, Student
from nextbest.goals.odds import CutJudge


def test_student_odds_match_the_worked_example():
    counts, chosen = np.array([10.0, 6, 8, 10]), np.arange(4) == 0
    marginals = Marginals(
        Student(), np.array([1, 0.6, 0, -1.5]), [1, 2.25, 1, 1] / counts, np.zeros(4), counts - 1, True
    )
    odds = CutJudge(chosen, ~chosen, 1, -np.inf, 0.2).of_marginals(marginals)
    assert odds.probability_good == pytest.approx(0.774086, abs=3e-4)
    assert odds.expected_loss == pytest.approx(0.173052, rel=3e-3)


@pytest.mark.parametrize("size", [7, 700])
@pytest.mark.parametrize(
    ("goal", "fallback"), [(None, None), (None, 1.0), (None, 9.0), (Top(3), None), (Top(4), 0.5), (Above(2.0), None)]
)
def test_odds_match_simulation(goal, fallback, size):
    rng = np.random.default_rng(size)
    mean, sd = rng.normal(size=size), rng.uniform(0.1, 0.6, size) * (rng.random(size) > 0.2)
    result = Study(size, prior=Prior(mean, sd), noise_sd=1, goal=goal, fallback=fallback, tolerance=0.3).result()
    chosen = result.columns()["chosen"]
    floor = goal.threshold if isinstance(goal, Above) else -np.inf if fallback is None else fallback
    places = size if isinstance(goal, Above) else goal.count if goal else 1
    truths = rng.normal(mean, sd, (10_000_000 // max(size, 50), size))
    ours = np.hstack([truths[:, chosen], np.full((len(truths), places - chosen.sum()), floor)])
    shortfall = np.maximum(
        truths[:, ~chosen].max(axis=1) - ours[:, chosen.sum() % places :].min(axis=1), floor - ours.min(axis=1)
    )
    loss = np.sort(np.maximum(truths, floor), axis=1)[:, -places:].sum(axis=1) - ours.sum(axis=1)
    assert sorted(np.flatnonzero(chosen)) == sorted(i for i in np.argsort(-mean)[:places] if mean[i] > floor)
    assert result.probability_best == pytest.approx(np.mean(shortfall <= 0), abs=0.012)
    assert result.probability_good == pytest.approx(np.mean(shortfall <= 0.3), abs=0.012)
    assert result.expected_loss == pytest.approx(loss.mean(), rel=0.01, abs=3 * stats.sem(loss) + 1e-9)
    joint = CutJudge(chosen, ~chosen, places, floor, 0.3).of_draws(truths)
    assert (joint.probability_good, joint.expected_loss) == pytest.approx(
        (np.mean(shortfall <= 0.3), loss.mean()), abs=1e-9
    )


def test_the_loss_that_interval_estimation_never_removes():
    z = 1.96
    study = Study(2, prior=Prior([1, 1.01 + z], [1, 0]), noise_sd=1, policy="ie")
    for _ in range(20):
        trial = study.ask()
        study.tell(trial, 1.01 + z)
        assert trial.alternative == 1
    assert study.result().expected_loss == pytest.approx(0.00919799, rel=3e-3)


def test_a_tiny_loss_keeps_its_precision():
    result = Study(2, prior=Prior([0, 4], 0.5**0.5), noise_sd=1).result()
    assert result.expected_loss == pytest.approx(stats.norm.pdf(4) - 4 * stats.norm.sf(4), rel=0.01)


def test_the_quick_student_cdf_is_accurate():
    z, dof = np.linspace(-40, 40, 801)[:, None], np.array([4, 6, 30, 1e3, np.inf])
    assert Student().cdf(np.zeros(5), np.ones(5), dof, z) == pytest.approx(stats.t(dof).cdf(z), rel=0.02, abs=1e-12)
    assert Student().cdf(np.zeros(5), np.ones(5), dof, z) == pytest.approx(stats.t(dof).cdf(z), abs=1e-5)
