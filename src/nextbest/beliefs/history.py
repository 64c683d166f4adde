"""The observations so far, in the form that kernels read."""

from typing import NamedTuple

import numpy as np

from nextbest.numerics.arrays import Flags, Floats, Ints
from nextbest.numerics.jit import record

END = -1


@record
class History(NamedTuple):
    """One entry per observation, in order, with room to grow.

    Entries of one replication are chained, from `newest[replication]` along `older` to END.
    """

    alternative: Ints
    replication: Ints
    value: Floats
    stated: Floats  # the variance that came with the result, or 0
    seeded: Flags  # whether the trial was handed its replication's common random numbers
    was_pending: Flags
    older: Ints
    newest: Ints
    offset: Floats  # per replication: the noise that its trials shared, or NaN; beliefs write it
    extent: Ints  # how many entries, and how many replications, have been admitted

    def admit(self) -> int:
        """Take in the next entry, already written, and return its position."""
        entry: int = self.extent[0]
        replication = self.replication[entry]
        self.older[entry] = self.newest[replication]
        self.newest[replication] = entry
        self.extent[0] = entry + 1
        self.extent[1] = max(self.extent[1], replication + 1)
        return entry


def new_history(capacity: int, earlier: History | None = None) -> History:
    """Make room for `capacity` entries and replications, keeping any `earlier` ones."""
    history = History(
        alternative=np.zeros(capacity, np.int64),
        replication=np.zeros(capacity, np.int64),
        value=np.zeros(capacity),
        stated=np.zeros(capacity),
        seeded=np.zeros(capacity, np.bool_),
        was_pending=np.zeros(capacity, np.bool_),
        older=np.zeros(capacity, np.int64),
        newest=np.full(capacity, END, np.int64),
        offset=np.full(capacity, np.nan),
        extent=np.zeros(2, np.int64),
    )
    for new, old in zip(history, earlier or (), strict=False):
        new[: len(old)] = old
    return history
