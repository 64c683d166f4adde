"""The commands for a study that is measured by hand."""

import csv
import json
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import openpyxl
import pytest

from nextbest import Study
from nextbest.cli import main

from .typist import NEW, document, mistake, text
from .typist import folder as folder


def latest(trial):
    return Study.open("lab.db").trial(trial)


@pytest.fixture
def waiting():
    """The ids of the alternatives of T4 to T6, which have no result yet."""
    text(NEW)
    return [trial["id"] for trial in document("ask lab.db -n 3 --unavailable 007 Café")["trials"]]


def test_a_round_at_the_bench():
    text(NEW)
    assert "preview" in text("ask lab.db -n 4 --preview")
    assert "could not be told" in mistake("ask lab.db --preview --out plate.csv")
    assert "cannot be written" in mistake("ask lab.db -n 4 --out absent/plate.csv")
    assert text("pending lab.db") == "Nothing is pending.\n"
    asked = document("ask lab.db -n 4 --out lost.csv")["trials"]
    assert document("pending lab.db --out plate.xlsx")["trials"] == asked
    book = openpyxl.load_workbook("plate.xlsx")
    assert [cell.value for cell in book.active[1]][2:-3] == ["Solvent", "Temp", "Base, eq"]
    book.active["H2"], book.active["H3"] = 40, 60
    book.save("plate.xlsx")
    assert "not been told" in mistake("ask lab.db --out plate.xlsx")
    assert document("tell lab.db plate.xlsx")["new"] == ["T4", "T5"]
    assert text("tell lab.db plate.xlsx").startswith("Nothing new was entered. Already told: 2.")
    assert "Still pending from before: 2" in text("ask lab.db")


def test_ask_says_when_nothing_is_left():
    Path("sheet.csv").write_text("compound,yield\na,1\nb,\n")
    text(f"{NEW} --noise-sd 0")
    assert "1 of the 5 asked for. Nothing is left" in text("ask lab.db -n 5")
    assert text("ask lab.db --out plate.csv").startswith("Nothing is left")
    assert not Path("plate.csv").exists()


@pytest.mark.parametrize(
    ("typed", "value", "sd"),
    [
        ("T4 -4.2", -4.2, None),
        ("t4 -4,2 --se 0,5", -4.2, 0.5),
        ("--standard-error 2 T4 -1e-3", -0.001, 2),
        ("T4 -- -.5", -0.5, None),
        ("T4 46%", 46, None),
        ("T4 0", 0, None),
    ],
)
def test_one_result_as_typed(waiting, typed, value, sd):
    text(f"tell lab.db {typed}")
    assert (latest("T4").value, latest("T4").standard_error) == (value, sd)
    assert "already has that result" in text(f"tell lab.db {typed}")


def test_a_result_by_id_answers_its_pending_trial(waiting):
    assert document("tell lab.db --id -1 -2")["new"] == [f"T{4 + waiting.index('-1')}"]
    assert "retract T7" in text("tell lab.db --id 007 4.2")
    assert (latest("T7").alternative_id, latest("T7").replicate) == ("007", True)


@pytest.mark.parametrize(
    ("line", "status", "printed"),
    [
        ("T4 -4,2", 0, "Entered -4.2 for T4."),
        ("--id 007 -1 --json", 0, '"new": ["T7"]'),
        ("T4 1 --se 2", 0, "(standard error 2)"),
        ("T4 --failed", 0, "marked as failed"),
        ("T9 1", 2, "Error: There is no trial"),
        ("--help", 0, "Usage"),
    ],
)
def test_the_entry_point_takes_tell_with_or_without_the_parser(waiting, monkeypatch, capsys, line, status, printed):
    monkeypatch.setattr("sys.argv", ["nextbest", "tell", "lab.db", *line.split()])
    monkeypatch.setattr("nextbest.cli.gc", Mock())
    with pytest.raises(SystemExit) as ended:
        sys.exit(main() or 0)
    assert (ended.value.code, printed in "".join(capsys.readouterr())) == (status, True)


