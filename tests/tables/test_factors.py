from itertools import product

import numpy as np
import pytest

from nextbest import InputError
from nextbest.tables import Grid, Table, read_candidates, read_levels, read_table

LEVELS = {"base": ["KOAc", None], "round": [1, 2, 3], "T (°C)": np.array([90.0, 105.5]), "metal": "Pd"}


def test_a_grid_is_every_combination_and_every_factor_a_feature():
    read = read_candidates(Grid(LEVELS))
    rows = [tuple(read.table.row(index).values()) for index in range(len(read.ids))]
    assert rows == list(product(["KOAc", None], [1, 2, 3], [90.0, 105.5], ["Pd"]))
    assert list(map(type, rows[0])) == [str, int, float, str]
    assert read.features == ["base", "round", "T (°C)"]
    assert (read.roles["round"], read.roles["metal"]) == ("numeric feature", "constant")
    assert read_candidates(Grid(**LEVELS), ignore="BASE", reserved="round").features == ["T (°C)"]


@pytest.mark.parametrize(
    ("factors", "message"),
    [
        ({}, "Give a grid its factors"),
        ([1, 2], "Give a grid its factors"),
        ({"a": []}, "no levels"),
        ({"a": {1, 2}}, "Give a list"),
        ({"a": ["x", "y", "x"]}, "'x' twice"),
        ({"a": [1], "A": [2]}, "Two factors"),
        ({"a": range(10**9), "b": range(30)}, "30,000,000,000 combinations"),
    ],
)
def test_mistakes(factors, message):
    with pytest.raises(InputError, match=message):
        Grid(factors)


@pytest.mark.parametrize(
    "text",
    [
        "additive,temp,solvent,Notes\nnone,90.5,DMF,dry\nLiCl,105,THF\nKI,120,\nwater\na drop of dry acid,,\n",
        "Screen 4;;\n\nadditive;temp;solvent\nnone;90,5;DMF\nLiCl;105;THF\nKI;120;\nwater;;\na drop of dry acid;;\n",
    ],
)
def test_a_sheet_of_levels_has_columns_of_different_lengths(save, text):
    additives = ["none", "LiCl", "KI", "water", "a drop of dry acid"]
    assert read_levels(save(text)).levels == {
        "additive": additives,
        "temp": [90.5, 105, 120],
        "solvent": ["DMF", "THF"],
    }


def test_long_columns_are_stored_compactly_and_exactly():
    grid = read_table(Grid(base=["β", None, "007"], temp=[0.1, 1e300], beds=range(-20, 20), n=range(50)))
    assert len(grid.to_json()) < 10_000
    numbers = np.random.default_rng(0).normal(size=len(grid)).tolist()
    rows = [grid.row(i) | {"x": x, "large": 2**62 - i, "mixed": x if i else "?"} for i, x in enumerate(numbers)]
    table = read_table(rows)
    stored = Table.from_json(table.to_json())
    assert repr([stored.row(index) for index in range(len(rows))]) == repr(rows)
    assert stored.digest() == table.digest() != grid.digest()
    with pytest.raises(InputError, match="damaged"):
        Table.from_json(grid.to_json().replace('"codes":"', '"codes":"AAAA'))
