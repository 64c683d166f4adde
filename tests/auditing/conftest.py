import inspect

import numpy as np
import pytest

from nextbest.numerics import jit


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    """Run kernels as plain Python. Each mix of records here is slower to compile than to audit."""
    monkeypatch.setattr(jit, "_compile", lambda call, described, arguments: inspect.unwrap(call))
    monkeypatch.setattr(jit, "_describe", lambda value: "")
    monkeypatch.setattr(jit, "_specialised", {})
    with np.errstate(all="ignore"):
        yield
