import subprocess
import sys

import pytest

from nextbest.errors import InputError
from nextbest.tables import limits, read_table

CLEAN = "id,solvent,temp,yield\n007,Éther,20,46.5\n7,Water,40,\nC,Water,60,-3\n"
HEADER, BODY = CLEAN.split("\n", 1)
ROWS = [
    {"id": "007", "solvent": "Éther", "temp": 20, "yield": 46.5},
    {"id": "7", "solvent": "Water", "temp": 40, "yield": None},
    {"id": "C", "solvent": "Water", "temp": 60, "yield": -3.0},
]
SAVED = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "spaces": CLEAN.replace(",", " , "),
    "combining accent": CLEAN.replace("É", "E\u0301"),
    "trailing separators": CLEAN.replace("\n", ",\n") + ",,,,\n,,,,\n",
    "empty first column": "," + CLEAN.replace("\n", "\n,"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,\n  \n"),
    "title": "Screen of May, 2024\n\n" + CLEAN,
    "padded title": "Screen,,,\n" + CLEAN,
    "year as title": "2024,,,\n\n" + CLEAN,
    "export details": "Operator,Ann\nPlate,3\n" + CLEAN,
    "comments": "# made by a robot\n" + CLEAN.replace("C,W", "# second day\nC,W"),
    "groups": ",Conditions,,Results\n" + CLEAN,
    "repeated groups": "Sample,Conditions,Conditions,Results\n" + CLEAN,
    "names in two rows": "id,Conditions,,yield\n,solvent,temp,\n" + BODY,
    "units": f"{HEADER}\n,,°C,%\n{BODY}",
    "labelled units": f"{HEADER}\nunit,-,[K],(wt%)\n{BODY}",
    "units after a gap": f"{HEADER}\n\n-,-,°C,%\n{BODY}",
    "unknown units": f"{HEADER}\n,,furlongs,\n{BODY}",
    "dashes for units": f"{HEADER}\n,,-,-\n{BODY}",
    "types": f"{HEADER}\nTYPE,DATA,DATA,DATA\n{BODY}",
    "header again": CLEAN.replace("C,W", f"{HEADER}\nC,W"),
    "total": CLEAN + "Total,,120,43.5\n",
    "mean and sd": CLEAN + "\nMean,,40,21.75\nSD,,20,35\n",
    "footnote": CLEAN + "\nAll runs were stirred overnight\n",
    "unlabelled total": CLEAN + ",,120,\n",
    "heading among the rows": CLEAN.replace("C,W", "Round 2,,,\nC,W"),
    "remark among the rows": CLEAN.replace("C,W", "new bottle of water from here,,,\nC,W"),
    "descriptions": f"{HEADER}\nSample,As bought,Bath temperature,Isolated yield\n{BODY}",
    "details as wide as the table": "Project,Apollo,Plate,3\n" + CLEAN,
    "protected id": CLEAN.replace("007", '="007"'),
    "code fence": f"```csv\n{CLEAN}```\n",
    "percentages": CLEAN.replace("46.5", "46.5%").replace("-3", "-3%"),
    "error": CLEAN.replace("40,", "40,#DIV/0!"),
    "short row": CLEAN.replace("40,", "40"),
}


def rows_of(table):
    return [table.row(index) for index in range(len(table))]


@pytest.mark.parametrize("expect", [(), ["YIELD "]])
@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_as_a_clean_one(save, form, expect):
    assert rows_of(read_table(save(SAVED[form]), expect=expect)) == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["é", "°C", "µM ± ½ €", "Müller – “x”", "ß"])
def test_encodings_of_short_files(save, encoding, word):
    assert read_table(save(f"name,y\n{word},1\n", encoding=encoding)).row(0) == {"name": word, "y": 1}


@pytest.mark.parametrize("word", ["a−b", "Привет", "日本", "Αβ ✅ №"])
def test_utf8_is_never_taken_for_another_encoding(save, word):
    assert read_table(save(f"name,y\n{word},1\n")).row(0)["name"] == word


