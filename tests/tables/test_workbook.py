import datetime
import zipfile

import pytest

from nextbest.errors import InputError
from nextbest.tables import read_candidates, read_table


def test_cells_of_every_kind(save_workbook):
    rows = [[], [None, "id", "n", "x", "day", "ok"], [None, 7, 43.0, 1.234, datetime.date(2024, 1, 2), True]]
    table = read_table(save_workbook(Sheet=rows))
    assert table.row(0) == {"id": "7", "n": 43, "x": 1.234, "day": "2024-01-02", "ok": "TRUE"}
    assert table.place(0) == "row 3 of x.xlsx"


def test_percentages_and_padded_ids_are_read_as_they_are_shown(save_workbook):
    def edit(sheet):
        sheet["A2"].number_format, sheet["B2"].number_format, sheet["B3"].number_format = "000", "0%", "0.0%"
        sheet["C2"].number_format = '0" %"'

    table = read_table(save_workbook(edit, Sheet=[["id", "y", "z"], [7, 0.07, 5], [7, 0.465, 6]]))
    assert [table.values(name) for name in table.names] == [["007", "7"], [7, 46.5], [5, 6]]


def test_errors_are_reported_as_no_result(save_workbook):
    candidates = read_candidates(save_workbook(Sheet=[["id", "y"], ["A", "#DIV/0!"], ["B", 0]]), value="y")
    assert candidates.results == [(1, 0)]
    assert candidates.notes == ["No result in row 2 of x.xlsx (#DIV/0!)."]


def test_merged_cells_hold_for_each_row_but_a_result_counts_once(save_workbook):
    def edit(sheet):
        for cells in ("A2:A3", "A4:A5", "B4:B5"):
            sheet.merge_cells(cells)

    path = save_workbook(edit, Sheet=[["id", "y", "rep"], ["A", 1, 1], [None, 2, 2], ["B", 3, 1], [None, None, 2]])
    assert read_candidates(path, value="y").results == [(0, 1), (0, 2), (1, 3)]


def test_choice_of_sheet(save_workbook):
    path = save_workbook(Empty=[], About=[["Read me"]], First=[["a"], [1]], Second=[["b"], [2]])
    assert read_table(path).row(0) == {"a": 1}
    assert "'Second'" in read_table(path).notes[0]
    for choice in ({"expect": ["B"]}, {"sheet": "second "}, {"sheet": 4}, {"sheet": "4"}):
        assert read_table(path, **choice).row(0) == {"b": 2}
    with pytest.raises(InputError, match="Did you mean 'Second'"):
        read_table(path, sheet="secnd")
    with pytest.raises(InputError, match=r"Sheet 'Empty' of x\.xlsx is empty"):
        read_table(path, sheet="Empty")


def test_a_far_corner_counts_only_if_it_holds_something(save_workbook):
    rows = [["a"], [1]]
    assert len(read_table(save_workbook(lambda sheet: setattr(sheet["ZZ900000"], "number_format", "0"), S=rows))) == 1
    with pytest.raises(InputError, match="the limit is"):
        read_table(save_workbook(lambda sheet: sheet.cell(900_000, 700, "stray"), S=rows))


def test_opendocument(tmp_path):
    cells = "".join(
        f'<table:table-row><table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
        "</table:table-row>"
        for text in ("a", "1")
    )
    with zipfile.ZipFile(tmp_path / "x.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<office:body><table:table table:name="S">{cells}</table:table></office:body>')
    assert read_table(tmp_path / "x.ods").row(0) == {"a": 1}
