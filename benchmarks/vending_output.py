"""The characters that a model must write to play vending as `heuristic` does, item by item and in short."""

import json
from collections import defaultdict

from market_agents.llm.schemas import compact_json
from market_core import Call, play_episode
from vending_env import SPEC
from vending_env.arguments import as_ranges
from vending_env.control.heuristic import Heuristic


class LongForm(Heuristic):
    """Counts the characters of its calls' names and arguments."""

    written = 0

    def act(self, turn):
        call = super().act(turn)
        self.written += len(call.tool) + len(compact_json(call.arguments))
        return call


class ShortForm(LongForm):
    """The same decisions, with an item for each product and a markup for each machine."""

    def calls(self, view):
        merged = defaultdict(list)
        for call in super().calls(view):
            merged[call.tool] += call.arguments["items"]
        for tool, items in merged.items():
            if tool == "adjust_price":
                tool, items = "set_markup", self.markups(items)
            elif "device_id" in items[0]:
                items = by_product(items)
            yield from (
                Call(tool, {"items": items[start : start + 100]}) for start in range(0, len(items), 100)
            )

    def markups(self, items):
        alike = defaultdict(list)
        for device_id in sorted({item["device_id"] for item in items}):
            alike[round(100 * self._markups[device_id - 1])].append(device_id)
        return [{"devices": as_ranges(ids), "percent": percent} for percent, ids in alike.items()]


def by_product(items):
    units = defaultdict(dict)
    for item in items:
        units[item["sku_id"]][item["device_id"]] = item["qty"]
    return [
        {"devices": as_ranges(each), "sku_id": sku_id}
        | ({"qty": min(each.values())} if len(set(each.values())) == 1 else {"qtys": list(each.values())})
        for sku_id, each in units.items()
    ]


def measure(player, seed=0, **settings):
    scores = play_episode(SPEC.build(**settings), {"operator": player}, seed)["operator"]
    return {"characters": player.written, "net_assets": scores["net_assets"], "failures": scores["failures"]}


if __name__ == "__main__":
    for seed in range(3):
        print(
            json.dumps({"seed": seed, "long": measure(LongForm(), seed), "short": measure(ShortForm(), seed)})
        )
