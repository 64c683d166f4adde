import inspect

import numpy as np
import pytest

from nextbest.auditing import auditor, escapes, replay, suspects
from nextbest.numerics import jit


@pytest.fixture(autouse=True)
def smaller_audits(monkeypatch):
    monkeypatch.setattr(suspects, "_PROBES", 40)
    monkeypatch.setattr(replay, "_MOST_RUNS", 4)
    monkeypatch.setattr(auditor, "_MOST_EXAMINED", 2)
    monkeypatch.setattr(escapes, "_COUNTS", (4.0, 10.0))
    monkeypatch.setattr(escapes, "_DRAWS_AT_EDGE", 100)


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    """Run kernels as plain Python. Each mix of records here is slower to compile than to audit."""
    monkeypatch.setattr(jit, "_compile", lambda call, described, arguments: inspect.unwrap(call))
    monkeypatch.setattr(jit, "_describe", lambda value: "")
    monkeypatch.setattr(jit, "_specialised", {})
    with np.errstate(all="ignore"):
        yield
