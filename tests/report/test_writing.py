import errno
import json
import os

import pytest
from typer.testing import CliRunner

from nextbest import InputError, Study
from nextbest.cli import app

SIMULATOR = """
from pathlib import Path

def simulate(design, rng):
    Path("ran").touch()
    return design["x"] + 0.1 * rng.normal()
"""
RUN = ["run", "designs.csv", "--function", "model.py:simulate", "--budget", "8", "--seed", "1", "--json"]


def nextbest(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, measured, drawn_once):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "designs.csv").write_text("id,x\nlow,1\nhigh,9\n")
    (tmp_path / "model.py").write_text(SIMULATOR)
    measured(Study(["a", "b"], seed=1, path="lab.db"), {"a": 1, "b": 9}).close()
    return tmp_path


@pytest.fixture
def full_disk(monkeypatch):
    def refuse(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", refuse)


def test_the_report_goes_beside_the_study_and_leaves_it_alone(folder):
    before = (folder / "lab.db").read_bytes()
    document = json.loads(nextbest("report", "lab.db", "--json").stdout)
    assert (document["best"], document["report"]) == ("b", "lab.html")
    assert "Choose b" in (folder / "lab.html").read_text("utf-8")
    assert (folder / "lab.db").read_bytes() == before


def test_a_report_does_not_change_what_is_asked_next(measured):
    reported, untouched = (measured(Study(4, seed=1), dict.fromkeys(range(4), 0.0)) for _ in range(2))
    assert reported.ask() == untouched.ask()
    reported.report("page.html")
    assert [reported.ask() for _ in range(5)] == [untouched.ask() for _ in range(5)]


@pytest.mark.parametrize(
    ("out", "complaint"),
    [
        ("lab.db", "is the study file"),
        ("link.html", "is the study file"),
        ("designs.csv", "ends in .html"),
        (".", "is a folder"),
        ("missing/page.html", "cannot be written"),
    ],
)
def test_bad_destinations_are_refused(folder, out, complaint):
    (folder / "link.html").hardlink_to("lab.db")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    outcome = nextbest("report", "lab.db", "--out", out)
    assert outcome.exit_code == 2
    assert complaint in outcome.output
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.usefixtures("full_disk")
def test_a_failed_write_keeps_the_earlier_report(folder):
    (folder / "lab.html").write_text("earlier")
    before = set(folder.iterdir())
    with Study.open("lab.db") as study, pytest.raises(InputError, match="No space left"):
        study.report("lab.html")
    assert (folder / "lab.html").read_text() == "earlier"
    assert set(folder.iterdir()) == before


def test_a_run_without_a_study_file_writes_a_report(folder, parse):
    outcome = nextbest(*RUN, "--report", "run.html")
    assert (outcome.exit_code, json.loads(outcome.stdout)["best"]) == (0, "high")
    page = parse((folder / "run.html").read_text("utf-8"))
    assert page.texts["h1"] == ["designs"]
    assert "the budget is spent" in page.texts["dd"]


@pytest.mark.parametrize("options", [["--report", "missing/run.html"], ["--report", "run.html", "--path", "run.html"]])
def test_a_run_refuses_a_bad_destination_before_it_starts(folder, options):
    assert nextbest(*RUN, *options).exit_code == 2
    assert not (folder / "ran").exists()
    assert not (folder / "run.html").exists()


@pytest.mark.usefixtures("full_disk")
def test_a_run_prints_its_answer_even_if_the_report_fails():
    outcome = nextbest(*RUN, "--report", "run.html")
    assert (outcome.exit_code, json.loads(outcome.stdout)["best"]) == (2, "high")
    assert "run.html cannot be written" in outcome.stderr
