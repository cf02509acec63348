"""Dollars and tokens, summed over a journal's notes. A sum with an unknown part is unknown."""

from collections.abc import Mapping

from market_core import Json

Costs = dict[str, float | None]
"""Dollars of inference by seat. A seat that is left out spent none."""

TOKENS = ("input", "cached", "output", "reasoning")
TROUBLES = ("faults", "filtered", "repairs", "mistakes")
COUNTS = ("requests", *TOKENS, *TROUBLES)


def plus(first: float | None, second: float | None) -> float | None:
    return None if first is None or second is None else first + second


class Spending:
    def __init__(self) -> None:
        self.costs: Costs = {}
        self.usage: dict[str, Json] = {}

    def add(self, agent: str, note: Json) -> None:
        if "cost" in note:
            self.costs[agent] = plus(self.costs.get(agent, 0.0), note["cost"])
        if "usage" in note:
            total = self.usage.setdefault(agent, dict.fromkeys(COUNTS, 0))
            faults = note.get("faults") or 0
            total["requests"] += 1
            total["faults"] += faults if isinstance(faults, int) else len(faults)
            total["filtered"] += bool(note.get("filtered"))
            is_counted = "repairs" in note
            total["repairs"] = plus(total["repairs"], bool(note["repairs"]) if is_counted else None)
            total["mistakes"] = plus(total["mistakes"], bool(note.get("mistake")) if is_counted else None)
            for kind in TOKENS:
                total[kind] = plus(total[kind], note["usage"].get(kind, 0) if note["usage"] else None)

    def costs_beside(self, reported: Mapping[str, float | None]) -> Costs:
        """The notes' costs, and for a seat with no notes, what its player reports."""
        return {agent: cost for agent, cost in reported.items() if cost != 0} | self.costs
