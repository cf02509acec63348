"""How the paper's farms and roaster list their goods and answer offers."""

from abc import abstractmethod
from collections import Counter
from typing import Any, ClassVar

from coffee_env.observe.conversions import table_of
from coffee_env.rules.stock import output_of
from coffee_env.state import GOODS
from coffee_env.v2.control.paper.routine import SLACK, STEP, Calls, Routine, cost_of, kilograms
from market_core import Call, Result, Seat

TERMS = 14
FREE_TERMS, TERMS_PREMIUM = 30, 0.002
WEEK = 7


class Seller(Routine):
    clearance_days: ClassVar[int]
    """A lot with no more days left than this goes on a second listing."""
    posts_first: ClassVar[bool]
    """Whether a new listing goes up before the old one comes down."""

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self.goods = [output_of(self.role, grade) for grade in (1, 0)]
        self.base: dict[int, float] = {}
        self.sold: Counter[tuple[int, int]] = Counter()
        """Kilograms, by good and day."""
        self.sold_since_pricing: set[int] = set()
        self.main_listing: dict[int, int] = {}
        """By good, the id of the last that it posted and has not cancelled."""
        self._clearance_calls: list[Call] = []
        self._clearance_listings: set[int] = set()
        self._failed: set[int] = set()

    @abstractmethod
    def floor(self, good: int) -> float: ...

    @abstractmethod
    def reprice(self, good: int) -> float:
        """Move the good's base price for the day, and return what it asks."""

    def threshold(self, ask: float, floor: float) -> float:
        return floor

    def note(self, call: Call, result: Result) -> None:
        super().note(call, result)
        if call.tool == "accept_offer" and not result["ok"]:
            self._failed.add(call.arguments["offer_id"])
        elif call.tool == "accept_offer":
            self.sold[GOODS.index(result["item_id"]), self.day] += result["qty"]
            self.sold_since_pricing.add(GOODS.index(result["item_id"]))
        elif call.tool == "post_listing" and result["ok"]:
            if call in self._clearance_calls:
                self._clearance_listings.add(result["listing_id"])
            else:
                self.main_listing[GOODS.index(call.arguments["item_id"])] = result["listing_id"]

    def further_steps(self) -> tuple[str, ...]:
        return ("look_at_offers", "answer") if self.firm["offers_received"] else ()

    def listings(self) -> dict[int, Any]:
        return {listing.id: listing for listing in table_of(self.firm, "listing")}

    def fresh_and_old(self, good: int) -> tuple[list[Any], list[Any]]:
        """Of the lots that can still ship."""
        lots, last_old = self.lots(good), self.day + self.clearance_days
        return [x for x in lots if x.expiry > last_old], [x for x in lots if self.day < x.expiry <= last_old]

    def clearance_floor(self, good: int) -> float:
        old = self.fresh_and_old(good)[1]
        return cost_of(old) / (2 if old[0].expiry <= self.day + 1 else 1) if old else self.floor(good)

    def is_unsold(self, good: int) -> bool:
        """Whether an earlier day's listing stands, and nothing has sold."""
        return self.main_listing.get(good) in self.listings() and good not in self.sold_since_pricing

    def daily_sales(self, good: int, before_day_0: float = 0) -> float:
        days = range(self.day - WEEK, self.day)
        return sum(self.sold[good, day] if day >= 0 else before_day_0 for day in days) / WEEK

    def list_goods(self) -> Calls:
        self._clearance_calls = []
        for good in self.goods:
            standing = {
                (each.id in self._clearance_listings, each.qty, each.price / 100): each.id
                for each in self.listings().values()
                if each.good == good
            }
            wanted = self._listings_wanted(good)
            posts = [self._post(good, *each) for each in wanted if each not in standing]
            outdated = [each for terms, each in standing.items() if terms not in wanted]
            if self.main_listing.get(good) in outdated:
                del self.main_listing[good]
            cancels = [Call("cancel_listing", {"listing_id": each}) for each in outdated]
            yield from posts + cancels if self.posts_first else cancels + posts

    def _listings_wanted(self, good: int) -> list[tuple[bool, int, float]]:
        """For each: whether it is the clearance, its kilograms and its price."""
        fresh, old = self.fresh_and_old(good)
        if not fresh and not old:
            return []
        ask = self.reprice(good)
        self.sold_since_pricing.discard(good)
        wanted = [(False, kilograms(fresh), max(0.01, round(ask, 2)))] if fresh else []
        if old:
            price = ask * (1 - STEP * (self.clearance_days + 1 - (old[0].expiry - self.day)))
            wanted.append((True, kilograms(old), max(0.01, round(max(price, self.clearance_floor(good)), 2))))
        return wanted

    def _post(self, good: int, is_clearance: bool, kg: int, price: float) -> Call:
        arguments = {"item_id": GOODS[good], "qty": kg, "asking_price": price, "payment_terms_days": TERMS}
        call = Call("post_listing", arguments)
        self._clearance_calls += [call] * is_clearance
        return call

    def answer(self) -> Calls:
        """One offer at a time, the best price first."""
        offers = [
            (buyer, offer)
            for buyer, firm in zip(self.names, self.view.firms, strict=True)
            for offer in table_of(firm, "offer")
            if offer.seller == self.view.me
        ]
        if not offers:
            return
        self.agenda.appendleft("answer")
        buyer, offer = min(offers, key=lambda pair: (-pair[1].price, pair[1].id))
        listing, is_main = self.listings()[offer.listing_id], offer.listing_id not in self._clearance_listings
        in_stock = sum(map(kilograms, self.fresh_and_old(offer.good)))
        if offer.id in self._failed or offer.qty > min(listing.qty, in_stock):
            yield reject(offer)
        else:
            floor = self.floor(offer.good) if is_main else self.clearance_floor(offer.good)
            yield from self.weigh(buyer, offer, listing.price / 100, floor, is_main)

    def weigh(self, buyer: str, offer: Any, ask: float, floor: float, is_main: bool) -> Calls:
        yield accept(offer) if self.meets_threshold(offer, ask, floor) else reject(offer)

    def meets_threshold(self, offer: Any, ask: float, floor: float) -> bool:
        premium = 1 + TERMS_PREMIUM * max(0, offer.terms - FREE_TERMS)
        return bool(offer.price / 100 + SLACK >= round(self.threshold(ask, floor) * premium, 2))


def accept(offer: Any) -> Call:
    return Call("accept_offer", {"offer_id": offer.id})


def reject(offer: Any) -> Call:
    return Call("reject_offer", {"offer_id": offer.id})
