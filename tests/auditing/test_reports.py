"""The witness, its loss, its reproduction and its picture, from Python and from the command line."""

import json
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from typer import Typer
from typer.testing import CliRunner

from nextbest import Decision, InputError, Prior, Route, Study, Top, audit
from nextbest.cli.audit import audit as command
from nextbest.cli.output import explaining_mistakes

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("problem", "wrong"),
    [({"minimize": True, "noise_sd": 0.02}, np.argmax), ({"outcome": "binary"}, np.argmin)],
    ids=["real", "binary"],
)
def test_the_reproduction_ends_in_the_wrong_choice(problem, wrong):
    found, names = audit("greedy", **problem), {}
    exec(found.reproduction.replace("print(study.result())", ""), names)
    search, starved = names["study"].campaign.search, found.witness.stuck.index(False)
    assert search.belief.tally.taken[starved] == found.witness.count[starved]
    assert search.is_chosen(wrong(names["truth"]))


def test_the_loss_is_that_of_never_learning_the_other_value():
    found = audit(lambda belief, rng: 1, prior=Prior([0.5, 0], [2, 0]), noise_sd=1)
    assert found.loss == pytest.approx(stats.norm(0.5, 2).expect(lambda x: -x, ub=0))


def test_a_function_sees_beliefs_that_its_results_would_give():
    seen = []

    def watcher(belief, rng):
        seen.append((belief.count, belief.sample_mean, belief.mean, belief.sd))
        return belief.count.argmin()

    audit(watcher, 3, prior=Prior(1, 2), noise_sd=3, minimize=True)
    count, average, mean, sd = np.array(seen).transpose(1, 0, 2)
    assert count.max() > 1e100
    assert sd == pytest.approx((1 / 4 + count / 9) ** -0.5, rel=1e-9, abs=0)
    assert mean == pytest.approx((-1 / 4 + count * average / 9) * sd**2)


def test_a_function_sees_the_goal():
    seen = []

    def watcher(belief, rng):
        seen.append((belief.chosen.tolist(), belief.bar.tolist(), belief.goal.size, belief.knowledge_gradient(0)))
        return 0

    links, given = [("s", "t"), ("s", "a"), ("a", "t")], {"prior": Prior([5, 1, 2], 1), "noise_sd": 1}
    for goal in (Route("s", "t"), Decision([[2, 0, 0], [0, 0, 3]])):
        Study(links, goal=goal, policy=watcher, **given).ask()
    gain = stats.norm(0, 0.5**0.5).expect(lambda x: x - 2, lb=2)
    assert seen[0] == ([False, True, True], [-3, -3, -4], None, pytest.approx(gain))
    assert seen[1] == (
        [False] * 3,
        [3, np.inf * np.sign(seen[1][1][1]), pytest.approx(10 / 3)],
        None,
        pytest.approx(2 * gain),
    )


def test_a_function_that_needs_whole_counts_gets_lower_ones():
    found = audit(lambda belief, rng: np.array(list(map(int, belief.count)), np.int64).argmin(), 2)
    assert (found.verdict, "failed at counts" in found.notes[0]) == ("no violation found", True)


@pytest.mark.parametrize(
    ("policy", "keywords", "said"),
    [
        ("iee", {}, "Did you mean 'ie'"),
        ("kn", {}, "stops by itself"),
        ("ie", {"outcomes": "count"}, "Did you mean 'outcome'"),
        ("ie", {"noise_sd": 0}, "measured twice"),
        ("ie", {"alternatives": 1000}, "2 to 30"),
        ("ie", {"noise_sd": "sd"}, "names a column"),
        ("ocba", {"goal": Top(2)}, "single best"),
        ("auto", {"goal": Decision(sorted)}, "how many true values"),
        ("myopic-tuner", {"outcome": "count"}, "Leave out outcome"),
        (lambda belief, rng: 7, {}, "returned 7"),
    ],
)
def test_mistakes_are_explained(policy, keywords, said):
    with pytest.raises(InputError, match=said):
        audit(policy, **keywords)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    app = Typer()
    app.command()(explaining_mistakes(command))
    return lambda *arguments: CliRunner().invoke(app, arguments)


def test_the_command_audits_a_file_and_draws(run):
    Path("mine.py").write_text("def choose(belief, rng):\n    print('thinking')\n    return belief.mean.argmax()\n")
    done = run("mine.py:choose", "--outcome", "count", "--json", "--draw", "space.svg")
    found = json.loads(done.stdout)
    assert (done.exit_code, found["policy"], found["verdict"], found["picture"]) == (
        0,
        "choose",
        "trapped",
        "space.svg",
    )
    assert "outcome='count'" in found["reproduction"]
    assert "#b8480f" in Path("space.svg").read_text()  # a trapped path


def test_the_command_refuses_to_draw_over_a_policy(run):
    done = run("ie", "--draw", "mine.py")
    assert (done.exit_code, ".png" in done.stderr) == (2, True)


def test_the_example_is_trapped_until_it_is_guarded(capsys):
    runpy.run_path(ROOT / "examples/own_policy.py", run_name="__main__")
    printed = capsys.readouterr().out
    assert re.findall(r"^(\S+): (trapped|no violation found)", printed, re.MULTILINE) == [
        ("optimist", "trapped"),
        ("guard(optimist)", "no violation found"),
    ]
