"""What a study says of where it stands."""

import math

import pytest

from nextbest import Prior, Study, Test

NAMES = ["a", "b", "c", "d", "e"]


def test_status_explains_a_lucky_result_and_what_more_would_gain():
    study = Study(["steady", "lucky", "poor"], prior=Prior(0, 1), noise_sd=3)
    for name, value in [("steady", 2.0)] * 20 + [("lucky", 5.0)]:
        study.observe(name, value)
    status = study.status(4)
    assert status.result.best == "steady"
    assert status.why_not_best_result.startswith("The best single result, 5, is from lucky, but with 1 result")
    assert 0 < status.expected_gain < study.status(100).expected_gain <= status.result.expected_loss


def test_expected_gain_of_one_trial_is_the_knowledge_gradient():
    study = Study(2, prior=Prior([0, 0], [2, 0]), noise_sd=1)
    assert study.expected_gain(1) == pytest.approx(4 / math.sqrt(5) / math.sqrt(2 * math.pi), rel=0.03)


@pytest.mark.parametrize("values", [[], [1.0], [1.0, 1.0], [1.0, 2.0]])
def test_status_works_from_the_start(values):
    study = Study(NAMES)
    for name, value in zip(NAMES, values, strict=False):
        study.observe(name, value)
    status = study.status()
    assert status.n_unmeasured == 5 - len(values)
    assert "nan" not in str(status)
    assert study.expected_gain(3) >= 0


def test_results_and_status_show_what_each_test_has_cost(interpreted):
    study = Study(["a", "b", "c"], tests=[Test("docking", 0.5, proxy=True), Test("assay", 1000)], seed=1)
    study.observe("a", -7.0, test="docking")  # nobody asked for it, so it is free
    campaign = study.campaign
    for alternative, test, value in [(0, 0, 4.0), (1, 1, -9.0), (1, 0, 6.0)]:
        campaign.finish(campaign.begin(alternative, test, reserved=False), value)
    campaign.begin(2, 1, reserved=False)
    result, status = study.result(), study.status()
    spent = "2,000.5 (and 0.5 pending)"
    assert ["docking", "(proxy)", "2", "0.5", "1", "0.5"] in map(str.split, repr(result).splitlines())
    assert all(spent in shown for shown in (repr(result), result._repr_html_(), repr(status)))
    document = status.to_dict()
    assert document["cost"] == 2001
    assert document["tests"][1] == {
        "name": "docking",
        "proxy": True,
        "n_observations": 2,
        "n_pending": 1,
        "cost": 1,
        "pending_cost": 0.5,
    }
    assert [(trial["test"], trial["cost"]) for trial in document["pending"]] == [("docking", 0.5)]
    assert "Pending: T5 (c, docking)." in repr(status)


def test_without_tests_no_cost_is_shown():
    study = Study(2, seed=1)
    study.tell(study.ask(), 1.0)
    assert study.result().cost == 1
    assert "Spent" not in repr(study.status())


def test_proxy_results_alone_choose_nothing(interpreted):
    study = Study(["a", "b", "c"], tests=[Test("docking", 1, proxy=True), Test("assay", 100)], seed=1)
    for name, score in zip("abc", (1.0, 3.0, 2.0), strict=True):
        study.observe(name, score, test="docking")
    study.campaign.begin(1, 0, reserved=False)
    text = " ".join(repr(study.status()).split())
    assert text.startswith("No assay result yet")
    assert "Spent: 0 (and 100 pending)" in text
    assert "Without any assay result so far: 3 of 3" in text


def test_a_numbered_row_is_shown_with_its_cells(interpreted):
    study = Study([{"beds": beds, "ward": "east"} for beds in (5, 10, 15)], noise_sd=0, seed=1)
    for name, value in zip("123", (1.23456789, 7.59123412, 7.59123498), strict=True):
        study.observe(name, value)
    result = study.result()
    assert repr(result).startswith("Choose 3 (beds=15): estimated at 7.591235\n")  # six digits would tie it with 2
    assert "2 (beds=10)" in result._repr_html_()
    assert (result.to_dict()["best"], result.to_dict()["runners_up"][1]["description"]) == ("3", "beds=5")


def test_a_description_stays_short_and_a_name_needs_none(interpreted):
    rows = [{"text": f"{row}\n" + "long " * 50} | {f"x{i}": row / 7 + i for i in range(40)} for row in (1, 2)]
    for table, longest in ((rows, 70), ([row | {"id": name} for row, name in zip(rows, "ab", strict=True)], 0)):
        description = Study(table, features=[]).result().chosen[0].description
        assert min(longest, 20) <= len(description) <= longest
        assert "\n" not in description
