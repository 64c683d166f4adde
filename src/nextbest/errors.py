"""The one exception that users are meant to see."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

_LONGEST_VALUE, _LONGEST_MESSAGE = 100, 2000


class InputError(ValueError):
    """A mistake in what the user gave. The message names the value, its place and the fix."""

    def __str__(self) -> str:
        """However large the value, the start and the end of the message are what matter."""
        return _abridged(super().__str__(), _LONGEST_MESSAGE)


def shown(value: object) -> str:
    """A value as a message quotes it: briefly, and on one line."""
    if isinstance(value, int) and value.bit_length() > 1000:  # Python may refuse to spell it
        return "a number of over 300 digits"
    return _abridged(re.sub(r"\n\s*", " ", repr(value)), _LONGEST_VALUE)


def _abridged(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]} ... {text[-(most // 2) :]}"


def nearest(name: str, known: Iterable[str]) -> str:
    """Return a sentence offering the known names closest to `name`, with a leading space, or nothing."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    matches = get_close_matches(name.casefold(), by_folded, n=3, cutoff=0.45)
    return f" Did you mean {' or '.join(repr(by_folded[match]) for match in matches)}?" if matches else ""
