"""Makes users' text fit to show and to forward."""

import re

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_FOLDERS = re.compile(
    r"""(?<=["'])(?:[A-Za-z]:[\\/]|~?/|\\\\)[^"'\n]*[\\/]"""  # in quotes, a folder's name may have spaces
    r"""|(?<![\w./\\)])(?:[A-Za-z]:[\\/]|~?/(?!/)|\\\\)[^\s"']*[\\/]"""
)


def printable(text: str) -> str:
    """Blank what XML or UTF-8 cannot hold, and what would reverse the text that follows."""
    return _UNPRINTABLE.sub(" ", text)


def without_folders(message: str) -> str:
    """A simulator's error may name files. Where they are kept is not for the reader of a forwarded page."""
    return _FOLDERS.sub("", message)
