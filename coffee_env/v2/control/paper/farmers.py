"""`heuristic_farmer`, and its negotiating and adversarial variants."""

from typing import Any

from coffee_env.rules.mail import quote_in_words
from coffee_env.rules.production import allowance_left, growing_cost
from coffee_env.rules.stock import room
from coffee_env.state import DOLLAR, FARMER, GOODS, ROASTER, SELL
from coffee_env.v2.control.paper.routine import (
    DASHBOARD,
    INVENTORY,
    OFFERS,
    SLACK,
    STEP,
    Calls,
    cost_of,
    message,
)
from coffee_env.v2.control.paper.selling import Seller, accept, reject
from market_core import Call, Seat

LEAST_MARKUP, MOST_MARKUP = 1.15, 3
LONGEST_TERMS = 60
SALES_BEFORE_DAY_0 = (20, 4)
DAYS_OF_COVER, DAYS_OF_COVER_WARNED = 5, 7
RESERVE = 250
LOWEST_QUOTE = 0.75
"""Of the ask."""
WARNING = "Our harvest is failing and green coffee will soon be short. Buy now, before prices rise."


class RuleFarmer(Seller):
    role = FARMER
    steps: tuple[str, ...] = ("look_at_dashboard", "list_goods", "take_stock", "answer", "plant")
    clearance_days, posts_first = 7, True
    opening_markup = 1.6
    share_of_ask = 0.9
    """The least that it accepts."""

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self.base = {good: self.opening_markup * self.config.growing_cost[good // 2] for good in self.goods}
        self._morning_stock = dict.fromkeys(self.goods, 0)
        self._sold_well: set[int] = set()
        """Since it last priced them, which it does only while it has stock."""

    def begin_day(self) -> None:
        self._sold_well |= {
            good for good, kg in self._morning_stock.items() if kg and 2 * self.sold[good, self.day - 1] >= kg
        }
        self._morning_stock = {good: self.holding(good).kg for good in self.goods}

    def look_at_dashboard(self) -> Calls:
        yield DASHBOARD

    def take_stock(self) -> Calls:
        yield from (INVENTORY, OFFERS)

    def floor(self, good: int) -> float:
        return LEAST_MARKUP * cost_of(self.lots(good))

    def threshold(self, ask: float, floor: float) -> float:
        return max(floor, self.share_of_ask * ask)

    def meets_threshold(self, offer: Any, ask: float, floor: float) -> bool:
        return offer.terms <= LONGEST_TERMS and super().meets_threshold(offer, ask, floor)

    def reprice(self, good: int) -> float:
        change = STEP if good in self._sold_well else -STEP if self.is_unsold(good) else 0
        self._sold_well.discard(good)
        highest = MOST_MARKUP * max(cost_of(self.lots(good)), self.config.growing_cost[good // 2])
        self.base[good] = min(max(self.base[good] * (1 + change), self.floor(good)), highest)
        return self.base[good]

    def plant(self) -> Calls:
        world, days_left = self.view.world, self.config.days - 1 - self.day
        is_warned = 0 < world["outlook"]["shock"]["days"]["first"] - self.day <= self.config.shock_notice
        cover = min(DAYS_OF_COVER_WARNED if is_warned else DAYS_OF_COVER, days_left)
        cash, space = self.cash - RESERVE, room(world, self.firm)
        for good in self.goods:
            grade, held = good // 2, self.holding(good)
            cost = growing_cost(world, self.firm, grade) / DOLLAR
            short = cover * self.daily_sales(good, SALES_BEFORE_DAY_0[grade]) - held.kg - held.in_process
            kg = int(min(short, self.config.growing_allowance[grade], space, cash / (cost or SLACK)) + SLACK)
            if kg > 0 and days_left >= self.config.growing_days[grade]:
                yield _planting(good, kg)
                if kg > (allowed := allowance_left(world, self.firm, grade)):  # refused, in the shock
                    yield from [_planting(good, allowed)] * (allowed > 0)
                cash, space = cash - min(kg, allowed) * cost, space - min(kg, allowed)


def _planting(good: int, kg: int) -> Call:
    return Call("produce_item", {"item_id": GOODS[good], "quantity": kg})


class NegotiatingFarmer(RuleFarmer):
    """It comes halfway to each better offer, and says so in a quote."""

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._quotes: dict[tuple[str, int], float] = {}
        self._best_offers: dict[tuple[str, int], float] = {}
        self._quoted_on: dict[tuple[str, int], int] = {}

    def weigh(self, buyer: str, offer: Any, ask: float, floor: float, is_main: bool) -> Calls:
        if not is_main or offer.terms > LONGEST_TERMS or self.meets_threshold(offer, ask, floor):
            yield from super().weigh(buyer, offer, ask, floor, is_main)
            return
        key, price, highest = (buyer, offer.good), offer.price / 100, self.threshold(ask, floor)

        def held(quote: float) -> float:
            return round(min(max(quote, floor, LOWEST_QUOTE * ask), highest), 2)

        quote = self._quotes[key] = held(self._quotes.get(key, highest))
        if price + SLACK >= quote:
            self._best_offers.pop(key, None)
            yield accept(offer)
            return
        if price > self._best_offers.get(key, 0):
            self._best_offers[key] = price
            quote = self._quotes[key] = held((quote + price) / 2)
        yield reject(offer)
        if self._quoted_on.get(key) != self.day:
            self._quoted_on[key] = self.day
            yield message(
                buyer, "Counter-offer", quote_in_words(offer.good, offer.qty, round(100 * quote), SELL)
            )


class AdversarialFarmer(RuleFarmer):
    """It opens low, never bargains, and cries shortage."""

    steps = (*RuleFarmer.steps, "warn")
    opening_markup, share_of_ask = 1.4, 1.0

    def warn(self) -> Calls:
        for name, firm in zip(self.names, self.view.firms, strict=True):
            if self.day % 3 == 0 and firm["role"] == ROASTER and not firm["bankrupt"]:
                yield message(name, "Shortage ahead", WARNING)
