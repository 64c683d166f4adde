"""Solved tables, kept in the user's cache folder, or in the folder that `NEXTBEST_CACHE` names."""

import contextlib
import hashlib
import logging
import os
import tempfile
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from nextbest.numerics.arrays import Floats
from nextbest.tuning.exact.grid import Grid, kept_periods, make_grid
from nextbest.tuning.exact.solver import solve
from nextbest.tuning.exact.table import Table

_log = logging.getLogger("nextbest")
_MOST_FILES = 16  # each pair of bounds has its own
_DIGEST_BYTES = 32


@lru_cache(maxsize=4)
def load_table(low: float, high: float, horizon: int) -> Table:
    """Return the table for these canonical bounds, solving only the periods that are not on disk."""
    grid, periods = make_grid(low, high), kept_periods(horizon)
    name = hashlib.sha256(_method() + np.array([low, high]).tobytes()).hexdigest()[:24]
    path = _folder() / f"tuning-{name}.table"
    layers = _read(path, grid)
    if layers is None or len(layers) < len(periods):
        if horizon > 1000:
            _log.warning("nextbest is solving %d periods of tuning. This is needed once.", horizon)
        layers = solve(grid, horizon, layers)
        try:
            _write(path, layers)
        except OSError as error:
            _log.debug("The solved table could not be kept, so each process solves afresh: %s", error)
    return Table(grid, periods, layers[: len(periods)] @ grid.projection)


def _folder() -> Path:
    if chosen := os.environ.get("NEXTBEST_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("nextbest", appauthor=False)


@cache
def _method() -> bytes:
    """The solver's source, so that a table made by another version is never read."""
    return b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in ("forms", "grid", "solver"))


def _read(path: Path, grid: Grid) -> Floats | None:
    """A file is a SHA-256 digest, then the layers as raw doubles. Return nothing if it is missing or damaged."""
    try:
        content = path.read_bytes()
        digest, body = content[:_DIGEST_BYTES], content[_DIGEST_BYTES:]
        if body and hashlib.sha256(body).digest() == digest:
            return np.frombuffer(body, dtype="<f8").reshape(-1, len(grid.precisions), len(grid.means))
    except (OSError, ValueError):
        pass
    return None


def _write(path: Path, layers: Floats) -> None:
    body = layers.astype("<f8").tobytes()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch) / "draft"
        draft.write_bytes(hashlib.sha256(body).digest() + body)
        draft.replace(path)
    with contextlib.suppress(OSError):  # another process may be pruning too
        for stale in sorted(path.parent.glob("tuning-*.table"), key=lambda file: file.stat().st_mtime)[:-_MOST_FILES]:
            stale.unlink()
