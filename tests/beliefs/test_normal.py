import numpy as np
import pytest
from scipy import stats

from nextbest import Above, InputError, Prior, Study, Top, select

COVARIANCE = np.array([[2, 1, 0.5, 0], [1, 2, 1, 0.5], [0.5, 1, 2, 1], [0, 0.5, 1, 2]])


def test_a_given_prior_and_noise_are_used_exactly():
    study = Study(2, prior=Prior([0, 1], [2, 1]), noise_sd=[3, 1])
    study.observe(0, 9.0)
    study.observe(0, 5.0, standard_error=0.5)
    precision = 1 / 4 + 1 / 9 + 4
    posterior = stats.norm((9 / 9 + 5 * 4) / precision, precision**-0.5)
    assert study.result().interval == pytest.approx(posterior.interval(0.95))


def test_noise_that_differs_a_hundredfold_is_learnt_for_each():
    rng = np.random.default_rng(0)
    sds = np.geomspace(0.1, 10, 12)
    study = Study(12)
    samples = rng.normal(100 * np.arange(12), sds, (30, 12)).T
    for (alternative, _), value in np.ndenumerate(samples):
        study.observe(alternative, value)
    columns = study.result().columns()
    assert (columns["high"] - columns["low"]) == pytest.approx(
        2 * 2.04 * samples.std(axis=1, ddof=1) / 30**0.5, rel=0.35
    )


def test_the_luckiest_draw_is_not_the_choice():
    rng, study = np.random.default_rng(0), Study(30)
    for alternative in range(2, 30):
        for value in rng.normal(0, 3, 4):
            study.observe(alternative, value)
    for value in rng.normal(2.5, 3, 60):
        study.observe(0, value)
    study.observe(1, 7.0)
    assert study.result().best == 0


def test_single_results_are_shrunk_as_quadrature_over_the_student_prior_says():
    """Without repeats, only the results' shape tells spread from noise. These are normal, with a variance of 1."""
    results = stats.norm.ppf((np.arange(400) + 0.5) / 400)
    study = Study(400)
    for alternative, value in enumerate(results):
        study.observe(alternative, value)
    shares, steps = np.linspace(0.025, 0.975, 20), np.linspace(-8, 8, 161)
    heights, estimates = [], []
    for share in shares:
        for scale in np.linspace(0.8, 1.1, 7):
            truths = scale * share**0.5 * steps
            joint = stats.t.pdf(steps, 8) * stats.norm.pdf(results[:, None], truths, scale * (1 - share) ** 0.5)
            heights.append(np.log(joint.sum(axis=1)).sum())
            estimates.append(joint[335] @ truths / joint[335].sum())
    exact = np.average(estimates, weights=np.exp(heights - np.max(heights)))
    assert study.result().to_frame().set_index("id")["estimate"]["335"] == pytest.approx(exact, abs=0.15)


def test_a_leader_with_one_far_result_is_measured_again():
    rng, asked = np.random.default_rng(0), []

    def measure(alternative, _):
        asked.append(alternative)
        return 40.0 if len(asked) == 3 else rng.normal()

    select(measure, 200, budget=80, seed=1)
    assert asked.count(asked[2]) > 1


def test_correlated_knowledge_gradient_matches_the_worked_examples(interpreted):
    study = Study(4, prior=Prior([1, 1.5, 1.2, 0], covariance=COVARIANCE), noise_sd=1, policy="kg")
    assert study.scores() == pytest.approx([0.0839923, 0.110744, 0.115623, 0.0311506], rel=1e-5)
    features = np.array([[1, 0], [1, 1], [1, 2]])
    singular = Prior(features @ [0, 0.2], covariance=features @ np.diag([1, 0.5]) @ features.T)
    assert Study(3, prior=singular, noise_sd=1, policy="kg").scores() == pytest.approx(
        [0, 0.101159, 0.230439], rel=1e-5
    )


@pytest.mark.parametrize("minimize", [False, True])
def test_correlated_posterior_matches_conditioning(interpreted, minimize):
    mean, measured, values = np.array([1, 1.5, 1.2, 0]), [0, 2, 2, 3], np.array([2.0, 0.5, 1.0, -1.0])
    study = Study(4, prior=Prior(mean, covariance=COVARIANCE), noise_sd=0.7, minimize=minimize, policy="kg")
    study.cancel(study.ask())
    for alternative, value in zip(measured, values, strict=True):
        study.observe(alternative, value)
    gain = COVARIANCE[:, measured] @ np.linalg.inv(COVARIANCE[np.ix_(measured, measured)] + 0.49 * np.eye(4))
    mean, covariance = mean + gain @ (values - mean[measured]), COVARIANCE - gain @ COVARIANCE[measured]
    result = study.result()
    assert result.columns()["estimate"] == pytest.approx(mean)
    assert result.columns()["high"] == pytest.approx(mean + stats.norm.ppf(0.975) * np.sqrt(covariance.diagonal()))
    truths = np.random.default_rng(0).multivariate_normal(mean, covariance, 200_000) * (-1 if minimize else 1)
    assert result.probability_best == pytest.approx(np.mean(truths.argmax(axis=1) == result.best), abs=0.01)
    assert result.expected_loss == pytest.approx(np.mean(truths.max(axis=1) - truths[:, result.best]), rel=0.05)


@pytest.mark.parametrize(
    ("goal", "places", "fallback"), [(None, 1, None), (Top(2), 2, None), (Top(3), 3, 0.0), (Above(0), 6, None)]
)
def test_correlated_knowledge_gradient_matches_quadrature_for_every_goal(interpreted, goal, places, fallback):
    rng = np.random.default_rng(places)
    z = np.linspace(-9, 9, 20_001)
    floor = 0.0 if fallback is not None or isinstance(goal, Above) else -np.inf
    for _ in range(12):
        root, mean = rng.integers(-1, 2, (6, 3)), rng.integers(-1, 2, 6) / 2  # whole numbers, for ties of every kind
        covariance = root @ root.T
        study = Study(
            6, prior=Prior(mean, covariance=covariance), noise_sd=1, policy="kg", goal=goal, fallback=fallback
        )
        for alternative, score in enumerate(study.scores()):
            means = mean + z[:, None] * covariance[alternative] / np.sqrt(1 + covariance[alternative, alternative])
            worth = np.sort(np.maximum(means, floor), axis=1)[:, -places:].sum(axis=1)
            assert score == pytest.approx(np.trapezoid(worth * stats.norm.pdf(z), z) - worth[10_000], abs=1e-6)


@pytest.mark.parametrize("noise_sd", [None, 0, 0.1])
def test_a_correlated_prior_finds_a_smooth_peak_without_measuring_everything(noise_sd):
    x = np.linspace(0, 1, 60)
    prior = Prior(0, covariance=np.exp(-(np.subtract.outer(x, x) ** 2) / 0.08))
    sd = 0.1 if noise_sd is None else noise_sd
    result = select(
        lambda i, rng: np.sin(4 * x[i]) + sd * rng.normal(), 60, prior=prior, noise_sd=noise_sd, budget=25, seed=0
    )
    assert np.sin(4 * x[result.best]) > 0.97


@pytest.mark.parametrize(
    ("covariance", "message"),
    [([[1, 2], [2, 1]], "negative eigenvalue"), ([[1, 0.5], [0, 1]], "symmetric"), ([1, 1], "2 by 2")],
)
def test_a_matrix_that_is_no_covariance_is_refused(covariance, message):
    with pytest.raises(InputError, match=message):
        Study(2, prior=Prior(0, covariance=covariance))
