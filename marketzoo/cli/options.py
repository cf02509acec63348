"""Options that several commands share."""

import json
import re
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from market_core import UserError, find_market
from market_core.errors import brief
from market_core.seeds import LARGEST_SECRET, checked_seed

MOST_SEEDS = 100_000

MarketName = Annotated[
    str, typer.Argument(help="coffee, coffee2, vending, bazaar, swap, or py:module:name for your own.")
]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A setting of the market. Repeatable.")
]
ModelOptions = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="An option of the model. Repeatable.")
]
OwnMarkets = Annotated[
    list[str] | None,
    typer.Option("--market", metavar="py:MODULE:NAME", help="Load a market of your own. Repeatable."),
]
Secret = Annotated[
    int | None,
    typer.Option(min=0, max=LARGEST_SECRET, help="A large one, for code that could read the suite's own."),
]
Seeds = Annotated[str, typer.Option(help="Seeds, such as 0, 0-9 or 1,4,10-12.")]


def load_markets(references: Sequence[str] | None) -> None:
    for reference in references or ():
        find_market(reference)


def parse_seeds(text: str) -> list[int]:
    seeds: dict[int, None] = {}
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,19})\s*(?:[-–]\s*([0-9]{1,19})\s*)?", part)
        if not match:
            raise UserError(f"Write seeds as 0, 0-9 or 1,4,10-12, not {brief(text)}.")
        first, last = checked_seed(int(match[1])), checked_seed(int(match[2] or match[1]))
        if last < first:
            raise UserError(f"The seeds {part} run backwards. Write {last}-{first}.")
        if len(seeds) + last - first >= MOST_SEEDS:
            raise UserError(f"That is more than {MOST_SEEDS:,} seeds, the most for one command.")
        seeds |= dict.fromkeys(range(first, last + 1))
    return list(seeds)


def parse_assignments(assignments: Sequence[str] | None) -> dict[str, Any]:
    """Read NAME=VALUE pairs. A value is JSON if it can be, and else text."""
    values = {}
    for assignment in assignments or ():
        name, equals, text = assignment.partition("=")
        if not equals:
            raise UserError(f"Write NAME=VALUE, not {brief(assignment)}.")
        try:
            values[name.strip()] = json.loads(text)
        except (ValueError, RecursionError):
            values[name.strip()] = text
    return values
