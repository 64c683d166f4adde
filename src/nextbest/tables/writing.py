"""Sheets for people to open and fill in."""

import csv
import io
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import Any

from nextbest.errors import InputError
from nextbest.tables.cells import escape, first_repeat, spell, unescape
from nextbest.tables.files import FilePath
from nextbest.tables.numerals import is_numeral

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_XLSX_ROWS, _XLSX_COLUMNS, _XLSX_CHARACTERS = 1_048_576, 16_384, 32_767
# Excel keeps fifteen digits.
_XLSX_INTEGERS = 10**15


def write_sheet(path: FilePath, names: Sequence[str], rows: Iterable[Sequence[Any] | Mapping[str, Any]]) -> None:
    """Write a .csv, .tsv or .xlsx file, whole or not at all. A row is a sequence in the order of `names`, or a dict."""
    target = Path(path).expanduser()
    suffix = target.suffix.lower()
    if suffix != ".xlsx" and suffix not in _SEPARATORS:
        raise InputError(f"{target.name} cannot be written. Give a name that ends in .csv, .tsv or .xlsx.")
    if (repeated := first_repeat(names)) is not None:
        raise InputError(f"{target.name} would have two columns called {repeated!r}. Rename one.")
    lines = [names, *([row.get(name) for name in names] if isinstance(row, Mapping) else row for row in rows)]
    replace_file(target, _workbook(target.name, lines) if suffix == ".xlsx" else delimited(lines, _SEPARATORS[suffix]))


def delimited(lines: Iterable[Sequence[Any]], separator: str = ",") -> bytes:
    """Return the content of a CSV file."""
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(map(_delimited_cell, line) for line in lines)
    text = buffer.getvalue()
    # Without the mark, Excel garbles accents, and takes a file that starts with ID for another format.
    return text.encode("utf-8" if text.isascii() and not text.startswith("ID") else "utf-8-sig")


def _delimited_cell(value: Any) -> str:
    text = spell(value)
    return text if text[:1] == "-" and is_numeral(text) else escape(text)


def _workbook(name: str, lines: list[Sequence[Any]]) -> bytes:
    import xlsxwriter

    if len(lines) > _XLSX_ROWS or len(lines[0]) > _XLSX_COLUMNS:
        raise InputError(f"{name} would be larger than Excel allows. Write a .csv file instead.")
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        # The text format keeps 007 as it is when the cell is edited.
        heading, plain = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        for row, line in enumerate(lines):
            for column, value in enumerate(line):
                if _is_xlsx_number(value):
                    sheet.write_number(row, column, float(value))
                elif text := spell(value):
                    if len(text) > _XLSX_CHARACTERS:
                        raise InputError(f"Row {row + 1} of {name} has more text than Excel allows. Write a .csv file.")
                    # A string cell is never a formula, so it is escaped only if reading would change it.
                    sheet.write_string(
                        row, column, escape(text) if unescape(text) != text else text, plain if row else heading
                    )
        for column, cells in enumerate(zip(*lines[:100], strict=False)):
            sheet.set_column(column, column, min(40, max(10, *(len(spell(cell)) + 2 for cell in cells))))
        sheet.freeze_panes(1, 0)
    return buffer.getvalue()


def _is_xlsx_number(value: Any) -> bool:
    if isinstance(value, int):
        return not isinstance(value, bool) and abs(value) < _XLSX_INTEGERS
    return isinstance(value, Real) and math.isfinite(value)


def replace_file(target: Path, content: bytes) -> None:
    draft = target.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(
            f"{target} cannot be written ({error.strerror}). Check the folder, and close the file if it is open."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()
