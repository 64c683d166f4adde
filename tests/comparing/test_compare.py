import json
import math
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from nextbest import Decision, InputError, Prior, Route, Study, compare
from nextbest.cli import app
from nextbest.comparing.estimates import needed_to_match, share_and_interval

SMALL = {"budgets": [60, 90], "replications": 20}


def optimist(belief, rng):
    return (belief.mean + rng.uniform(1, 3) * belief.sd).argmax()


def test_policies_meet_the_same_truths_and_noise():
    alone, both = compare("ocba", **SMALL), compare([optimist, "ocba", "ocba", optimist], **SMALL)
    assert both.policies == ["optimist", "ocba", "ocba (2)", "optimist (2)"]
    assert (both.losses[1] == alone.losses[0]).all()
    assert both.score("ocba (2)", against="ocba").difference_interval == (0, 0)
    assert both.score("optimist (2)").difference_interval == (0, 0)
    assert (compare("ocba", budgets=90, replications=7).losses[0, 0] == alone.losses[0, 1, :7]).all()
    assert (compare("ocba", seed=1, **SMALL).losses != alone.losses).any()


def test_an_outside_procedure_can_meet_them_too():
    seen = []

    def spy(belief, rng):
        seen.append(belief.sample_mean[1])
        return 1

    comparison = compare(spy, [0.0, 5.0], noise_sd=1, minimize=True, budgets=3, replications=2)
    sample = comparison.sampler(1)
    assert -seen[-1] == pytest.approx((sample(1) + sample(1)) / 2)
    assert comparison.truth(1).tolist() == [0, 5]


def test_the_result_is_the_same_wherever_it_runs():
    distributed = pytest.importorskip("distributed")
    policies = ["ocba", lambda belief, rng: rng.integers(10)]
    expected = compare(policies, **SMALL).losses
    assert (compare(policies, jobs=2, **SMALL).losses == expected).all()
    with ThreadPoolExecutor(3) as pool:
        assert (compare(policies, executor=pool, **SMALL).losses == expected).all()
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    loopback["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with distributed.Client(processes=False, n_workers=1, **loopback) as client:
        assert (compare(policies, executor=client, **SMALL).losses == expected).all()
        assert (compare(["ocba"] * 3, executor=client, **SMALL).losses == expected[0]).all()


def test_matching_is_exact_for_a_power_law_and_never_extrapolates():
    observations, wobble = np.array([100.0, 400.0]), np.array([0.9, 1.1] * 50)
    losses = np.outer(100 / observations, wobble)
    estimate, (low, high) = needed_to_match(observations, losses, np.full(100, 0.5))
    assert estimate == pytest.approx(200)
    assert (low, high) == pytest.approx((196, 204), abs=0.1)
    assert needed_to_match(observations, losses, np.full(100, 0.1)) == (math.inf, (400, math.inf))
    assert needed_to_match(observations, losses, np.full(100, 2.0)) == (100, (0, 100))


def test_a_share_has_wilsons_interval():
    from scipy.stats import binomtest

    for right in (0, 7, 20):
        expected = binomtest(right, 20).proportion_ci(method="wilson")
        assert share_and_interval(np.arange(20) < right)[1] == pytest.approx(expected)


def test_long_wide_and_study_forms_of_a_record_agree(tmp_path):
    values = np.random.default_rng(0).normal([0, 0.5, 1], 2, (12, 3)).round(2)
    long = [{"name": name, "y": value} for row in values.tolist() for name, value in zip("abc", row, strict=True)]
    (wide := tmp_path / "wide.csv").write_text("a;b;c\n" + "\n".join(";".join(map(str, row)) for row in values))
    unmeasured = [{"name": "d", "y": None}, *long]
    Study(unmeasured, id="name", value="y", minimize=True, noise_sd=[9, 2, 2, 2], path=tmp_path / "s.db").close()
    keywords = {"budgets": 20, "replications": 50, "minimize": True, "noise_sd": 2, "common_random_numbers": False}
    expected = compare("ocba", long, id="name", value="y", **keywords)
    assert expected.truth(0) == pytest.approx(values.mean(axis=0))
    assert expected.losses.any()
    (remarked := tmp_path / "remarked.csv").write_text(wide.read_text().replace("\n", ";fine\n") + ";odd")
    for source, ignore in ((wide, ()), (values, ()), (remarked, ["fine"])):
        assert (compare("ocba", source, ignore=ignore, **keywords).losses == expected.losses).all()
    replayed = compare("ocba", tmp_path / "s.db", budgets=20, replications=50)
    assert (replayed.losses == expected.losses).all()
    assert "Left out, having no result: 1 alternative." in replayed.notes

    shared = compare("ocba", wide, budgets=20, replications=1).sampler(0)
    assert all([shared(0), shared(1), shared(2)] in values.tolist() for _ in range(20))


def test_single_results_are_exact_unless_noise_is_given(interpreted):
    table = [{"id": f"c{index}", "y": float(index)} for index in range(6)]
    exact = compare("equal", table, value="y", budgets=[3, 50], replications=2)
    assert exact.observations[0, :, 0].tolist() == [3, 6]
    assert exact.score("equal").loss == 0
    noisy = compare("equal", table, value="y", noise_sd=2, budgets=6, replications=1).sampler(0)
    assert np.std([noisy(4) for _ in range(300)]) == pytest.approx(2, rel=0.15)


def test_features_are_used_and_beat_a_random_order(interpreted):
    table = [{"x": x, "y": -((x - 41.0) ** 2)} for x in range(60)]
    comparison = compare(["auto", "random"], table, value="y", budgets=12, replications=4)
    assert comparison.score("auto").loss <= 1
    assert len(set(comparison.losses[1, 0])) > 1
    assert comparison.score("random").difference > 0


def test_uninformed_policies_do_not_see_the_prior():
    seen = []
    for informed in (True, False):
        policy = lambda belief, rng: seen.append((belief.mean[0], belief.noise_sd[0])) or 0  # noqa: E731
        compare(policy, Prior(7, 1), noise_sd=3, informed=informed, budgets=1, replications=1)
    assert seen[0] == (7, 3)
    assert seen[1][0] != 7
    assert seen[1][1] != 3


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        (([],), {}, "list of names"),
        (("ocbaa",), {}, "Did you mean 'ocba'"),
        (("auto", "slipage"), {}, "Did you mean 'slippage'"),
        (("auto", "missing.csv"), {}, "missing.csv"),
        (("auto", 10), {}, "standard problem's name"),
        (("auto", Prior(0, 1)), {}, "Give noise_sd"),
        (("auto", Prior(0)), {"noise_sd": 1}, "sd or a covariance"),
        (("auto", [0.2, 1.5]), {"outcome": "binary"}, "from 0 to 1"),
        (("auto", [0.2, 1.5]), {"noise_sd": 1, "alternatives": 3}, "2 values for 3"),
        (("auto", [{"id": "a", "y": 1}, {"id": "b", "y": 2}]), {"id": "id"}, "value="),
        (("auto", [{"id": "a", "y": 1}, {"id": "b", "y": None}]), {"value": "y"}, "two or more"),
        (("auto", [{"id": "a", "y": 1}, {"id": "b", "y": 2}]), {"value": "y", "outcome": "binary"}, "result of 'b'"),
        (("auto",), {"outcome": "count"}, "real outcomes"),
        (("auto",), {"budgets": [100, 0]}, "A budget is 0"),
        (("auto",), {"budgets": 10**9}, "to 10,000,000"),
        (("auto",), {"budget": 100}, "budgets="),
        (("auto",), {"replications": 10**9}, "replications is"),
        (("auto",), {"jobs": 0}, "jobs is 0"),
        (("greedy",), {"confidence": 0.9, "tolerance": 1}, "Add a budget"),
        (("kn",), {}, "needs a confidence"),
    ],
)
def test_mistakes_are_refused_at_once(arguments, keywords, message):
    with pytest.raises(InputError, match=message):
        compare(*arguments, **keywords)


