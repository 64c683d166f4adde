"""Single cells and names: what is blank, how a value is spelled, and how text is kept from being a formula."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date, datetime, time
from itertools import accumulate
from typing import Any

import numpy as np

LARGEST_EXACT_INTEGER = 2**53

_INVISIBLE = re.compile("[\x00\x1a\u200b\ufeff]|\x1b\\[[0-9;]*m")
_ODD_SPACE = re.compile("[\u00a0\u2007\u2009\u202f]")
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_WORD = re.compile(r"[^\W\d_]+|\d+|#")
_UNITS = re.compile(r"\(.*?\)|\[.*?\]|\s/.*")


def is_blank(value: Any) -> bool:
    """Whether a value stands for nothing: None, empty text, NaN, or the missing values of pandas."""
    if isinstance(value, str):
        return not value.strip()
    if isinstance(value, float | np.floating):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def spell(value: Any) -> str:
    """Return a value as text, with a point for the decimal mark and dates in ISO form."""
    if is_blank(value):
        return ""
    if isinstance(value, datetime) and value.timetz() == time():
        value = value.date()
    return value.isoformat() if isinstance(value, date | time) else str(value)


def id_text(value: Any) -> str:
    """Return the text by which a value names a row: 7, 7.0 and " 7" are "7", and "007" is itself."""
    if isinstance(value, float | np.floating) and value.is_integer() and abs(float(value)) < LARGEST_EXACT_INTEGER:
        value = int(value)
    return tidy(spell(value)).strip()


def tidy(text: str) -> str:
    """Remove the differences between texts that cannot be seen."""
    if text.isascii() and not any(control in text for control in "\x00\x1a\x1b"):
        return text
    return unicodedata.normalize("NFC", _ODD_SPACE.sub(" ", _INVISIBLE.sub("", text)))


def fold(name: str) -> str:
    """Return the form in which names are compared: any case, any spacing."""
    return " ".join(unicodedata.normalize("NFKC", tidy(name)).casefold().split())


def without_unit(name: str) -> str:
    """Return a column's name as it is compared, less a unit such as "(mg)" or "/%"."""
    return fold(_UNITS.sub(" ", name)).rstrip(" /%")


def words(name: str) -> list[str]:
    """Split a column's name into lower-case words, without its units."""
    return _WORD.findall(fold(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", _UNITS.sub(" ", name))))


def shortened(text: str, most: int) -> str:
    """Fit the width of `most` Latin letters. The middle goes, because long names tend to differ at their ends."""
    if len(text) <= most and _fitting(text, most) == len(text):
        return text
    start, end = _fitting(text, most // 2), _fitting(text[::-1], (most - 1) // 2)
    return f"{text[:start]}…{text[len(text) - end :]}"


def _fitting(text: str, width: int) -> int:
    widths = (2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text[:width])
    return sum(total <= width for total in accumulate(widths))


def first_repeat(names: Iterable[str]) -> str | None:
    """Return the first name that comes a second time."""
    seen = set()
    for name in names:
        if name in seen:
            return name
        seen.add(name)
    return None


def escape(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape(text: str) -> str:
    """Undo `escape`, and the ="007" by which other programs keep text from becoming a number."""
    if text.startswith("'") and _FORMULA.match(text):
        return text[1:]
    return text[2:-1] if re.fullmatch('="[^"]*"', text) else text
