"""Any final decision, against quadrature and enumeration."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

from nextbest import Decision, InputError, Prior, Study, select
from nextbest.cli import app

pytestmark = pytest.mark.usefixtures("interpreted")

Z = np.linspace(-9, 9, 36_001)
WEIGHTS = stats.norm.pdf(Z) / stats.norm.pdf(Z).sum()


@pytest.mark.parametrize("correlated", [False, True])
@pytest.mark.parametrize("sign", [1, -1])
def test_kg_agrees_with_quadrature(correlated, sign):
    rng = np.random.default_rng(0)
    for _ in range(10):
        payoffs, constants = rng.integers(-2, 3, (6, 3)), rng.integers(-1, 2, 6)
        mean, root = rng.integers(-1, 2, 3), rng.normal(size=(3, 3))
        covariance = root @ root.T if correlated else np.diag(root[0] ** 2)
        prior = Prior(mean, covariance=covariance) if correlated else Prior(mean, np.abs(root[0]))
        goal, heights = Decision(payoffs, constants=constants), sign * (payoffs @ mean + constants)
        slopes = (payoffs @ covariance / np.sqrt(covariance.diagonal() + 0.25)).T
        exact = [WEIGHTS @ (heights + Z[:, None] * slope).max(axis=1) - heights.max() for slope in slopes]
        study = Study(3, goal=goal, prior=prior, noise_sd=0.5, policy="kg", minimize=sign < 0)
        assert study.scores() == pytest.approx(exact, abs=1e-6)


def test_kg_is_exact_for_binary_outcomes():
    payoffs, constants = np.array([[0.0], [1], [3]]), np.array([0, -0.38, -1.3])
    study = Study(1, goal=Decision(payoffs, constants=constants), outcome="binary", prior=Prior(0.4, 0.2), policy="kg")
    best = [(payoffs[:, 0] * mean + constants).max() for mean in (3 / 6, 2 / 6, 0.4)]  # from Beta(2, 3)
    assert study.scores() == pytest.approx([0.4 * best[0] + 0.6 * best[1] - best[2]])


def test_a_linear_function_scores_as_its_matrix():
    payoffs = np.array([[1, 0, 2], [1, 1, 0], [0, 2, 1.0]])
    given = {"prior": Prior([0, 0.2, 0.1], [1, 0.5, 2]), "noise_sd": 1, "policy": "kg"}
    exact = Study(3, goal=Decision(payoffs), **given).scores()
    assert Study(3, goal=Decision(payoffs.dot), **given).scores() == pytest.approx(exact)


def test_a_curved_function_is_judged_by_its_expectation():
    goal = Decision(lambda theta: [theta[0] ** 2, 0.8], names=["gamble", "safe"])
    study = Study(2, goal=goal, prior=Prior(0, 1), noise_sd=1, policy="kg")
    exact = WEIGHTS @ np.maximum(0.5 * Z**2 + 0.5, 0.8) - 1
    assert study.scores() == pytest.approx([exact, 0], abs=0.04)
    assert study.expected_gain(1) == pytest.approx(exact, abs=0.05)
    result = study.result()
    assert (result.best, result.estimate) == ("gamble", pytest.approx(1, abs=0.05))
    assert result.expected_loss == pytest.approx(WEIGHTS @ np.maximum(0.8 - Z**2, 0), abs=0.02)


def test_auto_measures_only_what_the_decision_depends_on():
    goal = Decision([[1, 1, 0], [1, 0, 1]])
    result = select(lambda x, rng: rng.normal(x / 2, 1), 3, goal=goal, prior=Prior(0, 2), noise_sd=1, budget=60, seed=1)
    assert result.best == 1
    assert result.columns()["n_observations"][0] == 0


def test_a_stored_study_needs_its_function_again(tmp_path):
    def stock(theta):
        return [abs(theta[0] - level) for level in (1, 5, 9)]

    given = {"goal": Decision(stock), "minimize": True, "prior": Prior(2, 4), "noise_sd": 1, "path": tmp_path / "s.db"}
    Study(1, **given).observe(0, 9.0)
    assert Study(1, **given).result().best == 2
    with pytest.raises(InputError, match="your own function"):
        Study.open(tmp_path / "s.db").result()


def test_the_commands_take_a_payoff_table(tmp_path, monkeypatch):
    def answer(line):
        return json.loads(CliRunner().invoke(app, [*line.split(), "--json"], catch_exceptions=False).stdout)

    monkeypatch.chdir(tmp_path)
    Path("markets.csv").write_text("id\nnorth\nsouth\n")
    Path("plans.csv").write_text("plan,South,North,constant,Remarks\nwait,,,,\nsmall,,1,-2,safe\nlarge,1,1,-9,\n")
    answer("new d.db markets.csv --payoffs plans.csv --prior-mean 3 --prior-sd 2 --noise-sd 0")
    assert answer("status d.db")["best"] == "small"
    answer("tell d.db --id south 8")
    status = answer("status d.db")
    assert (status["best"], status["estimate"]) == ("large", pytest.approx(2))
    assert "Choose large" in Study.open("d.db").report("d.html").read_text()


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        (Decision([[1, 2, 3], [3, 2, 1]]), "3 columns for 2"),
        (Decision([1, 2]), "a row for each decision"),
        (Decision([[1, 2]]), "only one decision"),
        (Decision(np.eye(2), constants=[1, 2, 3]), "3 constants"),
        (Decision(np.eye(2), names=["a", "a"]), "Two decisions"),
        (Decision([{"0": 1, "7": 2}, {"0": 0, "7": 1}]), "no alternative '7'"),
        (Decision([{"0": "1", "1": "#DIV/0!"}, {"0": "0", "1": "1"}]), "is not a payoff"),
        (Decision([{"decision": "a", "0": "1/2", "1": 1}, {"decision": "b", "0": "1/3", "1": 0}]), "'0' .* holds text"),
        (Decision(lambda theta: [0, np.nan if theta[1] < -2 else 1]), r"for \[.*, -[2-9].*\] holds nan"),
        (Decision(sum), "one number for each"),
        (Decision(lambda theta: [0, np.nan]), "finite"),
    ],
)
def test_a_mistake_names_its_cause(goal, message):
    with pytest.raises(InputError, match=message):
        Study(2, goal=goal, prior=Prior(0, 1), noise_sd=1).result()


def test_a_payoff_function_that_returns_a_dict_gets_a_short_message(interpreted):
    study = Study(2, goal=Decision(lambda truth: {"a": 1, "b": 2}), prior=Prior(4, 3), noise_sd=1)
    with pytest.raises(InputError, match=r"returned for \[.*\] is \{'a': 1, 'b': 2\}\. Give numbers"):
        study.result()


def test_a_frames_index_names_the_decisions():
    payoffs = pytest.importorskip("pandas").DataFrame({"north": [1, 0], "south": [0, 2]}, index=["small", "large"])
    result = Study(["north", "south"], goal=Decision(payoffs), prior=Prior(4, 3), noise_sd=1).result()
    assert (result.best, result.estimate) == ("large", pytest.approx(8))


def test_constants_are_matched_to_decisions_by_their_index():
    pandas = pytest.importorskip("pandas")
    payoffs = pandas.DataFrame({"north": [1, 0], "south": [0, 2]}, index=["small", "large"])
    goal = Decision(payoffs, constants=pandas.Series({"large": -7, "small": -1}))
    result = Study(["north", "south"], goal=goal, prior=Prior(4, 3), noise_sd=1).result()
    assert (result.best, result.estimate) == ("small", pytest.approx(3))


def test_a_payoff_function_may_refill_one_array():
    payoffs = np.zeros(2)

    def refilled(theta):
        payoffs[1] = theta[0]
        return payoffs

    result = Study(2, goal=Decision(refilled), prior=Prior(0, 1), noise_sd=1, seed=1).result()
    assert result.expected_loss == pytest.approx(stats.norm.pdf(0), abs=0.03)
