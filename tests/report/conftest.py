from html.parser import HTMLParser

import numpy as np
import pytest

from nextbest import Study, Top
from nextbest.report.page import WIDTHS

HOSTILE = [
    "<script>alert(1)</script>",
    "$5 & $10",
    "{{x}}",
    '"><img src=x>',
    "Crème brûlée",
    "東京の触媒",
    "x" * 300 + "A",
    "x" * 300 + "B",
    "bell\x07",
]


class Page(HTMLParser):
    """A report as its reader meets it."""

    def __init__(self, source):
        super().__init__()
        self.source, self.elements, self.charts = source, [], {}
        self.texts, self.tables = {}, {}
        self._tag = None
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self._tag, attributes = tag, dict(attributes)
        self.elements.append((tag, attributes))
        if tag == "figure":
            self._labels = self.charts[attributes["id"]] = []
        elif tag == "table":
            self._rows = self.tables[attributes["aria-label"]] = []
        elif tag == "tr":
            self._rows.append([])

    def handle_endtag(self, tag):
        self._tag = None

    def handle_data(self, data):
        self.texts.setdefault(self._tag, []).append(data)
        if self._tag == "text":
            self._labels.append(data)
        elif self._tag in ("td", "th"):
            self._rows[-1].append(data)

    @property
    def prose(self):
        return "\n".join(self.texts["p"])

    def table(self, caption):
        return next(rows for name, rows in self.tables.items() if name.startswith(caption))


@pytest.fixture(scope="session")
def parse():
    return Page


@pytest.fixture
def drawn_once(monkeypatch):
    """Halves the time of a report, for tests that do not look at the layout."""
    monkeypatch.delitem(WIDTHS, "wide")


@pytest.fixture
def page_of(tmp_path, drawn_once):
    return lambda study: Page(study.report(tmp_path / "page.html").read_text("utf-8"))


@pytest.fixture(scope="session")
def measured():
    def measure(study, means, *, repeats=3, sd=0.1):
        rng = np.random.default_rng(0)
        for _ in range(repeats):
            for name, mean in means.items():
                study.observe(name, mean + sd * rng.standard_normal())
        return study

    return measure


@pytest.fixture(scope="session")
def hostile_report(tmp_path_factory, measured):
    """The file of a report with every awkward name and every kind of trial."""
    folder = tmp_path_factory.mktemp("hostile")
    rows = [{"id": name, "<b>maker</b>": f"<i>{index}</i>"} for index, name in enumerate(HOSTILE)]
    with Study(rows, goal=Top(3), seed=1, path=folder / "lab.db") as study:
        measured(study, {name: 100 - 10 * index for index, name in enumerate(HOSTILE)})
        failed, _ = study.ask(2)
        study.fail(failed, f'File "{folder}/my lab/ward.py": <boom>')
        study.correct(study.observe("{{x}}", 8050), 80.5)
        study.retract(study.observe("{{x}}", -1))
        return study.report(folder / "lab.html", title="</title><script>alert(2)</script>")
