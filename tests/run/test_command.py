import pickle
import sys

import pytest

from nextbest.errors import InputError
from nextbest.run.measures import Command, attempt


def run(code, timeout=None):
    command = Command([sys.executable, "-S", "-c", "import os, sys\n" + code], ["beds"], timeout)
    return attempt(pickle.loads(pickle.dumps(command)), {"beds": "12"}, 7)


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("print('warming up', 3); print({beds} + {seed}); print('  ')", 19),
        ("os.write(1, b'\\xff\\xfe\\r\\n -1.5E-3 \\r\\n')", -0.0015),
        ("print('x' * 10**6); print('y' * 10**6, file=sys.stderr); print(1)", 1),
        ("print(len(sys.stdin.read()))", 0),
    ],
)
def test_the_last_line_is_the_value(code, value):
    assert run(code) == (value, None)


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("print(1); print('no beds', file=sys.stderr); sys.exit(3)", "the command exited with status 3: no beds"),
        ("pass", "the command printed nothing"),
        ("print('cost: 4')", "the command printed 'cost: 4' last, not a number"),
        ("print('1_000')", "the command printed '1_000' last, not a number"),
        ("print('nan')", "the command printed 'nan' last, not a number"),
        ("print('1e999')", "returned inf, not a finite number"),
    ],
)
def test_failures_say_what_happened(code, reason):
    assert run(code)[1] == reason


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
@pytest.mark.parametrize(
    ("ending", "own_session", "reason"),
    [("child.wait()", True, "the command timed out after 2 s"), ("print(1)", False, None)],
)
def test_a_trial_leaves_no_descendant(folder, all_gone, ending, own_session, reason):
    code = f"""import subprocess
child = subprocess.Popen(["sleep", "600"], start_new_session={own_session})
with open("pid", "w") as file: file.write(str(child.pid))
{ending}"""
    assert run(code, timeout=2 if reason else None)[1] == reason
    assert all_gone([(folder / "pid").read_text()])


def test_a_program_named_by_a_cell_is_checked_in_its_trial():
    reason = attempt(Command(["{program}"], ["program"]), {"program": "no-such-program"}, 0)[1]
    assert "'no-such-program' could not start" in reason


@pytest.mark.parametrize(
    ("argv", "timeout", "message"),
    [
        ([], None, "empty"),
        (["no-such-program"], None, "'no-such-program'.*spelling"),
        (["python ward.py"], None, "No shell"),
        (["python ward.py --beds {beds}"], None, "No shell"),
        (["ward.py"], None, "python ward.py"),
        ([sys.executable], 0, "timeout is 0"),
    ],
)
def test_mistakes_are_refused_at_once(folder, argv, timeout, message):
    (folder / "ward.py").touch()
    with pytest.raises(InputError, match=message):
        Command(argv, ["beds"], timeout)
