"""The commands on a tuner's file."""

import json
import shlex
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from typer.testing import CliRunner

from nextbest import Prior, Tuner
from nextbest.cli import app, main

OVEN = "tune oven.db --horizon 20 --bounds heat=-50:50 time=10:40 --step 5 --start heat=-10 time=20 --seed 1"


def invoke(line):
    return CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)


def document(line):
    result = invoke(f"{line} --json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def periods():
    return [(period.name, *period.input.values(), period.output) for period in Tuner.open("oven.db").history]


@pytest.fixture(autouse=True)
def _oven(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NEXTBEST_CACHE", str(tmp_path / "tables"))
    document(OVEN)
    assert document("ask oven.db")["trials"] == [{"trial": "T1", "input": {"heat": -10, "time": 20}, "output": None}]


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        (
            "--bounds -6 6 --minimize --drift --start -1",
            {"bounds": (-6, 6), "minimize": True, "drift": True, "start": -1},
        ),
        (
            "--curvature 0,5 --intercept 0 --noise-sd 1 --slope -1:2",
            {"curvature": 0.5, "intercept": 0, "noise_sd": 1, "slope": Prior(-1, 2)},
        ),
        (
            "--bounds 2:9 --unit-cost 0 --max-move price=1 --earlier sales.csv --value units",
            {"bounds": (2, 9), "unit_cost": 0, "max_move": 1, "earlier": [(3.5, 120), (10, 9)]},
        ),
    ],
)
def test_options_are_the_settings(options, settings):
    Path("sales.csv").write_text("Sales, May\nweek;Price;Units\n1;3,5;120\n2;4;\n3;10;9\n")
    document(f"tune new.db --horizon 9 --seed 0 {options}")
    assert Tuner.open("new.db").settings == Tuner(9, seed=0, **settings).settings


def test_telling_and_amending():
    assert document("tell oven.db 3 heat=-5 time=30")["new"] == ["T2"]
    assert document("tell oven.db T1 -4,2 Time=22")["new"] == ["T1"]
    assert document("tell oven.db T1 -4.2")["already_told"] == 1
    third, fourth = (trial["input"] for trial in document("ask oven.db -n 2")["trials"])
    assert document(f"tell oven.db 7 heat={third['heat']} time={third['time']}")["new"] == ["T3"]
    assert [trial["input"] for trial in document("pending oven.db")["trials"]] == [fourth]
    for line in ("cancel oven.db --all", "retract oven.db T3", "correct oven.db T2 -3 heat=0", "ask oven.db --preview"):
        document(line)
    assert periods() == [("T1", -10, 22, -4.2), ("T2", 0, 30, -3)]
    assert invoke("export oven.db").stdout.split() == [
        "trial,heat,time,result",
        "T1,-10.0,22.0,-4.2",
        "T2,0.0,30.0,-3.0",
    ]
    status = document("status oven.db")
    assert (status["best"], status["periods_left"]) == (Tuner.open("oven.db").result().best, 18)
    assert "Best known setting" in Path(document("report oven.db")["report"]).read_text("utf-8")


def test_a_plate_is_entered_wholly_and_once():
    second = document("ask oven.db --out plate.csv")["trials"][0]["input"]
    plate = Path("plate.csv")
    assert plate.read_text().split() == ["trial,heat,time,result", f"T2,{second['heat']},{second['time']},"]
    plate.write_text("trial,heat,time,result\nT1,,25,1\nT9,0,10,2\n")
    assert "row 3 of plate.csv" in invoke("tell oven.db plate.csv").stderr
    plate.write_text("trial,heat,time,result\nT1,,25,1\nT2,0,10,2\n")
    assert "not overwritten" in invoke("ask oven.db --out plate.csv").stderr
    told = document("tell oven.db plate.csv")
    assert told["new"] == ["T1", "T2"]
    assert told["notes"] == ["No heat in row 2 of plate.csv, so the suggested one is taken."]
    document("correct oven.db T2 5")
    assert document("tell oven.db plate.csv")["already_told"] == 2
    assert periods() == [("T1", -10, 25, 1), ("T2", 0, 10, 5)]
    assert document("ask oven.db --out plate.csv")["trials"][0]["trial"] == "T3"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (OVEN, "never overwritten"),
        ("tune new.db --horizon 5", "--bounds 0:320"),
        ("tune new.db --horizon 5 --bounds 0:1 0:2", "name each input"),
        ("tune new.db --horizon 5 --bounds a=0:1 --step b=1", "'b=1' names no input"),
        ("tune oven.db --draw value.html", "Only the exact policy"),
        ("exclude oven.db 3", "no alternatives to exclude"),
        ("tell oven.db T1 4 --se 1", "--standard-error does not apply"),
        ("status oven.db -n 3", "-n does not apply"),
        ("export oven.db --standings", "no table 'standings'"),
        ("tell oven.db 4.2", "T3 4.2 heat=X time=X"),
        ("tell oven.db 4.2 heat=5", "Add time=X"),
        ("tell oven.db T7 4.2", "T1 to T1"),
        ("correct oven.db T1 4.2", "no output yet"),
        ("cancel oven.db T1 T2", "no period 'T2'"),
    ],
)
def test_a_mistake_is_one_message_and_changes_nothing(line, message):
    result = invoke(line)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert periods() == [("T1", -10, 20, None)]
    assert not Path("new.db").exists()


def test_tell_without_the_option_parser(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["nextbest", "tell", "oven.db", "T1", "-4.2", "heat=-15"])
    for name in ("gc.set_threshold", "atexit.register"):
        monkeypatch.setattr(name, lambda _: None)
    monkeypatch.setattr("nextbest.cli.app", None)
    main()
    assert periods() == [("T1", -15, 20, -4.2)]


def test_drawing_the_papers_model():
    page = Path(document("tune --draw value.html --horizon 8")["report"]).read_text("utf-8")
    for text in ('id="value-by-time"', 'id="deviation-by-sd"', "8 left", "− 0.5·x²"):
        assert text in page


def test_suggestions_are_rounded_and_a_slip_is_named(interpreted):
    document("tune kiln.db --horizon 20 --bounds heat=150:230 --max-move 7.3 --seed 1")
    heats = []
    for _ in range(5):
        trial = document("ask kiln.db")["trials"][0]
        heats.append(trial["input"]["heat"])
        document(f"tell kiln.db {trial['trial']} {70 - (heats[-1] - 201) ** 2 / 77}")
    assert heats == [round(heat, 2) for heat in heats]
    assert max(abs(after - before) for before, after in pairwise(heats)) <= 7.3 + 1e-9
    document("correct kiln.db T2 70 heat=1700")
    warnings = " ".join(document("status kiln.db")["warnings"])
    assert "outside the bounds in T2" in warnings
    assert "Widen" not in warnings
