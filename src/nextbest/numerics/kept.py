"""Arrays that are slow to make, kept in the user's cache folder, or in the folder that `NEXTBEST_CACHE` names."""

import logging
import os
import tempfile
import zlib
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np

_log = logging.getLogger("nextbest")


def folder() -> Path:
    if chosen := os.environ.get("NEXTBEST_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("nextbest", appauthor=False)


def load(name: str) -> dict[str, Any] | None:
    """None if they are missing or damaged."""
    try:
        with ZipFile(folder() / f"{name}.npz") as file:
            # Reading a member whole checks its checksum before NumPy tries to make sense of it.
            return {Path(member).stem: np.load(BytesIO(file.read(member))) for member in file.namelist()}
    except (OSError, ValueError, EOFError, RuntimeError, BadZipFile, zlib.error):
        return None


def save(name: str, arrays: dict[str, Any]) -> None:
    """Wholly or not at all."""
    try:
        folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder()) as scratch:
            np.savez(draft := Path(scratch) / "draft.npz", **arrays)
            draft.replace(folder() / f"{name}.npz")
    except OSError as error:
        _log.debug("%s could not be kept, so each process makes it afresh: %s", name, error)


def prune(kind: str, most: int) -> None:
    """Keep only the newest files whose names start with `kind`."""
    with suppress(OSError):  # another process may be pruning too
        for stale in sorted(folder().glob(f"{kind}-*.npz"), key=lambda file: file.stat().st_mtime)[:-most]:
            stale.unlink()
