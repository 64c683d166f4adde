import pickle
import shutil
import subprocess
import sys

import pytest

from nextbest.errors import InputError
from nextbest.run.measures import Simulation, load_function
from nextbest.run.workers import open_workers

WARD = """
from __future__ import annotations
import dataclasses, threading
import ward_rates

UNPICKLABLE = threading.Lock()

@dataclasses.dataclass
class Ward:
    beds: int

def simulate(beds, rng):
    with UNPICKLABLE:
        return Ward(beds).beds * ward_rates.RATE
"""


def write_model(folder, name="ward.py", rate=2):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(WARD)
    (folder / "ward_rates.py").write_text(f"RATE = {rate}")


@pytest.mark.parametrize("name", ["ward.py", "my ward.py", "random.py"])
def test_a_file_and_its_siblings_load_here_and_in_workers(folder, name):
    write_model(folder / "model", name)
    simulate = load_function(f"model/{name}:simulate")
    assert simulate(3, None) == 6
    assert hasattr(sys.modules["random"], "shuffle")
    with open_workers(Simulation(simulate)) as workers:
        assert workers.submit(4, 0).result() == (8, None)


def test_a_module_loads_from_the_working_folder(folder):
    write_model(folder)
    assert load_function("ward:simulate")(3, None) == 6
    assert load_function("os.path:basename")("a/b") == "b"


def test_models_with_the_same_file_names_stay_apart(folder):
    write_model(folder / "old", rate=2)
    write_model(folder / "new", rate=5)
    old, new = load_function("old/ward.py:simulate"), load_function("new/ward.py:simulate")
    assert (old(1, None), new(1, None)) == (2, 5)


def test_it_runs_where_the_files_are_absent(folder):
    write_model(folder / "model")
    sent = pickle.dumps(load_function("model/ward.py:simulate"))
    shutil.rmtree(folder / "model")
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer)(3, None))"
    assert int(subprocess.check_output([sys.executable, "-c", code], input=sent)) == 6


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("ward.py", "FILE.py:NAME"),
        ("wrad.py:simulate", "no file 'wrad.py'.*Did you mean 'ward.py'"),
        ("ward.py:simulat", "no function 'simulat'.*Did you mean 'simulate'"),
        ("ward_rates.py:RATE", "of type int"),
        ("no_such_package.ward:simulate", "No module named 'no_such_package'"),
        ("broken.py:simulate", r"ZeroDivisionError.*\(broken.py, line 2\)"),
        ("garbled.py:simulate", "SyntaxError.*garbled.py, line 1"),
        ("script.py:simulate", "__main__"),
    ],
)
def test_mistakes_are_named(folder, reference, message):
    write_model(folder)
    (folder / "broken.py").write_text("\n1 / 0")
    (folder / "garbled.py").write_text("def simulate(:")
    (folder / "script.py").write_text("raise SystemExit(2)")
    with pytest.raises(InputError, match=message):
        load_function(reference)
