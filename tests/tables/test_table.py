import datetime
import pickle
from pathlib import Path

import numpy as np
import pytest

from nextbest.errors import InputError
from nextbest.tables import Table, is_table, read_candidates, read_table

RECORDS = [{"name": "Zoë", "n": 1, "x": 0.5, "on": True}, {"name": "007", "n": 2, "x": 1e-7, "on": False}]


@pytest.fixture(params=["list", "pandas", "polars"])
def source_of(request):
    return list if request.param == "list" else pytest.importorskip(request.param).DataFrame


def test_rows_come_back_as_they_were_given(source_of):
    source = source_of(RECORDS)
    assert is_table(source)
    for table in (read_table(source), Table.from_json(read_table(source).to_json())):
        assert repr([table.row(0), table.row(1)]) == repr(RECORDS)
    assert table.text(1) == {"name": "007", "n": "2", "x": "1e-07", "on": "False"}


def test_missing_values_of_frames_are_no_result(source_of):
    source = source_of([{"id": 7, "y": 1.5}, {"id": 8, "y": None}, {"id": 7, "y": float("nan")}])
    candidates = read_candidates(source, value="y")
    assert (candidates.ids, candidates.results) == (["7", "8"], [(0, 1.5)])


def test_pandas_index_and_missing_values():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        {"id": ["a", "b"], "n": pandas.array([1, None]), "day": pandas.to_datetime([None, "2024"])}
    )
    table = Table.from_json(read_table(frame.set_index("id")).to_json())
    assert [table.row(0), table.row(1)] == [
        {"id": "a", "n": 1, "day": None},
        {"id": "b", "n": None, "day": "2024-01-01"},
    ]


def test_what_is_a_table():
    assert all(map(is_table, ["x.csv", Path("x.csv"), RECORDS, read_table(RECORDS)]))
    assert not any(map(is_table, [3, [], [1, 2], ["a.csv"], [{"a": 1}, 2], {"a": [1]}, np.zeros((2, 2))]))
    with pytest.raises(InputError, match="not a table"):
        read_table({"a": [1]})


def test_a_table_does_not_change_with_its_source_or_its_rows():
    records = [{"a": 1}]
    table = read_table(records)
    records[0]["a"] = table.row(0)["a"] = table.values("a")[0] = 2
    assert pickle.loads(pickle.dumps(table)).row(0) == {"a": 1}


def test_json_keeps_numpy_values_and_places(save):
    row = {"i": np.int64(3), "f": np.float32(0.5), "b": np.True_, "v": np.arange(2), "d": datetime.date(2024, 1, 2)}
    back = Table.from_json(read_table([row | {"t": (0, [1, {"d": row["d"]}])}]).to_json()).row(0)
    assert back.pop("v").tolist() == [0, 1]
    assert back == {"i": 3, "f": 0.5, "b": True, "d": "2024-01-02", "t": (0, [1, {"d": "2024-01-02"}])}
    table = Table.from_json(read_table(save("a\n1\n2\n\n3\n")).to_json())
    assert [table.place(index) for index in range(3)] == [f"row {number} of x.csv" for number in (2, 3, 5)]


@pytest.mark.parametrize("value", [len, {1, 2}, 1j, b"x", np.complex128(1j)])
def test_json_names_what_it_cannot_hold(value):
    with pytest.raises(InputError, match="column 'a', row 2 of the list"):
        read_table([{"a": 1}, {"a": value}]).to_json()


@pytest.mark.parametrize("text", ["", "[]", '{"columns":{"a":[1]},"origins":[]}'])
def test_damaged_json(text):
    with pytest.raises(InputError, match="damaged"):
        Table.from_json(text)


def test_find():
    table = read_table([{"Yield  %": 1, "t": 2, "T": 3, "ab": 4, "AB": 5}])
    assert [table.find(" yield %"), table.find("t"), table.find("T")] == ["Yield  %", "t", "T"]
    with pytest.raises(InputError, match="could be 'ab' or 'AB'"):
        table.find("Ab")


def test_numbers():
    assert read_table([{"a": value} for value in (1, np.float32(0.5), "2,5", True)]).numbers("A").tolist() == [
        1,
        0.5,
        2.5,
        1,
    ]


@pytest.mark.parametrize("value", [None, "", "high", float("nan"), float("inf"), [1]])
def test_numbers_are_strict(value):
    with pytest.raises(InputError, match="row 2 of the list"):
        read_table([{"sd": 1.0}, {"sd": value}]).numbers("sd")


def test_extended(save):
    first = read_table(save("name,temp,y\nA,20,1.5\n"))
    both = first.extended(read_table(save("TEMP,Name,maker\n30.5,12,Acme\n", "more.csv")))
    assert both.row(0) == {"name": "A", "temp": 20, "y": 1.5, "maker": None}
    assert both.row(1) == {"name": "12", "temp": 30.5, "y": None, "maker": "Acme"}
    assert (len(first), Table.from_json(both.to_json()).place(1)) == (1, "row 2 of more.csv")
    with pytest.raises(InputError, match="Rename it to 'temp'"):
        first.extended(read_table([{"name": "B", "tempp": 1}]))
