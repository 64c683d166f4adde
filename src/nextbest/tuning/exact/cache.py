"""Solved tables, kept on disk from one process to the next."""

import hashlib
import logging
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from nextbest.numerics import kept
from nextbest.tuning.exact.grid import kept_periods, make_grid
from nextbest.tuning.exact.solver import solve
from nextbest.tuning.exact.table import Table

_log = logging.getLogger("nextbest")
_MOST_FILES = 16  # each pair of bounds has its own


@lru_cache(maxsize=4)
def load_table(low: float, high: float, horizon: int) -> Table:
    """Return the table for these canonical bounds, solving only the periods that are not on disk."""
    grid, periods = make_grid(low, high), kept_periods(horizon)
    name = "tuning-" + hashlib.sha256(_method() + np.array([low, high]).tobytes()).hexdigest()[:24]
    layers = (kept.load(name) or {}).get("layers")
    if layers is None or len(layers) < len(periods):
        if horizon > 1000:
            _log.warning("nextbest is solving %d periods of tuning. This is needed once.", horizon)
        layers = solve(grid, horizon, layers)
        kept.save(name, {"layers": layers})
        kept.prune("tuning", _MOST_FILES)
    return Table(grid, periods, layers[: len(periods)] @ grid.projection)


@cache
def _method() -> bytes:
    """The solver's source, so that a table made by another version is never read."""
    return b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in ("forms", "grid", "solver"))
