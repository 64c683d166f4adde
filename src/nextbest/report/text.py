"""Makes users' text fit to show and to forward."""

import re
from itertools import accumulate
from unicodedata import east_asian_width

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_FOLDERS = re.compile(
    r"""(?<=["'])(?:[A-Za-z]:[\\/]|~?/|\\\\)[^"'\n]*[\\/]"""  # in quotes, a folder's name may have spaces
    r"""|(?<![\w./\\)])(?:[A-Za-z]:[\\/]|~?/(?!/)|\\\\)[^\s"']*[\\/]"""
)


def printable(text: str) -> str:
    """Blank what XML or UTF-8 cannot hold, and what would reverse the text that follows."""
    return _UNPRINTABLE.sub(" ", text)


def shortened(text: str, most: int) -> str:
    """Fit the width of `most` Latin letters. The middle goes, because long names tend to differ at their ends."""
    if len(text) <= most and _fitting(text, most) == len(text):
        return text
    start, end = _fitting(text, most // 2), _fitting(text[::-1], (most - 1) // 2)
    return f"{text[:start]}…{text[len(text) - end :]}"


def without_folders(message: str) -> str:
    """A simulator's error may name files. Where they are kept is not for the reader of a forwarded page."""
    return _FOLDERS.sub("", message)


def _fitting(text: str, width: int) -> int:
    widths = (2 if east_asian_width(letter) in "WF" else 1 for letter in text[:width])
    return sum(total <= width for total in accumulate(widths))