@pytest.mark.parametrize(
    ("content", "first", "count"),
    [
        ("smiles\nC\nN\nCC\n", {"smiles": "C"}, 3),
        ("base,ligand\nK,M\nNa,None\n", {"base": "K", "ligand": "M"}, 2),
        (",base\nfirst,K\nsecond,Cs\n", {"column A": "first", "base": "K"}, 2),
        (",y\n0,1.5\n1,2.5\n", {"column A": 0, "y": 1.5}, 2),
        ("My plate\nid,result\nA,\nB,\n", {"id": "A", "result": None}, 2),
        ("Operator,Ann\n\nid,y\nA,1\nB,2\n", {"id": "A", "y": 1}, 2),
        ("id,450,520\nA,0.5,0.7\nB,0.1,0.2\n", {"id": "A", "450": 0.5, "520": 0.7}, 2),
        ("name,a,b\ndefault,auto,auto\nx,1,2\ny,3,4\nz,5,6\n", {"name": "default", "a": "auto", "b": "auto"}, 4),
        ("id,y\nA,\n\nB,failed\nC,1\nD,2\nE,3\n", {"id": "A", "y": None}, 5),
        ("method,y\nknn,5\ntree,6\nmean,1\nmax,2\n", {"method": "knn", "y": 5}, 4),
        ("id,tags\nA,x;y\nB,y;z\n", {"id": "A", "tags": "x;y"}, 2),
        ("T, C;Yield, %\n20,5;1,5\n30,5;2,5\n", {"T, C": 20.5, "Yield, %": 1.5}, 2),
        ('id,note\nA,"two\nlines, ""quoted"""\n', {"id": "A", "note": 'two\nlines, "quoted"'}, 1),
        ("id,a,b\nA,1,2\nB,3,4\nC,5,7\nethyl acetate,,\n", {"id": "A", "a": 1, "b": 2}, 4),
        ("ligand name\nligand 1\nligand 2\n", {"ligand name": "ligand 1"}, 2),
        ("t,T\n1,2\n", {"t": 1, "T": 2}, 1),
        (",Day 1,Day 2\nid,y,y\nA,1,2\n", {"id": "A", "Day 1 y": 1, "Day 2 y": 2}, 1),
    ],
)
def test_no_row_of_data_is_taken_for_anything_else(save, content, first, count):
    table = read_table(save(content))
    assert (table.row(0), len(table)) == (first, count)


def test_expected_names_find_a_header_that_shape_does_not(save):
    path = save("Operator,Ann\nPlate,3\nid,y\nA,1\nB,2\n")
    assert rows_of(read_table(path, expect=["y"])) == [{"id": "A", "y": 1}, {"id": "B", "y": 2}]


def test_types_of_columns(save):
    table = read_table(save("ID,code,whole,real,mixed,seed\n1,007,12.0,1,rt,18446744073709551615\n2,8,3,2.5,40,1\n"))
    assert [(value, type(value)) for value in table.row(0).values()] == [
        ("1", str),
        ("007", str),
        (12, int),
        (1.0, float),
        ("rt", str),
        (2**64 - 1, int),
    ]


def test_rows_are_numbered_as_a_spreadsheet_does_and_skipped_ones_are_noted(save):
    table = read_table(save('Title\n\nid,y\n,mg\n"A\nB",1\n\nC,2\n'))
    assert [table.place(0), table.place(1)] == ["row 5 of x.csv", "row 7 of x.csv"]
    assert table.notes == ["Skipped row 1 of x.csv (above the header).", "Skipped row 4 of x.csv (units or types)."]


def test_a_long_file_keeps_its_rows_in_order(save):
    table = read_table(save("a,b\n" + "".join(f"{row},x\n" + "\n" * (row % 1000 == 0) for row in range(120_000))))
    assert table.values("a") == list(range(120_000))
    assert table.place(119_999) == "row 120121 of x.csv"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (",,\n \n", "is empty"),
        ("id,y\n", "no rows below"),
        (bytes(range(256)) * 4, "not a table"),
        (b"PK\x03\x04 and then nothing", "cannot be read as a workbook"),
        ('[{"a": 1}]', "JSON"),
        ("a,b,a\n1,2,3\n", "Two columns are called 'a'"),
        ("id,y\nA,1\nB,2,5\n", r"Row 3 of x\.csv has 3 cells"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", r"Row 2 of x\.csv has 4 cells"),
        ("id,y,note\nA,1,\nB,2,5,\n", r"Row 3 of x\.csv has 4 cells"),
        ("name\nN,N-dimethyl\nwater\n", r"Row 2 of x\.csv has 2 cells"),
        ('id,y\n"A,1\nB,2\n', "Row 2 .* quotation mark"),
        ('"id,y"\n"A,1"\n', "is a single cell"),
        ("x y\n1 2\n3 4\n", "is a single cell"),
        ("1.5,2.5\n3.5,4.5\n", "no header"),
        ("A,2.5\nB,4.5\n", "no header"),
    ],
)
def test_a_file_that_cannot_be_read_gets_a_message(save, content, message):
    with pytest.raises(InputError, match=message):
        read_table(save(content))


def test_wrong_names_get_the_nearest(save, tmp_path):
    path = save(CLEAN, "plate.csv")
    with pytest.raises(InputError, match=r"no file .*Did you mean 'plate\.csv'"):
        read_table(tmp_path / "plates.csv")
    with pytest.raises(InputError, match="is a folder"):
        read_table(tmp_path)
    with pytest.raises(InputError, match=r"no column 'yeild'.*Did you mean 'yield'"):
        read_table(path, expect=["yeild"])
    with pytest.raises(InputError, match="not a workbook"):
        read_table(path, sheet="A")


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS"])
def test_limits(save, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="the limit is 2"):
        read_table(save(CLEAN))


def test_importing_loads_nothing_heavy():
    heavy = {"charset_normalizer", "numba", "pandas", "polars", "python_calamine", "scipy", "xlsxwriter"}
    code = "import sys, nextbest.tables; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not heavy.intersection(loaded)
