import copy
import math
import pickle
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import simpy

from nextbest.run.measures import Simulation, attempt


def given_rng(seed):
    return Simulation(lambda alternative, rng: rng)(None, seed)


@pytest.mark.parametrize("seed", [0, 1, 12345, 2**31 - 1])
@pytest.mark.parametrize(
    "use",
    [
        lambda rng: rng.normal(size=5).tolist(),
        lambda rng: [child.random() for child in rng.spawn(2) + rng.spawn(1)[0].spawn(2)],
        lambda rng: rng.bit_generator.jumped().state,
        lambda rng: rng.bit_generator.seed_seq.state,
        lambda rng: rng.bit_generator.seed_seq.generate_state(3).tolist(),
        lambda rng: (rng.spawn(1)[0].random(), pickle.loads(pickle.dumps(rng)).spawn(1)[0].random()),
        lambda rng: (rng.random(), copy.deepcopy(rng).random()),
        type,
    ],
)
def test_rng_is_default_rng_every_time(seed, use):
    assert use(given_rng(seed)) == use(given_rng(seed)) == use(np.random.default_rng(seed))


def test_a_kept_rng_is_not_disturbed_by_later_trials():
    kept = given_rng(1)
    given_rng(1).random(10)
    assert kept.random() == np.random.default_rng(1).random()


@pytest.mark.parametrize(
    "one", [1, 1.0, True, np.True_, np.float32(1), np.int8(1), np.array(1.0), Decimal(1), Fraction(1)]
)
def test_numbers_become_floats(one):
    value, reason = attempt(lambda alternative, seed: one, None, 0)
    assert (type(value), value, reason) == (float, 1.0, None)


@pytest.mark.parametrize(
    "returned",
    [
        None,
        math.nan,
        -math.inf,
        "3.5",
        b"3",
        np.str_("3"),
        [1.0],
        np.ones(1),
        np.ones((9, 9)),
        1j,
        np.complex128(1),
        np.ma.masked,
    ],
)
def test_anything_else_fails_in_one_line(returned):
    value, reason = attempt(lambda alternative, seed: returned, None, 0)
    assert math.isnan(value)
    assert reason.startswith("returned ")
    assert "\n" not in reason


def test_an_exception_names_the_users_line_even_inside_a_library():
    def measure(alternative, seed):
        return Fraction(1, 0)

    line = measure.__code__.co_firstlineno + 1
    assert attempt(measure, None, 0)[1] == f"ZeroDivisionError: Fraction(1, 0) (test_measures.py, line {line})"


def test_an_exception_in_a_simpy_process_names_its_own_line():
    def process(clock):
        yield clock.timeout(1 / 0)

    def measure(alternative, seed):
        clock = simpy.Environment()
        clock.process(process(clock))
        clock.run()

    assert attempt(measure, None, 0)[1].endswith(f"line {process.__code__.co_firstlineno + 1})")


def test_exit_is_a_failure_and_a_long_message_is_cut():
    reason = attempt(lambda alternative, seed: sys.exit("no\nbeds " * 1000), None, 0)[1]
    assert reason.startswith("SystemExit: no beds")
    assert len(reason) < 500


def test_ctrl_c_passes_through():
    def measure(alternative, seed):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        attempt(measure, None, 0)


def test_importing_is_light():
    code = "import sys, nextbest.run.workers; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numba", "pandas", "scipy", "dask", "distributed"}.isdisjoint(loaded)
