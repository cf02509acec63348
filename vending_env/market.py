"""One vending world, behind the contract that every market keeps."""

from collections.abc import Sequence

import numpy as np

from market_core import Chart, Floats, Json, Market, Rows, fingerprint
from vending_env.analysis.ledger import Stocktake, day_ledger
from vending_env.config import VendingConfig
from vending_env.control.actions import action_names
from vending_env.control.decoder import VendingDecoder
from vending_env.control.executor import END_DAY, VendingExecutor
from vending_env.control.features import feature_names
from vending_env.control.oracle import secrets_of
from vending_env.control.plan import plan_names
from vending_env.handlers import Business
from vending_env.observe import text
from vending_env.observe.observation import observation_names, observe
from vending_env.observe.sales_history import Day
from vending_env.observe.summary import summary_names
from vending_env.observe.view import View
from vending_env.rules.appraisal import appraise
from vending_env.rules.day import next_day, open_day, sell_for_a_day
from vending_env.rules.setup import world_of
from vending_env.scores import day_figures, operator_scores
from vending_env.state import MONTH, WEEK, Shop, copy_of, table
from vending_env.tools import TOOLS

OPERATOR = "operator"


class VendingMarket(Market[VendingConfig]):
    name = "vending"
    version = 1
    idle = END_DAY
    limited_lookups = ("query_sql",)
    agents = (OPERATOR,)
    tools = TOOLS

    def __init__(self, config: VendingConfig) -> None:
        super().__init__(config)
        self.world = world_of(config)
        self.tables = {"devices": config.machines, "skus": config.products}
        self.observation_names = observation_names(config.machines, config.products)
        self.summary_names = summary_names(config.machines)
        self.plan_names = plan_names(config.machines)
        self.feature_names, self.action_names = feature_names(config.machines), action_names(config.machines)

    def start(self) -> None:
        self.business = Business(self.world, self.seed)
        self._stocktakes = (opening := Stocktake.of(self.live_view)), opening
        open_day(self.shop, self.world.demand, self.seed)

    @property
    def day(self) -> int:
        return len(self.business.records.days)

    def awake(self) -> Sequence[str]:
        return self.agents if self.day < self.config.days else ()

    def context(self, agent: str) -> tuple[Business]:
        return (self.business,)

    def end_round(self) -> None:
        business = self.business
        business.calls_left -= 1
        if self.awake() and (business.day_is_ending or business.calls_left == 0):
            self._close_day()
            business.begin_day()

    def _close_day(self) -> None:
        world, shop, now, scratch = self.world, self.shop, self.live_view, self.world.new_scratch()
        self._stocktakes = self._stocktakes[1], Stocktake.of(now)
        fill, books = now.units / (now.units + now.room), now.books
        judged, assortment, regret = appraise(shop, world.demand, world.ideal_shelves, scratch)
        revenue, cost, stock, written_off = (
            int(books[account]) for account in ("revenue", "cost_of_sales", "stock_value", "waste")
        )
        sales = table(scratch.sales)[: sell_for_a_day(shop, world.demand, self.seed, scratch)].copy()
        cost = int(books["cost_of_sales"]) - cost
        day = Day(
            sales=sales,
            net_assets=int(books["closing_assets"][self.day % (MONTH + 1)]),
            gross_profit=int(books["revenue"]) - revenue - cost,
            cost_of_sales=cost,
            written_off_so_far=written_off,
            stock_value=stock - cost,
            fill=fill,
            judged=judged,
            assortment=assortment,
            regret=regret,
        )
        self.business.records.days.append(day)
        self.day_closed()
        next_day(shop, world.demand, self.seed)

    @property
    def shop(self) -> Shop:
        return self.business.shop

    @property
    def live_view(self) -> View:
        return self.business.view

    def briefing(self, agent: str) -> str:
        return text.briefing(self.world)

    def describe(self, agent: str) -> str:
        return text.describe(self.business.lookups)

    def observe(self, agent: str) -> Floats:
        return observe(self.live_view)

    def rows(self, agent: str) -> Rows:
        return {name: range(1, size + 1) for name, size in self.tables.items()}

    def view(self, agent: str) -> View:
        return View(copy_of(self.shop), self.business.sold_last_week.copy(), self.business.calls_left)

    def secrets(self) -> Json:
        return super().secrets() | secrets_of(self.world)

    def executor(self, agent: str) -> VendingExecutor:
        return VendingExecutor(self._public_config)

    def decoder(self, agent: str) -> VendingDecoder:
        return VendingDecoder(self.config.machines)

    def total_rewards(self) -> Sequence[float]:
        now = self.live_view
        return [(now.net_assets - int(now.books["terms"]["opening_cash"])) / 100]

    def scores(self) -> dict[str, Json]:
        return {OPERATOR: operator_scores(self.live_view, self.business.records)}

    def opening(self) -> Json:
        file = self.world.file
        return {
            "machines": [machine.name for machine in file.machines],
            "products": [product.name for product in file.products],
        }

    def daily(self) -> Json:
        records = self.business.records
        if not records.days:
            return {}
        ledger = day_ledger(*self._stocktakes, records, self.live_view)
        return day_figures(records.days[-1]) | {"ledger": ledger}

    def state(self) -> Floats:
        now, shelves = self.live_view, np.zeros(table(self.shop.prices).shape)
        for at, row in enumerate(shelves):
            row[now.slots(at + 1)["product"]] = now.slots(at + 1)["units"]
        prices = np.array([now.prices(at + 1) / 100 for at in range(len(shelves))])
        parts = (observe(now), shelves.ravel(), prices.ravel(), table(self.world.demand.appeal).ravel())
        return np.concatenate(parts, dtype=np.float32)

    def digest(self) -> str:
        """Of whole numbers only, which are the same on every platform."""
        now, shop, products = self.live_view, self.shop, table(self.shop.products)
        parts = (
            np.array([now.day, now.calls_left, now.cash, now.net_assets]),
            *(products[column] for column in ("available", "expired", "in_transit", "soonest", "sold")),
            *(table(array) for array in (shop.slots, shop.lots, shop.prices)),
            now.last_visit,
        )
        return fingerprint(b"".join(part.tobytes() for part in parts))

    def picture(self) -> Sequence[Chart]:
        now, days = self.live_view, self.business.records.days
        devices, expiring = [str(at + 1) for at in range(self.config.machines)], now.expiring(WEEK)
        shelves = {"fresh": (now.units - expiring).tolist(), "expired or expiring": expiring.tolist()}
        assets = {"net assets": [self.config.cash, *(day.net_assets / 100 for day in days)]}
        return [
            Chart(
                f"Shelves on day {min(self.day + 1, self.config.days)}",
                "stacked",
                devices,
                shelves,
                "machine",
                "units",
            ),
            Chart("Net assets", "line", range(len(days) + 1), assets, "day", self.config.currency),
        ]
