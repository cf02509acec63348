"""How the paper's roaster and shops bid, and take bids back."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import Any

from coffee_env.observe.conversions import table_of
from coffee_env.observe.summary import input_of
from coffee_env.rules.trade import room_after_offers
from coffee_env.v2.control.paper.routine import SLACK, Calls, Routine
from market_core import Call

LEAST_DAYS_LEFT = 6
UNDERCUT = 0.95
"""An ask below this share of a standing bid has the bid withdrawn."""


class Buyer(Routine):
    smallest_bid = 1

    @abstractmethod
    def limit(self, good: int) -> float: ...

    def terms_of_bid(self, listing: Any) -> tuple[float, int] | None:
        """Its price and days to pay, unless it makes none."""
        ask = listing.price / 100
        return (ask, listing.terms) if ask <= self.limit(listing.good) + SLACK else None

    def others_listings(self) -> list[Any]:
        found = []
        for seller, firm in zip(self.names, self.view.firms, strict=True):
            for listing in table_of(firm, "listing") if seller != self.seat.agent else ():
                listing.seller = seller
                found.append(listing)
        return found

    def eligible_listings(self) -> list[Any]:
        goods, fresh = [input_of(self.role, grade) for grade in range(2)], self.day + LEAST_DAYS_LEFT
        return [each for each in self.others_listings() if each.good in goods and each.expiries[0] >= fresh]

    def coming(self, good: int) -> int:
        """Kilograms held, ordered and bid for."""
        held, bids = self.holding(good), table_of(self.firm, "offer")
        return int(held.kg + held.on_order + sum(bid.qty for bid in bids if bid.good == good))

    def withdraw_bids(self) -> Calls:
        listings = self.eligible_listings()
        for bid in table_of(self.firm, "offer"):
            is_undercut = any(
                each.good == bid.good and each.price < UNDERCUT * bid.price for each in listings
            )
            if bid.day < self.day and (is_undercut or bid.price / 100 > self.limit(bid.good) + SLACK):
                yield Call("withdraw_offer", {"offer_id": bid.id})

    def next_bid(self, listings: Iterable[Any], wanted: Callable[[int], float], budget: float) -> Call | None:
        """On the first of these that it has no bid on, and can use."""
        bids = table_of(self.firm, "offer")
        budget -= sum(bid.qty * bid.price / 100 for bid in bids)
        room = room_after_offers(self.view.world, self.firm)
        for listing in listings:
            if all(bid.listing_id != listing.id for bid in bids) and (terms := self.terms_of_bid(listing)):
                price, days = terms
                kg = int(min(listing.qty, wanted(listing.good), room, budget / price) + SLACK)
                if kg >= self.smallest_bid:
                    arguments = {"offered_price": price, "qty": kg, "payment_terms_days": days}
                    return Call("make_offer", {"listing_id": listing.id, **arguments})
        return None
