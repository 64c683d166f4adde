import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from nextbest import InputError, Prior, Study, Tuner
from nextbest.study.store import Store
from nextbest.tuning import Period

EXACT = {"curvature": 0.5, "intercept": 0, "noise_sd": 1, "slope": Prior(0, 2)}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tuner.db"


@pytest.fixture
def stored(path):
    return shutil.copy(Path(__file__).with_name("format-1.db"), path)


@pytest.mark.parametrize("options", [EXACT, {"bounds": (-6, 6), "drift": True, "max_move": 2, "start": 1}])
def test_reopening_at_every_step_changes_no_suggestion(path, options):
    unbroken = Tuner(12, seed=3, **options)
    Tuner(12, seed=3, path=path, **options).close()
    for period in range(1, 15):
        x = unbroken.ask()
        assert Tuner.open(path).ask() == x
        for tuner in (unbroken, Tuner(12, path=path, **options)):
            if period == 4:
                tuner.cancel(x)
                tuner.correct("T2", 0.3, input=0.7)
                tuner.retract(1)
            elif period != 6:
                tuner.tell(x, 2 * x - x * x / 2 + (-1) ** period, period=period)
    assert Tuner.open(path).history == unbroken.history
    assert Tuner.open(path).result() == unbroken.result()


def test_format_1(stored):
    tuner = Tuner.open(stored)
    assert tuner.history == [
        Period(1, {"price": 5.5, "ads": 50}, 80),
        Period(2, {"price": 4, "ads": 20}, 95),
        Period(5, {"price": 6.5, "ads": 40}, None),
    ]
    settings = tuner.settings
    assert [settings[name] for name in ("horizon", "unit_cost", "seed")] == [20, 1.5, 7]
    assert settings["bounds"] == {"price": [2, 9], "ads": [0, 100]}
    assert tuner.export() == {
        "trial": [None, "T1", "T2"],
        "price": [10, 5.5, 4],
        "ads": [0, 50, 20],
        "result": [12, 80, 95],
        "profit": [102, 320, 237.5],
    }
    log = tuner.export(what="log")
    assert " ".join(log["event"]) == "ask tell observe correct ask cancel observe retract ask"
    assert log["result"][2:4] == [950, 95]


@pytest.mark.parametrize(
    "change", [{"horizon": 11}, {"seed": 2}, {"earlier": [((0, 0), 1)]}, {"bounds": {"b": (0, 1), "a": (0, 1)}}]
)
def test_a_different_problem_is_refused(path, change):
    settings = {"horizon": 10, "bounds": {"a": (0, 1), "b": (0, 1)}, "seed": 1, "path": path}
    Tuner(**settings)
    with pytest.raises(InputError, match=f"different problem: .*{next(iter(change))} was"):
        Tuner(**settings | change)


def test_the_other_kind_of_file_names_its_opener(stored, tmp_path):
    Study(3, path=tmp_path / "study.db")
    with pytest.raises(InputError, match=r"Tuner\.open"):
        Study.open(stored)
    with pytest.raises(InputError, match=r"Study\.open"):
        Tuner(5, (0, 1), path=tmp_path / "study.db")


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE log SET note = '[1]' WHERE line = 2",
        "UPDATE log SET kind = 'correct' WHERE line = 2",
        "UPDATE log SET value = NULL WHERE line = 3",
        "UPDATE log SET trial = 0 WHERE line = 9",
        "DELETE FROM log WHERE line = 4",
        "UPDATE about SET value = '{}' WHERE name = 'settings'",
        "UPDATE about SET value = replace(value, '20', '-20') WHERE name = 'settings'",
    ],
)
def test_damage_is_named(stored, damage):
    with closing(sqlite3.connect(stored)) as database, database:
        database.execute(damage)
    with pytest.raises(InputError, match="is damaged"):
        Tuner.open(stored)


def test_a_failed_write_enters_nothing(stored, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError

    tuner = Tuner.open(stored)
    before = tuner.history
    with monkeypatch.context() as patch:
        patch.setattr(Store, "append", full)
        with pytest.raises(InputError):
            tuner.tell(None, 60, period=5)
    assert tuner.history == before
    assert tuner.observe((3, 3), 3) == 6


def test_processes_take_turns_and_telling_needs_no_numba(path):
    watcher = Tuner(100, (0, 10), path=path)
    script = (
        "import sys, nextbest; tuner = nextbest.Tuner.open(sys.argv[1])\n"
        "for y in range(20): tuner.tell(int(sys.argv[2]), y)\n"
        "assert 'numba' not in sys.modules"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, path, x]) for x in "12"]
    assert [writer.wait(120) for writer in writers] == [0, 0]
    assert [period.id for period in watcher.history] == list(range(1, 41))
    assert sorted((p.input, p.output) for p in watcher.history) == [(x, y) for x in (1, 2) for y in range(20)]


def test_earlier_data_from_a_table():
    rows = [
        {"Dose": 1, "day": 1, "mass": 3.0},
        {"Dose": None, "day": 2, "mass": None},
        {"Dose": 9, "day": 3, "mass": 4},
    ]
    tuner = Tuner(5, {"dose": (0, 5)}, earlier=rows, value="mass")
    assert tuner.settings["earlier"] == [[{"dose": 1}, 3], [{"dose": 9}, 4]]
    with pytest.raises(InputError, match=r"which column.*'day', 'mass'"):
        Tuner(5, {"dose": (0, 5)}, earlier=rows)
