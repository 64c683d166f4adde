"""Slips of typing among the levels of a categorical feature."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from nextbest.tables.cells import fold, spell
from nextbest.tables.profiles import Profile
from nextbest.tables.table import Table

# Columns with more levels hold names or SMILES.
_LEVELS_COMPARED = 200
# Case tells Co from CO, aromatic atoms from others, and Aa from aa. Three different small letters in a row, not all of
# them aromatic atoms, mark a word.
_WORD = re.compile(r"(?![bcnops]{3})([a-z])(?!\1)([a-z])(?!\1|\2)[a-z]")
_PHRASE = re.compile(r"[\w \-]+\.?")


def unify_levels(table: Table, names: Iterable[str]) -> Table:
    """In the given columns of a file, spell a word as it most often is: Water for WATER, or for "Water."."""
    columns, notes = dict(table.columns), list(table.notes)
    for name in names:
        if not isinstance(columns[name], list):
            continue
        counts = Counter(columns[name])
        usual = {}
        for spellings in _alike([level for level, _ in counts.most_common(_LEVELS_COMPARED + 1)]):
            if all(map(_PHRASE.fullmatch, spellings)) and any(map(_WORD.search, spellings)):
                usual.update(dict.fromkeys(spellings[1:], spellings[0]))
        if usual:
            columns[name] = [usual.get(cell, cell) for cell in columns[name]]
            changes = ", ".join(f"{slip!r} as {level!r}" for slip, level in list(usual.items())[:5])
            notes.append(f"In column {name!r}, read {changes}{', and more' * (len(usual) > 5)}.")
    return replace(table, columns=columns, notes=notes)


def doubts(table: Table, column: Profile) -> list[str]:
    """Point out what may be a slip in a feature, but cannot safely be put right."""
    if (row := column.stray_text) is not None:
        cell = spell(table.columns[column.name][row])
        return [f"{cell!r} in {table.place(row)} is not a number, so column {column.name!r} is taken as categories."]
    return [
        f"{one!r} and {other!r} in column {column.name!r} are taken as different. If they are not, spell them alike."
        for one, other, *_ in _alike(column.levels)[:1]
    ]


def _alike(levels: list[object]) -> list[list[str]]:
    """Group the texts that differ only in case, spacing or a final full stop."""
    groups: dict[str, list[str]] = {}
    for level in levels if len(levels) <= _LEVELS_COMPARED else []:
        if isinstance(level, str):
            groups.setdefault(fold(level).rstrip("."), []).append(level)
    return [group for group in groups.values() if len(group) > 1]
