"""Several tests, around the search: what is recorded, told, written and charged."""

import csv

import pytest

from nextbest import InputError, Prior, Study, Test, select
from nextbest.study import snapshot, spending
from nextbest.study.ledger import Event, Ledger

TESTS = [Test("docking", 0.5, proxy=True), Test("FEP", 10, noise_sd=1), Test("assay", 100, noise_sd=0.3)]


@pytest.fixture
def study(tmp_path):
    return Study(["a", "b", "c"], tests=TESTS, seed=1, path=tmp_path / "lab.db")


def asked(study, *choices):
    """Pending trials of given tests, whatever the policy would choose."""
    campaign = study.campaign
    with campaign.changing():
        begun = [campaign.begin(alternative, test, reserved=False) for alternative, test in choices]
    return [study.trial(f"T{trial + 1}") for trial in begun]


def sheet(tmp_path, text):
    (path := tmp_path / "sheet.csv").write_text(text)
    return path


def done(study):
    return [(trial.alternative_id, trial.test, trial.value) for trial in study.trials() if trial.status == "done"]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"tests": [Test("a"), Test("A ")]}, "Two tests are called"),
        ({"tests": [Test("a", proxy=True)]}, "Every test is a proxy"),
        ({"tests": [Test("a", 0)]}, "above 0"),
        ({"tests": [Test("a", None)]}, "above 0"),
        ({"tests": [Test("a", [1, 0, 2])]}, "is 0 for '1'"),
        ({"tests": [Test("a", [1, 2])]}, "2 values for 3"),
        ({"tests": [Test("a", "price")]}, "not a table"),
        ({"tests": [Test("a", value="old")]}, "not a table"),
        ({"tests": [Test("a", noise_sd=-1)]}, "below 0"),
        ({"tests": [Test(100)]}, "Give text"),
        ({"tests": "assay"}, "Give a list"),
        ({"tests": TESTS, "outcome": "binary"}, "outcome='real'"),
        ({"tests": TESTS, "prior": Prior(0, 1)}, "prior is learnt"),
        ({"tests": TESTS, "confidence": 0.9, "tolerance": 1}, "Give a budget"),
        ({"tests": TESTS, "policy": "OCBA"}, "cannot choose among tests"),
        ({"tests": TESTS, "policy": "guarded-ocba"}, "cannot choose among tests"),
        ({"tests": TESTS, "confidence": 0.9, "tolerance": 1, "policy": "kn"}, "Use 'auto'"),
    ],
)
def test_mistakes_are_refused(keywords, message):
    with pytest.raises(InputError, match=message):
        Study(3, **keywords)


def test_the_main_test_is_the_dearest_real_one_even_by_a_column(tmp_path):
    rows = [{"id": name, "price": price} for name, price in zip("abc", (20, 30, 70), strict=True)]
    tests = [Test("dear proxy", 500, proxy=True), Test("quick", 25), Test("slow", "price")]
    for _ in range(2):  # the second resumes
        study = Study(rows, tests=tests, path=tmp_path / "lab.db")
        assert study.campaign.menu.names == ("slow", "quick", "dear proxy")
    trial = Study.open(tmp_path / "lab.db").observe("c", 1.0)
    assert (trial.test, trial.cost, study.campaign.alternatives.features) == ("slow", 70, [])


def test_replicates_and_seeds_are_by_test(tmp_path):
    study = Study(["a", "b", "c"], tests=TESTS, seed=1, common_random_numbers=True, path=tmp_path / "lab.db")
    trials = asked(study, (0, 0), (0, 1), (0, 1), (1, 1), (0, 2))
    assert [trial.test for trial in trials] == ["assay", "docking", "docking", "docking", "FEP"]
    assert [trial.replicate for trial in trials] == [False, False, True, False, False]
    assert len({trial.seed for trial in trials if trial.alternative == "a"}) == 4
    study.cancel(trials[2])
    assert asked(study, (0, 1))[0].seed == trials[2].seed
    assert Study.open(tmp_path / "lab.db").trials() == study.trials()
    ledger = study.campaign.ledger
    assert spending.total(ledger, study.campaign.menu) == 111.5
    assert snapshot.dump(snapshot.load(snapshot.dump(ledger))) == snapshot.dump(ledger)


def test_proxies_are_not_counted_as_real_results(study):
    docked = study.observe("a", -9.0, test="DOCKING")
    study.observe("a", 2.0, test=TESTS[1])
    study.tell(asked(study, (1, 0))[0], 3.0)
    study.correct(docked, -8.0)
    ledger = study.campaign.ledger
    assert (list(ledger.results), ledger.real.tolist()) == ([1, 1, 0], [1, 2])
    uses = [(use.name, use.n_observations, use.cost) for use in spending.by_test(ledger, study.campaign.menu)]
    assert uses == [("assay", 1, 100), ("docking", 1, 0), ("FEP", 1, 0)]
    study.retract(docked)
    assert list(ledger.results) == [1, 1, 0]
    assert not study.observe("a", -7.0, test="docking").replicate
    with pytest.raises(InputError, match=r"no test 'dokcing'.*'docking'"):
        study.observe("a", 1, test="dokcing")
    with pytest.raises(InputError, match="has no tests"):
        Study(3).observe(0, 1, test="assay")


