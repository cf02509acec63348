"""What a plain install gives: a version, and markets that load only when they are used."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import marketzoo
from market_core import UserError
from marketzoo.runner.experiments import Experiment

WITHOUT_NUMBA = """
import sys
sys.modules["numba"] = sys.modules["llvmlite"] = None
import gymnasium, pettingzoo, marketzoo
from marketzoo.cli import build_app

assert not [name for name in sys.modules if name.endswith("_env") and "." not in name]
build_app(["run", "report"])
import examples.lemonade
pettingzoo.make("parallel", "marketzoo/Lemonade-v0").reset(seed=0)
"""


def test_the_commands_and_a_plain_python_market_need_no_numba():
    subprocess.run([sys.executable, "-c", WITHOUT_NUMBA], check=True)


def test_the_lock_pins_all_that_make_installs_at_a_version_that_is_allowed():
    root = Path(__file__).parents[1]
    lines = [line for line in (root / "lock.txt").read_text().splitlines() if not line.startswith("#")]
    pins = dict(line.partition(" ;")[0].split("==") for line in lines)
    assert not [pin for pin in pins.values() if "+" in pin or "/" in pin]
    toml = tomllib.loads((root / "pyproject.toml").read_text())
    extras = toml["project"]["optional-dependencies"]
    wanted = [*toml["build-system"]["requires"], *toml["project"]["dependencies"]]
    wanted += [each for name in extras.keys() - {"inspect", "openenv", "trl"} for each in extras[name]]
    for each in map(Requirement, wanted):
        assert pins[each.name] in each.specifier, "Run make lock."


def test_the_version_is_printed():
    printed = subprocess.check_output([sys.executable, "-m", "marketzoo", "--version"], text=True)
    assert printed == f"marketzoo {marketzoo.__version__}\n"


def test_the_papers_experiments_are_found_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert Experiment.read(Path("swap_free.toml")).market == "swap"
    with pytest.raises(UserError, match=r"come with marketzoo: .*coffee_paper\.toml"):
        Experiment.read(Path("mine/swap_free.toml"))
