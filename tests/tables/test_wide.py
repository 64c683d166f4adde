import pytest

from nextbest.errors import InputError
from nextbest.tables import read_wide

BODY = "1.5,2.5,3.5\n4.5,,6.5\n"
RESULTS = [(0, 1.5), (1, 2.5), (2, 3.5), (0, 4.5), (2, 6.5)]


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        (BODY, ["1", "2", "3"]),
        (BODY.replace(",", ";").replace(".", ","), ["1", "2", "3"]),
        ("Waiting times\n\n" + BODY.replace("\n", ",\n"), ["1", "2", "3"]),
        ("A,B,007\n" + BODY, ["A", "B", "007"]),
        ("0,1,2\n" + BODY, ["0", "1", "2"]),
        ("10,20,50\n" + BODY, ["10", "20", "50"]),
        ("A,B,C\n" + BODY + "Total,2.5,10\n", ["A", "B", "C"]),
        (",0,1,2\n0,1.5,2.5,3.5\n1,4.5,,6.5\n", ["0", "1", "2"]),
        ("Replication,0.1,0.5,1\n1,1.5,2.5,3.5\n2,4.5,,6.5\n", ["0.1", "0.5", "1"]),
        ("when,A,B,C\nMon,1.5,2.5,3.5\nTue,4.5,,6.5\n", ["A", "B", "C"]),
        ("dose,1,5,10\nMon,1.5,2.5,3.5\nTue,4.5,,6.5\n", ["1", "5", "10"]),
    ],
)
def test_a_column_for_each_alternative(save, content, ids):
    candidates = read_wide(save(content))
    assert (candidates.ids, candidates.results, candidates.replications) == (ids, RESULTS, [0, 0, 0, 1, 1])
    assert candidates.table.values("id") == ids
    assert any("No result in row" in note for note in candidates.notes)


def test_a_first_row_of_counts_or_with_gaps_is_data(save):
    assert len(read_wide(save("3,5,4\n2,6,1\n")).results) == 6
    assert len(read_wide(save("3.5,,\n2.5,6.5,1.5\n1.5,2.5,3.5\n")).results) == 7


@pytest.mark.parametrize("content", ["1,2,3\n2,6,1\n", "dose,0.1,0.5,1\nMon,1.5,2.5,3.5\n"])
def test_a_first_row_that_could_be_either(save, content):
    with pytest.raises(InputError, match="could be a header or results"):
        read_wide(save(content))


def test_designs_are_matched_by_order_without_a_header(save):
    candidates = read_wide(save(BODY), designs=save("name,beds\nx,10\ny,30\nz,20\n", "designs.csv"), id="name")
    assert (candidates.ids, candidates.features, candidates.results) == (["x", "y", "z"], ["beds"], RESULTS)


@pytest.mark.parametrize("id_column", [None, "name"])
def test_designs_are_matched_by_name_with_a_header(id_column):
    designs = [{"name": name, "beds": beds} for name, beds in [("B", 10), ("A", 30), ("C", 20)]]
    candidates = read_wide([{"A": 1.5, "B": 2.5}], designs=designs, id=id_column)
    assert (candidates.ids, candidates.results) == (["B", "A", "C"], [(1, 1.5), (0, 2.5)])


def test_designs_that_do_not_match(save):
    with pytest.raises(InputError, match=r"3 columns of results .* but 2 designs"):
        read_wide(save(BODY), designs=[{"beds": 1}, {"beds": 2}])
    with pytest.raises(InputError, match=r"'smal'.*Did you mean 'small'"):
        read_wide([{"large": 1, "smal": 2}], designs=[{"id": "small"}, {"id": "large"}])


def test_a_bad_cell_is_named(save):
    with pytest.raises(InputError, match=r"'<1' in column 'B', row 3"):
        read_wide(save("A,B\n1,2\n3,<1\n"))
    with pytest.raises(InputError, match=r"'<1' in column '2', row 1"):
        read_wide(save("1.5,<1,2.5\n3.5,1.5,2.5\n4.5,2.5,1.5\n"))


@pytest.mark.parametrize(
    ("content", "left_out"),
    [
        ("rep,seed,A,B\n1,5700,1.5,2.5\n2,4045,4.5,6.5\n", "'seed'"),
        ("A,Random seed,B,Replication\n1.5,7,2.5,1\n4.5,9,6.5,2\n", "'Random seed', 'Replication'"),
        ("A,B,Mean,SD,Notes\n1.5,2.5,2,0.71,rain\n4.5,6.5,5.5,1.41,\n", "'Mean', 'SD', 'Notes'"),
    ],
)
def test_bookkeeping_columns_are_left_out(save, content, left_out):
    candidates = read_wide(save(content))
    assert (candidates.ids, candidates.results) == (["A", "B"], [(0, 1.5), (1, 2.5), (0, 4.5), (1, 6.5)])
    assert any(f"as bookkeeping: {left_out}." in note for note in candidates.notes)


@pytest.mark.parametrize("header", ["knn,mice,mean", "linear,exp,cosine", "run 0,run 1,run 2", "seed A,seed B,seed C"])
def test_alternatives_with_names_like_bookkeeping_stay(save, header):
    assert read_wide(save(f"{header}\n1.5,2.5,9.5\n4.5,6.5,0.5\n")).ids == header.split(",")


def test_a_first_column_of_yes_and_no_is_an_alternative(save):
    read = read_wide(save("A,B,C\nYes,no,no\nNo,yes,no\n"))
    assert read.ids == ["A", "B", "C"]
    assert [value for owner, value in read.results if owner == 0] == [1, 0]
