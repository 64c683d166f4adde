"""The two number formats of xlsx that change what a cell means, and which calamine does not report.

A cell that shows 46% holds 0.46, and one that shows 007 may hold 7. Saved as CSV they are `46%` and `007`, and the
workbook must give the same.
"""

import io
import re
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import fromstring, iterparse
from zipfile import ZipFile, is_zipfile

from nextbest.tables.limits import MAX_CELLS, check_size

_BUILT_IN = {"9": "0%", "10": "0.00%"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[.*?\]')
_EXTENT = re.compile(rb'dimension ref="[A-Z]+\d+:([A-Z]+\d+)"')


def special_cells(origin: str, content: bytes, sheet: str) -> dict[tuple[int, int], str]:
    """Map the row and column, from 0, of each such cell to "%" or to its zeros. Refuses a sheet that is too large."""
    if not is_zipfile(io.BytesIO(content)):
        return {}
    with ZipFile(io.BytesIO(content)) as archive:
        part = _sheet_part(archive, sheet)
        if part is None:
            return {}
        styles = _special_styles(archive)
        with archive.open(part) as stream:
            extent = _EXTENT.search(stream.read(4096))
        last_row, last_column = _position(extent[1].decode()) if extent else (0, 0)
        if not styles and (last_row + 1) * (last_column + 1) <= MAX_CELLS:
            return {}
        cells = {}
        width = 0
        with archive.open(part) as stream:
            for reference, style in _filled_cells(stream):
                row, column = _position(reference)
                # Calamine would ask for memory for the whole rectangle, even for one stray cell in a far corner.
                width = max(width, column + 1)
                check_size(origin, rows=row + 1, columns=width)
                if style in styles:
                    cells[row, column] = styles[style]
        return cells


def _filled_cells(stream: IO[bytes]) -> Iterator[tuple[str, str]]:
    """Yield the reference and the style of each cell that has a value."""
    for _, element in iterparse(stream):
        if element.tag.endswith("}row"):
            yield from ((cell.attrib["r"], cell.get("s", "0")) for cell in element if len(cell) and "r" in cell.attrib)
            element.clear()


def _sheet_part(archive: ZipFile, sheet: str) -> str | None:
    parts = archive.namelist()
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(parts):
        return None
    links = {link.get("Id"): link.get("Target", "") for link in fromstring(archive.read("xl/_rels/workbook.xml.rels"))}
    for entry in fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        if entry.get("name") == sheet:
            target = next((links.get(value, "") for key, value in entry.items() if key.endswith("}id")), "")
            part = target[1:] if target.startswith("/") else f"xl/{target}"
            return part if part in parts else None
    return None


def _special_styles(archive: ZipFile) -> dict[str, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    root = fromstring(archive.read("xl/styles.xml"))
    custom = {code.get("numFmtId", ""): code.get("formatCode", "") for code in root.iterfind("{*}numFmts/{*}numFmt")}
    codes = _BUILT_IN | custom
    styles = {}
    for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        code = codes.get(style.get("numFmtId", ""), "")
        if "%" in _LITERAL.sub("", code):
            styles[str(index)] = "%"
        elif re.fullmatch("00+", code):
            styles[str(index)] = code
    return styles


def _position(reference: str) -> tuple[int, int]:
    letters = reference.rstrip("0123456789")
    column = 0
    for letter in letters:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(reference[len(letters) :]) - 1, column - 1
