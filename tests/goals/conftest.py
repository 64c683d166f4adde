import numba
import numpy as np
import pytest

from nextbest.numerics import jit


@pytest.fixture
def interpreted(monkeypatch):
    """Small problems finish long before each combination of belief, goal and policy would compile."""
    monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
    monkeypatch.setattr(jit, "_specialised", {})
    monkeypatch.setattr("nextbest.goals.route_aim._MOST_DRAWS", 50)
    with np.errstate(all="ignore"):
        yield
