import inspect

import numpy as np
import pytest

from nextbest.numerics import jit


@pytest.fixture
def interpreted(monkeypatch):
    """Run kernels as plain Python, to spare compiling whole searches for every belief, goal and policy."""
    monkeypatch.setattr(jit, "specialise", lambda function, *arguments: inspect.unwrap(function))
    monkeypatch.setattr(jit, "_specialised", {})
    monkeypatch.setattr(jit, "_compile", lambda call, *rest: inspect.unwrap(call))
    with np.errstate(all="ignore"):
        yield
