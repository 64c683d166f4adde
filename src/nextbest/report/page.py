"""Lays out any list of sections as one HTML page."""

from collections.abc import Sequence
from datetime import date

from jinja2 import Environment, PackageLoader, StrictUndefined

from nextbest.report.drawing import NARROW, WIDE, as_svg, drawn
from nextbest.report.section import Section
from nextbest.report.text import printable, shortened

WIDTHS = {"wide": WIDE, "narrow": NARROW}  # by their classes in the style sheet
_LONGEST_TEXT = 700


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
