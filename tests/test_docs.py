"""The code that the manual shows must run."""

import doctest
import re
import runpy
from pathlib import Path

import pytest

from nextbest.run import select
from nextbest.study import study

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("README.md", "Choose 1"),
        ("docs/simulation.md", "reached"),
        ("docs/reference.md", ""),
        ("docs/features.md", "{'speed': 34, 'feed': 7, 'tool': 'carbide'}"),
        ("docs/routes.md", "Choose the route"),
        ("docs/decisions.md", "Choose medium"),
        ("docs/convergence.md", "0.00919799"),
    ],
)
def test_self_contained_examples_run(page, printed, capsys, request):
    if page in ("docs/decisions.md", "docs/convergence.md"):  # nothing else compiles what they use
        request.getfixturevalue("interpreted")
    blocks = re.findall(r"```python\n(import nextbest\n.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    names = {}
    for block in blocks:
        exec(block, names)
    output = capsys.readouterr().out
    assert output
    assert printed in output


def test_the_emergency_room_example_reaches_its_guarantee():
    assert runpy.run_path(ROOT / "examples/emergency_room.py")["result"].guarantee_reached


def test_the_reaction_example_finds_nearly_the_best_yield():
    assert runpy.run_path(ROOT / "examples/screen_reactions.py")["result"].estimate > 75  # of 95; 1% reach 75


@pytest.mark.parametrize("module", [select, study])
def test_docstring_examples_hold(module):
    failed, attempted = doctest.testmod(module)
    assert attempted
    assert not failed


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
