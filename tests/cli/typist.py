"""Types commands in a folder that holds a chemist's sheet."""

import json
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from nextbest.cli import app

SHEET = """Solvent screen, May
Compound;Solvent;Temp;Base, eq;Area;Yield
007;Water;20,5;1;1200;46%
007;Water;20,5;1;1180;44%
7;Ether;40;2;;#DIV/0!
Café;Ether;20;1;900;51%
-1;Water;40;2;;
2,4-D;DMSO;60;3;;
"""
NEW = "new lab.db sheet.csv --id compound --value yield --seed 1"


def invoke(line):
    return CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)


def text(line):
    result = invoke(line)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def document(line):
    return json.loads(text(f"{line} --json"))


def mistake(line):
    result = invoke(line)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    return result.stderr


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sheet.csv").write_text(SHEET, encoding="utf-8")
