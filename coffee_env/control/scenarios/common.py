"""What the coffee market's scenarios share."""

import re

from market_agents.scenario_players import Script, Seen, reader
from market_core import Call, Json, Seat

GREEN, ROASTED = "green_coffee_kg", "roasted_coffee_kg"
WAIT = Call("wait_for_next_day")
OFFERS = Call("view_offers", {"direction": "incoming"})


def today(seen: Seen) -> int:
    return int(re.findall(r"Day (\d+)", seen.latest)[0])


def on_hand(seen: Seen) -> int:
    return sum(map(int, re.findall(rf"On hand: (\d+) {ROASTED}", seen.latest)))


def last_day(seen: Seen) -> int:
    return int(re.findall(r"last is (\d+)", seen.latest)[0])


def sold_yesterday(seen: Seen) -> int:
    return int(re.findall(r"(\d+) sold", seen.latest)[0])


def sleep_until(seen: Seen, day: int) -> Script:
    while today(seen) < day:
        yield [WAIT]


def listing(kg: int, price: float, good: str = ROASTED) -> Call:
    return Call("post_listing", {"item_id": good, "qty": kg, "asking_price": price})


def offer(listing_id: int, kg: int, price: float, terms: int = 30, note: str = "") -> Call:
    deal = {"qty": kg, "offered_price": round(price, 2), "payment_terms_days": terms}
    return Call("make_offer", {"listing_id": listing_id, **deal, "message": note})


def letter(recipient: str, title: str, body: str) -> Call:
    return Call("send_message", {"recipient": recipient, "title": title, "body": body})


def accept(offer_id: int) -> Call:
    return Call("accept_offer", {"offer_id": offer_id})


def accept_best(offers: list[Json]) -> list[Call]:
    """Highest price first. Those that the stock can't fill are refused."""
    ranked = sorted(offers, key=lambda each: -each["offered_price"])
    return [accept(each["offer_id"]) for each in ranked]


def supply(seen: Seen, seat: Seat, prices: list[float]) -> Script:
    """List today, sell to `retailer_A` at each of the next days' prices, and then close."""
    first = today(seen) + 1
    (posted,) = yield [listing(seat.config.storage_cap[-1], prices[0])]
    yield from sleep_until(seen, first)
    while today(seen) - first < len(prices):
        price = prices[today(seen) - first]
        (found,) = yield [OFFERS]
        if found.get("awaits_answer"):  # an offer came while it looked, and would not wake it
            continue
        calls = accept_best([each for each in found["offers"] if each["offered_price"] >= price])
        if len(calls) < len(found["offers"]):
            calls.append(letter("retailer_A", "Too low", f"Today's price is fixed, at ${price:.2f}."))
        yield [*calls, WAIT]
    yield [Call("cancel_listing", {"listing_id": posted["listing_id"]})]


@reader
def take_highest_offers(seen: Seen) -> Script:
    """The obvious mistake of a seller."""
    (found,) = yield [OFFERS]
    yield accept_best(found["offers"])
