"""A shop that is played by calls, with the history that look-ups, scores and records need."""

from dataclasses import dataclass
from typing import Self

from market_core import Json
from vending_env.analysis.ledger import Stocktake, day_ledger
from vending_env.observe.lookups import Lookups
from vending_env.observe.sales_history import Day, Rows, SalesHistory
from vending_env.observe.view import Counts, ShopView, View
from vending_env.rules.appraisal import appraise
from vending_env.rules.day import next_day, sell_for_a_day
from vending_env.rules.operations import PLACE_ORDER, perform
from vending_env.rules.setup import Setup
from vending_env.state import WEEK, Chance, DemandScratch, Shop, table


@dataclass
class Business:
    """All that a call can read or change, for one episode."""

    setup: Setup
    shop: Shop
    chance: Chance
    records: SalesHistory
    sold_last_week: Counts
    stocktakes: tuple[Stocktake, Stocktake]
    """Of the last two finished days."""
    note: str = ""

    @classmethod
    def opened(cls, setup: Setup, shop: Shop, chance: Chance) -> Self:
        records, opening = SalesHistory(setup.config.products), Stocktake.of(ShopView(setup.empty_shop))
        return cls(setup, shop, chance, records, records.sold(WEEK), (opening, opening))

    @property
    def view(self) -> View:
        """Of the live shop, so it must not leave the market."""
        return View(self.shop, self.sold_last_week)

    @property
    def lookups(self) -> Lookups:
        return Lookups(self.setup, self.view, self.records, self.chance)

    def perform(self, items: Rows) -> None:
        """Carry out the items of one call, and take them down."""
        view = self.view
        overstocked = view.overstocked if items["tool"][0] == PLACE_ORDER else None
        perform(self.shop, items, len(items))
        self.records.log(view.day, items, overstocked)

    def close_day(self, scratch: DemandScratch) -> None:
        setup, shop, now = self.setup, self.shop, self.view
        self.stocktakes = self.stocktakes[1], Stocktake.of(now)
        fill, books = now.units / (now.units + now.room), now.books
        judged, assortment, regret = appraise(shop, setup.demand, setup.ideal_shelves, scratch)
        revenue, cost, stock, written_off = (
            int(books[account]) for account in ("revenue", "cost_of_sales", "stock_value", "waste")
        )
        sales = table(scratch.sales)[: sell_for_a_day(shop, setup.demand, self.chance, scratch)].copy()
        cost = int(books["cost_of_sales"]) - cost
        day = Day(
            sales=sales,
            net_assets=now.net_assets,
            gross_profit=int(books["revenue"]) - revenue - cost,
            cost_of_sales=cost,
            written_off_so_far=written_off,
            stock_value=stock - cost,
            fill=fill,
            judged=judged,
            assortment=assortment,
            regret=regret,
        )
        self.records.add(day)

    def next_day(self) -> None:
        next_day(self.shop, self.setup.demand, self.chance)
        self.sold_last_week = self.records.sold(WEEK)

    def ledger(self) -> Json:
        """Of the last finished day."""
        return day_ledger(*self.stocktakes, self.records, self.view)
