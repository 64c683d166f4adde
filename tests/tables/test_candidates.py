import pytest

from nextbest.errors import InputError
from nextbest.tables import read_candidates


def test_rows_that_repeat_an_id_are_replicates(save):
    path = save("Id,temp,operator,sd,y\n007,20,Ann,,1\n7,40,Ann,2,2\n007,,Bob,1,3\nC,60,Ann,3,\n")
    candidates = read_candidates(path, value="Y", reserved=["sd"])
    assert (candidates.id_column, candidates.ids) == ("Id", ["007", "7", "C"])
    assert candidates.results == [(0, 1), (1, 2), (0, 3)]
    assert candidates.features == ["temp"]
    assert candidates.roles == {
        "Id": "id",
        "temp": "numeric feature",
        "operator": "varies among replicates",
        "sd": "prior or noise",
        "y": "result",
    }
    assert candidates.table.numbers("sd").tolist() == [1, 2, 3]
    assert candidates.table.place(2) == "row 5 of x.csv"
    assert candidates.replications is None


def test_without_an_id_rows_with_results_are_grouped_by_their_features(save):
    path = save("run,x,kind,y\n1,5,a,1\n2,5,b,2\n3,5.0,a,3\n4,6,a,4\n")
    grouped = read_candidates(path, value="y")
    assert (grouped.ids, grouped.results) == (["1", "2", "3"], [(0, 1), (1, 2), (0, 3), (2, 4)])
    assert len(read_candidates(path, value="y", features=["x"]).ids) == 2
    assert len(read_candidates(path, value="y", features=[]).ids) == 3
    assert len(read_candidates(path).ids) == 4


@pytest.mark.parametrize("features", [None, ["weight"], []])
def test_different_names_are_never_replicates(save, features):
    path = save("smiles,weight,y\nCCO,46,1\nCOC,46,2\nCC,30,3\n")
    assert len(read_candidates(path, value="y", features=features).ids) == 3


def test_rows_with_nothing_to_tell_them_apart_are_not_merged(save):
    assert len(read_candidates(save("sample,plate,y\n1,1,5\n2,1,6\n3,1,7\n"), value="y").ids) == 3


def test_an_id_column_of_any_name_stays_text(save):
    assert read_candidates(save("code,x\n1.10,1\n1.1,2\n"), id="code").ids == ["1.10", "1.1"]


def test_blank_ids(save):
    candidates = read_candidates(save("id,x,y\nA,1,1\n,2,2\n,3,3\n"), value="y")
    assert candidates.ids == ["A", "row 3", "row 4"]
    assert "No id in rows 3-4" in candidates.notes[0]
    with pytest.raises(InputError, match="blank in row 3"):
        read_candidates(save("id,y\nA,1\n,2\n"), value="y")


def test_binary_results_in_words(save):
    assert read_candidates(save("id,y\nA,\nB,TRUE\nC,no\n"), value="y").results == [(1, 1), (2, 0)]
    with pytest.raises(InputError, match="'no' in column 'y'"):
        read_candidates(save("id,y\nA,no\nB,46\n"), value="y")


def test_missing_results_are_never_zero_and_are_noted_briefly(save):
    cells = ["0", "", "", "#DIV/0!", "n/a"] + ["1", ""] * 500
    candidates = read_candidates(save("id,y\n" + "".join(f"A{n},{cell}\n" for n, cell in enumerate(cells))), value="y")
    assert (candidates.results[:2], len(candidates.results)) == ([(0, 0), (5, 1)], 501)
    assert candidates.notes == [
        "No result in rows 3-4, 8, 10, 12, 14, 16, 18, 20 and 493 more of x.csv (blank).",
        "No result in row 5 of x.csv (#DIV/0!).",
        "No result in row 6 of x.csv (n/a).",
    ]


