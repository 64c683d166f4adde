import numpy as np
import pytest
from scipy import stats

from nextbest import Study
from nextbest.features import fit as fitting
from nextbest.features.evidence import STATED, Evidence
from nextbest.features.space import Space

SIZE = 60


def exact_study(points):
    return Study([dict(zip("abc", point, strict=True)) for point in points.tolist()], noise_sd=0, seed=0)


def test_the_height_of_a_fit_without_features_is_the_peak_of_its_formula():
    values, zeros = stats.zscore(np.random.default_rng(0).normal(size=12)), np.zeros(12, np.int64)
    evidence = Evidence(np.arange(12), zeros, zeros + STATED, values, *np.zeros((3, 12)))
    heights = [
        stats.multivariate_normal.logpdf(values, cov=own * np.eye(12) + 1)
        - np.log(own / 0.7) ** 2 / (0.7**2 + 1 + 1.2**2) / 2
        for own in np.geomspace(0.5, 2, 100)
    ]
    fitted = fitting.fit(Space(12), fitting.Tests(zeros[:1], np.ones(1)), evidence)
    assert fitted.height == pytest.approx(max(heights) + 6 * np.log(2 * np.pi), abs=0.01)


def test_a_search_by_useless_features_has_the_odds_that_symmetry_gives():
    """Whichever 30 of 60 it measures, the best is among them half the time."""
    rng, claims = np.random.default_rng(0), []
    for _ in range(12):
        study, truth = exact_study(rng.random((SIZE, 3))), rng.normal(size=SIZE)
        for _ in range(3):
            for trial in study.ask(10):
                study.tell(trial, truth[int(trial.alternative_id) - 1])
        claims.append(study.result().probability_best)
    assert np.mean(claims) == pytest.approx(0.5, abs=0.08)


def test_features_that_have_proved_themselves_are_believed():
    points = np.random.default_rng(0).random((SIZE, 3))
    points[0, 0] = 1.3
    study = exact_study(points)
    for row in range(25):
        study.observe(str(row + 1), points[row, 0])
    assert study.result().probability_best > 0.99
