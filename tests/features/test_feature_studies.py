"""Features as a user meets them."""

import itertools
from collections import Counter

import numpy as np
import pytest

import nextbest
from nextbest import Above, Prior, Study, Test, Top
from nextbest.features import failures, forecast

GRID = [{"x": x, "y": y} for x in range(15) for y in range(15)]
LIGANDS = [dict(zip("abc", levels, strict=True)) for levels in itertools.product("ABCDEFGHIJKL", "pqrs", (1, 2, 3))]


def hill(design):
    return 5 - ((design["x"] - 4) ** 2 + (design["y"] - 9) ** 2) / 20


def noisy_hill(design, rng):
    """Its noise differs between designs even where they share a stream."""
    return hill(design) + 0.5 * rng.normal(size=len(GRID))[15 * design["x"] + design["y"]]


def measured(study, measure, *batches):
    for size in batches:
        for trial in study.ask(size):
            study.tell(trial, measure(trial))
    return study


def test_a_smooth_peak_is_found_in_a_tenth_of_the_designs():
    result = nextbest.select(lambda design, rng: hill(design), GRID, noise_sd=0, budget=22, seed=1)
    assert result.best == {"x": 4, "y": 9}
    assert result.estimate == 5


def test_with_exact_results_only_measured_alternatives_are_chosen():
    study = Study(GRID, noise_sd=0, goal=Top(3), seed=1)
    for design in GRID[::11]:
        study.observe(design, hill(design))
    result = study.result()
    assert result.best == sorted(GRID[::11], key=hill, reverse=True)[:3]
    assert result.expected_loss > 0  # for the peak lies between them


def test_features_halve_the_loss_under_noise():
    def loss(**keywords):
        return sum(
            5 - hill(nextbest.select(noisy_hill, GRID, budget=40, seed=seed, **keywords).best) for seed in range(4)
        )

    assert loss() < loss(features=[]) / 2


@pytest.mark.parametrize("seed", range(3))
def test_the_first_batch_covers_every_level(seed):
    trials = Study(LIGANDS, seed=seed).ask(12)
    assert [set(Counter(trial.alternative[name] for trial in trials).values()) for name in "abc"] == [{1}, {3}, {4}]


def test_a_batch_spreads_out_where_one_at_a_time_would_crowd():
    line = [{"x": x} for x in np.linspace(0, 1, 400).tolist()]
    study = Study(line, noise_sd=0, seed=1)
    for design in line[::40]:
        study.observe(design, np.sin(15 * design["x"]))
    greediest = np.sort(np.argsort(-study.scores())[:4])
    batch = np.sort([line.index(trial.alternative) for trial in study.ask(4)])
    assert np.ptp(greediest) < 10 < np.ptp(batch)


def test_an_alternative_that_defies_its_features_is_found_in_the_end():
    line = [{"x": x} for x in range(12)]
    result = nextbest.select(
        lambda d, rng: d["x"] / 11 + 1.5 * (d["x"] == 2) + 0.5 * rng.normal(size=12)[d["x"]], line, budget=600, seed=1
    )
    assert result.best == {"x": 2}
    assert result.interval[0] < 2 / 11 + 1.5 < result.interval[1]


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"noise_sd": 0},
        {"goal": Top(4)},
        {"policy": "ie"},
        {"tests": [Test("long", 4), Test("short", 1), Test("rough", 0.1, proxy=True)]},
    ],
    ids=str,
)
def test_a_reopened_study_suggests_what_an_unbroken_one_does(keywords, tmp_path):
    def measure(trial):
        return noisy_hill(trial.alternative, np.random.default_rng(trial.seed))

    unbroken, path = Study(GRID, seed=3, **keywords), tmp_path / "study.db"
    stored = Study(GRID, seed=3, path=path, **keywords)
    waiting = []
    for step in range(75):
        if step in (9, 40, 67, 72):
            stored = Study.open(path)
        trial, again = unbroken.ask(), stored.ask()
        assert (step, again.alternative, again.test) == (step, trial.alternative, trial.test)
        waiting.append(trial)
        if len(waiting) > 2:
            for study in (unbroken, stored):
                study.tell(waiting[0], measure(waiting[0]))
            del waiting[0]


def test_units_and_sign_change_nothing():
    def asked(scale, shift, **keywords):
        designs = [{"x": 1e-6 * d["x"], "y": shift + d["y"]} for d in GRID] if shift else GRID
        study = measured(
            Study(designs, seed=2, **keywords),
            lambda t: scale * np.sin(hill(GRID[int(t.alternative_id) - 1])) + shift,
            10,
            3,
        )
        return [trial.alternative_id for trial in study.trials()]

    assert asked(1, 0) == asked(-1e6, 1e8, minimize=True)


