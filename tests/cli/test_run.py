import json
import sys

import pytest
from typer.testing import CliRunner

from nextbest.cli import app

WARD = """
import sys

def simulate(design, rng):
    print("simulating")
    return (design["Beds"] - 12) ** 2 + 0.1 * rng.normal()

if __name__ == "__main__":
    print("warming up")
    print((float(sys.argv[1]) - 12) ** 2 + int(sys.argv[2]) % 10 / 100)
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "designs.csv").write_text("id;Beds\n007;10,5\n7;12\n$(echo);15\n")
    (tmp_path / "ward.py").write_text(WARD)
    return lambda *arguments: CliRunner().invoke(app, ["run", "designs.csv", *arguments])


@pytest.mark.parametrize(
    "simulator",
    [["--function", "ward.py:simulate"], ["--jobs", "2", "--", sys.executable, "-S", "ward.py", "{beds}", "{seed}"]],
)
def test_run_prints_one_json_document(run, simulator):
    done = run("--budget", "12", "--minimize", "--json", *simulator)
    result = json.loads(done.stdout)
    assert (done.exit_code, result["best"], result["n_observations"], result["stop_reason"]) == (0, "7", 12, "budget")
    assert [standing["id"] for standing in result["runners_up"]] == ["007", "$(echo)"]


def test_run_reaches_a_guarantee_and_says_so(run):
    done = run("--function", "ward.py:simulate", "--confidence", "0.95", "--tolerance", "0.5", "--top", "2")
    assert done.stdout.startswith("Choose 2 alternatives: $(echo), 007")
    assert "the guarantee is reached" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--budget", "5"], "Give one simulator"),
        (["--function", "ward.py:simulate"], "Say when to stop"),
        (["--function", "ward.py:simulat", "--budget", "5"], "simulate"),
        (["--function", "ward.py:simulate", "--confidence", "0.9"], "needs a tolerance"),
        (["--function", "ward.py:simulate", "--budget", "5", "--prior-mean", "3"], "--prior-sd"),
        (["--budget", "5", "--", sys.executable, "ward.py", "{bedz}"], "Beds"),
        (["--budget", "2", "--", sys.executable, "-S", "ward.py"], "IndexError"),
    ],
)
def test_a_mistake_is_one_message_and_status_2(run, arguments, message):
    done = run(*arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert done.stderr.startswith("Error: ")
    assert message in done.stderr


def test_the_demo_runs():
    done = CliRunner().invoke(app, ["demo", "--budget", "60", "--seed", "0", "--json"])
    assert json.loads(done.stdout)["n_observations"] == 60
    assert "60 trials" in done.stderr
