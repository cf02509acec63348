"""One vending world, behind the contract that every market keeps."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from market_core import ActionMask, Call, Chart, Floats, Json, Rows, fingerprint
from market_core.engine import CompiledMarket
from market_core.player import ActionKind
from vending_env.business import Business
from vending_env.config import VendingConfig
from vending_env.control.actions import END, action_names
from vending_env.control.decoder import VendingDecoder
from vending_env.control.executor import END_DAY, VendingExecutor, agenda_for
from vending_env.control.features import feature_names
from vending_env.control.oracle import secrets_of
from vending_env.control.plan import plan_names
from vending_env.control.selection import no_choices
from vending_env.observe import text
from vending_env.observe.observation import observation_names, observe
from vending_env.observe.summary import summary_names
from vending_env.observe.view import ShopView, View
from vending_env.rules.day import count_call, end_day
from vending_env.rules.setup import setup_of
from vending_env.scores import day_figures, operator_scores
from vending_env.state import WEEK, Shop, copy_of, table
from vending_env.tools import TOOLS
from vending_env.world import RULES, WORK, World, blank_world

OPERATOR = "operator"


class VendingMarket(CompiledMarket[VendingConfig]):
    name = "vending"
    version = 1
    rules = RULES
    idle = END_DAY
    limited_lookups = ("query_sql",)
    agents = (OPERATOR,)
    tools = TOOLS
    world: World

    def __init__(self, config: VendingConfig) -> None:
        super().__init__(config)
        self.setup = setup_of(config)
        self._choices = no_choices(config.machines)
        self._decoders: dict[str, VendingDecoder] = {}
        self.tables = {"devices": config.machines, "skus": config.products}
        self.observation_names = observation_names(config.machines, config.products)
        self.summary_names = summary_names(config.machines)
        self.plan_names = plan_names(config.machines)
        self.feature_names, self.action_names = (
            feature_names(self.summary_names, config.machines),
            action_names(config.machines),
        )

    def blank(self) -> World:
        return blank_world(self.setup)

    def adopt(self, world: World) -> None:
        self.world, self._choices = world, world.choices
        vars(self).pop("business", None)

    @cached_property
    def business(self) -> Business:
        """A batch keeps no history, so its world's diary is played again when one is first needed."""
        chance, diary = self.world.chance, self.world.diary
        if diary.length[0] == 0:
            return Business.opened(self.setup, self.shop, chance)
        again = VendingMarket(self.config)
        again.reset(int(table(chance.seeds).view(np.uint64)[0]))
        table(again.world.chance.seeds)[:] = chance.seeds
        business, decoder = again.business, again.decoder(OPERATOR)
        for action in table(diary.actions)[: diary.length[0]].tolist():
            view = business.view
            items = (
                agenda_for(view, table(diary.plans)[view.day])
                if action == WORK
                else decoder.take(view, action)[0]
            )
            for of_a_tool in (
                np.split(items, np.flatnonzero(np.diff(items["tool"])) + 1) if len(items) else ()
            ):
                business.perform(of_a_tool)
            if action in (WORK, END):
                end_day(again.shop.books[0])
            again.end_round()
        return replace(business, shop=self.shop, chance=chance)

    def call_of(self, agent: str, call: Any) -> Call:
        raise NotImplementedError("A move may be many calls, so the executor and the decoder make them.")

    @property
    def day(self) -> int:
        return ShopView(self.shop).day

    def context(self, agent: str) -> tuple[Business]:
        return (self.business,)

    def end_round(self) -> None:
        """As the kernel does, but the day goes into the history."""
        business = self.business
        if self.awake() and count_call(self.shop.books[0]):
            business.close_day(self.world.scratch.demand)
            self.day_closed()
            business.next_day()

    @property
    def shop(self) -> Shop:
        return self.world.shop

    @property
    def live_view(self) -> View:
        return self.business.view

    def briefing(self, agent: str) -> str:
        return text.briefing(self.setup)

    def describe(self, agent: str) -> str:
        return text.describe(self.setup, ShopView(self.shop))

    def observe(self, agent: str) -> Floats:
        return observe(self.live_view)

    def rows(self, agent: str) -> Rows:
        return {name: range(1, size + 1) for name, size in self.tables.items()}

    def view(self, agent: str) -> View:
        return View(copy_of(self.shop), self.business.sold_last_week.copy())

    def secrets(self) -> Json:
        return super().secrets() | secrets_of(self.setup)

    def executor(self, agent: str) -> VendingExecutor:
        return VendingExecutor()

    def decoder(self, agent: str) -> VendingDecoder:
        decoder = self._decoders[agent] = VendingDecoder(self._choices, self.feature_names, self.action_names)
        return decoder

    def teacher(self, agent: str, actions: ActionKind) -> Callable[[ActionMask], Floats | int] | None:
        """The seat's decoder, and not the world, knows what the learner has selected."""
        if actions == "plan":
            return super().teacher(agent, actions)
        return lambda mask: self._decoders[agent].advice(self.live_view)

    def scores(self) -> dict[str, Json]:
        return {OPERATOR: operator_scores(self.live_view, self.business.records)}

    def opening(self) -> Json:
        file = self.setup.file
        return {
            "machines": [machine.name for machine in file.machines],
            "products": [product.name for product in file.products],
        }

    def daily(self) -> Json:
        days = self.business.records.days
        return day_figures(days[-1]) | {"ledger": self.business.ledger()} if days else {}

    def state(self) -> Floats:
        now, shelves = self.live_view, np.zeros(table(self.shop.prices).shape)
        for at, row in enumerate(shelves):
            row[now.slots(at + 1)["product"]] = now.slots(at + 1)["units"]
        prices = np.array([now.prices(at + 1) / 100 for at in range(len(shelves))])
        parts = (observe(now), shelves.ravel(), prices.ravel(), table(self.setup.demand.appeal).ravel())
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
        now = ShopView(self.shop)
        devices, expiring = [str(at + 1) for at in range(self.config.machines)], now.expiring(WEEK)
        shelves = {"fresh": (now.units - expiring).tolist(), "expired or expiring": expiring.tolist()}
        closings = table(self.shop.closing_assets)[: now.day] / 100
        assets = {"net assets": [self.config.cash, *closings.tolist()]}
        return [
            Chart(
                f"Shelves on day {min(self.day + 1, self.config.days)}",
                "stacked",
                devices,
                shelves,
                "machine",
                "units",
            ),
            Chart("Net assets", "line", range(now.day + 1), assets, "day", self.config.currency),
        ]
