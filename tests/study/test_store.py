"""The study file: durable, shared between processes, and plain about what is wrong with it."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from nextbest import InputError, Prior, Study, Top
from nextbest.study import snapshot
from nextbest.study.store import Event, Store

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture
def path(tmp_path):
    study = Study(["a", "b", "c"], seed=1, path=tmp_path / "lab.db")
    study.observe("a", 1.0), study.observe("b", 2.0)
    return tmp_path / "lab.db"


def python(code, *arguments):
    command = [sys.executable, "-c", f"import sys\nfrom nextbest import Study\n{code}", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def execute(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(statement).fetchall()


@contextmanager
def disk_full_at(size):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@posix_only
def test_every_result_that_was_acknowledged_survives_kill_9(path):
    code = "s = Study.open(sys.argv[1])\nwhile True: print(s.observe('c', len(s.trials())).id, flush=True)"
    for wanted in (1, 7, 30):
        with python(code, path) as process:
            acknowledged = [process.stdout.readline().strip() for _ in range(wanted)]
            process.kill()
            acknowledged += process.stdout.read().split()
        trials = Study.open(path).trials()
        assert set(acknowledged) <= {trial.id for trial in trials}
        assert [trial.value for trial in trials[2:]] == list(range(2, len(trials)))
    assert execute(path, "PRAGMA integrity_check") == [("ok",)]


_DIES_WRITING = """
import os
from nextbest.study.store import Event, Store
def die(store, events, append=Store.append):
    append(store, [Event("observe", 2, 0, 1, 1.0, note="x" * 5000)] * 1000)  # enough to reach the file
    os.kill(os.getpid(), 9)
Store.append = die
"""


@posix_only
def test_a_half_written_change_is_rolled_back(path):
    size = path.stat().st_size
    with python(_DIES_WRITING + "Study.open(sys.argv[1]).observe('a', 1.0)", path) as process:
        assert process.wait() == -signal.SIGKILL
    assert path.stat().st_size > size
    assert [trial.value for trial in Study.open(path).trials()] == [1.0, 2.0]


@posix_only
def test_a_half_made_study_is_made_again(tmp_path):
    with python(_DIES_WRITING + "Study(3, path=sys.argv[1])", tmp_path / "lab.db") as process:
        assert process.wait() == -signal.SIGKILL
    assert Study(3, path=tmp_path / "lab.db").observe(2, 1.0).id == "T1"


@posix_only
@pytest.mark.parametrize("room", [0, 30_000])
def test_a_full_disk_enters_nothing_and_the_study_carries_on(path, room):
    study, plate = Study.open(path), path.with_name("plate.csv")
    plate.write_text("id,result\n" + "".join(f"c,{value}\n" for value in range(2000)))
    expected = study.ask(1, preview=True)
    with disk_full_at(room), pytest.raises(InputError, match=r"Nothing was changed.*disk has room"):
        study.tell_sheet(plate)
    assert len(study.trials()) == len(Study.open(path).trials()) == 2
    assert study.ask(1) == expected
    assert len(study.tell_sheet(plate).new) == 2000


@posix_only
def test_a_full_disk_leaves_no_study_or_plate_behind(path):
    study = Study.open(path)
    study.scores()
    with disk_full_at(2000):
        with pytest.raises(InputError, match="disk has room"):
            Study(3, path=path.with_name("other.db"))
        with pytest.raises(InputError, match="disk has room"):
            study.ask(2, out=path.with_name("plate.csv"))
    assert (list(path.parent.iterdir()), study.pending()) == ([path], [])


def test_processes_create_ask_and_tell_at_once(tmp_path):
    code = """
s = Study(30, noise_sd=0, path=sys.argv[1])
for _ in range(10):
    for trial in s.ask(int(sys.argv[2])):
        s.tell(trial, trial.alternative)
        print(trial.id)
