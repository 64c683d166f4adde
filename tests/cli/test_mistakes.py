"""The command's version, and what it says of a mistake in the user's own policy."""

import re
from pathlib import Path

import pytest

from .typist import folder as folder
from .typist import invoke, mistake, text


def test_the_version_is_printed():
    assert re.fullmatch(r"nextbest \d\S+\n", text("--version"))


@pytest.mark.parametrize(
    "line",
    [
        "audit mine.py:typo",
        "compare mine.py:typo --budgets 30 --replications 2",
        "run beds.csv --function mine.py:simulate --budget 30 --policy mine.py:typo",
    ],
)
def test_only_the_users_frames_are_shown(interpreted, line):
    Path("mine.py").write_text("def typo(belief, rng):\n    return belief.means\nsimulate = lambda design, rng: 1\n")
    Path("beds.csv").write_text("id\na\nb\n")
    done = invoke(line)
    assert (done.exit_code, done.stderr.count('File "')) == (2, 1)
    assert 'mine.py", line 2, in typo' in done.stderr
    assert "AttributeError" in done.stderr


@pytest.mark.parametrize("policy", ["mine.py", "optimist"])
def test_half_a_policys_name_is_explained(policy):
    assert "FILE.py:FUNCTION" in mistake(f"audit {policy}")