def test_a_failed_trial(waiting):
    text("tell lab.db T4 --failed vial broke")
    text(f"tell lab.db --id {waiting[1]} --failed")
    assert (latest("T4").error, latest("T5").status) == ("vial broke", "failed")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("tell lab.db", "Give a plate"),
        ("tell lab.db T4", "Give a plate"),
        ("tell lab.db T4 1 2", "Give a plate"),
        ("tell lab.db --id 007", "Give a plate"),
        ("tell lab.db T4 '<0.1'", "<0.1"),
        ("tell lab.db T4 1,234", "1,234"),
        ("tell lab.db T4 nan", "not a number"),
        ("tell lab.db T4 1 --se 0", "above 0"),
        ("tell lab.db 007 1", "T1 (done), T2 (done)"),
        ("tell lab.db --id Cafe 1", "Did you mean 'Café'"),
        ("tell lab.db --id 007 --failed", "No trial of '007' is pending"),
        ("tell lab.db T1 1", "already has the result 46"),
        ("tell lab.db absent.csv", "absent.csv"),
        ("tell sheet.csv lab.db", "not a nextbest study"),
        ("status absent.db", "no study file"),
        ("status lab.db -n 0", "whole number"),
        ("ask lab.db --unavailable 07", "Did you mean"),
        ("ask lab.db --policy kg", "cannot be changed"),
        ("correct lab.db T4 1", "it is pending"),
        ("retract lab.db T1 T4", "it is pending"),
        ("cancel lab.db", "--all"),
        ("add lab.db sheet.csv", "already in the study"),
        ("export lab.db lab.db", "the study itself"),
        ("export lab.db --out sheet.csv", "not overwritten"),
    ],
)
def test_a_mistake_is_one_message_and_changes_nothing(waiting, line, message):
    before = Path("lab.db").read_bytes()
    assert message in mistake(line)
    assert Path("lab.db").read_bytes() == before


def test_status_in_words_and_as_a_document(waiting):
    printed, status = text("status lab.db -n 24"), document("status lab.db")
    for part in ("Choose ", "probability that this is the best", f"Pending: T4 ({waiting[0]})", "Another 24 trials"):
        assert part in printed
    result = json.loads(json.dumps(Study.open("lab.db").result().to_dict()))
    assert {name: status[name] for name in result} == result
    assert ([trial["id"] for trial in status["pending"]], status["batch"]) == (waiting, 3)


def test_status_before_any_result():
    text("new lab.db sheet.csv --id compound --ignore yield area")
    assert "too early" in text("status lab.db")
    assert document("status lab.db")["expected_gain"] is None


def test_amendments_and_the_log_that_keeps_them(waiting):
    assert text("correct lab.db T1 -4,6") == "T1, of 007, now has the result -4.6.\n"
    assert document("retract lab.db T2")["trials"][0]["status"] == "retracted"
    assert text("cancel lab.db T4,T5").count("is cancelled") == 2
    assert [trial["trial"] for trial in document("cancel lab.db --all")["trials"]] == ["T6"]
    results = csv.DictReader(text("export lab.db").lstrip("\ufeff").splitlines())
    assert [(row["id"], row["result"]) for row in results] == [("007", "-4.6"), ("Café", "51.0")]
    log = [(row["event"], row["value"]) for row in document("export lab.db --log")["log"] if row["trial"] == "T1"]
    assert log == [("observe", 46), ("correct", -4.6)]


def test_an_export_can_be_refreshed(waiting):
    for _ in range(2):
        assert document("export lab.db standings.xlsx --standings")["n_rows"] == 5
    assert [row[0].value for row in openpyxl.load_workbook("standings.xlsx").active][:3] == ["id", "007", "7"]
    assert [row["n_observations"] for row in document("export lab.db --standings")["standings"]] == [2, 0, 1, 0, 0]


def test_candidates_come_and_go(waiting):
    Path("more.csv").write_text('compound,solvent,temp,"base, eq",yield\nnew,Water,30,1,70\nnewer,Ether,30,2,\n')
    assert text("add lab.db more.csv").startswith("Added 2 alternatives and 1 result.")
    assert document("tell lab.db more.csv")["already_told"] == 1
    assert len(document("exclude lab.db -1 2,4-D new,7")["cancelled"]) == 3
    assert document("include lab.db new")["included"] == ["new"]
    assert document("status lab.db")["excluded"] == ["7", "-1", "2,4-D"]


def test_your_own_policy_is_named_again_to_ask():
    Path("mine.py").write_text("def last(belief, rng):\n    return len(belief.mean) - 1\n")
    text("new lab.db sheet.csv --id compound --prior-mean 0 --prior-sd 1 --noise-sd 1 --policy mine.py:last")
    assert "--policy" in mistake("ask lab.db")
    assert document("ask lab.db --policy mine.py:last")["trials"][0]["id"] == "2,4-D"
    assert document("status lab.db")["n_pending"] == 1


def test_commands_that_decide_nothing_load_no_heavy_library():
    code = f"""
import sys
sys.path[:0] = {[str(Path(__file__).parents[2] / "src")]}
from nextbest.cli import app
assert "numpy" not in sys.modules
for line in ({NEW!r}, "tell lab.db --id 7 1", "correct lab.db T1 2", "export lab.db"):
    app(line.split(), standalone_mode=False)
print(sorted({{"numba", "scipy", "pandas", "matplotlib"}} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stdout.splitlines()[-1] == b"[]"
