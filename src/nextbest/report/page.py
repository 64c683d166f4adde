"""Lays out any list of sections as one HTML page."""

from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from nextbest.report.destination import checked_destination
from nextbest.report.drawing import NARROW, WIDE, as_svg, drawn
from nextbest.report.section import Chart, Section
from nextbest.report.text import printable
from nextbest.study.store import Store
from nextbest.tables.cells import shortened
from nextbest.tables.files import FilePath
from nextbest.tables.writing import replace_file

WIDTHS = {"wide": WIDE, "narrow": NARROW}  # by their classes in the style sheet
_LONGEST_TEXT = 700


def write_page(
    path: FilePath, store: Store | None, title: str | None, subtitle: str, sections: Iterable[Section]
) -> Path:
    """Write the page, whole or not at all. By default its title is the name of the study file, or else its own."""
    study_file = store.path if store else None
    target = checked_destination(path, study_file)
    replace_file(target, render(title or (study_file or target).stem, subtitle, list(sections)).encode())
    return target


def figures(sections: Iterable[Section]) -> dict[str, Figure]:
    return {part.name: drawn(part) for section in sections for part in section.parts if isinstance(part, Chart)}


def render(title: str, subtitle: str, sections: Sequence[Section]) -> str:
    environment = Environment(
        loader=PackageLoader("nextbest.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["shown"] = lambda text, most=_LONGEST_TEXT: printable(shortened(text, most))
    environment.filters["kind"] = lambda part: type(part).__name__
    environment.filters["svg"] = lambda chart, width: as_svg(drawn(chart, width))
    return environment.get_template("page.html").render(
        title=title,
        subtitle=subtitle,
        sections=[section for section in sections if section.parts],
        widths=WIDTHS,
        today=date.today().isoformat(),
    )
