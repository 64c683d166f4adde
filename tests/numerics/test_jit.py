import os
import subprocess
import sys
from typing import NamedTuple

import numba

from nextbest import Study

RUN = """
import numpy, nextbest
truth, noise = numpy.linspace(0, 1, 6), numpy.random.default_rng(0)
def simulate(x, rng):
    print(x, end=" ")
    return truth[x] + noise.normal()
nextbest.select(simulate, 6, budget=60, seed=2)
"""


def python(code, **environment):
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_compiled_and_interpreted_runs_make_the_same_decisions():
    compiled, interpreted = python(RUN), python(RUN, NUMBA_DISABLE_JIT="1")
    assert len(compiled.stdout.split()) == 60
    assert compiled.stdout == interpreted.stdout


def test_only_the_first_run_says_that_it_is_compiling(tmp_path):
    code = "from nextbest.numerics.special import log_add; print(log_add(0.0, 0.0))"
    first, second = (python(code, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert "compiling" in first.stderr
    assert (second.stderr, second.stdout) == ("", "0.6931471805599453\n")


def test_nothing_heavy_loads_before_a_decision():
    loaded = (
        "; import sys; print(*(name in sys.modules for name in ('numpy', 'numba', 'scipy', 'matplotlib', 'pandas')))"
    )
    assert python("import nextbest.cli" + loaded).stdout.split() == ["False"] * 5
    assert (
        python("import nextbest; nextbest.Study(3).observe(0, 1.0)" + loaded).stdout.split() == ["True"] + ["False"] * 4
    )


def test_our_methods_do_not_hide_the_fields_of_other_peoples_tuples():
    class Theirs(NamedTuple):
        score: float
        top: int

    Study(2).ask()
    assert numba.njit(lambda theirs: theirs.score + theirs.top)(Theirs(1.5, 2)) == 3.5
