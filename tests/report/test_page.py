import re
from xml.etree import ElementTree

import pytest

from nextbest.report.page import render
from nextbest.report.section import Chart, Section, Table, Text
from nextbest.report.text import without_folders
from nextbest.tables.cells import shortened


@pytest.fixture(scope="module")
def page(hostile_report, parse):
    return parse(hostile_report.read_text("utf-8"))


def test_the_recommendation_comes_first(page):
    assert page.texts["h2"] == [
        *("Recommendation", "The contenders", "Where the effort went"),
        *("Expected loss over time", "The results", "What the figures mean"),
    ]
    assert list(page.charts) == ["contenders", "effort", "loss", "results"]


def test_text_stays_text(page):
    assert not {tag for tag, _ in page.elements} & {"script", "img", "b", "i"}
    assert page.texts["h1"] == ["</title><script>alert(2)</script>"]
    names = {"<script>alert(1)</script>", "$5 & $10", "{{x}}", '"><img src=x>', "Crème brûlée", "東京の触媒"}
    assert names <= set(page.charts["contenders"])
    assert names <= {row[1] for row in page.table("The contenders")}


def test_the_chosen_rows_show_their_own_columns(page):
    assert [row[-1] for row in page.table("The chosen")] == ["<b>maker</b>", "<i>0</i>", "<i>1</i>", "<i>2</i>"]


def test_long_names_keep_what_tells_them_apart(page):
    labels = [label for label in page.charts["contenders"] if label.startswith("xxx")]
    assert {label[-1] for label in labels} == {"A", "B"}
    assert max(map(len, labels)) < 40


def test_pending_failed_and_amended_trials_are_visible(page):
    assert [row[0] for row in page.table("Pending")[1:]] == ["T29"]
    assert page.table("Failed")[1][::2] == ["T28", 'File "ward.py": <boom>']
    assert page.table("Corrected")[1:] == [["T30", "{{x}}", "8,050", "80.5"], ["T31", "{{x}}", "-1", "retracted"]]
    assert {"pending", "failed", "corrected"} <= set(page.charts["results"])
    assert "1 trial failed" in page.prose


def test_nothing_is_fetched_and_no_folder_is_named(page, hostile_report):
    links = [value for _, given in page.elements for name, value in given.items() if name.endswith(("href", "src"))]
    assert all(link.startswith(("#", "data:")) for link in links)
    assert not re.search(r"@import|url\((?!#)", page.source)
    assert hostile_report.parent.name not in page.source


def test_charts_are_well_formed_and_share_no_ids(page):
    drawings = re.findall(r"<svg.*?</svg>", page.source, re.DOTALL)
    assert [ElementTree.fromstring(svg).tag for svg in drawings] == ["{http://www.w3.org/2000/svg}svg"] * 8
    ids = [given["id"] for _, given in page.elements if "id" in given]
    assert len(ids) == len(set(ids))


def test_any_sections_make_a_page(parse):
    chart = Chart("curve", "A curve.", lambda axes: axes.plot([1, 2], label="fit"))
    sections = [Section("Empty", []), Section("Fit", [Text("Good."), chart, Table("Points", ["x"], [["1"]])])]
    page = parse(render("Tuning", "One dial", sections))
    assert page.texts["h2"] == ["Fit"]
    assert "fit" in page.charts["curve"]
    assert page.tables == {"Points": [["x"], ["1"]]}


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("/home/ann/ward.py:3: boom", "ward.py:3: boom"),
        ("No such file: '/home/ann lee/in.csv'", "No such file: 'in.csv'"),
        (r"cannot open C:\Users\ann\in.csv today", "cannot open in.csv today"),
        ("5 mg/kg/day, 1/2/2026, a / b", "5 mg/kg/day, 1/2/2026, a / b"),
    ],
)
def test_errors_lose_their_folders(message, shown):
    assert without_folders(message) == shown


def test_wide_letters_count_double():
    assert shortened("abcdefgh", 8) == "abcdefgh"
    assert shortened("一二三四五六七八", 9) == "一二…七八"
