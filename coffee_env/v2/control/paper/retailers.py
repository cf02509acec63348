"""`heuristic_retailer`, and its negotiating variant."""

from collections import defaultdict
from statistics import fmean
from typing import Any

from coffee_env.observe.conversions import fields_of
from coffee_env.state import GOODS, RETAILER
from coffee_env.v2.control.paper.buying import Buyer
from coffee_env.v2.control.paper.routine import LISTINGS, OFFERS, SLACK, STEP, Calls, cost_of, kilograms
from coffee_env.v2.state import SOON
from market_core import Call, Json, Result, Seat

ROASTED = (3, 1)
MARKUP, SHARE_OF_CEILING, HIGHEST_WHEN_EMPTY = 1.2, 0.95, 1.25
SLOW_SALES, CLEARANCE_STEP = 0.2, 0.1
DAYS_REMEMBERED, SOLD_OUT_FACTOR, USUAL_SALES = 5, 1.3, (18, 3.5)
DAYS_OF_COVER, FESTIVAL_NOTICE = 3, 3
BEFORE_FESTIVAL, IN_FESTIVAL = 2, 1.2
SHARE_OF_BASE, LONGEST_TERMS, RESERVE = 0.7, 30, 350
MOST_BIDS, MOST_SECOND_LOOKS = 4, 3
OPENING_BID = 0.85
"""Of the ask."""
REJECTED = ("rejected", "listing_closed")
"""A listing that closes rejects the offers on it."""


class RuleRetailer(Buyer):
    role = RETAILER
    steps = ("look", "pay_invoices", "set_prices", "withdraw_bids", "bid")
    smallest_bid = 2

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._base = {good: self.config.opening_shelf_price[good // 2] for good in ROASTED}
        self._last_bids = dict.fromkeys(ROASTED, 0.0)
        self._sales: dict[tuple[int, bool], list[float]] = defaultdict(list)
        """On the days with stock, by good and by whether it was the festival."""
        self._yesterday: dict[int, tuple[int, bool]] = {}
        """By good: the stock, and whether it was the festival."""
        self._rejected_on: dict[int, int] = {}
        """By listing, the day of the last bid that it rejected."""
        self._ended: set[int] = set()
        self._refusals = 0

    def begin_day(self) -> None:
        self._bids_left, self._looks_left = MOST_BIDS, MOST_SECOND_LOOKS
        self._last_events = self._events()
        for good, (stock, was_festival) in self._yesterday.items():
            sold = fields_of(self.firm["lines"][good // 2]).shop_sales
            if stock:
                self._sales[good, was_festival].append(sold * (SOLD_OUT_FACTOR if sold >= stock else 1))
            may_rise = (
                stock or self._base[good] < HIGHEST_WHEN_EMPTY * self.config.opening_shelf_price[good // 2]
            )
            if sold >= stock and may_rise:
                self._base[good] *= 1 + STEP
            elif sold < SLOW_SALES * stock:
                self._base[good] *= 1 - STEP
        self._yesterday = {good: (self.holding(good).kg, self.is_festival()) for good in ROASTED}

    def note(self, call: Call, result: Result) -> None:
        self._refusals += call.tool == "make_offer" and not result["ok"]
        for offer in result["ended"] if call.tool == OFFERS.tool else ():
            if offer["offer_id"] not in self._ended and offer["buyer"] == self.seat.agent:
                self._ended.add(offer["offer_id"])
                self.note_end(offer)

    def note_end(self, offer: Json) -> None:
        if offer["status"] in REJECTED:
            self._rejected_on[offer["listing_id"]] = max(
                offer["day"], self._rejected_on.get(offer["listing_id"], 0)
            )

    def _events(self) -> tuple[int, ...]:
        """This changes with each message, acceptance and refused bid."""
        deals, inbox = self.firm["deals"]["id"][: self.firm["deal_count"]], self.view.inbox
        return inbox[0].id if inbox else 0, int(deals[-1]) if len(deals) else 0, self._refusals

    def further_steps(self) -> tuple[str, ...]:
        if not self._looks_left or self._events() == self._last_events:
            return ()
        self._looks_left, self._last_events = self._looks_left - 1, self._events()
        return "look_again", "bid"

    def look_again(self) -> Calls:
        yield from (OFFERS, LISTINGS)

    def _expected_sales(self, good: int) -> float:
        usual = USUAL_SALES[good // 2] * (2 if self.is_festival() else 1)
        return fmean(([usual] * DAYS_REMEMBERED + self._sales[good, self.is_festival()])[-DAYS_REMEMBERED:])

    def set_prices(self) -> Calls:
        for good in ROASTED:
            lots, ceiling = self.lots(good), self.config.ceiling[good // 2]
            lowest = MARKUP * (cost_of(lots) if lots else self._last_bids[good])
            price = self._base[good] = min(max(self._base[good], lowest), SHARE_OF_CEILING * ceiling)
            if old := [lot for lot in lots if lot.expiry <= self.day + SOON]:
                days = old[0].expiry - self.day
                if kilograms(old) > (days + 1) * self._expected_sales(good):
                    price = max(price * (1 - CLEARANCE_STEP * (SOON + 1 - days)), cost_of(old) / 2)
            if round(price, 2) != self.firm["lines"]["shelf_price"][good // 2] / 100:
                yield Call("set_retail_price", {"item_id": GOODS[good], "price_per_unit": round(price, 2)})

    def limit(self, good: int) -> float:
        return float(SHARE_OF_BASE * self._base[good])

    def terms_of_bid(self, listing: Any) -> tuple[float, int] | None:
        price = self.price_of_bid(listing)
        return (price, min(listing.terms, LONGEST_TERMS)) if price else None

    def price_of_bid(self, listing: Any) -> float | None:
        terms = super().terms_of_bid(listing)
        return terms[0] if terms else None

    def _wanted(self, good: int) -> float:
        days = min(DAYS_OF_COVER, self.config.days - 1 - self.day)
        season = (
            IN_FESTIVAL if self.is_festival() else BEFORE_FESTIVAL if self.is_festival(FESTIVAL_NOTICE) else 1
        )
        weather = float(self.view.world["outlook"]["weather"][1 : 1 + days].sum())
        return self._expected_sales(good) * weather * season - self.coming(good)

    def bid(self) -> Calls:
        listings = [
            each for each in self.eligible_listings() if self._rejected_on.get(each.id, -2) < self.day - 1
        ]
        listings = sorted(listings, key=lambda each: each.price) if self._bids_left else []
        if call := self.next_bid(listings, self._wanted, self.cash - RESERVE - self.payables):
            (good,) = (each.good for each in listings if each.id == call.arguments["listing_id"])
            self._bids_left, self._last_bids[good] = self._bids_left - 1, call.arguments["offered_price"]
            self.agenda.appendleft("bid")
            yield call


class NegotiatingRetailer(RuleRetailer):
    """It opens below the ask, and comes up after each bid that fails."""

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._failures: dict[tuple[str, str], int] = defaultdict(int)

    def note_end(self, offer: Json) -> None:
        super().note_end(offer)
        self._failures[offer["seller"], offer["item_id"]] += offer["status"] in (*REJECTED, "expired")

    def price_of_bid(self, listing: Any) -> float | None:
        ask, share = (
            listing.price / 100,
            OPENING_BID + STEP * self._failures[listing.seller, GOODS[listing.good]],
        )
        price: float = round(min(self.limit(listing.good), min(share, 1) * ask), 2)
        return price if price + SLACK >= OPENING_BID * ask else None
