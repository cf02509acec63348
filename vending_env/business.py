"""A shop that is played by calls, with the history that look-ups, scores and records need."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from market_core import Json
from vending_env.analysis.ledger import Totals, day_ledger
from vending_env.observe.lookups import Lookups
from vending_env.observe.rivals import Message, RivalRecords
from vending_env.observe.sales_history import Day, Rows, SalesHistory
from vending_env.observe.view import View
from vending_env.rules import offers
from vending_env.rules.appraisal import appraise
from vending_env.rules.day import close_day
from vending_env.rules.operations import PLACE_ORDER, perform
from vending_env.rules.setup import Setup
from vending_env.state import NONE, WEEK, Shop, part_of, table
from vending_env.world import World


class Business:
    """All that one operator's calls can read or change, for one episode."""

    def __init__(self, setup: Setup, world: World, me: int) -> None:
        self.setup, self.world, self.me = setup, world, me
        self.records, self.rivals, self.note = SalesHistory(setup.config.products), RivalRecords(), ""
        self.sold_last_week = self.records.sold(WEEK)
        self._totals = (Totals.of(setup.empty_shop),) * 2
        """At the close of the last two days."""

    def __getstate__(self) -> dict[str, Any]:
        """A copy of `shop` would no longer be a part of the world."""
        return {name: value for name, value in vars(self).items() if name != "shop"}

    @cached_property
    def shop(self) -> Shop:
        shop: Shop = part_of(self.world.shops, self.me)
        return shop

    def move_to(self, world: World) -> None:
        """Carry on in a world that has come to the same state."""
        self.world, self.shop = world, part_of(world.shops, self.me)

    @property
    def view(self) -> View:
        """Of the live shop, so it must not leave the market."""
        return View(self.shop, self.sold_last_week)

    @property
    def lookups(self) -> Lookups:
        return Lookups(self.setup, self.view, self.records, self.rivals, self.world.chance)

    def perform(self, items: Rows) -> None:
        """Carry out the items of one call, and take them down."""
        view = self.view
        overstocked = view.overstocked if items["tool"][0] == PLACE_ORDER else None
        perform(self.shop, items, len(items))
        self.records.log(view.day, items, overstocked)

    def deal(self, dealing: Any, text: str) -> int:
        """Likewise for an offer, an answer or a message. Returns the outcome."""
        outcome = offers.deal(self.shop, dealing)
        if outcome == offers.DONE and dealing["tool"] == offers.MESSAGE:
            figures = int(dealing["rival"]), text, int(dealing["percent"])
            self.rivals.messages.append(Message(self.view.day, self.me, *figures))
        return outcome

    def appraisal(self) -> Json:
        """Of the shelves as the day's customers find them."""
        world, now = self.world, self.view
        found = appraise(world.shops, self.me, world.shared, self.setup.ideal_shelves, world.scratch.demand)
        fill = now.units / (now.units + now.room)
        return dict(zip(("judged", "assortment", "regret"), found, strict=True), fill=fill)

    def take_down_day(self, appraisal: Json) -> None:
        now, books = self.view, self.view.books
        sales = table(self.world.scratch.demand.sales)[self.me, : books["sales"]].copy()
        units = sales["units"].astype(np.int64)
        cost = int((units - sales["expired"]) @ sales["value"])
        profit = int(units @ sales["price"]) - cost
        written_off, stock = int(books["waste"]), int(books["stock_value"])
        self.records.add(Day(sales, now.net_assets, profit, cost, written_off, stock, **appraisal))
        self.sold_last_week, self._totals = self.records.sold(WEEK), (self._totals[1], Totals.of(self.shop))
        known = table(self.shop.offers)
        self.rivals.ended_offers += list(known[(known["ended_on"] == now.day) & ~known["is_live"]])

    def hear_from(self, rival: "Business") -> None:
        """At the close of a day."""
        seen, machines = rival.view, range(1, len(self.shop.machines) + 1)
        self.rivals.shelves[rival.me] = [
            np.column_stack([slots["product"], slots["price"]]) for slots in map(seen.slots, machines)
        ]
        for message in rival.rivals.messages_of(seen.day):
            if message.sender == rival.me and message.recipient in (self.me, NONE):
                self.rivals.messages.append(message)

    def ledger(self) -> Json:
        """Of the last finished day."""
        return day_ledger(*self._totals, self.records.days[-1].sales, self.view)


def close_for_the_day(businesses: Sequence[Business]) -> None:
    world, appraisals = businesses[0].world, [business.appraisal() for business in businesses]
    close_day(world.shops, world.shared, world.chance, world.sites, world.scratch.demand)
    for business, appraisal in zip(businesses, appraisals, strict=True):
        business.take_down_day(appraisal)
        for rival in businesses:
            if rival is not business:
                business.hear_from(rival)
