import pytest

from nextbest.auditing import auditor, escapes, replay, suspects


@pytest.fixture(autouse=True)
def smaller_audits(monkeypatch):
    monkeypatch.setattr(suspects, "_PROBES", 40)
    monkeypatch.setattr(replay, "_MOST_RUNS", 4)
    monkeypatch.setattr(auditor, "_MOST_EXAMINED", 2)
    monkeypatch.setattr(escapes, "_COUNTS", (4.0, 10.0))
    monkeypatch.setattr(escapes, "_DRAWS_AT_EDGE", 100)


@pytest.fixture(autouse=True)
def _interpreted(interpreted):
    """Each mix of records here is slower to compile than to audit."""
