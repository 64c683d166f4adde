"""The life of a campaign."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from nextbest import Decision, InputError, Prior, Study, Top

NAMES = ["a", "b", "c", "d", "e"]


def measure(trial):
    return NAMES.index(trial.alternative) + np.random.default_rng([trial.seed, ord(trial.alternative)]).normal(0, 2)


def begun(path=None):
    study = Study(NAMES, seed=1, path=path)
    for trial in study.ask(12):
        study.tell(trial, measure(trial))
    return study


def outlook(study):
    upcoming = [(trial.alternative, trial.seed) for n in (1, 6) for trial in study.ask(n, preview=True)]
    return study.result().to_dict(), study.scores().tolist(), upcoming


def test_pending_trials_persist_and_steer_until_cancelled(tmp_path):
    first = Study(NAMES, seed=1, path=tmp_path / "s.db").ask(3)
    study = Study.open(tmp_path / "s.db")
    assert study.pending() == first
    rest = study.ask(2)
    assert sorted(trial.alternative for trial in first + rest) == NAMES
    study.cancel(first[0], "t2")
    assert study.pending() == [first[2], *rest]
    again = study.ask(2)
    assert {trial.alternative for trial in again} == {trial.alternative for trial in first[:2]}
    assert not any(trial.replicate for trial in again)


def test_cancelling_is_all_or_nothing():
    study = begun()
    trial = study.ask()
    with pytest.raises(InputError, match="Cannot cancel T1: it is done, not pending"):
        study.cancel(trial, "T1")
    assert study.pending() == [trial]


def test_looking_changes_nothing(tmp_path):
    watched, alone = begun(tmp_path / "s.db"), begun()
    for n in (1, 1, 4, 1):
        saved = (tmp_path / "s.db").read_bytes()
        watched.status(), watched.scores(), watched.expected_gain(5), watched.export(what="standings")
        preview = watched.ask(n, preview=True)
        assert (tmp_path / "s.db").read_bytes() == saved
        assert preview == watched.ask(n) == alone.ask(n)
        for study in (watched, alone):
            study.tell(preview[0], measure(preview[0]))


def test_results_come_in_any_order_or_unasked():
    study = Study(NAMES, seed=1)
    trials = study.ask(5)
    for trial in reversed(trials[1:]):
        study.tell(trial.id, 1.0 + trial.seed % 2)
    unasked = study.observe(trials[0].alternative, 9.0)
    assert (unasked.id, unasked.value, study.pending()) == ("T6", 9.0, trials[:1])
    assert study.observe(trials[0].alternative, 9.5, answer_pending=True).id == "T1"
    assert study.result().best == trials[0].alternative


def test_a_standard_error_weighs_its_result():
    study = Study(["a", "b"], prior=Prior(0, 2), noise_sd=1)
    study.observe("a", 4.0, standard_error=2)
    study.observe("b", 4.0)
    assert study.result().columns()["estimate"] == pytest.approx([2.0, 3.2])


def test_a_trial_has_one_result():
    study = Study(NAMES)
    trial = study.ask()
    study.tell(trial, 4.2), study.tell(trial, np.float64(4.2))
    with pytest.raises(InputError, match=r"already has the result 4\.2, not 4\.3"):
        study.tell(trial, 4.3)
    with pytest.raises(InputError, match=r"not 4\.2 \(standard error 1\)"):
        study.tell(trial, 4.2, standard_error=1)
    assert study.result().n_observations == 1


@pytest.mark.parametrize(
    ("trial", "value", "message"),
    [
        ("T9", 1, "The trials are T1 to T1"),
        ("a", 1, "id of an alternative"),
        ("T1", "4.2", "Give a number"),
        ("T1", None, "Give a number"),
        ("T1", [1, 2], "Give a number"),
        ("T1", 1e200, "too large"),
    ],
)
def test_a_bad_tell_enters_nothing(tmp_path, trial, value, message):
    study = Study(NAMES, path=tmp_path / "s.db")
    asked = study.ask(1)
    with pytest.raises(InputError, match=message):
        study.tell(trial, value)
    assert study.trials() == asked


def test_a_trial_of_another_study_is_refused():
    ours, theirs = Study(NAMES, seed=1), Study(NAMES, seed=2)
    ours.ask()
    with pytest.raises(InputError, match="another study"):
        ours.tell(theirs.ask(), 1.0)


def test_a_failure_can_be_overtaken_by_a_late_result():
    study = Study(NAMES)
    trial = study.ask()
    study.tell(trial, math.nan), study.fail(trial)
    assert (study.result().n_failed, study.result().n_observations) == (1, 0)
    study.tell(trial, 2.0)
    assert (study.result().n_failed, study.result().n_observations) == (0, 1)


@pytest.mark.parametrize("stored", [False, True])
def test_a_typo_leaves_no_trace_but_in_the_log(tmp_path, stored):
    clean, typed = begun(), begun(tmp_path / "s.db" if stored else None)
    for study, values in ((clean, [4.2, 1.0]), (typed, [420.0, 1.0])):
        trials = [study.ask() for _ in range(3)]
        study.tell(trials[0], values[0]), study.tell(trials[1], values[1])
    typed.tell(trials[2], -77.0)
    typed.retract(typed.observe("a", 1e6), trials[2])
    typed.correct(trials[0], 4.2)
    assert typed.pending() == clean.pending()
    assert outlook(typed) == outlook(clean)
    if stored:
        assert outlook(Study.open(tmp_path / "s.db")) == outlook(clean)
        assert {420.0, -77.0, 1e6} < set(typed.export(what="log")["value"])


def test_an_unavailable_alternative_is_passed_over_for_one_round():
    study = Study(NAMES, noise_sd=0, seed=1)
    assert sorted(trial.alternative for trial in study.ask(5, unavailable=["a", "b"])) == ["c", "d", "e"]
    assert study.ask(unavailable="a").alternative == "b"
    assert study.ask().alternative == "a"


def test_an_excluded_alternative_is_neither_measured_nor_chosen():
    study = begun()
    study.observe("a", 50.0), study.observe("a", 51.0)
    waiting = study.ask(40)
    study.exclude("a", "e")
    assert study.pending() == [trial for trial in waiting if trial.alternative not in "ae"]
    assert not {"a", "e"} & {study.result().best, *(trial.alternative for trial in study.ask(40))}
    assert study.status().why_not_best_result == "The best single result, 51, is from a, which is excluded."
    with pytest.raises(InputError, match="every alternative"):
        study.exclude("b", "c", "d")
    study.include("a")
    assert study.result().best == "a"


def test_excluding_may_leave_fewer_than_the_top():
    study = Study(NAMES, goal=Top(3), seed=1)
    for trial in study.ask(12):
        study.tell(trial, measure(trial))
    study.exclude("a", "b", "c")
    assert sorted(study.status().result.best) == ["d", "e"]


@pytest.mark.parametrize(
    ("first", "additions", "ids"),
    [
        (2, [1, 2], ["0", "1", "2", "3", "4"]),
        (2, [1, ["x"]], ["0", "1", "2", "x"]),
        (["a", "b"], [["c"], ["d"]], ["a", "b", "c", "d"]),
        ([{"id": "007"}, {"id": "x"}], [[{"id": 7}], [{"id": "y", "size": 2}]], ["007", "x", "7", "y"]),
        ([{"t": 1}, {"t": 2}], [[{"t": 3}], [{"T": 4.5}]], ["1", "2", "3", "4"]),
    ],
)
def test_added_alternatives_are_measured_and_kept(tmp_path, first, additions, ids):
    study = Study(first, noise_sd=0, path=tmp_path / "s.db")
    onlooker = Study.open(tmp_path / "s.db")
    trials = study.ask(9)
    assert [name for more in additions for name in study.add(more)] == ids[2:]
    trials += study.ask(9)
    assert sorted(trial.alternative_id for trial in trials) == sorted(ids)
    assert onlooker.trials() == Study(first, noise_sd=0, path=tmp_path / "s.db").trials() == study.trials()


def test_added_rows_bring_their_priors_and_results(tmp_path):
    rows = [{"id": "a", "guess": 1, "doubt": 1, "y": 2.0}, {"id": "b", "guess": 2, "doubt": 1, "y": None}]
    study = Study(rows, value="y", prior=Prior("guess", "doubt"), noise_sd=1, path=tmp_path / "s.db")
    with pytest.raises(InputError, match=r"Nothing was added.*'doubt'"):
        study.add([{"id": "c", "guess": 5, "doubt": None}])
    with pytest.raises(InputError, match="'b' is already in the study"):
        study.add([{"id": "b", "guess": 5, "doubt": 1}])
    study.add([{"id": "c", "guess": 5, "doubt": 1, "y": 7.0}, {"id": "d", "guess": 3, "doubt": 2}])
    assert Study.open(tmp_path / "s.db").result().columns()["estimate"] == pytest.approx([1.5, 2, 6, 3])


def test_additions_are_refused_when_they_repeat_or_lack_a_prior():
    with pytest.raises(InputError, match="Alternative 2 is already as in row 1"):
        Study([{"t": 1}, {"t": 2}]).add([{"t": 2}])
    study = Study(2, prior=Prior([0, 1], 1))
    with pytest.raises(InputError, match="must cover them too"):
        study.add(1)
    assert len(study.scores()) == 2


def test_replicates_are_marked_and_every_trial_has_a_reason():
    trials = begun().trials()
    seen = [trial.alternative for trial in trials]
    assert [trial.replicate for trial in trials] == [name in seen[:place] for place, name in enumerate(seen)]
    assert all(trial.reason.startswith("replicate" if trial.replicate else "not measured") for trial in trials)


def test_exact_outcomes_are_never_repeated():
    study = Study(NAMES, noise_sd=0, seed=1)
    study.observe("c", 9.0)
    trials = study.ask(2) + study.ask(9)
    assert sorted(trial.alternative for trial in trials) == ["a", "b", "d", "e"]
    for trial in trials:
        study.tell(trial, measure(trial) - 9)
    assert study.ask(3) == []
    with pytest.raises(InputError, match="Nothing is left"):
        study.ask()
    assert (study.result().best, study.result().stop_reason) == ("c", "exhausted")
    assert "Nothing is left to measure." in str(study.status())


def test_ids_are_text(tmp_path):
    Study(["007", "7", "Müller", "toluene"], path=tmp_path / "s.db")
    study = Study.open(tmp_path / "s.db")
    found = [study.observe(name, 1.0).alternative for name in ("007", "7", 7, "Mu\u0308ller")]
    assert found == ["007", "7", "7", "Müller"]
    with pytest.raises(InputError, match="Did you mean 'toluene'"):
        study.observe("tolune", 1.0)
    with pytest.raises(InputError, match=r"Did you mean '0*7' or '0*7'"):
        study.observe("07", 1.0)


@pytest.mark.parametrize(
    "alternatives",
    [
        np.array([3, 5]),
        np.array([0.1, 0.7], np.float32),
        [(1, "é"), (np.int64(2), "ß")],
        np.eye(2),
        np.array(["α", "β"]),
    ],
)
def test_alternatives_and_numpy_values_round_trip(tmp_path, alternatives):
    study = Study(alternatives, seed=np.int64(3), noise_sd=np.float32(1), path=tmp_path / "s.db")
    study.observe(alternatives[1], np.float32(0.5), standard_error=np.float32(2))
    (trial,) = Study.open(tmp_path / "s.db").trials()
    assert np.array_equal(trial.alternative, alternatives[1])
    assert (trial.value, trial.standard_error) == (0.5, 2)
    assert Study.open(tmp_path / "s.db").observe(alternatives[1], np.int8(1)).replicate


@pytest.mark.parametrize("stored", [False, True])
def test_threads_can_share_a_study(tmp_path, stored):
    study = begun(tmp_path / "s.db" if stored else None)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: study.tell(trial := study.ask(), measure(trial)), range(60)))
    assert [trial.value for trial in study.trials()] == [measure(trial) for trial in study.trials()]
    assert study.result().n_observations == 72


def test_sizes_past_the_limits_are_refused():
    with pytest.raises(InputError, match="5,000,000"):
        Study(10**12)
    with pytest.raises(InputError, match="1,000,000"):
        Study(3).ask(10**9)


@pytest.mark.parametrize("collection", [set, iter, np.array, lambda names: dict.fromkeys(names).keys()])
def test_features_may_be_listed_in_any_collection(collection, tmp_path):
    rows, path = [{"x": x, "y": x % 2, "z": -x} for x in range(4)], tmp_path / "study.db"
    Study(rows, features=collection(["x", "y"]), ignore=None, path=path)
    assert Study(rows, features=["x", "y"], path=path).campaign.alternatives.features == ["x", "y"]
    with pytest.raises(InputError, match="features is 3"):
        Study(rows, features=3)


def test_one_unavailable_number_needs_no_list():
    assert {trial.alternative for trial in Study(3, seed=1).ask(4, unavailable=1)} == {0, 2}


def test_words_in_place_of_a_decisions_constants_are_refused():
    payoffs = [{"a": 1, "b": 0, "constant": "low"}, {"a": 0, "b": 1, "constant": "high"}]
    with pytest.raises(InputError, match="'low' in column 'constant'"):
        Study(["a", "b"], goal=Decision(payoffs))


@pytest.mark.parametrize("name", ["fallback", "tolerance", "minimize", "noise_sd", "goal", "prior", "policy", "id"])
@pytest.mark.parametrize("value", [10**5000, np.ones(500), [{"a": 1}] * 5000], ids=["huge", "array", "long"])
def test_an_odd_keyword_gets_a_short_message(name, value):
    with pytest.raises(InputError, match=name) as caught:
        Study(3, **{name: value})
    assert len(str(caught.value)) < 250


def test_a_policy_that_ignores_the_goal_still_avoids_a_region_that_fails(interpreted):
    study = Study([{"x": x} for x in range(40)], policy="ie", noise_sd=1, seed=1)
    for _ in range(24):
        trial = study.ask()
        study.tell(trial, trial.alternative["x"] if trial.alternative["x"] < 28 else np.nan)
    assert study.result().n_failed < 10


def test_a_frame_may_have_pandas_own_missing_value(interpreted):
    frame = pytest.importorskip("pandas").DataFrame({"dose": [1, None, 3]}, dtype="Int64")
    study = Study(frame, prior=Prior(0, 1), noise_sd=1)
    study.observe({"dose": 3}, 5)
    assert study.result().chosen[0].description == "dose=3"
