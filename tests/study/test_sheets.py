"""Plates going out to the bench and coming back."""

import csv

import openpyxl
import pytest

from nextbest import InputError, Study

CANDIDATES = """id,solvent,Result,area,notes,yield
007,water,x1,120,smelly,46
7,ether,x2,90,,0
=1+1,water,x3,,,
SEPT2,ether,x4,,,
Café,DMSO,x5,,,
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "candidates.csv").write_text(CANDIDATES.replace("Result", "Reason"), encoding="utf-8")
    return Study("candidates.csv", value="yield", seed=1, path="lab.db")


def read(name):
    with open(name, encoding="utf-8-sig", newline="") as file:  # noqa: PTH123
        return list(csv.DictReader(file))


def write(name, rows, separator=","):
    with open(name, "w", encoding="utf-8", newline="") as file:  # noqa: PTH123
        csv.writer(file, delimiter=separator).writerows(rows)
    return name


def fill(name, results, separator=",", **rewritten):
    rows = [row | {"result": result} for row, result in zip(read(name), results, strict=True)]
    rows = [row | {"id": rewritten.get(row["id"], row["id"])} for row in rows]
    return write(name, [list(rows[0]), *(row.values() for row in rows)], separator)


def results(study):
    return [(trial.alternative_id, trial.value) for trial in study.trials() if trial.status == "done"][2:]


def test_a_plate_shows_what_to_make_and_no_outcomes(study):
    trials = study.ask(4, out="plate.csv")
    rows = read("plate.csv")
    assert list(rows[0]) == ["trial", "id", "solvent", "Reason (given)", "replicate", "reason", "result"]
    assert [(row["trial"], row["replicate"] == "yes", row["reason"], row["result"]) for row in rows] == [
        (trial.id, trial.replicate, trial.reason, "") for trial in trials
    ]
    assert "'=1+1" in [row["id"] for row in rows]


def test_a_workbook_comes_back_with_no_formulas(study):
    trials = study.ask(4, out="plate.xlsx")
    book = openpyxl.load_workbook("plate.xlsx")
    assert not any(cell.data_type == "f" for row in book.active for cell in row)
    for number, row in enumerate(list(book.active)[1:]):
        row[-1].value = number + 0.5
    book.save("plate.xlsx")
    assert study.tell_sheet("plate.xlsx").new == [trial.id for trial in trials]
    assert [value for _, value in results(study)] == [0.5, 1.5, 2.5, 3.5]


def test_a_plate_survives_what_a_spreadsheet_does_to_it(study):
    trials = study.ask(30, unavailable=["7"]) + study.ask(1, unavailable=["7", "=1+1", "SEPT2", "Café"])
    study.pending(out="plate.csv")
    fill("plate.csv", ["-4,5"] * 31, ";", **{"007": "7", "SEPT2": "02-Sep", "Café": "CafÃ©", "'=1+1": "=1+1"})
    study.tell_sheet("plate.csv")
    assert results(study) == [(trial.alternative_id, -4.5) for trial in trials]


def test_a_plate_counts_once_however_often_it_is_told(study):
    study.ask(3, out="plate.csv")
    told = study.tell_sheet(fill("plate.csv", [1 / 3, "", "#DIV/0!"]))
    assert (told.new, [trial.id for trial in study.pending()]) == (["T3"], ["T4", "T5"])
    assert "row 3" in told.notes[0]
    assert "row 4" in told.notes[1]
    told = study.tell_sheet(fill("plate.csv", ["0.3333333333", 2, 3]))
    assert (told.new, told.already_told) == (["T4", "T5"], 1)
    without_trials = write("copy.csv", [["id", "result"], *([row["id"], row["result"]] for row in read("plate.csv"))])
    assert study.tell_sheet("plate.csv", again=True).new == study.tell_sheet(without_trials).new == []


def test_telling_a_plate_again_does_not_undo_amendments(study):
    study.ask(2, out="plate.csv")
    study.tell_sheet(fill("plate.csv", [420, 7]))
    study.correct("T3", 4.2), study.retract("T4")
    assert study.tell_sheet("plate.csv").new == []
    assert [value for _, value in results(study)] == [4.2]
    assert study.tell_sheet("plate.csv", again=True).new == ["T4"]
    assert [value for _, value in results(study)] == [4.2, 7]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (["T4", "", "<0.1"], "'<0.1'"),
        (["T99", "", "1"], "no trial 'T99'"),
        (["", "Cafe", "1"], "Did you mean 'Café'"),
        (["T4", "7", "1"], "another study"),
        (["T4", "aspirin", "1"], "another study"),
        (["T4", "12", "1"], "another study"),
        (["T1", "", "47"], "already has the result 46"),
        (["T03", "", "2"], "earlier row"),
        (["T4", "", "1e300"], "too large"),
    ],
)
def test_one_bad_row_is_named_and_nothing_is_entered(study, bad, message):
    waiting = study.ask(2)
    with pytest.raises(InputError, match=message) as raised:
        study.tell_sheet(write("plate.csv", [["trial", "id", "result"], ["T3", "", "1"], bad]))
    assert "row 3 of plate.csv" in str(raised.value).lower()
    assert study.pending() == Study.open("lab.db").pending() == waiting


def test_a_master_sheet_can_grow_and_be_told_again(study):
    rows = [["id", "yield"], ["007", 46], ["7", 0]]
    assert study.tell_sheet("candidates.csv").new == []
    waiting = study.ask(3)
    study.observe("007", 45.5)
    rows += [["007", 45.5], ["Café", 3], ["7", 0]]
    told = study.tell_sheet(write("master.csv", rows))
    assert told.new == [next(trial.id for trial in waiting if trial.alternative_id == "Café"), "T7"]
    assert study.tell_sheet(write("master.csv", [*rows, ["SEPT2", 8]])).already_told == 5
    assert sorted(results(study)) == [("007", 45.5), ("7", 0), ("Café", 3), ("SEPT2", 8)]


def test_an_edited_sheet_is_not_entered_until_it_is_explained(study):
    edited = write("master.csv", [["id", "yield"], ["007", 64], ["7", 0]])
    with pytest.raises(InputError, match=r"not the 46 of '007' \(T1\)"):
        study.tell_sheet(edited)
    study.correct("T1", 64)
    assert study.tell_sheet(edited).new == []
    assert study.tell_sheet(edited, again=True).new == ["T3", "T4"]


def test_a_replicate_that_happens_to_agree_counts(study):
    study.tell_sheet(write("one.csv", [["id", "result"], *(["Café", value] for value in range(5))]))
    assert len(study.tell_sheet(write("two.csv", [["id", "result"], *(["Café", n] for n in range(4, 9))])).new) == 5


def test_standard_errors_come_with_a_plate_and_an_export_can_be_told_back(study):
    study.tell_sheet(write("plate.csv", [["id", "result", "Standard error"], ["Café", 3, 0.5], ["7", 1, ""]]))
    assert study.export("results.xlsx")["standard_error"] == [None, None, 0.5, None]
    assert study.tell_sheet("results.xlsx").already_told == 4


def test_a_plate_is_replaced_only_when_it_has_served(study):
    study.ask(2, out="plate.csv")
    with pytest.raises(InputError, match="T3 is still waiting"):
        study.ask(2, out="plate.csv")
    assert len(study.pending(out="plate.csv")) == 2
    fill("plate.csv", [1, 2])
    for attempt in (lambda: study.ask(2, out="plate.csv"), lambda: study.pending(out="plate.csv")):
        with pytest.raises(InputError, match="not been told"):
            attempt()
    study.tell_sheet("plate.csv")
    assert [trial.id for trial in study.ask(2, out="plate.csv")] == [row["trial"] for row in read("plate.csv")]


def test_a_plate_with_a_sheet_of_notes_is_kept(study):
    study.ask(1, out="plate.xlsx")
    book = openpyxl.load_workbook("plate.xlsx")
    book.create_sheet("raw").append([0.52, 0.61])
    book.save("plate.xlsx")
    with pytest.raises(InputError, match="not overwritten"):
        study.pending(out="plate.xlsx")


@pytest.mark.parametrize("out", ["candidates.csv", "lab.db", "nowhere/plate.csv", "plate.pdf", "."])
@pytest.mark.parametrize("n", [1, 3])
def test_no_trial_is_left_without_its_plate(study, out, n):
    expected = study.ask(n, preview=True)
    with pytest.raises(InputError):
        study.ask(n, out=out)
    assert Study.open("lab.db").pending() == []
    assert study.ask(n) == expected
    assert len(read("candidates.csv")) == 5


def test_a_plate_marks_failed_trials_once(study, tmp_path):
    first, second, third = (trial.id for trial in study.ask(3))
    (tmp_path / "plate.csv").write_text(f"trial,result\n{first},FAILED\n{second},4\n{third},fail\n")
    told = study.tell_sheet("plate.csv")
    assert (told.new, told.failed, told.notes) == ([second], [first, third], [])
    study.retract(third)
    assert study.tell_sheet("plate.csv").already_told == 3
    assert [study.trial(trial).status for trial in (first, second, third)] == ["failed", "done", "pending"]
    (tmp_path / "plate.csv").write_text(f"trial,result\n{second},failed\n")
    with pytest.raises(InputError, match="retract it first"):
        study.tell_sheet("plate.csv")


def test_a_failure_by_id_answers_one_pending_trial(tmp_path):
    study = Study(["a"])
    study.ask(2)
    (tmp_path / "ids.csv").write_text("id,result\na,failed\n")
    assert [study.tell_sheet(tmp_path / "ids.csv").failed for _ in range(2)] == [["T1"], []]
    with pytest.raises(InputError, match="Put 0"):
        Study(["a"], outcome="binary").tell_sheet(tmp_path / "ids.csv")
