"""`{column}` and `{seed}` in the arguments of a command."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

from nextbest.errors import InputError, nearest

_SEED = "seed"
_BRACES = re.compile(r"\{([^{}]*)\}")
_NAME = r"[^\W\d][\w .-]*"
# `{name}`, `--option={name}` and `runs/{name}.json` hold no code, so their braces can only be placeholders.
_PLAIN_ARGUMENT = re.compile(rf"(?:[\w.,=:/\\+-]|\{{{_NAME}\}})+")
# Marks of JSON, a set, an f-string's field or an awk action.
_CODE = re.compile(r"""["',:;=!]|^\s*(?:print|printf|exit|next)\b""")


class Template:
    """Arguments with placeholders, matched to columns in any letter case. Other braces are left as they are."""

    def __init__(self, argv: Sequence[str], columns: Iterable[str]) -> None:
        self._argv = list(argv)
        self._columns: dict[str, str] = {}
        # `{seed}` is always the trial's seed; a column called "Seed" is reached by that exact spelling.
        names = list(dict.fromkeys([_SEED, *columns]))
        for argument in self._argv:
            for braces in _BRACES.finditer(argument):
                if (column := _match(braces[1], names)) is not None:
                    self._columns[braces[0]] = column
                elif _is_misspelt(braces, names):
                    known = ", ".join(f"{{{name}}}" for name in names)
                    raise InputError(
                        f"{braces[0]} in the command is not a column.{nearest(braces[1], names)}"
                        f" The placeholders are {known}. If it is part of a script, put the script in a file."
                    )

    def uses(self, column: str) -> bool:
        return column in self._columns.values()

    def is_fixed(self, position: int) -> bool:
        """Whether the argument at `position` is the same in every trial."""
        return not any(placeholder in self._argv[position] for placeholder in self._columns)

    def fill(self, row: Mapping[str, object], seed: int) -> list[str]:
        """Return the arguments of one trial. One pass, so braces inside a cell stay as they are."""
        cells = {**row, _SEED: seed}

        def text(braces: re.Match[str]) -> str:
            column = self._columns.get(braces[0])
            return braces[0] if column is None else str(cells[column])

        return [_BRACES.sub(text, argument) for argument in self._argv]


def _match(written: str, names: list[str]) -> str | None:
    if written in names:
        return written
    matches = [name for name in names if name.casefold() == written.casefold()]
    if len(matches) > 1:
        raise InputError(f"{{{written}}} could be {' or '.join(map(repr, matches))}. Write it in the same letter case.")
    return matches[0] if matches else None


def _is_misspelt(braces: re.Match[str], names: list[str]) -> bool:
    written, argument = braces[1], braces.string
    is_shell_variable = argument[: braces.start()].endswith("$")
    if is_shell_variable or _CODE.search(written):
        return False
    if _PLAIN_ARGUMENT.fullmatch(argument):
        return True
    return bool(get_close_matches(written.casefold(), [name.casefold() for name in names], cutoff=0.75))
