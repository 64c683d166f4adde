"""Excel and OpenDocument workbooks."""

import io
import zlib
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from nextbest.errors import InputError, nearest
from nextbest.tables.cells import fold, id_text
from nextbest.tables.grid import CellGrid, make_grid

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_workbook(origin: str, content: bytes, sheet: str | int | None) -> Iterator[tuple[CellGrid, list[str]]]:
    """Yield the sheet asked for, or else each visible sheet in turn, with notes on the choice."""
    from xml.etree.ElementTree import ParseError
    from zipfile import BadZipFile

    import python_calamine as calamine

    from nextbest.tables.xlsx_formats import special_cells

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = book.sheet_names
        has_merges = b"vnd.oasis.opendocument" not in content[:200]
        visible = [
            about.name
            for about in book.sheets_metadata
            if about.visible == calamine.SheetVisibleEnum.Visible and about.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        for name in visible if sheet is None else [_choose(origin, names, sheet)]:
            sheet_origin = f"{origin} (sheet {name!r})" if len(names) > 1 else origin
            formats = special_cells(sheet_origin, content, name)
            others = ", ".join(repr(other) for other in visible if other != name)
            note = (
                f"Read sheet {name!r} of {origin}. To read another, name it with --sheet (in Python, sheet=): {others}."
            )
            yield _read_sheet(sheet_origin, book, name, formats, has_merges), [note] if others and sheet is None else []
    except (calamine.CalamineError, BadZipFile, ParseError, zlib.error) as error:
        raise InputError(
            f"{origin} cannot be read as a workbook ({error}). Save it again as xlsx, without a password."
        ) from None


def _choose(origin: str, names: list[str], sheet: str | int) -> str:
    wanted = fold(str(sheet))
    for name in names:
        if fold(name) == wanted:
            return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    listed = ", ".join(map(repr, names))
    raise InputError(
        f"There is no sheet {sheet!r} in {origin}.{nearest(wanted, names)} Counting from 1, it has {listed}."
    )


def _read_sheet(origin: str, book: Any, name: str, formats: dict[tuple[int, int], str], has_merges: bool) -> CellGrid:
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (row, column), code in formats.items():
        if row < len(rows) and column < len(rows[row]) and type(rows[row][column]) in (int, float):
            rows[row][column] = _as_shown(rows[row][column], code)
    ranges = sheet.merged_cell_ranges if has_merges else []
    merged = [(top + 1, bottom + 1, left) for (top, left), (bottom, right) in ranges if left == right]
    return make_grid(origin, ([_text(cell) for cell in row] for row in rows), merged=merged)


def _as_shown(number: float, code: str) -> str:
    if code == "%":
        return f"{Decimal(f'{number:.15g}').scaleb(2):f}%"
    return id_text(number).zfill(len(code))


def _text(cell: Any) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(cell.value) if type(cell).__name__ == "CellError" else id_text(cell)
