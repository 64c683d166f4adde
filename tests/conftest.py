import inspect
from pathlib import Path

import numpy as np
import pytest

from nextbest.numerics import jit


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data sets, which are not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not beside the project")
    return folder


@pytest.fixture
def interpreted(monkeypatch):
    """Run kernels as plain Python: a small problem ends long before its belief, goal and policy would compile."""
    monkeypatch.setattr(jit, "_specialised", {})
    monkeypatch.setattr(jit, "_describe", lambda value: "")
    for name in ("specialise", "_compile"):
        monkeypatch.setattr(jit, name, lambda call, *_: inspect.unwrap(call))
    with np.errstate(all="ignore"):  # as in compiled code
        yield
