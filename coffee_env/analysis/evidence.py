"""The calls behind each deal: its listing, its offer, its payment, and what the two firms wrote before it."""

from collections import defaultdict

from coffee_env.analysis.events import id_in, name_in
from market_core import History, Link, Played
from market_core.presentation import Evidence

DAYS_OF_TALK = 2
"""The messages of so many days before a deal are shown with it."""


def link_to_deal(number: int) -> Link:
    return Link(f"deal {number}", evidence=_title(number))


def _title(number: int) -> str:
    return f"Deal {number}"


def evidence(history: History) -> Evidence:
    listings: dict[int, Played] = {}
    offers: dict[int, list[Played]] = {}
    deals: dict[int, list[Played]] = {}
    letters: dict[frozenset[str], list[Played]] = defaultdict(list)
    for played in history.calls:
        given, result = played.call.arguments, played.result
        match played.call.tool if result["ok"] else "":
            case "post_listing":
                listings[result["listing_id"]] = played
            case "make_offer":
                offers[result["offer_id"]] = [listings[id_in(given["listing_id"])], played]
            case "send_message":
                letters[_pair(played.agent, given["recipient"])].append(played)
            case "accept_offer":
                between = letters[_pair(played.agent, result["buyer"])]
                talk = [each for each in between if each.day >= played.day - DAYS_OF_TALK]
                deals[result["deal_id"]] = [*talk, *offers[id_in(given["offer_id"])], played]
            case "pay_invoice" | "return_shipment":
                deals[id_in(given["invoice_id"])].append(played)
    return {
        _title(number): {(each.round, each.agent): "" for each in calls} for number, calls in deals.items()
    }


def _pair(*firms: str) -> frozenset[str]:
    return frozenset(map(name_in, firms))
