import csv

import numpy as np
import pytest

from nextbest.errors import InputError
from nextbest.tables import PlateRow, read_plate, read_table, write_sheet

AWKWARD = ["=1+1", '="7"', "+x", "-x", "@x", "'=x", "'tis", "-", "007", 'Zoë, "Z"', "two\nlines", "http://example.org"]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".CSV"])
def test_what_is_written_reads_back(tmp_path, suffix):
    path = tmp_path / f"plate{suffix}"
    write_sheet(path, ["id", "=x", "result"], [[text, np.float64(-1.5), None] for text in AWKWARD])
    table = read_table(path)
    assert [table.row(index) for index in range(len(table))] == [
        {"id": text, "=x": -1.5, "result": None} for text in AWKWARD
    ]
    assert [row.id for row in read_plate(path).rows] == AWKWARD
    assert list(tmp_path.iterdir()) == [path]


def test_csv_cells_are_never_formulas(tmp_path):
    write_sheet(tmp_path / "x.csv", ["a"], [[text] for text in ["=A1", "\t=A1", "-1+A1", "@A1", -4.2, "-4.2"]])
    with (tmp_path / "x.csv").open(newline="") as file:
        assert [cell for (cell,) in csv.reader(file)] == ["a", "'=A1", "'\t=A1", "'-1+A1", "'@A1", "-4.2", "-4.2"]


@pytest.mark.parametrize(("name", "marked"), [("id", False), ("ID", True), ("°C", True)])
def test_csv_has_a_byte_order_mark_when_excel_needs_one(tmp_path, name, marked):
    write_sheet(tmp_path / "x.csv", [name], [{name: 1}])
    assert (tmp_path / "x.csv").read_bytes().startswith(b"\xef\xbb\xbf") == marked


def test_an_xlsx_plate_filled_in_and_saved(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    path = tmp_path / "plate.xlsx"
    write_sheet(path, ["trial", "id", "x", "result"], [["T1", "007", -1, None], ["T2", "=B", 2.5, None]])
    book = openpyxl.load_workbook(path)
    assert [book.active[cell].data_type for cell in ("B2", "B3", "C2")] == ["s", "s", "n"]
    book.active["D2"], book.active["D3"] = 0.46, "4,2"
    book.active["D2"].number_format = "0%"
    book.save(path)
    assert [(row.id, row.value) for row in read_plate(path).rows] == [("007", 46), ("=B", 4.2)]


def test_a_csv_plate_saved_by_a_european_spreadsheet(save):
    path = save("Trial;ID;x;Result ;Standard error;\r\nT1;é;0.5;-4,2;0,1;\r\nT2;B;1;#DIV/0!;;\r\n;C;2;3;;\r\n;;;;;\r\n")
    plate = read_plate(path)
    assert plate.rows == [
        PlateRow("row 2 of x.csv", "T1", "é", -4.2, 0.1),
        PlateRow("row 3 of x.csv", "T2", "B", None, None),
        PlateRow("row 4 of x.csv", None, "C", 3, None),
    ]
    assert plate.notes == ["No result in row 3 of x.csv (#DIV/0!)."]


def test_the_columns_of_the_study(save):
    (row,) = read_plate(save("Compound,Yield\n007,46%\n"), id="compound", value="yield").rows
    assert (row.trial, row.id, row.value) == (None, "007", 46)
    (row,) = read_plate(save("trial,yield,result\nT1,10,20\n"), value="yield").rows
    assert row.value == 20


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("trial,result\nT1,1\nT2,<0.1\n", "row 3 .* is a limit"),
        ("trial,result\nT1,oops\n", "row 2 .* not a number"),
        ("trial,result\nT1,1\n,2\n", "row 3 .* no trial or id"),
        ("trial,result\nT1,1\nt1,2\n", "both row 2 .* and row 3"),
        ("trial,result,standard_error\nT1,1,-1\n", "row 2 .* cannot be negative"),
        ("trial,reslt\nT1,1\n", "Did you mean 'reslt'"),
        ("well,result\nA1,1\n", "Add a column 'trial' or 'id'"),
    ],
)
def test_a_bad_plate_is_refused(save, content, message):
    with pytest.raises(InputError, match=message):
        read_plate(save(content))


def test_a_failed_write_leaves_things_as_they_were(tmp_path, save, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = save("old")
    with pytest.raises(InputError, match=r"ends in \.csv"):
        write_sheet(tmp_path / "x.pdf", ["a"], [])
    with pytest.raises(InputError, match="cannot be written"):
        write_sheet(tmp_path / "nowhere" / "x.csv", ["a"], [])
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        write_sheet(path, ["a"], [[1]])
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