@pytest.mark.parametrize(
    ("outcome", "draw"),
    [
        ("binary", lambda rng, p: rng.random() < p),
        ("count", lambda rng, p: rng.poisson(4 * p)),
        ("duration", lambda rng, p: rng.exponential(p)),
    ],
)
def test_other_outcomes_learn_from_their_neighbours(outcome, draw):
    doses = [{"dose": dose} for dose in range(200)]

    def chance(design):
        return 0.05 + 0.85 * np.exp(-(((design["dose"] - 140) / 40) ** 2))

    result = nextbest.select(
        lambda d, rng: float(draw(rng, chance(d))), doses, outcome=outcome, budget=120, batch=10, seed=1
    )
    assert chance(result.best) > 0.6
    assert 0 < result.interval[0] < result.estimate < result.interval[1] < (1 if outcome == "binary" else np.inf)


@pytest.mark.parametrize("minimize", [False, True])
@pytest.mark.parametrize(("outcome", "draw"), [("count", "poisson"), ("duration", "exponential")])
def test_means_that_span_decades_are_estimated_in_proportion(outcome, draw, minimize):
    means = 2 * np.exp(np.linspace(0, 6, 200))
    results = getattr(np.random.default_rng(0), draw)(means)
    rows = [{"dose": dose, "y": float(y) if dose % 4 else None} for dose, y in enumerate(results)]
    study = Study(rows, value="y", outcome=outcome, minimize=minimize, seed=1)
    standings = study.result().to_frame().sort_values("dose")
    assert np.abs(np.log(standings["estimate"] / means)).mean() < 0.3
    assert ((standings["low"] < means) & (means < standings["high"]))[means > 10].mean() > 0.85


def test_no_rival_is_thought_to_take_less_than_no_time():
    rng = np.random.default_rng(0)
    rows = [{"dose": dose, "y": rng.exponential(1.15**dose) if dose < 60 else None} for dose in range(100)]
    result = Study(rows, value="y", outcome="duration", minimize=True, seed=1).result()
    assert 0 < result.expected_loss < result.estimate


def test_a_threshold_is_mapped_without_measuring_everything():
    result = nextbest.select(noisy_hill, GRID, goal=Above(3.0), budget=60, batch=10, seed=1)
    assert sum((design in result.best) != (hill(design) > 3) for design in GRID) < 30


AWKWARD = {
    "constant and repeated": lambda row: {"x": row, "same": 1, "again": 2 * row + 1, "word": "a"},
    "partly missing": lambda row: {"x": row if row % 3 else None, "kind": "ab"[row % 2] if row % 5 else None},
    "all distinct": lambda row: {"name": f"n{row}", "x": row % 7},
    "identical rows": lambda row: {"id": row, "x": row % 2},
    "an outlier": lambda row: {"x": 1e300 if row == 3 else row, "tiny": 1e-300 * row},
    "more columns than rows": lambda row: {f"x{j}": float(np.sin(row * j)) for j in range(1, 80)},
}


@pytest.mark.parametrize("noise_sd", [None, 0])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_columns_lead_to_the_right_answer(name, noise_sd):
    rows = [AWKWARD[name](row) for row in range(20)]
    study = Study(rows, features=[column for column in rows[0] if column != "id"], noise_sd=noise_sd, seed=1)
    ids = study.result().columns()["id"]
    measured(study, lambda trial: -abs(ids.index(trial.alternative_id) - 11.0), 10, 5, 5, 20, 20)
    assert study.result().best_id == ids[11]


@pytest.mark.parametrize(
    "values", [[0.0] * 12, [7.0] * 11 + [8.0], [1, 2, 3, 4, 5, 6, 7, 8, 9, -1e12, -1e12, 10]], ids=str
)
def test_flat_results_and_penalties_give_finite_suggestions(values):
    study = Study(GRID, noise_sd=0, seed=1)
    for design, value in zip(GRID[::19], values, strict=True):
        study.observe(design, value)
    assert len({trial.alternative_id for trial in study.ask(5)}) == 5
    assert study.status().result.estimate == max(values)


def test_a_given_prior_is_not_changed_by_features():
    study = Study(GRID, prior=Prior(0, 1), noise_sd=1)
    study.observe(GRID[0], 4)
    assert study.result().columns()["estimate"][:2].tolist() == [2, 0]


def test_very_many_results_use_the_linear_belief(monkeypatch):
    monkeypatch.setattr(forecast, "MOST_FOR_PROCESS", 50)
    rng = np.random.default_rng(0)
    effects = {level: rng.normal() for level in [*"ABCDEFGHIJKL", *"pqrs", 1, 2, 3]}
    truth = [sum(map(effects.get, design.values())) for design in LIGANDS]
    unknown = np.argsort(truth)[-5:]
    rows = [design | {"y": None if row in unknown else truth[row]} for row, design in enumerate(LIGANDS)]
    assert Study(rows, value="y", noise_sd=0).ask().alternative_id == str(unknown[-1] + 1)


