"""The examples for other trainers. `make trainers` runs them all at full length."""

import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples" / "trainers"


@pytest.mark.parametrize(("name", "steps"), [("supersuit_sb3", 50_000), ("maskable_ppo", 300_000)])
def test_it_trains_and_improves(name, steps, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [name, str(steps)])
    runpy.run_path(str(EXAMPLES / f"{name}.py"))
    before, after = (float(line.split()[1]) for line in capsys.readouterr().out.splitlines())
    assert after > before + 500


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.stem)
def test_it_is_short_and_make_runs_it(example):
    assert len(example.read_text().splitlines()) < 50
    assert f"NEEDS_{example.stem} " in (EXAMPLES.parents[1] / "Makefile").read_text()
