"""Tests, grids and lists of columns on the command line."""

import json
import sys

import pytest
from typer.testing import CliRunner

from nextbest import InputError, Study, Test
from nextbest.cli import app
from nextbest.cli.menu import stated_tests
from nextbest.tables import read_candidates, read_table, write_sheet

LIGANDS = "id,price,score,docking,assay\n007,80,-9.1,1,4.2\n012,120,-7.5,2,\n031,95,,3,\n"
MENU = ["--test", "docking:0,5:proxy:noise=0:value=score", "assay:price:value=assay"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ligands.csv").write_text(LIGANDS)
    (tmp_path / "levels.csv").write_text("beds,nurses,shift\n1,2,day\n5,3,night\n9,,\n")
    return tmp_path


def nextbest(*words):
    done = CliRunner().invoke(app, [words[0], "--json", *words[1:]], catch_exceptions=False)
    return json.loads(done.stdout) if done.exit_code == 0 else done.stderr


@pytest.mark.parametrize(
    ("text", "test"),
    [
        ("1000:10", Test("1000", 10)),
        ("MM-GBSA:1:PROXY:noise=0.5", Test("MM-GBSA", 1, 0.5, True)),
        ("dock:value=score: run 2:proxy:cost=CPU (h:m)", Test("dock", "CPU (h:m)", None, True, "score: run 2")),
    ],
)
def test_the_option(text, test):
    assert stated_tests([text]) == [test]


@pytest.mark.parametrize("text", ["assay", "a:", ":1", "a:proxy", "a:1:prox", "a:1:nois=2", "a:1:cost=2", "a:1:noise="])
def test_an_option_that_cannot_be_read(text):
    with pytest.raises(InputError, match="Write NAME:COST"):
        stated_tests([text])


def test_a_study_with_tests(folder):
    made = nextbest("new", "lab.db", "ligands.csv", *MENU)
    assert (made["features"], made["n_observations"]) == ([], 3)
    assert nextbest("tell", "lab.db", "--id", "031", "--test", "docking", "-8")["new"] == ["T4"]
    assert "T4 is of the test 'docking'" in nextbest("tell", "lab.db", "T4", "-8", "--test", "assay")
    (folder / "more.csv").write_text("id,price,score\n040,60,-6\n")
    assert nextbest("add", "lab.db", "more.csv")["added"] == ["040"]
    results = nextbest("export", "lab.db")["results"]
    assert [(row["id"], row["test"], row["cost"], row["result"]) for row in results] == [
        ("007", "assay", 80, 4.2),
        ("007", "docking", 0.5, -9.1),
        ("012", "docking", 0.5, -7.5),
        ("031", "docking", 0.5, -8),
        ("040", "docking", 0.5, -6),
    ]
    assert nextbest("tell", "lab.db", "ligands.csv")["new"] == []
    assert "cheapest costs 0.5" in nextbest("ask", "lab.db", "--budget", "0.1")["notes"][0]
    trials = nextbest("ask", "lab.db", "--budget", "250", "--out", "plate.xlsx")["trials"]
    assert 130 < sum(trial["cost"] for trial in trials) <= 250
    assert read_table("plate.xlsx").values("test") == [trial["test"] for trial in trials]


def test_a_proxys_column_is_not_taken_for_real_results():
    words = ["new", "lab.db", "ligands.csv", "--value", "docking", "--test", "assay:9", "docking:1:proxy"]
    assert "'docking' is a proxy" in nextbest(*words)


def test_run_lengths_over_a_grid():
    command = ["--", sys.executable, "-S", "-c", "import sys; print(float(sys.argv[1]))", "{beds}.{test}"]
    words = ["run", "--levels", "levels.csv", "--features", "none", "--budget", "6.5", "--test", "100:1", "--test"]
    assert "Put {test}" in nextbest(*words, "200:2", *command[:-1], "{beds}")
    nextbest(*words, "200:2", "--path", "run.db", *command)
    trials = Study.open("run.db").trials()
    assert 4.5 < sum(trial.cost for trial in trials) <= 6.5
    assert all(trial.value == float(f"{trial.alternative['beds']}.{trial.test}") for trial in trials)


@pytest.mark.parametrize(
    ("words", "features"),
    [(["--features", "beds", "shift"], ["beds", "shift"]), (["--ignore", "beds,nurses"], ["shift"])],
)
def test_new_and_run_take_columns_alike(words, features):
    assert nextbest("new", "new.db", "--levels", "levels.csv", *words)["n_alternatives"] == 12
    nextbest("run", "--levels", "levels.csv", *words, "--budget", "0", "--path", "run.db", "--", sys.executable)
    for path in ("new.db", "run.db"):
        assert Study.open(path).campaign.alternatives.features == features


@pytest.mark.parametrize("name", ["molecules.csv", "molecules.xlsx"])
def test_smiles_are_kept_as_written(name):
    smiles = ["C#N", "c1ccccc1", "C1CCCCC1", "Clcn", "ClCN", "N[C@@H](C)C(=O)[O-]", r"F/C=C\F", "=C", "@C", "-C", "#C"]
    write_sheet(name, ["Ligand SMILES", "n"], [(text, 1) for text in smiles])
    read = read_candidates(name, smiles="ligand smiles")
    assert (read.features, read.table.values("Ligand SMILES")) == (["Ligand SMILES"], smiles)
    assert any("--smiles 'Ligand SMILES'" in note for note in nextbest("new", "lab.db", name)["notes"])
