"""Turns a table's feature columns into a space."""

from array import array
from collections.abc import Sequence

import numpy as np

from nextbest.errors import InputError
from nextbest.features.molecules import describe_molecules
from nextbest.features.space import Space
from nextbest.study.alternatives import Listed, Rows
from nextbest.tables import Table
from nextbest.tables.profiles import Profile

MOST_FEATURES = 5000
_NAMED = 5


def space_of(alternatives: Listed, smiles: Sequence[str]) -> Space:
    space = Space(len(alternatives))
    if not isinstance(alternatives, Rows):
        return space
    table, features = alternatives.table, alternatives.features
    if len(features) > MOST_FEATURES:
        raise InputError(f"There are {len(features):,} features. List at most {MOST_FEATURES:,} with features=.")
    molecules = set(map(table.find, smiles))
    for name in features:
        if name in molecules:
            _add_molecules(space, table, name)
        elif isinstance(table.columns[name], array) or (column := Profile(table, name)).is_numeric:
            space.add_numbers(name, table.numbers(name, allow_blank=True))
        else:
            space.add_levels(name, column.codes)
    return space


def _add_molecules(space: Space, table: Table, name: str) -> None:
    """A blank is no molecule, such as no additive."""
    positions: dict[str, int] = {}
    texts = table.labels(name)
    codes = np.array([positions.setdefault(text, len(positions)) for text in texts])
    molecules = describe_molecules(list(positions))
    if len(unread := np.flatnonzero(np.isnan(molecules.descriptors[:, 0])[codes])):
        places = "; ".join(f"{texts[row]!r:.60} in {table.place(row)}" for row in unread[:_NAMED].tolist())
        more = f"; and {len(unread) - _NAMED:,} more" * (len(unread) > _NAMED)
        raise InputError(
            f"Column {name!r} has SMILES that cannot be read: {places}{more}. Correct them, or leave them blank."
        )
    space.add_molecules(name, codes, molecules)
