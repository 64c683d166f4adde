"""Starting a study from a sheet."""

import csv
import shlex
from pathlib import Path

import openpyxl
import pytest

from nextbest import Study

from .typist import NEW, SHEET, document, mistake, text
from .typist import folder as folder


def test_new_says_what_it_took_each_column_to_be():
    printed = " ".join(text(NEW).split())
    for part in ("5 alternatives, and 3 results", "Temp numeric feature", "Area another outcome", "row 5", "#DIV/0!"):
        assert part in printed
    assert "--value COLUMN" in text("new other.db sheet.csv")


def test_new_never_overwrites():
    text(NEW)
    before = Path("lab.db").read_bytes()
    assert "never overwritten" in mistake(NEW)
    assert "never overwritten" in mistake("new sheet.csv lab.db")
    assert (Path("lab.db").read_bytes(), Path("sheet.csv").read_text("utf-8")) == (before, SHEET)


@pytest.mark.parametrize(
    ("typed", "features"),
    [
        ("", ["Solvent", "Temp", "Base, eq"]),
        ("--features solvent temp --minimize", ["Solvent", "Temp"]),
        ("--features solvent,temp", ["Solvent", "Temp"]),
        ("--features solvent, temp", ["Solvent", "Temp"]),
        ("--features=solvent --features temp", ["Solvent", "Temp"]),
        ("--features temp 'base, eq'", ["Temp", "Base, eq"]),
        ("--ignore temp solvent", ["Base, eq"]),
        ("--features none", []),
        ("--features ''", []),
    ],
)
def test_names_are_taken_as_people_type_them(typed, features):
    assert document(f"{NEW} {typed}")["features"] == features


def test_options_may_come_first():
    assert document("new --features temp lab.db sheet.csv --fallback -3")["features"] == ["Temp"]
    assert Study.open("lab.db").campaign.problem.fallback == -3


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("--features tmp", "Did you mean 'Temp'"),
        ("--outcome binary", "not a binary outcome"),
        ("--top 9", "only 5 alternatives"),
        ("--designs sheet.csv", "Add --wide"),
        ("--wide", "Leave out --value"),
        ("--confidence 0.9", "needs a tolerance"),
    ],
)
def test_a_mistake_makes_no_study(typed, message):
    assert message in mistake(f"{NEW} {typed}")
    assert not Path("lab.db").exists()


@pytest.mark.parametrize(("cell", "message"), [("<0.1", "'<0.1'"), ('"1,234"', "'1,234'")])
def test_a_doubtful_number_is_named(cell, message):
    Path("sheet.csv").write_text(f"compound,yield\na,{cell}\nb,\n")
    assert message in mistake(NEW)


def test_a_sheet_of_a_workbook_can_be_chosen():
    book = openpyxl.Workbook()
    for sheet, names in ((book.active, "ab"), (book.create_sheet("June"), "cde")):
        for name in ["id", *names]:
            sheet.append([name])
    book.save("book.xlsx")
    assert document("new lab.db book.xlsx --sheet june")["n_alternatives"] == 3


def test_replications_in_wide_form():
    Path("wide.csv").write_text("A,B\n1.5,5.5\n2.5,6.5\n1.0,\n")
    Path("designs.csv").write_text("name,beds\nB,20\nA,10\n")
    assert document("new lab.db wide.csv --wide --designs designs.csv --id name --minimize")["n_observations"] == 5
    assert document("status lab.db")["best"] == "A"
    assert "beds" in text("ask lab.db")


