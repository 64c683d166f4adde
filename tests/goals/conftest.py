import pytest


@pytest.fixture
def interpreted(interpreted, monkeypatch):
    monkeypatch.setattr("nextbest.goals.route_aim._MOST_DRAWS", 50)
