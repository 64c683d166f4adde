"""The one exception that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A mistake in what the user gave. The message names the value, its place and the fix."""


def nearest(name: str, known: Iterable[str]) -> str:
    """Return a sentence offering the known names closest to `name`, with a leading space, or nothing."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    matches = get_close_matches(name.casefold(), by_folded, n=3, cutoff=0.45)
    return f" Did you mean {' or '.join(repr(by_folded[match]) for match in matches)}?" if matches else ""
