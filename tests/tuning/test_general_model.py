"""The general model's parts against direct calculations."""

import itertools

import numpy as np
import pytest

from nextbest.prior import Prior
from nextbest.tuning import Tuner
from nextbest.tuning.exact.cache import load_table
from nextbest.tuning.exact.table import decide, later_regret
from nextbest.tuning.general import prior as hypotheses
from nextbest.tuning.general.basis import features, make_basis, payoffs
from nextbest.tuning.general.peaks import survey
from nextbest.tuning.general.posterior import fit


def setup_for(bounds, **options):
    settings = Tuner(50, bounds, **options)._settings
    basis = make_basis(settings, settings.space.low, settings.space.high)
    return basis, hypotheses.weight_prior(settings, basis, 0)


def test_the_average_matches_conditioning_each_hypothesis_directly():
    basis, prior = setup_for((0, 4))
    rng = np.random.default_rng(0)
    inputs = rng.uniform(0, 4, (9, 1))
    columns, outputs = features(basis, inputs), 3 * np.sin(inputs[:, 0]) + 0.5 * rng.normal(size=9)
    logs, means, squares = [], [], []
    for shape, form, index in itertools.product(range(3), range(3), range(12)):
        sds = 0.5 * hypotheses.RATIOS[index] * prior.sds[shape, :, 0]
        centre = np.append(0, hypotheses.FORMS[form] * prior.typical[shape, 0] * sds)
        covariance = np.diag(np.append(1e3, sds) ** 2)
        predictive, error = columns @ covariance @ columns.T + 0.25 * np.eye(9), outputs - columns @ centre
        gain = np.linalg.solve(predictive, columns @ covariance).T
        means.append(centre + gain @ error)
        squares.append(covariance - gain @ columns @ covariance + np.outer(means[-1], means[-1]))
        logs.append(
            prior.shape_log_chances[shape]
            + hypotheses.FORM_LOG_CHANCES[form]
            + hypotheses.RATIO_LOG_CHANCES[index]
            - (np.linalg.slogdet(predictive)[1] + error @ np.linalg.solve(predictive, error)) / 2
        )
    chances = np.exp(logs) / np.exp(logs).sum()
    mean = chances @ means
    belief = fit(columns, outputs, prior, 0.5)
    assert belief.mean == pytest.approx(mean, abs=1e-3)
    assert belief.covariance == pytest.approx(np.tensordot(chances, squares, 1) - np.outer(mean, mean), abs=2e-3)


@pytest.mark.parametrize("minimize", [False, True])
def test_the_users_priors_are_used_exactly(minimize):
    given = {"intercept": Prior(2, 3), "slope": Prior(1, 0.5), "curvature": Prior(0.2, 0.1)}
    tuner = Tuner(20, (1, 9), noise_sd=0.7, minimize=minimize, earlier=[(2, 3.0), (5, 2.5), (6, 0.1)], **given)

    def terms(x):
        return np.column_stack([x**0, x, x**2 if minimize else -(x**2)])

    seen, precision = terms(np.array([2.0, 5, 6])), np.diag(np.array([3, 0.5, 0.1]) ** -2.0)
    covariance = np.linalg.inv(precision + seen.T @ seen / 0.49)
    mean = covariance @ (precision @ [2, 1, 0.2] + seen.T @ [3, 2.5, 0.1] / 0.49)
    curve = tuner.curve()
    at = terms(curve.inputs)
    assert curve.mean == pytest.approx(at @ mean)
    assert curve.high - curve.mean == pytest.approx(1.96 * np.sqrt(np.diag(at @ covariance @ at.T)), rel=1e-4)


@pytest.mark.parametrize("known", list(itertools.product([False, True], repeat=3)))
def test_known_coefficients_are_kept_and_the_others_learnt(run, known):
    truth = {"curvature": -0.5, "slope": 4.0, "intercept": -3.0}
    given = {
        name: abs(truth[name]) if name == "curvature" else truth[name] for name in itertools.compress(truth, known)
    }
    tuner = Tuner(30, (1, 9), seed=0, **given)
    run(tuner, lambda x: np.polyval(list(truth.values()), x), 30, noise_sd=0.2)
    curve = tuner.curve()
    fitted = np.polyfit(curve.inputs, curve.mean, 2)
    assert fitted[list(known)] == pytest.approx(np.array(list(truth.values()))[list(known)])
    assert tuner.result().best == pytest.approx(4, abs=0.3)
    assert tuner.result().noise_sd == pytest.approx(0.2, rel=0.35)


@pytest.mark.parametrize("unit_cost", [None, 1.0])
def test_climbing_ends_where_no_single_input_can_do_better(unit_cost):
    basis, _ = setup_for([(2, 5), (-1, 1), (0, 10)], unit_cost=unit_cost)
    weights = np.random.default_rng(0).normal(size=(20, basis.size))
    levels, peaks = survey(basis, weights[:1], weights)
    for response, peak in zip(weights, peaks, strict=True):
        rivals = np.vstack([np.where(axis, levels, peak) for axis in np.eye(3, dtype=bool)])
        assert (payoffs(basis, rivals) @ response).max() == pytest.approx(payoffs(basis, peak[None])[0] @ response)


def test_the_lookahead_is_within_a_tenth_of_the_optimum(canonical):
    """Add up what each decision loses against the optimal one, which is far less noisy than the regret."""
    table, rng, lost = load_table(-np.inf, np.inf, 100), np.random.default_rng(0), 0.0
    for seed in range(12):
        tuner = canonical(50, 0, 1, bounds=(-12, 12), policy="lookahead", seed=seed)
        mean, precision, peak = 0.0, 1.0, rng.normal()
        for left in range(50, 0, -1):
            x = tuner.ask()
            lost += later_regret(table, mean, precision, left, x)
            lost -= decide(table, mean, precision, left, -np.inf, np.inf)[1]
            y = rng.normal(x * (2 * peak - x), 2)
            tuner.tell(x, y)
            mean, precision = (mean * precision + x * (y + x * x) / 2) / (precision + x * x), precision + x * x
    assert 0 < lost / 12 < 0.1 * canonical(50, 0, 1).value_function(50, 2, 0).regret.item()
