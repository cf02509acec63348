"""What `--check` says about the cost of episodes."""

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from marketzoo.cli.terminal import print_table, say
from marketzoo.forecast import Consumption, Forecast, Range
from marketzoo.runner import Budget

TITLE = "Forecast for what is left to do: the middle estimate, and from low to high."
METHOD = (
    "The middle is a model that makes the script's calls, one in each reply, without reasoning. "
    "One that looks things up and reasons is nearer the high end."
)
JUDGES_METHOD = "The middle is a judge that does not reason. One that does is nearer the high end."


def show_forecast(found: Forecast, budget: Budget, as_json: bool = False, method: str = METHOD) -> None:
    unknown = [name for name, each in found.models.items() if each["high"].cost is None]
    if as_json:
        print(json.dumps(asdict(found) | {"unknown_prices": unknown}))
    elif found.unknown_players:
        say(f"The cost of {', '.join(found.unknown_players)} is unknown: your own code may ask a model.")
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
    if unknown:
        until = "a run with a cost limit is refused" if budget.is_given else "no cost limit covers that"
        say(f"The price is unknown for {', '.join(unknown)}.")
        say(f"Until you give the options price_input and price_output, {until}.")
    known = [each for name, each in found.models.items() if name not in unknown]
    total = {name: sum((each[name] for each in known), Consumption()) for name in found.total}
    if high := total["high"].cost:
        if unknown:
            say(f"The other models cost {_cost(total)}.")
        if total["high"].uncached_cost != high:
            whose = "their" if unknown else "the"
            say(f"If nothing is cached, {whose} cost is {_cost(total, 'uncached_cost')}.")
        if (left := max(budget.limit - budget.spent, 0)) < high:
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
