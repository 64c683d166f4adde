import numpy as np
import pytest

from nextbest.tuning.exact import cache

INF = np.inf


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NEXTBEST_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def load(horizon, low=-INF, high=INF):
    """As a new process would."""
    return cache.load_table.__wrapped__(low, high, horizon).amplitudes


def test_a_table_is_solved_once(folder, monkeypatch):
    first = load(10)
    monkeypatch.delattr(cache, "solve")
    assert (load(10) == first).all()
    assert (load(5) == first[:5]).all()
    assert len(list(folder.iterdir())) == 1


def test_extending_a_table_gives_what_solving_afresh_does(folder):
    load(27)
    extended = load(40)
    next(folder.iterdir()).unlink()
    assert (load(40) == extended).all()


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-8], lambda b: b[:99] + b"x" + b[100:]])
def test_a_damaged_table_is_rebuilt(folder, damage):
    first = load(5)
    (file,) = folder.iterdir()
    content = file.read_bytes()
    file.write_bytes(damage(content))
    assert (load(5) == first).all()
    assert file.read_bytes() == content


def test_a_folder_that_cannot_be_written_is_no_error(folder):
    folder.write_text("a file is in the way")
    assert np.isfinite(load(5)).all()


def test_old_tables_are_dropped(folder, monkeypatch):
    monkeypatch.setattr(cache, "_MOST_FILES", 2)
    for high in (1.0, 2.0, 3.0):
        load(2, -high, high)
    assert len(list(folder.iterdir())) == 2
