"""The slow steps. Their outcomes are kept in the working folder, which is named after the code."""

import io
import json
import pickle
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, TypeVar

from market_core import fingerprint
from marketzoo.cli import build_app
from marketzoo.training.constant_plan import ConstantPlan, best_constant_plan
from marketzoo.training.recipe import Recipe
from marketzoo.training.search import Episode, Oracle

T = TypeVar("T")


def kept(key: object, measure: Callable[[], T]) -> T:
    file = Path(f"{fingerprint(repr(key).encode())}.pickle")
    if not file.exists():
        (unfinished := file.with_suffix(".part")).write_bytes(pickle.dumps(measure()))
        unfinished.replace(file)
    outcome: T = pickle.loads(file.read_bytes())
    return outcome


def marketzoo(command: str, *arguments: object) -> Any:
    """What it prints with `--json`."""
    words = [command, *map(str, arguments), "--json"]

    def run() -> Any:
        print("marketzoo", *words, flush=True)
        with redirect_stdout(io.StringIO()) as printed:
            build_app([command])(words, standalone_mode=False)
        return json.loads(printed.getvalue())

    return kept(words, run)


def flags(flag: str, values: Mapping[str, object]) -> list[str]:
    return [word for name, value in values.items() for word in (flag, f"{name}={json.dumps(value)}")]


def trained(market: str, *arguments: object) -> Path:
    file = Path(f"{market}-{fingerprint(repr(arguments).encode())}.zip")
    marketzoo("train", market, *arguments, "--eval-seeds", 0, "--out", file)
    return file


def constant_plan(recipe: Recipe) -> ConstantPlan:
    return kept(["constant plan", recipe], lambda: best_constant_plan(recipe))


def searched(recipe: Recipe, seeds: range, **effort: Any) -> list[Episode]:
    return kept(["search", recipe, seeds, effort], lambda: list(map(Oracle(recipe, **effort).play, seeds)))
