"""Numbers as people spell them.

A column is read as a whole, because one cell often cannot tell: `1,234` is settled by a `0,5` or a `2,500.75` beside
it. The patterns run over the column's cells joined by line ends, which is what keeps a million rows fast.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nextbest.errors import InputError
from nextbest.numerics.arrays import Floats

_MISSING = re.compile(
    r"|[-–—?.]+|n[./]?a\.?|n\.?d\.?|nan|null|none|missing|<na>|err:\d+|#[^\W\d][\w/¡]*[!?]|#¡[\w/]+!|#n[/.]?[avdb]",
    re.IGNORECASE,
)
_PLAIN_CHARACTERS = str.maketrans("０１２３４５６７８９．，＋－％−–‐‑’\u00a0\u2009\u202f", "0123456789.,+-%----'   ")
_UNUSUAL = re.compile(r"[^0-9.,eE+\-\n]")
_CURRENCY = re.compile(r"^([+-]?)[$€£¥] ?(?=[-\d.])|(?<=\d) ?[$€£¥]$", re.MULTILINE)
_PERCENT = re.compile(r"(?<=\d) ?%$", re.MULTILINE)
_SPACED = re.compile(r"^[+-]?[1-9]\d{0,2}(?:[ ']\d{3})+(?:[.,]\d+)?$", re.MULTILINE)
_NUMBER = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_LEADING = r"[+-]?[1-9]\d{0,2}"


def _lines(pattern: str) -> re.Pattern[str]:
    return re.compile(f"^(?:{pattern})$", re.MULTILINE)


# Cells in which a mark could be either thing, surely groups thousands, or surely starts the decimals.
_EITHER = {mark: _lines(rf"{_LEADING}[{mark}]\d{{3}}") for mark in ".,"}
_GROUPS = {
    ",": _lines(rf"{_LEADING}(?:(?:,\d{{2,3}})*,\d{{3}}\.\d+|(?:,\d{{2,3}})+,\d{{3}})"),
    ".": _lines(rf"{_LEADING}(?:(?:\.\d{{3}})+,\d+|(?:\.\d{{3}}){{2,}})"),
}
_DECIMALS = {mark: _lines(rf"(?!{_LEADING}[{mark}]\d{{3}}$)[+-]?\d*[{mark}]\d+(?:[eE][+-]?\d+)?") for mark in ".,"}
_OTHER_MARK = {".": ",", ",": "."}


@dataclass(frozen=True)
class Convention:
    """What the rest of a file says about numbers: its separator, and the decimal marks that it plainly uses."""

    separator: str = ","
    marks: frozenset[str] = frozenset()


class NumeralError(ValueError):
    """The cell at `position` is not a number. The text completes a sentence that starts with the cell."""

    def __init__(self, position: int, reason: str) -> None:
        super().__init__(reason)
        self.position = position


class AmbiguousNumeralError(NumeralError):
    """Every cell is a number, but the one at `position` could be either of two."""


def is_missing(cell: str) -> bool:
    """Whether a cell is blank, a spreadsheet's error, or a usual way to write "no value"."""
    return _MISSING.fullmatch(cell) is not None


def is_numeral(cell: str) -> bool:
    """Whether a cell is a number under some convention."""
    return _NUMBER.fullmatch(_ungrouped(_undecorated(cell))) is not None


def decimal_marks(cells: Sequence[str]) -> frozenset[str]:
    """Return the decimal marks that some cell shows beyond doubt."""
    return _marks_shown(_undecorated("\n".join(cells)))


def read_numerals(cells: Sequence[str], convention: Convention) -> Floats:
    """Return a column's numbers, with NaN where one is missing, or raise `NumeralError`."""
    # Most columns of text show it at once.
    _check_numerals(cells[:3])
    written = "\n".join(cells)
    shown = _undecorated(written)
    plain = _ungrouped(shown)
    numbers = _convert(plain, cells)
    for mark in ".,":
        if mark in plain and (doubtful := _EITHER[mark].search(shown)):
            groups = _groups_thousands(mark, shown, convention)
            if groups is None:
                whole, decimal = doubtful[0].replace(mark, ""), doubtful[0].replace(mark, ".")
                raise AmbiguousNumeralError(
                    shown.count("\n", 0, doubtful.start()),
                    f"could be {whole} or {float(decimal):g}. Write it as {whole} or as {doubtful[0]}0.",
                )
            if groups:
                plain = _without(mark, _EITHER[mark], plain)
                numbers = _convert(plain, cells)
    if "%" in written:
        _check_percentages(cells, numbers)
    return numbers


