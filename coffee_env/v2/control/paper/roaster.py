"""`heuristic_roaster_v2`, the rule roaster of the paper's main table."""

from typing import Any

from coffee_env.rules.production import allowance_left
from coffee_env.state import GOODS, RETAILER, ROASTER
from coffee_env.v2.control.paper.buying import Buyer
from coffee_env.v2.control.paper.routine import LOOK_UPS, STEP, Calls, cost_of, message
from coffee_env.v2.control.paper.selling import WEEK, Seller
from coffee_env.v2.rules.production import ROUNDING_SLACK
from market_core import Call, Result, Seat

MARKUP = 1.2
SHARE_OF_SHELF = 0.6
FESTIVAL_PREMIUM, FESTIVAL_NOTICE = 1.1, 5
BUFFER, RESERVE = 300, 250
GREEN_AIM, FESTIVAL_GREEN_AIM = 50, 75
DAYS_OF_COVER = 4
MOST_BIDS = 3
TOO_BUSY_TO_WRITE = 15


class RuleRoaster(Seller, Buyer):
    role = ROASTER
    steps = ("survey", "answer", "pay", "roast", "list_goods", "withdraw_bids", "bid", "advertise")
    clearance_days, posts_first = 5, False

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._shelf_prices = dict(zip((1, 3), self.config.opening_shelf_price, strict=True))
        self._advertised = ""

    def begin_day(self) -> None:
        self._bids_left = MOST_BIDS

    def note(self, call: Call, result: Result) -> None:
        super().note(call, result)
        for good in self.goods if call.tool == "view_market_aggregate" else ():
            rows = [row for row in result["sales"] if row["item_id"] == GOODS[good]]
            kg, opening = sum(row["kg"] for row in rows), self.config.opening_shelf_price[good // 2]
            self._shelf_prices[good] = sum(row["revenue"] for row in rows) / kg if kg else opening

    def survey(self) -> Calls:
        yield from LOOK_UPS
        if self.day % WEEK == 0 or any(
            self.holding(good).kg and good not in self.base for good in self.goods
        ):
            yield Call("view_market_aggregate", {"days_back": 3})

    def _cheapest_ask(self, good: int) -> float | None:
        return min((each.price / 100 for each in self.others_listings() if each.good == good), default=None)

    def floor(self, good: int) -> float:
        fresh, old = self.fresh_and_old(good)
        if fresh or old:
            return MARKUP * cost_of(fresh or old)
        green, grade = self._cheapest_ask(good - 1), good // 2
        return MARKUP * (green + self.config.roasting_cost[grade]) / self._yield(good) if green else 0.0

    def _yield(self, good: int) -> float:
        return float(self.config.roasting_yield[good // 2])

    def _expected_price(self, good: int) -> float:
        if good in self.base:
            return self.base[good]
        price = SHARE_OF_SHELF * self._shelf_prices[good]
        return float(max(min(price, self._cheapest_ask(good) or price), self.floor(good)))

    def _margin(self, green: int, price: float, markup: float = 1) -> float:
        """On a kilogram of green at this price."""
        takings = self._expected_price(green + 1) * self._yield(green) / markup
        return float(takings - self.config.roasting_cost[green // 2] - price)

    def pay(self) -> Calls:
        return self.pay_invoices(BUFFER + self.payables)

    def roast(self) -> Calls:
        cash, allowance = self.cash, allowance_left(self.view.world, self.firm, 0)
        for green in sorted((2, 0), key=lambda good: -self._margin(good, cost_of(self.lots(good)))):
            labour = self.config.roasting_cost[green // 2]
            kg = min(self.holding(green).kg, allowance, int(cash / labour) if labour else allowance)
            if kg * self._yield(green) + ROUNDING_SLACK >= 1:
                cash, allowance = cash - kg * labour, allowance - kg
                yield Call("roast", {"green_item_id": GOODS[green], "qty_kg": kg})

    def reprice(self, good: int) -> float:
        base, ceiling = self._expected_price(good), float(self.config.ceiling[good // 2])
        if good in self.main_listing and self.main_listing[good] not in self.listings():
            del self.main_listing[good]
            base *= 1 + STEP
        elif self.is_unsold(good) and (self.is_festival() or not self.is_festival(FESTIVAL_NOTICE)):
            base *= 1 - STEP
        self.base[good] = base = min(max(base, self.floor(good)), ceiling)
        return min(base * (FESTIVAL_PREMIUM if self.is_festival() else 1), ceiling)

    def limit(self, good: int) -> float:
        return self._margin(good, 0, MARKUP)

    def _green_wanted(self, green: int) -> float:
        stocks_up, roasted = self.is_festival(FESTIVAL_NOTICE), self.holding(green + 1)
        enough = max(DAYS_OF_COVER * self.daily_sales(green + 1), GREEN_AIM * self._yield(green))
        if roasted.kg + roasted.in_process >= enough * (2 if stocks_up else 1):
            return 0
        return (FESTIVAL_GREEN_AIM if stocks_up else GREEN_AIM) - self.coming(0) - self.coming(2)

    def bid(self) -> Calls:
        def loss(listing: Any) -> float:
            return -self._margin(listing.good, listing.price / 100)

        listings = sorted(self.eligible_listings(), key=loss) if self._bids_left else ()
        if call := self.next_bid(listings, self._green_wanted, self.cash - BUFFER - self.payables - RESERVE):
            self._bids_left -= 1
            self.agenda.appendleft("bid")
            yield call

    def advertise(self) -> Calls:
        lines = "\n".join(
            f"Listing {each.id}: {each.qty} kg of {GOODS[each.good]} at ${each.price / 100:.2f} a kg."
            for each in self.listings().values()
        )
        if lines and lines != self._advertised and self.calls_made < TOO_BUSY_TO_WRITE:
            self._advertised = lines
            for name, firm in zip(self.names, self.view.firms, strict=True):
                if firm["role"] == RETAILER and not firm["bankrupt"]:
                    yield message(name, "Roasted coffee for sale", lines)