def test_only_real_failures_set_an_alternative_aside():
    ledger = Ledger(2, [False, True])
    for alternative, test in [(0, 1)] * 6 + [(1, 0)] * 4:
        ledger.fail(ledger.open(alternative, 0, test), "crashed")
    ledger.finish(ledger.open(1, 0, 1), -9.0)  # a proxy's result does not show that the assay works
    ledger.fail(ledger.open(1, 4, 0), "crashed")
    assert ledger.set_aside == [1]
    assert ledger.is_hopeless(0)
    ledger.apply([Event("include", alternative=0)])
    assert not ledger.is_hopeless(0)


def test_a_plate_carries_its_tests(study, tmp_path):
    asked(study, (0, 0), (0, 1))
    study.pending(out=tmp_path / "plate.csv")
    lines = (tmp_path / "plate.csv").read_text().splitlines()
    assert [line.split(",")[:4] for line in lines] == [
        ["trial", "id", "test", "cost"],
        ["T1", "a", "assay", "100"],
        ["T2", "a", "docking", "0.5"],
    ]
    filled = f"{lines[0]}\n{lines[1]}4.2\n{lines[2]}-9\n"
    with pytest.raises(InputError, match="T2 is of the test 'docking', not 'FEP'"):
        study.tell_sheet(sheet(tmp_path, filled.replace("docking", "FEP")))
    study.tell_sheet(sheet(tmp_path, filled))
    assert done(study) == [("a", "assay", 4.2), ("a", "docking", -9)]
    assert study.export(what="log")["test"] == ["assay", "docking"] * 2


def test_sheets_by_id(study, tmp_path):
    asked(study, (0, 1))
    with pytest.raises(InputError, match="waiting for 'docking'"):
        study.tell_sheet(sheet(tmp_path, "id,result\na,1\n"))
    for new in (["T2", "T1"], []):
        assert study.tell_sheet(sheet(tmp_path, "id,Test,result\na,assay,1\na,Docking,1\n")).new == new
    assert study.tell_sheet(sheet(tmp_path, "id,result\na,1\n"), test="fep").new == ["T3"]
    for new in (["T4", "T5", "T6"], []):
        assert study.tell_sheet(sheet(tmp_path, "id,docking,assay\nb,-7,\nc,-8,5\n")).new == new
    assert done(study)[2:] == [("a", "FEP", 1), ("c", "assay", 5), ("b", "docking", -7), ("c", "docking", -8)]


def test_an_export_starts_the_same_study(study, tmp_path):
    for name, test, value in [("a", "assay", 1), ("a", "docking", -9), ("b", "docking", -7), ("b", "FEP", 2)]:
        study.observe(name, value, test=test)
    study.export(path := tmp_path / "results.csv")
    assert [row["cost"] for row in csv.DictReader(path.read_text().splitlines())] == ["100", "0.5", "0.5", "10"]
    assert done(Study(path, value="result", tests=TESTS, features=[])) == done(study)


def test_a_plate_of_a_given_cost(study):
    assert study.ask(budget=0.4) == []
    for budget in (250, 130):
        trials = study.ask(budget=budget)
        assert budget - 100 < sum(trial.cost for trial in trials) <= budget
    assert len(study.ask(1, budget=1000)) == 1
    assert len(Study(9).ask(budget=4.5)) == 4


@pytest.mark.parametrize("batch", [None, 3])
def test_select_spends_a_budget_in_cost(batch):
    costs, calls = {"short": 0.1, "long": 0.7}, []

    def simulate(alternative, rng, test):
        calls.append(test)
        return rng.normal(alternative, 0.1 / costs[test])

    tests = [Test(name, cost) for name, cost in costs.items()]
    result = select(simulate, [0, 1, 9], tests=tests, budget=10.5, batch=batch, seed=1)
    assert (result.best, result.stop_reason) == (9, "budget")
    assert 9.8 < sum(map(costs.get, calls)) < 10.5 + 1e-6
    with pytest.raises(InputError, match="takes the test's name"):
        select(lambda alternative, rng: 0, 3, tests=tests, budget=5)


def test_a_proxy_that_always_fails_is_dropped_and_its_alternatives_stay():
    calls = []

    def simulate(alternative, rng, test):
        calls.append((alternative, test))
        return rng.normal(alternative) if test == "assay" else float("nan")

    result = select(simulate, [0, 1, 9], tests=[Test("assay", 10), Test("model", 0.1, proxy=True)], budget=120, seed=1)
    assert (result.best, result.set_aside) == (9, [])
    assert 0 < max(calls.count((alternative, "model")) for alternative in (0, 1, 9)) <= 5


def test_reopening_at_every_step_changes_no_trial(study, tmp_path):
    unbroken = Study(["a", "b", "c"], tests=TESTS, seed=1)
    for step in range(12):
        trial = unbroken.ask()
        with Study.open(tmp_path / "lab.db") as reopened:
            assert reopened.ask() == trial
            for each in (unbroken, reopened):
                each.tell(trial, float("nan") if step == 4 else "abc".index(trial.alternative) + step % 3 / 2)


def test_a_budget_that_covers_only_proxies_is_refused():
    with pytest.raises(InputError, match="Give at least 10"):
        select(lambda *_: 0, 3, tests=[Test("assay", 10), Test("model", 1, proxy=True)], budget=9)