def parse_number(text: str) -> float:
    """Return one number as a person typed it, such as `4,2`, `46%` (which is 46) or `−4.2`."""
    try:
        number = float(read_numerals([text.strip()], Convention())[0])
    except NumeralError as error:
        raise InputError(f"{text!r} {error}") from None
    if math.isnan(number):
        raise InputError(f"{text!r} is not a number. Give one such as 4.2.")
    return number


def _undecorated(text: str) -> str:
    if not _UNUSUAL.search(text):
        return text
    text = _PERCENT.sub("", _CURRENCY.sub(r"\1", text.translate(_PLAIN_CHARACTERS)))
    return _without("'", _SPACED, _without(" ", _SPACED, text))


def _ungrouped(text: str) -> str:
    if "," in text or text.count(".") > 1:
        for mark, pattern in _GROUPS.items():
            text = _without(mark, pattern, text)
    return text


def _without(mark: str, pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: match[0].replace(mark, ""), text) if mark in text else text


def _marks_shown(text: str) -> frozenset[str]:
    return frozenset(mark for mark in ".," if _DECIMALS[mark].search(text) or _GROUPS[_OTHER_MARK[mark]].search(text))


def _groups_thousands(mark: str, column: str, convention: Convention) -> bool | None:
    """Whether `mark` groups thousands in the cells of a column where it could; None if nothing settles it."""
    decimals, groups = _DECIMALS[mark].search(column), _GROUPS[mark].search(column)
    if decimals or groups:
        return None if decimals and groups else bool(groups)
    own = _marks_shown(column)
    marks = own or convention.marks
    if marks == {mark}:
        return False
    if mark == ",":
        return True if marks == {"."} and convention.separator != ";" else None
    # A point is the decimal mark unless there is a sign of the other convention.
    return False if not own and (convention.separator == "," or (convention.separator != ";" and not marks)) else None


def _convert(plain: str, cells: Sequence[str]) -> Floats:
    lines = plain.replace(",", ".").split("\n") if cells else []
    if len(lines) != len(cells):
        _check_numerals(cells)
    if _UNUSUAL.search(plain):
        lines = ["" if is_missing(line) else line for line in lines]
        if _UNUSUAL.search("".join(lines)):
            _check_numerals(cells)
    try:
        numbers = np.array([float(line) if line.strip("-.") else math.nan for line in lines])
    except ValueError:
        _check_numerals(cells)
        raise
    if np.isinf(numbers).any():
        raise NumeralError(int(np.isinf(numbers).argmax()), "is too large a number. Correct it.")
    return numbers


def _check_numerals(cells: Sequence[str]) -> None:
    for position, cell in enumerate(cells):
        if is_missing(cell) or is_numeral(cell):
            continue
        if cell[0] in "<>≤≥":
            raise NumeralError(position, "is a limit, not a measured value. Put the number to use, or leave it out.")
        if cell[-1] in ")-" and is_numeral(size := cell.strip("()-")):
            raise NumeralError(position, f"may be meant as negative. Write it as -{size} or as {size}.")
        raise NumeralError(position, "is not a number. Put the number alone, or leave it out.")


def _check_percentages(cells: Sequence[str], numbers: Floats) -> None:
    """Refuse a column such as 46%, 0.52, in which the bare numbers may be fractions."""
    marked = np.array([cell.endswith("%") for cell in cells])
    bare = np.flatnonzero(~marked & (np.abs(numbers) > 0))
    if len(bare) and np.abs(numbers[bare]).max() <= 1:
        number = numbers[bare[0]]
        raise AmbiguousNumeralError(
            int(bare[0]), f"stands among percentages, so it could be {number:g}% or {100 * number:g}%. Add the % sign."
        )