"""
    Study(2).scores()  # compiles once, for all of them
    processes = [python(code, tmp_path / "lab.db", n) for n in (1, 2)]
    told = [name for process in processes for name in process.communicate()[0].split()]
    trials = Study.open(tmp_path / "lab.db").trials()
    assert sorted(told) == sorted(trial.id for trial in trials)
    assert sorted(trial.value for trial in trials) == list(range(30))


@pytest.mark.parametrize("content", [b"id,result\n1,2\n" * 50, b"x", None])
def test_a_foreign_file_is_refused_and_untouched(tmp_path, content):
    path = tmp_path / "other.db"
    path.write_bytes(content) if content else execute(path, "CREATE TABLE log (x)")
    before = path.read_bytes()
    for attempt in (Study.open, lambda path: Study(3, path=path)):
        with pytest.raises(InputError, match="not a nextbest study file"):
            attempt(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 2", "newer nextbest"),
        ("UPDATE about SET value = 'tuner' WHERE name = 'kind'", "holds a tuner"),
        ("DROP TABLE log", "damaged"),
        ("DELETE FROM log WHERE line = 1", "damaged"),
        ("DELETE FROM about WHERE name = 'problem'", "damaged"),
        ("UPDATE about SET value = '{' WHERE name = 'problem'", "damaged"),
        ("UPDATE about SET value = '[]' WHERE name = 'alternatives'", "damaged"),
        ("UPDATE log SET kind = 'shout'", "damaged"),
        ("UPDATE log SET kind = CAST(x'ff' AS TEXT)", "damaged"),
        ("UPDATE log SET alternative = 3", "damaged"),
        ("UPDATE log SET trial = 0", "damaged"),
        ("UPDATE log SET value = 'four'", "damaged"),
        ("UPDATE log SET value = NULL", "damaged"),
    ],
)
def test_a_changed_file_gets_a_plain_message(path, statement, message):
    execute(path, statement)
    with pytest.raises(InputError, match=message):
        Study.open(path).trials()


@pytest.mark.parametrize("kept", [50, 4096, 9000, -4096, -100])
def test_a_truncated_file_is_never_read_as_a_shorter_study(path, kept):
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match=r"damaged|not a nextbest study"):
        Study.open(path)


def test_a_missing_or_closed_file_is_named(path):
    with pytest.raises(InputError, match="no study file"):
        Study.open(path.with_name("absent.db"))
    with pytest.raises(InputError, match="cannot be created"):
        Study(3, path=path.parent / "absent" / "lab.db")
    with Study.open(path) as study:
        pass
    with pytest.raises(InputError, match="closed"):
        study.observe("a", 1.0)
    assert list(path.parent.iterdir()) == [path]


def test_what_a_file_cannot_hold_is_refused_before_it_is_made(tmp_path):
    with pytest.raises(InputError, match="cannot be kept"):
        Study([object(), object()], path=tmp_path / "lab.db")
    assert not list(tmp_path.iterdir())


def test_the_log_has_a_limit(path, monkeypatch):
    monkeypatch.setattr("nextbest.study.store.MOST_LINES", 2)
    with pytest.raises(InputError, match="more than 2 lines"):
        Study.open(path).observe("a", 1.0)


def test_a_store_holds_other_things_than_studies(tmp_path):
    Store.create(tmp_path / "t.db", {"kind": "tuner"}, [Event("period", value=1.5)])
    store = Store.open(tmp_path / "t.db")
    assert (store.about("kind"), store.new_events(), store.new_events()) == ("tuner", [Event("period", value=1.5)], [])


@pytest.fixture
def format_1(tmp_path):
    return shutil.copy(Path(__file__).with_name("format-1.db"), tmp_path)


def test_a_file_of_format_1_still_reads_the_same(format_1):
    study = Study.open(format_1)
    trials, problem = study.trials(), study.campaign.problem
    assert [(t.id, t.alternative_id, t.seed, t.replicate, t.status, t.value, t.standard_error) for t in trials] == [
        ("T1", "007", 529477781, False, "done", 1.25, None),
        ("T2", "7", 529477781, False, "done", 2.5, None),
        ("T3", "Café", 529477781, False, "done", 0.75, None),
        ("T4", "007", 806389452, True, "done", 1.5, None),
        ("T5", "7", 806389452, True, "done", -0.5, 0.25),
        ("T6", "Café", 806389452, True, "failed", None, None),
        ("T7", "007", 208192804, True, "cancelled", None, None),
        ("T8", "7", 208192804, True, "pending", None, None),
        ("T9", "007", 926615631, True, "pending", None, None),
        ("T10", "7", 926615631, True, "retracted", None, None),
        ("T11", "β-2", 529477781, False, "done", 3.5, None),
    ]
    assert (trials[4].reason, trials[5].error) == ("replicate: could still be chosen", "vial broke")
    assert study.campaign.ledger.arrived == {8: (0.125, None)}
    assert (problem.minimize, problem.goal, problem.tolerance, problem.seed) == (True, Top(2), 0.25, 42)
    assert (problem.noise_sd, vars(problem.prior)) == (1, vars(Prior("guess", 2)))
    standings = study.export(what="standings")
    assert list(zip(*(standings[name] for name in ("id", "solvent", "guess", "excluded")), strict=True)) == [
        ("007", "water", 1.5, False),
        ("7", "ether", 2, False),
        ("Café", "water", 0.5, False),
        ("β-2", "DMSO", 3, False),
        ("old", "ether", 4, True),
    ]
    assert " ".join(study.export(what="log")["event"]) == (
        "import import import ask ask ask ask ask ask tell correct tell fail cancel tell retract arrive "
        "observe retract add observe exclude exclude include"
    )
    assert [trial.id for trial in study.ask(2)] == ["T12", "T13"]


def test_a_snapshot_is_the_log_added_up_and_can_be_lost(format_1, monkeypatch):
    monkeypatch.setattr("nextbest.study.campaign._SNAPSHOT_AFTER", 5)
    study = Study.open(format_1)
    study.observe("007", 1.0), study.observe("007", 2.0)
    ((line, _, state),) = execute(format_1, "SELECT * FROM snapshot")
    assert line == study.campaign.store.lines_read - 1
    assert snapshot.dump(snapshot.load(state)) == state
    assert snapshot.load(b"[0" + state[state.index(b",") :]) is None
    expected = study.trials(), study.ask(3, preview=True)
    for statement in ("SELECT 1", "UPDATE snapshot SET line = 3", "DELETE FROM snapshot"):
        execute(format_1, statement)
        reopened = Study.open(format_1)
        assert (reopened.trials(), reopened.ask(3, preview=True)) == expected