def test_the_command_gives_pythons_figures_and_a_plot(tmp_path):
    (own := tmp_path / "own.py").write_text("def _first(belief, rng):\n    return 0\n")
    words = f"compare ocba {own}:_first --means 0 -1 0.5 --noise-sd 2 --budgets 20,40 1,000 --replications 3".split()
    answer = CliRunner().invoke(app, [*words, "--json", "--plot", str(tmp_path / "plot.svg")])
    policies = {"ocba": "ocba", "_first": lambda belief, rng: 0}
    expected = compare(policies, [0, -1, 0.5], noise_sd=2, budgets=[20, 40, 1000], replications=3)
    assert json.loads(answer.stdout) == expected.to_dict()
    assert "_first" in (tmp_path / "plot.svg").read_text(encoding="utf-8")
    assert "needed to match" in str(expected)
    assert len(expected.to_frame()) == 6
    assert CliRunner().invoke(app, [*words, "--plot", str(own)]).exit_code == 2


def test_the_guides_examples_run(interpreted, tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs/comparing.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    example = re.findall(r"```python\n(import nextbest\n.*?)```", page, re.DOTALL)[0]
    exec(re.sub(r"budgets=.*replications=\w+", "budgets=[10, 20], replications=2", example), {})
    assert "needed to match" in capsys.readouterr().out


def test_the_command_guards_a_function_from_a_file(interpreted, tmp_path):
    (own := tmp_path / "own.py").write_text("def first(belief, rng):\n    return 0\n")
    words = f"compare {own}:first guarded-{own}:first --means 0 1 --noise-sd 0.01 --budgets 30 --replications 2 --json"
    document = json.loads(CliRunner().invoke(app, words.split(), catch_exceptions=False).stdout)
    assert document["policies"] == ["first", "guard(first)"]
    assert document["scores"][1]["loss"] == 0


def test_a_sweep_is_labelled_by_its_parameter(interpreted):
    def upper(belief, rng, z):
        return (belief.mean + z * belief.sd).argmax()

    comparison = compare([partial(upper, z=z) for z in (1, 2.5)], budgets=2, replications=1)
    assert comparison.policies == ["upper(z=1)", "upper(z=2.5)"]


def test_payoffs_say_what_the_alternatives_are(interpreted):
    goal = Decision([{"north": 1, "south": 0}, {"north": 0, "south": 1}])
    comparison = compare("equal", Prior(0, 1), goal=goal, noise_sd=0, budgets=2, replications=3)
    assert (comparison.setting.alternatives.ids, comparison.scores[0].loss) == (["north", "south"], 0)


def test_a_record_that_cannot_be_replayed_says_why(interpreted):
    with pytest.raises(InputError, match=r"Only the column 'wait' .* value="):
        compare("equal", [{"design": design, "wait": 1.5} for design in "abab"])
    study = Study([("s", "a", 1), ("a", "b", 1), ("b", "t", 1)], goal=Route("s", "t"))
    for link in [("s", "a", 1), ("a", "b", 1)]:
        study.observe(link, 2)
    with pytest.raises(InputError, match=r"no result: 1 alternative\. The goal needs them"):
        compare("equal", study)
