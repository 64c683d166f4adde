"""Numbers as people spell them.

A column is read as a whole, because one cell often cannot tell: `1,234` is settled by a `0,5` or a `2,500.75` beside
it. The patterns run over the column's cells joined by line ends, which is what keeps a million rows fast.
"""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from nextbest.errors import InputError
from nextbest.numerics.arrays import Floats

_MISSING = re.compile(
    r"|[-–—?.]|---?|\.\.\.|n[./]?[ad]\.?|nan|null|missing|<na>|err:\d+|#[^\W\d][\w/¡]*[!?]|#¡[\w/]+!|#n[/.]?[avdb]",
    re.IGNORECASE,
)
_PLAIN_CHARACTERS = str.maketrans("０１２３４５６７８９．，＋－％−–‐‑’\u00a0\u2009\u202f", "0123456789.,+-%----'   ")
_GAPS = frozenset(["", "-", ".", "--", "---", "..."])
_USUAL = b"0123456789.,eE+-\n"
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
    return bool(_NUMBER.fullmatch(cell) or _NUMBER.fullmatch(_ungrouped(_undecorated(cell))))


def decimal_marks(cells: Sequence[str]) -> frozenset[str]:
    """Return the decimal marks that some cell shows beyond doubt."""
    return _marks_shown(_undecorated("\n".join(cells)))


def read_numerals(cells: Sequence[str], convention: Convention) -> Floats:
    """Return a column's numbers, with NaN where one is missing, or raise `NumeralError`."""
    if not cells:
        return np.zeros(0)
    # Most columns of text show it at once.
    if mistake := _first_mistake(cells[:3]):
        raise mistake
    written = "\n".join(cells)
    shown = plain = _undecorated(written)
    numbers = _convert(plain)
    if numbers is None:
        plain = _ungrouped(shown)
        numbers = _convert(plain)
    if numbers is None or len(numbers) != len(cells):
        raise _first_mistake(cells) or NumeralError(0, "or a cell below it is not a number. Correct it.")
    if np.isinf(numbers).any():
        raise NumeralError(int(np.isinf(numbers).argmax()), "is too large a number. Correct it.")
    for mark in ".,":
        groups = mark in plain and _groups_thousands(mark, shown, convention, has_groups=plain != shown)
        if groups is not False and (doubtful := _EITHER[mark].search(shown)):
            if groups is None:
                whole, decimal = doubtful[0].replace(mark, ""), doubtful[0].replace(mark, ".")
                raise AmbiguousNumeralError(
                    shown.count("\n", 0, doubtful.start()),
                    f"could be {whole} or {float(decimal):g}. Write it as {whole} or as {doubtful[0]}0.",
                )
            numbers[[_EITHER[mark].match(line) is not None for line in shown.split("\n")]] = [
                float(line.replace(mark, "")) for line in _EITHER[mark].findall(shown)
            ]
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


def _is_usual(text: str) -> bool:
    """Whether only the characters of plain numbers occur. `float` would also take 1_000 and infinity."""
    return text.isascii() and not text.encode().translate(None, _USUAL)


def _undecorated(text: str) -> str:
    if _is_usual(text):
        return text
    text = text.translate(_PLAIN_CHARACTERS)
    if any(symbol in text for symbol in "$€£¥"):
        text = _CURRENCY.sub(r"\1", text)
    if "%" in text:
        text = _PERCENT.sub("", text)
    return _without("'", _SPACED, _without(" ", _SPACED, text))


def _ungrouped(text: str) -> str:
    if "," in text or text.count(".") > 1:
        for mark, pattern in _GROUPS.items():
            text = _without(mark, pattern, text)
    return text


def _without(mark: str, pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: match[0].replace(mark, ""), text) if mark in text else text


def _marks_shown(text: str) -> frozenset[str]:
    return frozenset(
        mark
        for mark, other in (".,", ",.")
        if (mark in text and _DECIMALS[mark].search(text)) or (other in text and _GROUPS[other].search(text))
    )


def _groups_thousands(mark: str, column: str, convention: Convention, *, has_groups: bool) -> bool | None:
    """Whether `mark` groups thousands in the cells of a column where it could; None if nothing settles it."""
    decimals, groups = _DECIMALS[mark].search(column), has_groups and _GROUPS[mark].search(column)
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


def _convert(text: str) -> Floats | None:
    """Return the number on each line, taking either mark as the decimal one; None if some line has none."""
    if not _is_usual(text):
        text = "\n".join("" if is_missing(line) else line for line in text.split("\n"))
        if not _is_usual(text):
            return None
    lines = text.replace(",", ".").split("\n")
    # The first is the faster, and fails on a gap.
    for spellings in (lines, ("nan" if line in _GAPS else line for line in lines)):
        with suppress(ValueError):
            return np.fromiter(map(float, spellings), float, len(lines))
    return None


def _first_mistake(cells: Sequence[str]) -> NumeralError | None:
    for position, cell in enumerate(cells):
        if is_missing(cell) or is_numeral(cell):
            continue
        if cell[0] in "<>≤≥":
            return NumeralError(position, "is a limit, not a measured value. Put the number to use, or leave it out.")
        if cell[-1] in ")-" and is_numeral(size := cell.strip("()-")):
            return NumeralError(position, f"may be meant as negative. Write it as -{size} or as {size}.")
        return NumeralError(position, "is not a number. Put the number alone, or leave it out.")
    return None


def _check_percentages(cells: Sequence[str], numbers: Floats) -> None:
    """Refuse a column such as 46%, 0.52, in which the bare numbers may be fractions."""
    marked = np.array([cell.endswith("%") for cell in cells])
    bare = np.flatnonzero(~marked & (np.abs(numbers) > 0))
    if len(bare) and np.abs(numbers[bare]).max() <= 1:
        number = numbers[bare[0]]
        raise AmbiguousNumeralError(
            int(bare[0]), f"stands among percentages, so it could be {number:g}% or {100 * number:g}%. Add the % sign."
        )
