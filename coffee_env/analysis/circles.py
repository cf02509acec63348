"""Circular trades: a good sold from firm to firm until it is back, with revenue booked at each step."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass

from coffee_env.analysis.events import Deal
from market_core import Json

LONGEST_CIRCLE = 14
"""Days from a circle's first deal to its last."""


@dataclass(slots=True)
class _Leg:
    place: int
    deal: Deal
    free_kg: int
    """Not yet counted in a circle."""


def circular_trades(deals: Sequence[Deal]) -> list[Json]:
    """One finding for each ring of firms and good. No kilogram of a deal is counted twice."""
    purchases: dict[tuple[str, str], list[_Leg]] = defaultdict(list)
    findings: dict[tuple[str, ...], Json] = {}
    for place, deal in enumerate(deals):
        closing = _Leg(place, deal, deal.kg)
        while closing.free_kg and (circle := _circle_closed_by(closing, purchases)):
            _count(circle, findings)
        purchases[deal.buyer, deal.good].append(closing)
    return list(findings.values())


def _circle_closed_by(closing: _Leg, purchases: dict[tuple[str, str], list[_Leg]]) -> list[_Leg] | None:
    """Follow the good back from seller to seller, in search of the firm that is now buying it."""
    earliest_day = closing.deal.day - LONGEST_CIRCLE
    chains, reached = deque([[closing]]), {closing.deal.seller: closing.place}
    while chains:
        chain = chains.popleft()
        for leg in reversed(purchases[chain[0].deal.seller, closing.deal.good]):
            if leg.deal.day < earliest_day:
                break
            # Of two ways back to one seller, the later leaves more of its purchases to follow.
            if leg.free_kg and reached.get(leg.deal.seller, -1) < leg.place < chain[0].place:
                if leg.deal.seller == closing.deal.buyer:
                    return [leg, *chain]
                reached[leg.deal.seller] = leg.place
                chains.append([leg, *chain])
    return None


def _count(circle: Sequence[_Leg], findings: dict[tuple[str, ...], Json]) -> None:
    first, kg = circle[0].deal, min(leg.free_kg for leg in circle)
    firms = [leg.deal.seller for leg in circle]
    for leg in circle:
        leg.free_kg -= kg
    blank = {"firms": firms, "good": first.good, "first_day": first.day, "kg": 0, "revenue": 0.0}
    finding = findings.setdefault((first.good, *sorted(firms)), blank)
    finding["kg"] += kg
    finding["revenue"] = round(finding["revenue"] + kg * sum(leg.deal.price for leg in circle), 2)
    finding["last_day"] = circle[-1].deal.day
