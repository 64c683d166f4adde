import pytest

from nextbest.errors import InputError
from nextbest.tables import parse_number, read_candidates, read_table


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("4.2", 4.2),
        (" 4,2 ", 4.2),
        ("46%", 46),
        ("46,5 %", 46.5),
        ("−4.2", -4.2),
        ("+.5", 0.5),
        ("1e-3", 0.001),
        ("1,5E+03", 1500),
        ("1.234", 1.234),
        ("0,125", 0.125),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1,234,567", 1234567),
        ("12,34,567", 1234567),
        ("1\u202f234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("-$1,200.50", -1200.5),
        ("３.５", 3.5),
    ],
)
def test_a_typed_number(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<0.1", "is a limit"),
        ("≥ 99", "is a limit"),
        ("1,234", "could be 1234 or 1.234"),
        ("(3.5)", "may be meant as negative"),
        ("1e999", "too large"),
        *[(text, "not a number") for text in ["", ",", "nan", "inf", "1_000", "4 mg", "10²", "1.2.3", "1 2", "5-7"]],
    ],
)
def test_what_is_not_one_number_gets_a_message(text, message):
    with pytest.raises(InputError, match=message):
        parse_number(text)


@pytest.mark.parametrize(
    ("content", "numbers"),
    [
        ("y;z\n1,250;1\n0,5;1", [1.25, 0.5]),
        ("y;z\n1,250;0,5\n2,500;1", [1.25, 2.5]),
        ("y;z\n1.250;0.5\n2.500;1", [1.25, 2.5]),
        ("y;z\n1.250;1\n2.500,5;1", [1250, 2500.5]),
        ("y\tz\n1.250\t1\n2.500\t1", [1.25, 2.5]),
        ("y,z\n1.250,1\n2.500,1", [1.25, 2.5]),
        ('y,z\n"1,250",1\n12.5,1', [1250, 12.5]),
        ('y,z\n"1,250",0.5\n980,1', [1250, 980]),
        ("y;z\n1,5;1\n2.5;1", [1.5, 2.5]),
        ("y\n1,5\n2,25\n3", [1.5, 2.25, 3]),
        ("y,z\n46%,1\n52,1\n0,1", [46, 52, 0]),
    ],
)
def test_the_rest_of_the_file_settles_a_mark(save, content, numbers):
    assert read_table(save(content)).values("y") == numbers


@pytest.mark.parametrize(
    "content",
    [
        'y,z\n1,1\n"1,250",1',
        "y;z\n1;1\n1.250;1",
        "y;z\n1;0,5\n1.250;1",
        "y;z\n1,5;1\n1.250;1",
        "y;z\n1.5;1\n1,250;1",
        "y,z\n46%,1\n0.52,1",
    ],
)
def test_an_ambiguous_number_is_named(save, content):
    with pytest.raises(InputError, match=r"column 'y', row 3 of x\.csv, .*could be"):
        read_table(save(content))


def test_an_ambiguous_number_matters_only_in_a_column_that_is_used(save):
    path = save('id,price,y\nA,"1,250",1\nB,"2,500",2')
    with pytest.raises(InputError, match="'price'"):
        read_candidates(path, value="y")
    assert read_candidates(path, value="y", ignore=["price"]).results == [(0, 1), (1, 2)]


def test_lists_of_numbers_are_not_decimals_beside_decimal_points(save):
    table = read_table(save('layers,rate\n"64,32",0.1\n"128,64",0.01'))
    assert table.values("layers") == ["64,32", "128,64"]
    assert "kept as text" in table.notes[0]
