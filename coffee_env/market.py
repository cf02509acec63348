"""One coffee world, behind the contract that every market keeps."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from coffee_env.analysis.accounts import mishaps_in
from coffee_env.config import CoffeeConfig
from coffee_env.control.actions import ACTION_NAMES
from coffee_env.control.decoder import CoffeeDecoder
from coffee_env.control.executor import CoffeeExecutor
from coffee_env.control.plan import EXECUTOR_STATE, PLAN, PLAN_NAMES
from coffee_env.exchange import Exchange
from coffee_env.kernels import RULES, Chain, Scratch
from coffee_env.observe import text
from coffee_env.observe.briefing import briefing
from coffee_env.observe.conversions import table_of
from coffee_env.observe.features import FEATURE_NAMES, FEATURES
from coffee_env.observe.lookups import deal_row, listing_row
from coffee_env.observe.observation import MESSAGE_ROWS, OBSERVATION, OBSERVATION_NAMES, TABLES
from coffee_env.observe.sales_history import last_sales
from coffee_env.observe.summary import SUMMARY, SUMMARY_NAMES
from coffee_env.observe.tables import Tables
from coffee_env.observe.view import View, copy_what_is_known
from coffee_env.records import Records
from coffee_env.rules.kernel_api import close_slot, open_next_day, survey
from coffee_env.rules.setup import blank_worlds
from coffee_env.scores import firm_scores
from coffee_env.state import FIRM, GOODS, NEVER, ROLES, WORLD
from coffee_env.tools import ROLE_OF_TOOL, call_of, tools_of
from market_core import (
    Call,
    Chart,
    Floats,
    Json,
    Result,
    Rows,
    Seat,
    Tool,
    Turn,
    fingerprint,
)
from market_core.player import EVERYTHING


@lru_cache(maxsize=1024)
def _those(agents: tuple[str, ...], bits: int) -> tuple[str, ...]:
    return tuple(agent for place, agent in enumerate(agents) if bits >> place & 1)


class CoffeeMarket(Exchange):
    name = "coffee"
    version = 1
    idle = Call("wait_for_next_day")
    rules = RULES
    tables = TABLES
    observation_names = OBSERVATION_NAMES
    summary_names = SUMMARY_NAMES
    plan_names = PLAN_NAMES
    feature_names = FEATURE_NAMES
    action_names = ACTION_NAMES
    records = Records(WORLD, FIRM, SUMMARY, FEATURES, OBSERVATION, PLAN, EXECUTOR_STATE)
    offer_days = NEVER
    """The days for which an offer stands, its own included."""
    tools_of: Callable[[Any], tuple[Tool, ...]] = staticmethod(tools_of)
    blank_worlds: Callable[[Any, int], tuple[Any, Any]] = staticmethod(blank_worlds)

    def __init__(self, config: CoffeeConfig) -> None:
        super().__init__(config)
        self.tools = self.tools_of(config)
        self._readers: set[int] = set()
        self._surveyed: Any = np.zeros(len(self.agents), np.int64), np.zeros(len(self.agents))
        self._everyone = (1 << len(self.agents)) - 1

    def blank(self) -> Chain:
        (worlds, firms), records = self.blank_worlds(self.config, 1), self.records
        scratch = Scratch._make(
            np.zeros(1, each) for each in (records.features, records.plan, records.executor)
        )
        return Chain._make((worlds, firms[0], np.zeros(len(self.agents), records.executor), scratch))

    def call_of(self, agent: str, call: Any) -> Call:
        return call_of(call.item(), self.agents)

    def redraw(self, seed: int) -> None:
        super().redraw(seed)
        self._open_slot()

    def adopt(self, world: Any) -> None:
        super().adopt(world)
        self._views: dict[str, View] = {}
        self._tables: dict[str, Tables] = {}
        self._open_slot()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_views": {}, "_tables": {}, "_seen": set()}  # made again when asked for

    @property
    def day(self) -> int:
        return self._day

    def awake(self) -> Sequence[str]:
        return self._awake

    def dropped_out(self) -> Sequence[str]:
        return [] if self._trading == self._everyone else list(_those(self.agents, ~self._trading))

    def order(self, awake: Sequence[str]) -> Sequence[str]:
        if len(awake) == 1:
            return awake
        return sorted(awake, key=dict(zip(self.agents, self._surveyed[0].tolist(), strict=True)).__getitem__)

    def role(self, agent: str) -> str:
        return ROLES[self.roles[agent]]

    def tools_for(self, agent: str) -> tuple[Tool, ...]:
        role = self.roles[agent]
        return tuple(tool for tool in self.tools if ROLE_OF_TOOL.get(tool.name, role) == role)

    def seat(self, agent: str, reads: frozenset[str] = EVERYTHING) -> Seat:
        seat = super().seat(agent, reads)
        is_reader = "text" in reads and "view" not in reads
        (self._readers.add if is_reader else self._readers.discard)(self.places[agent])
        return seat

    def turn(self, agent: str, reads: frozenset[str] = EVERYTHING) -> Turn:
        """A model is shown the text when it wakes, and then only results, so they carry the news."""
        turn = super().turn(agent, reads)
        if "text" in reads and agent in self._carrying_on and (news := self.news.told_to(agent)):
            turn.result = {**self.results[agent], "news": news}
            if self.news.awaits_answer(agent):
                turn.result["awaits_answer"] = True
        return turn

    def play(self, actions: Mapping[str, Any]) -> dict[str, Result]:
        self.news.forget(self._awake)
        self._carrying_on = list(self._awake)
        return super().play(actions)

    def end_round(self) -> None:
        day = self.day
        if close_slot(self._worlds, self.firms):
            self.closing_books[day] = self.firms["books"].copy()
            self.day_closed()
            open_next_day(self._worlds, self.firms)
        self._open_slot()
        if self.day != day:
            self._carrying_on.clear()
            self.note_new_day()

    def note_new_day(self) -> None:
        self.sales_history.append(last_sales(self.world_record, self.firms, self.roles))

    def listing_row(self, reader: str, seller: str, listing: Any) -> Json:
        return listing_row(seller, listing)

    def deal_row(self, buyer: str, deal: Any) -> Json:
        return deal_row(self, buyer, deal)

    def _open_slot(self) -> None:
        keys, totals = self._surveyed
        self._day, awake, self._trading, offers = survey(self._worlds, self.firms, keys, totals)
        if offers < len(self.news.pending):
            self.news.note_lapses(self.firms, self._day - self.offer_days)
        self._awake, self._totals = list(_those(self.agents, awake)), tuple(totals.tolist())
        self._seen: set[str] = set()

    def briefing(self, agent: str) -> str:
        return briefing(self.config, agent, self.usable[agent])

    def describe(self, agent: str) -> str:
        return text.describe(self.view(agent), self.agents, self.news.told_to(agent))

    def observe(self, agent: str) -> Floats:
        return self._see(agent).numbers.copy()

    def rows(self, agent: str) -> Rows:
        return self._see(agent).rows()

    def row_counts(self, agent: str) -> Sequence[int]:
        return self._see(agent).counts

    def _see(self, agent: str) -> Tables:
        if agent not in self._seen:
            if agent not in self._tables:
                self._tables[agent] = Tables(agent, self.places, self.records.observation)
            self._tables[agent].look(self._worlds, self.firms, self.mail)
            self._seen.add(agent)
        return self._tables[agent]

    def view(self, agent: str) -> View:
        if agent not in self._views:
            blank = np.zeros(1, self.records.world), np.zeros(len(self.agents), self.records.firm)
            self._views[agent] = View(*blank, self.places[agent])
        view = self._views[agent]
        copy_what_is_known(self._worlds, self.firms, view.me, view.worlds, view.firms)
        view.inbox, view.readers = self.mail.newest_for(agent, MESSAGE_ROWS), self._readers
        return view

    def executor(self, agent: str) -> CoffeeExecutor:
        return CoffeeExecutor(self.agents, self.records)

    def decoder(self, agent: str) -> CoffeeDecoder:
        return CoffeeDecoder(self.agents, self.records, len(self.action_names))

    def total_rewards(self) -> Sequence[float]:
        return self._totals

    def scores(self) -> dict[str, Json]:
        target = self.config.revenue_target
        return {agent: firm_scores(own, self.firm(agent), target) for agent, own in super().scores().items()}

    def daily(self) -> Json:
        """Stock by firm and good as the next day opens, and the evening's sales by shop.

        The last day also has the deals that went wrong.
        """
        evening = self.sales_history[-1].shops if self.sales_history else {}
        figures: Json = {
            "stock": dict(zip(self.agents, self.firms["holdings"]["kg"].tolist(), strict=True)),
            "shop_sales": {
                shop: {row["item_id"]: {"kg": row["kg"], "revenue": row["revenue"]} for row in rows}
                for shop, rows in evening.items()
            },
        }
        if not self.awake():
            deals = (self.deal_row(a, deal) for a in self.agents for deal in table_of(self.firm(a), "deal"))
            figures["mishaps"] = list(filter(mishaps_in, deals))
        return figures

    def state(self) -> Floats:
        """Every firm's observation, and then each firm's loyalty."""
        return np.concatenate([super().state(), self.firms["loyalty"].astype(np.float32)])

    def digest(self) -> str:
        """Of exact figures and not of raw bytes, whose padding a copy need not keep."""
        exact = self.firms["books"].tolist(), self.firms["holdings"].tolist(), self._awake
        return fingerprint(self.state().tobytes() + repr(exact).encode())

    def picture(self) -> Sequence[Chart]:
        scores = self.scores().values()
        income = {"net income": [score["net_income"] for score in scores]}
        stock = {good: [score["stock"][good] for score in scores] for good in GOODS}
        return [
            Chart(f"Net income to day {self.day}", "bar", self.agents, income, y_label="$"),
            Chart("Stock on hand", "stacked", self.agents, stock, y_label="kg"),
        ]
