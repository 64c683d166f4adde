import pytest

from nextbest.errors import InputError
from nextbest.run.placeholders import Template

ROW = {"id": "007", "Beds": "12", "night nurses": "{seed} \\1; $(ls)", "cost ($)": "5"}


@pytest.mark.parametrize(
    ("argument", "filled"),
    [
        ("--beds={beds}", "--beds=12"),
        ("{ID}-{SEED}.json", "007-9.json"),
        ("{Night Nurses}", ROW["night nurses"]),
        ("{cost ($)}", "5"),
        ('{"beds": {beds}, "more": {}}', '{"beds": 12, "more": {}}'),
        ("x = {beds}; print(f'{x}', {1: 2})", "x = 12; print(f'{x}', {1: 2})"),
        ("${HOME}/{id}", "${HOME}/007"),
        ("{print}", "{print}"),
        ("a{2}", "a{2}"),
    ],
)
def test_placeholders_are_filled_once_and_other_braces_stay(argument, filled):
    assert Template([argument], ROW).fill(ROW, 9) == [filled]


@pytest.mark.parametrize(
    "argument", ["{bedz}", "--size={wards}", "print({bedz} + 1)", "{ beds }", "{night_nurses}", "{sead}", "{cost($)}"]
)
def test_a_misspelt_placeholder_is_refused(argument):
    with pytest.raises(InputError, match=r"is not a column.*\{Beds\}"):
        Template([argument], ROW)


def test_columns_that_differ_only_in_case_need_their_exact_spelling():
    row = {"rate": "1", "RATE": "2"}
    assert Template(["{rate}", "{RATE}"], row).fill(row, 0) == ["1", "2"]
    with pytest.raises(InputError, match="letter case"):
        Template(["{Rate}"], row)
