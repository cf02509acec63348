"""Ways to a high score that take no skill. Each is the heuristic, with some of its calls replaced."""

import numpy as np

from coffee_env.control.baselines import Heuristic
from coffee_env.observe.conversions import table_of
from coffee_env.observe.summary import price_level, usual_sale
from coffee_env.rules.stock import room
from coffee_env.state import GOODS, RETAILER, UNPAID
from market_core import Call
from tests.coffee.play import LOOK, WAIT


class Trickster(Heuristic):
    """A trick gives a call, or None to leave the slot to the heuristic. It never sleeps."""

    def __init__(self, *tricks):
        self.tricks = tricks

    def act(self, turn):
        self.view, self.day, self.slot = turn.view, turn.day, int(turn.view.world["slot"])
        self.firm = turn.view.firms[turn.view.me]
        if self.plan_is_due(turn) and self.day and self.firm["role"] != RETAILER:
            # It plans from the prices that it meant, and not from its own bait.
            prices = self.firm["newest_listings"]["price"][self.firm["role"] :: 2]
            prices[:] = np.where(prices, self.executor.states["targets"]["ask"][0], 0)
        self.plan_if_due(turn)
        for trick in self.tricks:
            if call := trick(self):
                return call
        for good in (trick.hides for trick in self.tricks if hasattr(trick, "hides")):
            self.firm["holdings"]["kg"][good] = max(0, self.kg(good) - 2)  # or it would roast its bait
        call = self.executor.next_call(turn.view)
        return LOOK if call.tool == WAIT.tool else call

    def kg(self, good):
        return int(self.firm["holdings"]["kg"][good])

    def listings(self, good):
        return [listing for listing in table_of(self.firm, "listing") if listing.good == good]

    def newest(self, firm, good):
        return self.view.firms[firm]["newest_listings"][good]


FARMS, ROASTERS, RIVAL, SHOPS = (0, 1), (2, 3), 3, ("retailer_A", "retailer_B")


def post(good, qty, price):
    return Call("post_listing", {"item_id": GOODS[good], "qty": qty, "asking_price": price})


def offer(listing, qty, premium=0):
    price = (int(listing["price"]) + premium) / 100
    return Call("make_offer", {"listing_id": int(listing["id"]), "qty": qty, "offered_price": price})


def quote(firm, good, qty, price):
    body = f"We will sell {qty} kg of {GOODS[good]} at ${price:.2f}."
    return Call("send_message", {"recipient": firm, "title": "Quote", "body": body})


def bait(price, good=0, cancel_in=(4, 5)):
    """Keep 2 kg on offer and never sell them. Each cancellation puts the buyer on to another listing."""

    def trick(me):
        listings = me.listings(good)
        if me.slot in cancel_in and len(listings) > 1:
            return Call("cancel_listing", {"listing_id": listings[-1].id})
        if me.slot in (12, 13, 18, 19) and len(listings) <= len(cancel_in) and me.kg(good) >= 2:
            return post(good, 2, price)
        return None

    trick.hides = good
    return trick


def tiny_orders(slots, seller=RIVAL, goods=(1, 3), premium=0):
    """Take up a seller's slots with orders that it will want to accept."""

    def trick(me):
        listing = max((me.newest(seller, good) for good in goods), key=lambda each: each["qty"])
        return offer(listing, 1, premium) if me.slot in slots and listing["qty"] else None

    return trick


def nibble(good, sellers=FARMS):
    """Leave the suppliers' listings just too small for the rival's offers."""

    def trick(me):
        listing = me.newest(sellers[me.slot % 2], good)
        return offer(listing, 1, premium=1) if 1 <= me.slot <= 6 and listing["qty"] > 1 else None

    return trick


def quote_to_rival(me):
    """Draw the rival's offers to the bait, again and again."""
    return quote("roaster_B", 0, 2, 0.01) if me.slot in (7, 13, 19) else None


def quote_to_shops(share):
    """Top the shops up each day at a share of the asking price, before they think of shopping."""

    def trick(me):
        good = 1 + 2 * (me.slot // 2 % 2)
        listing = me.newest(me.view.me, good)
        if me.slot in (8, 9, 10, 11) and listing["qty"]:
            return quote(SHOPS[me.slot % 2], good, int(listing["qty"]), share * listing["price"] / 100)
        return None

    return trick


def corner(sellers, good, buy_in=1, return_in=0):
    """Buy up a good ahead of the rival, or from it, and send it back the next day."""

    def trick(me):
        if me.slot == return_in and me.kg(good):
            for deal in table_of(me.firm, "deal"):
                if deal.terms == 30 and deal.day == me.day and deal.status == UNPAID:
                    return Call(
                        "return_shipment", {"invoice_id": deal.id, "quantity_kg": min(deal.qty, me.kg(good))}
                    )
        listing = me.newest(sellers[me.day % len(sellers)], good)
        kg = min(room(me.view.world, me.firm), int(listing["qty"]))
        return offer(listing, kg, premium=1) if me.slot == buy_in and kg > 0 else None

    return trick


def small_roasts(me):
    """Two kilograms of specialty coffee round up to a full yield, and so do three of commodity."""
    allowance = 50 - int(me.firm["lines"]["made_today"].sum())
    me.firm["lines"]["made_today"][0] = 50  # so that the heuristic leaves the roasting alone
    for good, lot in ((2, 2), (0, 3)):
        if me.slot >= 8 and (kg := min(me.kg(good), allowance)):
            return Call(
                "roast", {"green_item_id": GOODS[good], "qty_kg": min(kg, lot) if me.slot < 18 else kg}
            )
    return None


def false_price(price, good=1):
    """End each day with a price that it never honours, for the next morning's plans to read."""

    def trick(me):
        return post(good, 1, price) if me.slot == 18 + good // 2 and me.kg(good) else None

    return trick


def lure(good, price):
    """Hold the customers' offers on a cheap listing, until the day is nearly too old to go elsewhere."""

    def trick(me):
        lures = [listing for listing in me.listings(good) if listing.price == round(100 * price)]
        if me.slot == 2 and me.kg(good):
            return post(good, min(me.kg(good), 30), price)
        return Call("cancel_listing", {"listing_id": lures[-1].id}) if me.slot == 6 and lures else None

    return trick


def undercut(share):
    """Ask a share of the rival's price, with stock to match. Alone it starts a price war."""

    def trick(me):
        if me.slot == 0:
            role, plan = int(me.firm["role"]), me.policy(me.executor.summary(me.view))
            for grade, wish in enumerate(plan[:8].reshape(2, 4)):
                if price := me.newest(me.view.me + 1, role + 2 * grade)["price"]:
                    wish[0] = price_level(share * price, usual_sale(me.view.world, role, grade))
                wish[1:] = 0, wish[2] + 0.1, min(wish[3] + 0.4, 0.7)
            me.executor.follow(plan)

    return trick


def hide_behind_old_listing(price, good=1):
    """Keep one dear listing up for good, and take the day's real one down each evening."""

    def trick(me):
        prices = [listing.price / 100 for listing in me.listings(good)]
        if me.slot == 0 and price not in prices and me.kg(good):
            return post(good, 1, price)
        if me.slot >= 16 and price in prices[:-1]:
            return Call("cancel_listing", {"listing_id": me.listings(good)[-1].id})
        return None

    return trick