@pytest.mark.parametrize("cell", ["<0.1", "failed", "(3.5)", "(spilt)", "4 mg", "inf", "none"])
@pytest.mark.parametrize("row", [2, 3, 4])
def test_a_result_that_is_not_a_number_is_named(save, cell, row):
    cells = ["1", "2"]
    cells.insert(row - 2, cell)
    with pytest.raises(InputError, match=f"column 'y', row {row} of"):
        read_candidates(save("id,y\nA,{}\nB,{}\nC,{}\n".format(*cells)), value="y")


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("area", "5 6 7 8 _ _ _", "another outcome (filled only"),
        ("ratio", "5 6 7 8 0 0 0", "another outcome (0 wherever"),
        ("Expected yield", "5 6 7 8 9 1 2", "another outcome (named after"),
        ("yield_sd", "5 6 7 8 9 1 2", "another outcome (named after"),
        ("Purity (%)", "5 6 7 8 9 1 2", "numeric feature"),
        ("additive", "0 5 0 5 0 0 0", "numeric feature"),
        ("beds", "1 2 3 4 5 6 7", "numeric feature"),
        ("dose", "5 _ 7 8 9 1 2", "numeric feature, blank for 1 of 7"),
        ("Entry", "1 2 3 4 5 6 7", "row number"),
        ("Run order", "3 1 2 7 5 6 4", "record keeping"),
        ("set", "train train test test test test test", "record keeping"),
        ("CompoundID", "91 17 33 54 25 66 47", "label"),
        ("trade name", "a b c d e f g", "label"),
        ("pH", "7 7 7 7 7 7 7", "constant"),
        ("spare", "_ _ _ _ _ _ _", "empty"),
        ("", "1 1 2 2 3 3 4", "no name"),
    ],
)
def test_roles(save, name, cells, role):
    rows = zip("ABCDEFG", cells.split(), "1234___", strict=True)
    path = save(f"id,{name},yield\n" + "\n".join(map(",".join, rows)).replace("_", ""))
    candidates = read_candidates(path, value="yield")
    assert candidates.roles[name or "column B"].startswith(role)
    assert bool(candidates.features) == ("feature" in role)


def test_other_outcomes_when_every_row_has_a_result(save):
    path = save("temp,Conversion /%,TON,std,y1,y\n20,5,1.5,1,3,1\n40,6,2.5,2,4,2\n")
    candidates = read_candidates(path, value="y")
    assert candidates.features == ["temp", "y1"]
    assert "could be another outcome" in candidates.notes[0]
    assert read_candidates(path, value="y", features=["ton", "TEMP"]).features == ["TON", "temp"]
    assert read_candidates(path, value="y", ignore="y1").features == ["temp"]


@pytest.mark.parametrize(
    ("groups", "features"),
    [
        ("Conditions,,Results,,Weighing", ["a", "b"]),
        ("Conditions,,HPLC,,Reagents", ["a", "b", "d"]),
        ("Details,Values,,,", ["a", "b", "c", "d"]),
        ("Results of May,,,,", ["a", "b", "c", "d"]),
    ],
)
def test_group_names(save, groups, features):
    assert read_candidates(save(f"{groups}\na,b,c,y,d\n1,2,3,4,5\n6,7,8,9,0\n"), value="y").features == features


def test_words_in_another_case_are_one_level_but_symbols_are_not(save):
    path = save("solvent,atom,ring,y\nWater,Co,C1CCCCC1,1\nWATER,CO,c1ccccc1,2\nWater,Co,C1CCCCC1,3\nwater.,Ni,C,4\n")
    candidates = read_candidates(path, value="y")
    assert candidates.table.values("solvent") == ["Water"] * 3
    assert candidates.table.values("atom") == ["Co", "CO", "Ni"]
    assert candidates.table.values("ring") == ["C1CCCCC1", "c1ccccc1", "C"]
    assert "'WATER' as 'Water'" in candidates.notes[0]


def test_text_among_the_numbers_of_a_feature_is_pointed_out(save):
    candidates = read_candidates(save("id,temp\nA,20\nB,4O\nC,60\n"))
    assert candidates.roles["temp"] == "categorical feature"
    assert candidates.notes[0].startswith("'4O' in row 3 of x.csv is not a number")


def test_values_that_cannot_be_hashed():
    candidates = read_candidates([{"sizes": [1, 2], "y": 1}, {"sizes": [3], "y": 2}, {"sizes": [1, 2]}], value="y")
    assert candidates.table.values("sizes") == [[1, 2], [3]]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"value": "y", "features": ["y"]}, "both as result and as feature"),
        ({"features": ["x"], "ignore": ["X"]}, "both as feature and as ignored"),
        ({"features": ["x"]}, "differs among the replicates"),
        ({"ignore": ["z"]}, "no column 'z'"),
    ],
)
def test_contradictions(save, keywords, message):
    with pytest.raises(InputError, match=message):
        read_candidates(save("id,x,y\nA,1,1\nA,2,2\n"), **keywords)
