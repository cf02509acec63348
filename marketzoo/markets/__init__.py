"""What serves one market alone. Nothing else in `marketzoo` imports a market.

Each folder may hold `NAME_command.py`, whose function NAME is a command; `demo.py`, with its `SHOWCASE`;
`judging.py`, which `marketzoo/judging.py` describes; and `verdicts.py`, whose `shown` gives the judge's
findings as the report's tables and evidence.
"""

import importlib
from pathlib import Path
from typing import Any


def command_modules() -> dict[str, str]:
    return {
        path.stem.removesuffix("_command"): f"{__name__}.{path.parent.name}.{path.stem}"
        for path in sorted(Path(__file__).parent.glob("*/*_command.py"))
    }


def markets_with(module: str) -> list[str]:
    return sorted(path.parent.name for path in Path(__file__).parent.glob(f"*/{module}.py"))


def part_of(market: str, module: str, name: str) -> Any:
    """A name from one of the market's modules here, or None if it has no such module."""
    if not (Path(__file__).parent / market / f"{module}.py").is_file():
        return None
    return getattr(importlib.import_module(f"{__name__}.{market}.{module}"), name)
