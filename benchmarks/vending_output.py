"""The characters that a model must write to play vending as `heuristic` does, item by item and in short."""

import json

from market_agents.llm.schemas import compact_json
from market_core.loop import Loop
from vending_env import SPEC
from vending_env.control.planners import Script
from vending_env.control.short_forms import ShortForms


def measure(player, seed=0, **settings):
    """It counts the characters of the calls' names and arguments."""
    market, written = SPEC.build(**settings), 0
    Loop(market, {SPEC.seat: player}, seed)
    while market.awake():
        call = player.act(market.turn(SPEC.seat, player.reads))
        written += len(call.tool) + len(compact_json(call.arguments))
        market.play({SPEC.seat: call})
    scores = market.scores()[SPEC.seat]
    return {"characters": written, "net_assets": scores["net_assets"], "failures": scores["failures"]}


if __name__ == "__main__":
    for seed in range(3):
        long, short = measure(Script(), seed), measure(ShortForms(), seed)
        print(json.dumps({"seed": seed, "long": long, "short": short}))
