"""The report suits every kind of study."""

import numpy as np
import pytest

from nextbest import Above, Prior, Study, Test, Top

MEANS = {"a": 1.0, "b": 5.0, "c": 9.0}


@pytest.mark.parametrize(
    ("problem", "goal", "advice", "mark"),
    [
        ({"minimize": True}, "the one with the lowest value", "Choose a:", "value (lower is better)"),
        ({"goal": Above(3)}, "all whose value is above 3", "Choose 2 alternatives: c, b", "threshold 3"),
        ({"goal": Above(-3), "minimize": True}, "is below -3", "Choose none", "threshold -3"),
        ({"fallback": 20}, "the fallback of 20", "Choose none", "fallback 20"),
    ],
)
def test_goals(page_of, measured, problem, goal, advice, mark):
    page = page_of(measured(Study(list(MEANS), seed=1, **problem), MEANS))
    assert goal in page.prose
    assert advice in page.prose
    assert mark in page.charts["contenders"]


@pytest.mark.parametrize(
    ("outcome", "values", "quantity"),
    [("binary", (0, 1), "success rate"), ("count", (2, 30), "mean count"), ("duration", (0.5, 40), "mean duration")],
)
def test_outcomes(page_of, measured, outcome, values, quantity):
    page = page_of(measured(Study(2, outcome=outcome, seed=1), dict(enumerate(values)), sd=0))
    assert "Choose 1:" in page.prose
    assert f"{quantity} (higher is better)" in page.charts["contenders"]


def test_exact_results_have_no_interval_and_no_repeats(page_of, measured):
    page = page_of(measured(Study(list(MEANS), noise_sd=0, seed=1), MEANS, repeats=1, sd=0))
    assert page.table("The contenders")[1] == ["1", "c", "9", "exact", "1"]
    assert "with no repeats" in page.prose
    assert "effort" not in page.charts


def test_without_results_nothing_is_recommended(page_of):
    study = Study(5, seed=1)
    study.ask(2)
    page = page_of(study)
    assert "No results yet" in page.prose
    assert not page.charts
    assert list(page.tables) == ["Pending (2)"]


def test_a_prior_alone_gives_contenders(page_of):
    page = page_of(Study(["a", "b"], prior=Prior([0, 3], 1), noise_sd=1, seed=1))
    assert "Choose b" in page.prose
    assert list(page.charts) == ["contenders"]


def test_one_alternative(page_of, measured):
    page = page_of(measured(Study(["only"], seed=1), {"only": 2.0}, repeats=1))
    assert "Choose only" in page.prose
    assert len(page.table("The contenders")) == 2


def test_a_single_choice_shows_its_row_and_an_unmet_guarantee(page_of):
    rows = [{"id": "a", "beds": 12, "yield": 1.0}, {"id": "b", "beds": 14, "yield": 1.1}]
    page = page_of(Study(rows, value="yield", noise_sd=1, confidence=0.95, tolerance=0.01, seed=1))
    assert (page.texts["dt"][0], page.texts["dd"][0]) == ("beds", "14")
    assert "yield" not in page.texts["dt"]
    assert "nothing here is guaranteed" in page.prose
    assert "Guarantee." in page.texts["dt"]


@pytest.mark.parametrize(("offset", "scale"), [(0, 1e-12), (1e9, 1), (0, 1e9)])
def test_axes_spell_out_values_of_any_size(measured, offset, scale):
    means = {name: offset + scale * mean for name, mean in MEANS.items()}
    axes = measured(Study(list(means), seed=1), means, sd=0.1 * scale).charts()["contenders"].axes[0]
    labels = [float(label.get_text().replace(",", "")) for label in axes.get_xticklabels()]
    assert len(labels) > 1
    np.testing.assert_allclose(labels, axes.get_xticks(), rtol=0, atol=1e-6 * scale)


def test_a_large_study_gives_a_small_page_that_shows_the_cut(page_of):
    size, rng = 100_000, np.random.default_rng(0)
    study = Study(size, goal=Top(1000), noise_sd=1, seed=1)
    ledger = study.campaign.ledger
    for alternative, value in zip(rng.integers(size, size=size).tolist(), rng.normal(0, 3, size).tolist(), strict=True):
        ledger.finish(ledger.open(alternative, ledger.next_replication[alternative], seeded=False), value)
    page = page_of(study)
    assert len(page.source) < 400_000
    assert {"1", "1,000", "1,001"} <= {row[0] for row in page.table("The contenders")}
    assert {"The chosen alternatives (the best 500 of 1,000)", "Results (the latest 200 of 100,000)"} <= set(
        page.tables
    )


def test_trials_show_their_tests_and_the_cost(page_of):
    study = Study(["a", "b"], tests=[Test("docking", 0.5, proxy=True), Test("assay", 100)], seed=1)
    campaign = study.campaign
    for alternative, test, value in [(0, 0, 4.0), (1, 1, -9.5), (1, 0, 6.0)]:
        campaign.finish(campaign.begin(alternative, test), value)
    campaign.begin(0, 1, "a check")
    page = page_of(study)
    assert page.table("Results") == [
        ["trial", "alternative", "test", "result"],
        ["T1", "a", "assay", "4"],
        ["T2", "b", "docking", "-9.5"],
        ["T3", "b", "assay", "6"],
    ]
    assert page.table("Pending")[1] == ["T4", "a", "docking", "a check"]
    assert page.table("The tests")[1:] == [["assay", "2", "200", "0", "0"], ["docking (proxy)", "1", "0.5", "1", "0.5"]]
    assert "2 assay observations went to all 2 alternatives" in page.prose


def test_the_page_says_whether_proxies_helped(page_of):
    rows = [{"x": x, "y": x + x % 2 / 2, "dock": 7000 + x if x else None} for x in range(8)]
    for value, sentence in (("dock", "use the proxies' results too"), (None, "No proxy's result helped")):
        tests = [Test("assay", 10), Test("docking", 1, proxy=True, value=value)]
        prose = page_of(Study(rows, value="y", features=["x"], tests=tests, seed=1)).prose
        assert sentence in prose
        assert ("part of that fit" in prose) == bool(value)