def test_the_report_says_which_features_matter_and_how_well_they_predict(tmp_path):
    rng = np.random.default_rng(0)
    rows = [{"useful": x, "<idle>": y, "result": np.sin(5 * x)} for x, y in rng.random((40, 2)).tolist()]
    page = Study(rows, value="result").report(tmp_path / "page.html").read_text()
    assert "with 100% less squared error" in page
    assert page.index("differences: useful 9") < page.index("&lt;idle&gt; ")


def test_a_users_policy_sees_how_neighbours_move_together():
    seen = []

    def policy(belief, rng):
        seen.append(belief.covariance)
        assert belief.sd == pytest.approx(np.sqrt(seen[-1].diagonal()), rel=0.05)
        return belief.sd.argmax()

    nextbest.select(noisy_hill, GRID, noise_sd=0.5, budget=8, batch=4, policy=policy, seed=1)
    correlations = seen[-1][100] / np.sqrt(seen[-1][100, 100] * seen[-1].diagonal())
    assert correlations[101] > 0.5 > correlations[-1]


LINE = [{"x": step / 199} for step in range(200)]


@pytest.mark.parametrize(("works", "best"), [(lambda x: x > 0.2, 1.0), (lambda x: x < 0.7, 0.7)])
def test_a_region_where_trials_fail_is_learnt(works, best):
    def simulate(design, rng):
        return design["x"] + rng.normal(0, 0.05, 200)[round(199 * design["x"])] if works(design["x"]) else np.nan

    result = nextbest.select(simulate, LINE, budget=60, seed=1)
    assert result.n_failed < 25
    assert any("trials of similar ones failed" in note for note in result.notes)
    assert result.best["x"] == pytest.approx(best, abs=0.08)


def test_failures_are_fitted_again_only_when_trials_have_ended(monkeypatch):
    fit, fits = failures.fit, []
    monkeypatch.setattr(failures, "fit", lambda *arguments: fits.append(arguments) or fit(*arguments))
    study = measured(Study(LINE, seed=1), lambda t: t.alternative["x"] if t.alternative["x"] < 0.7 else np.nan, 10)
    study.status()
    first, _ = study.ask(2)
    assert len(fits) == 1
    study.fail(first)
    study.result()
    assert len(fits) == 2


@pytest.mark.parametrize("goal", [Above(50), Top(150), None])
def test_neighbours_of_very_bad_results_are_known_to_be_bad(goal):
    study, rng = Study(LINE, noise_sd=1, goal=goal, seed=1), np.random.default_rng(0)
    for design in LINE[::4]:
        study.observe(design, 95 * (design["x"] > 0.3) + rng.normal())
    columns = study.result().columns()
    assert columns["estimate"][2:40:4].max() < 40
    assert (columns["low"][2:40:4] < 0).all()
    assert goal != Above(50) or not columns["chosen"][:50].any()


def test_exact_results_go_on_while_good_alternatives_are_unmeasured():
    result = nextbest.select(lambda d, rng: d["x"], LINE, noise_sd=0, goal=Above(0.85), observation_cost=0.02, seed=1)
    assert len(result.best) in range(25, 31)


def test_no_success_so_far_leaves_room_for_a_rare_one():
    result = nextbest.select(lambda d, rng: 0.0, LINE[::5], outcome="binary", budget=60, batch=20, seed=1)
    assert result.interval[0] < result.estimate < 0.02 < result.interval[1]


@pytest.mark.parametrize("noise_sd", [None, 0.1])
def test_noise_that_is_wholly_shared_leaves_no_doubt_about_the_best(noise_sd):
    def simulate(design, rng):
        return -10 * (design["x"] - 0.3) ** 2 + rng.normal(0, 0.1)

    designs = [{"x": x} for x in np.linspace(0, 1, 200)]
    result = nextbest.select(simulate, designs, budget=40, noise_sd=noise_sd, seed=1)
    assert result.best["x"] == pytest.approx(0.3, abs=0.01)
    assert result.expected_loss < 0.01
    stopped = nextbest.select(simulate, designs, budget=100, observation_cost=0.002, noise_sd=noise_sd, seed=1)
    assert stopped.n_observations < 50


def test_a_crowded_batch_goes_on_as_it_would_from_its_file(tmp_path, monkeypatch):
    monkeypatch.setattr("nextbest.study.guided.MOST_TRIALS", 12)
    rng, batches = np.random.default_rng(0), []
    rows = [design | {"z": noisy_hill(design, rng) if row % 9 == 0 else None} for row, design in enumerate(GRID)]
    for name, sizes in {"whole": [30], "parts": [15, 15]}.items():
        Study(rows, value="z", seed=1, path=tmp_path / f"{name}.db").close()
        batches.append([trial for size in sizes for trial in Study.open(tmp_path / f"{name}.db").ask(size)])
    whole, parts = ([trial.alternative_id for trial in batch] for batch in batches)
    assert whole == parts
    assert len(set(whole[12:])) > 9
    assert np.mean([hill(trial.alternative) for trial in batches[0][12:]]) > np.mean(list(map(hill, GRID))) + 0.5