@pytest.mark.parametrize(
    ("name", "typed", "counts"),
    [
        ("electrosynthesis_rounds.csv", "--value yield", (69, 30)),
        ("ch_activation_case_studies.xlsx", "--value 'yield /%'", (23, 23)),
        ("ch_activation_case_studies.xlsx", "--value 'yield /%' --sheet 'Case study 3'", (5, 5)),
        ("ch_activation_lab_sheet.csv", "--value 'Yield /%'", (23, 23)),
        ("suzuki_flow_case_1.csv", "--value yld", (81, 96)),
        ("ward_simulation_designs.csv", "", (1051, 0)),
        ("ward_simulation_wait_times.csv", "--wide --designs {}/ward_simulation_designs.csv", (1051, 52550)),
    ],
)
def test_files_as_their_authors_saved_them(shared_data, name, typed, counts):
    folder = shlex.quote(str(shared_data / "as-saved"))
    made = document(f"new lab.db {folder}/{name} {typed.format(folder)}")
    assert (made["n_alternatives"], made["n_observations"]) == counts
    text("ask lab.db -n 4 --out plate.csv")
    header, *rows = csv.reader(Path("plate.csv").read_text("utf-8-sig").splitlines())
    outcomes = {name for name, role in made["columns"].items() if role.startswith(("result", "another outcome"))}
    assert set(made["features"]) <= set(header)
    assert not outcomes & set(header)
    with Path("plate.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=";").writerows([header, *([*row[:-1], "0,25"] for row in rows)])
    assert document("tell lab.db plate.csv")["n_observations"] == counts[1] + 4


def test_a_column_may_be_named_without_its_unit():
    Path("units.csv").write_text("id,T (K),T (C),Yield /%\na,300,27,46\nb,310,37,\n")
    assert document("new lab.db units.csv --value yield")["columns"]["Yield /%"] == "result"
    Path("more.csv").write_text("id,Yield /%\nb,51\n")
    assert document("tell lab.db more.csv")["n_observations"] == 2
    assert "no column 't'" in mistake("new other.db units.csv --value t")


def test_molecules_are_noticed_by_their_cells():
    Path("ligands.csv").write_text("code,structure\nCN-1,c1ccccc1Br\nCN-2,CC(=O)[O-]\nCN-3,CCO\n")
    hints = [note for note in document("new lab.db ligands.csv")["notes"] if "--smiles" in note]
    assert [hint.split()[-1] for hint in hints] == ["structure."]


def test_wide_records_name_their_alternatives():
    Path("wide.csv").write_text("rep,seed,A,B\n1,5700,1.5,2.5\n2,4045,4.5,6.5\n")
    assert "The alternatives are A, B." in text("new lab.db wide.csv --wide")


def test_ids_that_differ_in_case_or_spacing_are_pointed_out():
    Path("ids.csv").write_text("id,wait\nALPHA,5\nAlpha,4\nBeta 2,6\n")
    Path("more.csv").write_text("id\nBeta2\n")
    assert "'ALPHA' and 'Alpha' are taken to be different" in text("new lab.db ids.csv --value wait")
    assert "'Beta 2' and 'Beta2' are taken to be different" in text("add lab.db more.csv")


def test_the_column_that_the_payoffs_name_is_the_id(interpreted):
    Path("markets.csv").write_text("market\nNorth\nsouth\nwest\n")
    Path("plants.csv").write_text("decision,north,south,constant\nwait,,,\nlarge,1,1,-5\n")
    assert document("new lab.db markets.csv --payoffs plants.csv --prior-mean 4 --prior-sd 3")["id_column"] == "market"
    assert Study.open("lab.db").result().estimate == pytest.approx(3, abs=0.1)


def test_exact_results_that_disagree_are_kept_and_pointed_out():
    Path("ids.csv").write_text("id,y\na,1\nb,2\nb,2\n")
    assert "disagree" not in text("new lab.db ids.csv --value y --noise-sd 0")
    told = text("tell lab.db --id a 9")
    assert "disagree for a (1 in T1, 9 in T4)" in told
    assert "use correct" in told
    assert "replicate" not in told
    status = document("status lab.db")
    assert (status["estimate"], status["interval"]) == (5, [1, 9])
    assert "disagree for a" in status["notes"][0]
    text("correct lab.db T1 9")
    status = document("status lab.db")
    assert (status["interval"], status["notes"]) == ([9, 9], [])


def test_a_proxy_that_contradicts_itself_is_named_and_first_results_are_not_in_the_standings():
    Path("ids.csv").write_text("id,y,dock,note\na,1,-2,x\nb,2,-3,y\n")
    text("new lab.db ids.csv --value y --features none --test assay:9 --test docking:1:proxy:noise=0:value=dock")
    Path("docked.csv").write_text("id,docking\nb,-9\n")
    assert "disagree for b (docking: -3 in T4, -9 in T5)" in text("tell lab.db docked.csv")
    assert text("export lab.db --standings").startswith("id,note,estimate,")
