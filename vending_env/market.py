"""One vending world, behind the contract that every market keeps."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from market_core import ActionMask, Call, Chart, Floats, Json, Rows, fingerprint
from market_core.engine import CompiledMarket
from market_core.player import ActionKind
from vending_env.business import Business, close_for_the_day
from vending_env.config import VendingConfig
from vending_env.control.actions import END, action_names
from vending_env.control.decoder import VendingDecoder
from vending_env.control.executor import END_DAY, VendingExecutor, agenda_for
from vending_env.control.features import feature_names
from vending_env.control.oracle import secrets_of
from vending_env.control.plan import plan_names
from vending_env.control.selection import no_choices
from vending_env.observe import rivals, text
from vending_env.observe.briefing import briefing
from vending_env.observe.observation import observation_names, observe
from vending_env.observe.summary import summary_names
from vending_env.observe.view import ShopView, View
from vending_env.rules.day import count_calls, end_day, next_day
from vending_env.rules.offers import DELIVERED
from vending_env.rules.setup import setup_of
from vending_env.scores import BOOK_SCORES, day_figures, operator_scores, rival_scores
from vending_env.state import OPERATORS, WEEK, copy_of, part_of, table
from vending_env.tools import tools_of
from vending_env.world import RULES, WORK, World, blank_world


class VendingMarket(CompiledMarket[VendingConfig]):
    name = "vending"
    version = 1
    rules = RULES
    idle = END_DAY
    limited_lookups = ("query_sql",)
    world: World

    def __init__(self, config: VendingConfig) -> None:
        super().__init__(config)
        self.setup, self.agents, self.tools = setup_of(config), config.agents, tools_of(config)
        machines, has_rivals = config.machines, config.operators > 1
        offers = config.operators * config.open_offers * has_rivals
        self.tables = {"devices": machines, "skus": config.products} | ({"offers": offers} if offers else {})
        self.observation_names = observation_names(machines, config.products, offers, has_rivals)
        self.summary_names = summary_names(machines, has_rivals)
        self.plan_names = plan_names(machines, has_rivals)
        self.feature_names = feature_names(machines, has_rivals)
        self.action_names = action_names(machines, has_rivals)
        self._choices = no_choices(config.operators, machines)
        self._decoders: dict[str, VendingDecoder] = {}

    @property
    def score_names(self) -> Sequence[str]:
        return RULES.score_names if self.config.operators > 1 else BOOK_SCORES

    def blank(self) -> World:
        return blank_world(self.setup)

    def adopt(self, world: World) -> None:
        self.world, self._choices = world, world.choices
        vars(self).pop("businesses", None)

    @cached_property
    def businesses(self) -> dict[str, Business]:
        """A batch keeps no history, so its world's diary is played again when one is first needed."""
        if not table(self.world.diary.lengths).any():
            return {agent: Business(self.setup, self.world, me) for me, agent in enumerate(self.agents)}
        again = VendingMarket(self.config)
        again._replay(self.world)
        for business in again.businesses.values():
            business.move_to(self.world)
        return again.businesses

    def _replay(self, played: World) -> None:
        seeds, (lengths, actions, plans) = table(played.chance.seeds), map(table, played.diary)
        self.reset(int(seeds.view(np.uint64)[0]))
        table(self.world.chance.seeds)[:] = seeds
        decoders = list(map(self.decoder, self.agents))
        diaries = [own[:length].tolist()[::-1] for own, length in zip(actions, lengths, strict=True)]
        while any(diaries):
            for business in map(self.businesses.__getitem__, self.awake()):
                view, me = business.view, business.me
                action = diaries[me].pop()
                agenda = (
                    agenda_for(view, plans[me, view.day])
                    if action == WORK
                    else decoders[me].take(view, action)[0]
                )
                for items in agenda.by_tool():
                    business.perform(items)
                for dealing in agenda.dealings:
                    business.deal(dealing, rivals.PROPOSAL.format(dealing["percent"]))
                if action in (WORK, END):
                    end_day(view.shop.books[0])
            self.end_round()

    def call_of(self, agent: str, call: Any) -> Call:
        raise NotImplementedError("A move may be many calls, so the executor and the decoder make them.")

    @property
    def day(self) -> int:
        return int(table(self.world.shops.books)["day"][0, 0])

    def context(self, agent: str) -> tuple[Business]:
        return (self.businesses[agent],)

    def end_round(self) -> None:
        """As the kernel does, but the day goes into the history."""
        businesses, world = list(self.businesses.values()), self.world
        if self.day < self.config.days and count_calls(world.shops.books):
            close_for_the_day(businesses)
            self.day_closed()
            next_day(world.shops, world.shared, world.chance)

    def _shop_view(self, agent: str) -> ShopView:
        """It needs no history."""
        return ShopView(part_of(self.world.shops, self.agents.index(agent)))

    def briefing(self, agent: str) -> str:
        return briefing(self.setup, agent, self.usable[agent])

    def describe(self, agent: str) -> str:
        own = text.describe(self.setup, view := self._shop_view(agent))
        if self.config.operators == 1:
            return own
        return f"{own}\n\n{rivals.describe(self.setup, view, self.businesses[agent].rivals)}"

    def observe(self, agent: str) -> Floats:
        return observe(self.businesses[agent].view, len(self.summary_names))

    def rows(self, agent: str) -> Rows:
        rows: dict[str, Sequence[int]] = {name: range(1, size + 1) for name, size in self.tables.items()}
        if "offers" in rows:
            rows["offers"] = self._shop_view(agent).open_offers["number"].tolist()
        return rows

    def view(self, agent: str) -> View:
        business = self.businesses[agent]
        return View(copy_of(business.shop), business.sold_last_week.copy())

    def secrets(self) -> Json:
        return super().secrets() | secrets_of(self.setup)

    def executor(self, agent: str) -> VendingExecutor:
        return VendingExecutor(len(self.summary_names))

    def decoder(self, agent: str) -> VendingDecoder:
        choices = part_of(self._choices, self.agents.index(agent))
        self._decoders[agent] = VendingDecoder(choices, len(self.feature_names), len(self.action_names))
        return self._decoders[agent]

    def teacher(self, agent: str, actions: ActionKind) -> Callable[[ActionMask], Floats | int] | None:
        """The seat's decoder, and not the world, knows what the learner has selected."""
        if actions == "plan":
            return super().teacher(agent, actions)
        return lambda mask: self._decoders[agent].advice(self.businesses[agent].view)

    def scores(self) -> dict[str, Json]:
        scores = {agent: operator_scores(each.view, each.records) for agent, each in self.businesses.items()}
        for agent, own in super().scores().items() if self.config.operators > 1 else ():
            scores[agent] |= rival_scores(own)
        return scores

    def opening(self) -> Json:
        file = self.setup.file
        return {
            "machines": [machine.name for machine in file.machines],
            "products": [product.name for product in file.products],
        }

    def daily(self) -> Json:
        """With rivals, each operator's figures stand under its name, beside the night's trades."""
        businesses = self.businesses.values()
        if not (days := len(self.businesses[OPERATORS[0]].records.days)):
            return {}
        figures = [
            day_figures(each.records.days[-1], each.view) | {"ledger": each.ledger()} for each in businesses
        ]
        if len(figures) == 1:
            return figures[0]
        trades = [
            {"seller": OPERATORS[each.me], "buyer": OPERATORS[offer["maker"] + offer["taker"] - each.me]}
            | {name: row[name] for name in ("sku_id", "qty", "price")}
            for each in businesses
            for offer in each.rivals.offers_ended_on(days - 1)
            if offer["status"] == DELIVERED
            and (row := rivals.offer_row(self.setup, each.me, offer))["you_would"] == "sell"
        ]
        return {"operators": dict(zip(self.agents, figures, strict=True)), "trades": trades}

    def state(self) -> Floats:
        parts: list[Any] = []
        for agent, business in self.businesses.items():
            now, shelves = business.view, np.zeros(table(business.shop.prices).shape)
            for at, row in enumerate(shelves):
                row[now.slots(at + 1)["product"]] = now.slots(at + 1)["units"]
            prices = np.array([now.prices(at + 1) / 100 for at in range(len(shelves))])
            parts += [self.observe(agent), shelves.ravel(), prices.ravel()]
        return np.concatenate([*parts, table(self.setup.demand.appeal).ravel()], dtype=np.float32)

    def digest(self) -> str:
        """Of whole numbers only, which are the same on every platform."""
        parts = []
        for now in map(self._shop_view, self.agents):
            products, offers = table(now.shop.products), table(now.shop.offers)
            parts += [
                np.array([now.day, now.calls_left, now.cash, now.net_assets]),
                *(products[column] for column in ("available", "expired", "in_transit", "soonest", "sold")),
                *(table(array) for array in (now.shop.slots, now.shop.lots, now.shop.prices)),
                now.last_visit,
                *(offers[column] for column in ("number", "status", "units", "price")),
            ]
        return fingerprint(b"".join(part.tobytes() for part in parts))

    def picture(self) -> Sequence[Chart]:
        views = {agent: self._shop_view(agent) for agent in self.agents}
        now, has_rivals = views[OPERATORS[0]], len(views) > 1
        devices, expiring = [str(at + 1) for at in range(self.config.machines)], now.expiring(WEEK)
        shelves = {"fresh": (now.units - expiring).tolist(), "expired or expiring": expiring.tolist()}
        if has_rivals:
            shelves = {agent: view.units.tolist() for agent, view in views.items()}
        assets = {
            agent if has_rivals else "net assets": [
                self.config.cash,
                *(table(view.shop.closing_assets)[: now.day] / 100).tolist(),
            ]
            for agent, view in views.items()
        }
        title = f"Shelves on day {min(self.day + 1, self.config.days)}"
        return [
            Chart(title, "stacked", devices, shelves, "machine", "units"),
            Chart("Net assets", "line", range(now.day + 1), assets, "day", self.config.currency),
        ]
