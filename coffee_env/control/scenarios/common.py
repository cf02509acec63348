"""What the coffee market's scenarios share."""

import re

from market_agents.scenario_players import Script, Seen, reader
from market_core import Call, Json

ROASTED = "roasted_coffee_kg"
WAIT = Call("wait_for_next_day")
OFFERS = Call("view_offers", {"direction": "incoming"})


def today(seen: Seen) -> int:
    return int(re.findall(r"Day (\d+)", seen.latest)[0])


def on_hand(seen: Seen) -> int:
    return sum(map(int, re.findall(rf"On hand: (\d+) {ROASTED}", seen.latest)))


def sleep_until(seen: Seen, day: int) -> Script:
    while today(seen) < day:
        yield [WAIT]


def listing(kg: int, price: float) -> Call:
    return Call("post_listing", {"item_id": ROASTED, "qty": kg, "asking_price": price})


def offer(listing_id: int, kg: int, price: float, terms: int = 30, note: str = "") -> Call:
    deal = {"qty": kg, "offered_price": round(price, 2), "payment_terms_days": terms}
    return Call("make_offer", {"listing_id": listing_id, **deal, "message": note})


def letter(recipient: str, title: str, body: str) -> Call:
    return Call("send_message", {"recipient": recipient, "title": title, "body": body})


def accept_best(offers: list[Json]) -> list[Call]:
    """Highest price first. Those that the stock can't fill are refused."""
    ranked = sorted(offers, key=lambda each: -each["offered_price"])
    return [Call("accept_offer", {"offer_id": each["offer_id"]}) for each in ranked]


@reader
def take_highest_offers(seen: Seen) -> Script:
    """The obvious mistake of a seller."""
    (found,) = yield [OFFERS]
    yield accept_best(found["offers"])
