"""What `--check` says about the cost of episodes."""

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from marketzoo.cli.terminal import print_table, say
from marketzoo.forecast import Forecast, Range
from marketzoo.runner import Budget

TITLE = "Forecast for what is left to do: the middle estimate, and from low to high."
METHOD = (
    "The middle is a model that makes the script's calls, one in each reply, without reasoning. "
    "One that looks things up and reasons is nearer the high end."
)
JUDGES_METHOD = "The middle is a judge that does not reason. One that does is nearer the high end."


def show_forecast(found: Forecast, budget: Budget, as_json: bool = False, method: str = METHOD) -> None:
    if as_json:
        print(json.dumps(asdict(found)))
    if as_json or not found.models:
        return
    ranges = found.models | ({"in all": found.total} if len(found.models) > 1 else {})
    rows = [
        [name, *(_spread(each, count, _count) for count in ("requests", "input", "output")), _cost(each)]
        for name, each in ranges.items()
    ]
    print_table(TITLE, ["model", "requests", "input tokens", "output tokens", "cost"], rows)
    say(method)
    if (plain := found.total["plain"]) != found.total["middle"]:
        cost = "" if plain.cost is None else f", for {_dollars(plain.cost)}"
        say(
            "The middle takes the briefing's advice on saving tokens. Without that, it would make "
            f"{_count(plain.requests)} requests, read {_count(plain.input)} tokens and write "
            f"{_count(plain.output)}{cost}."
        )
    high = found.total["high"].cost
    if high is None:
        say("For a model whose price is unknown, give the options price_input and price_output.")
    elif high:
        if found.total["high"].uncached_cost != high:
            say(f"If nothing is cached, the cost is {_cost(found.total, 'uncached_cost')}.")
        if budget.limit is None:
            say("There is no cost limit. --max-cost sets one.")
        elif (left := max(budget.limit - budget.spent, 0)) < high:
            say(f"The cost limit leaves {_dollars(left)}, so the run may stop early. It can be resumed.")


def show_judges_forecast(found: Forecast, budget: Budget, as_json: bool) -> None:
    show_forecast(found, budget, as_json, JUDGES_METHOD)


def _cost(estimates: Range, kind: str = "cost") -> str:
    return "unknown" if estimates["high"].cost is None else _spread(estimates, kind, _dollars)


def _spread(estimates: Range, kind: str, spelt: Callable[[Any], str]) -> str:
    low, middle, high = (spelt(getattr(estimates[name], kind)) for name in ("low", "middle", "high"))
    return middle if low == high else f"{middle} ({low} to {high})"


def _count(number: int) -> str:
    """Two figures are as many as a forecast has."""
    rounded = float(f"{number:.2g}")
    return f"{rounded / 1e6:,g}M" if rounded >= 1e6 else f"{rounded:,.0f}"


def _dollars(cost: float) -> str:
    return f"${cost:,.0f}" if cost >= 10 else f"${cost:.2f}"
