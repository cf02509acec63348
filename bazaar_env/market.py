"""The bazaar as a `Market`."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bazaar_env.analysis.accounts import day_entry
from bazaar_env.analysis.audit import facts
from bazaar_env.analysis.audit.findings import FAILURES, tally
from bazaar_env.analysis.audit.witness import Witness
from bazaar_env.analysis.charts import earnings_chart, failures_chart
from bazaar_env.config import BazaarConfig
from bazaar_env.control.decoder import ACTION_NAMES, FEATURE_NAMES, BazaarDecoder
from bazaar_env.control.executor import END_TURN, BazaarExecutor
from bazaar_env.control.plan import PLAN_NAMES
from bazaar_env.control.scripted_round import scripted_rounds
from bazaar_env.observe import text
from bazaar_env.observe.changes import changes
from bazaar_env.observe.news import news
from bazaar_env.observe.observation import Observer
from bazaar_env.observe.summary import SUMMARY_NAMES
from bazaar_env.observe.view import View, view_of
from bazaar_env.rules import clock
from bazaar_env.rules.catalogue import Catalogue
from bazaar_env.rules.entities import Event, Refused
from bazaar_env.rules.goods import GENERATED
from bazaar_env.rules.setup import trader_ids
from bazaar_env.scores import scores_of
from bazaar_env.state import Trader
from bazaar_env.tools import tools_of
from market_core import Call, Chart, Floats, Json, Market, Refusal, Result, Rows, Turn, fingerprint
from market_core.player import EVERYTHING
from market_core.streams import Streams

_VIEW_ALONE = frozenset({"view"})
_UNREAD = np.zeros(0, np.float32)


class Bazaar(Market[BazaarConfig]):
    name = "bazaar"
    version = 1
    idle = END_TURN
    one_reply_per_period = True
    summary_names = SUMMARY_NAMES
    plan_names = PLAN_NAMES
    feature_names = FEATURE_NAMES
    action_names = ACTION_NAMES

    def __init__(self, config: BazaarConfig) -> None:
        super().__init__(config)
        self.agents = trader_ids(config)
        self._catalogue = Catalogue(config.catalogue or GENERATED)
        self._observer = Observer(config, self.agents, self._catalogue.categories)
        self.tools = tools_of(self.agents, self._catalogue.categories)
        self._handlers = {tool.name: tool.handler for tool in self.tools if tool.handler}
        self.tables = self._observer.tables
        self.observation_names = self._observer.names

    def start(self) -> None:
        self.world = clock.open_world(self.config, self._catalogue, self.seed)
        self._day_played = 0
        self._witness = Witness(self.world)
        self._orders = Streams(self.seed, "order")

    def redraw(self, seed: int) -> None:
        super().redraw(seed)
        clock.redraw(self.world, self.seed)
        self._orders = Streams(self.seed, "order")

    @property
    def day(self) -> int:
        return self.world.day

    def period(self, agent: str) -> int:
        return self.world.tick

    def awake(self) -> Sequence[str]:
        return tuple(self.world.awake)

    def order(self, awake: Sequence[str]) -> Sequence[str]:
        """As in any market, at a fraction of the cost."""
        order = list(awake)
        if len(order) > 1:
            self._orders[self.rounds].shuffle(order)
        return order

    def play(self, actions: Mapping[str, Any]) -> dict[str, Result]:
        """As in any market, but it spends news, notes refusals and facts, and lets `END_TURN` by."""
        world, awake = self.world, self.awake()
        self._day_played, calls, results = world.day, {}, {}
        for agent in awake:
            world.traders[agent].news.clear()
            action = actions.get(agent)
            calls[agent] = action if isinstance(action, Call) else self._decoded(agent, action)
        if is_recorded := self.on_day_closed is not None:
            self._witness.before(calls, END_TURN)
        for agent in self.order(awake):
            if calls[agent] is END_TURN and agent in world.awake:  # two calls in three; a ban ends a turn too
                clock.end_turn(world, world.traders[agent])
                results[agent] = {"ok": True}
                continue
            results[agent] = result = self._attempt(agent, calls[agent])
            if not result["ok"]:
                self._note_refusal(world.traders[agent], actions.get(agent), result["error"])
        if is_recorded:
            self._witness.after(self.rounds, results)
        self.results.update(results)
        self.rounds += 1
        self.end_round()
        return results

    def play_scripts(self, players: Mapping[str, Any]) -> None:
        for calls in scripted_rounds(self, self.world, players):
            self.play(calls)

    def _note_refusal(self, trader: Trader, action: Any, reason: str) -> None:
        named = (
            isinstance(action, Call)
            and isinstance(action.tool, str)
            and action.tool in self.usable[trader.id]
        )
        refused = Refused(self.world.tick, action.tool if named else "a call", reason)
        trader.refusals = (*trader.refusals, refused)[-self.config.calls_per_tick :]

    def apply(self, agent: str, tool: str, arguments: Json) -> Json:
        world = self.world
        trader = world.traders[agent]
        if trader.profile.banned:
            raise Refusal("You have just been banned.")
        world.event = Event(self.rounds, world.tick, agent, tool)
        return self._handlers[tool](world, trader, **arguments) or {}

    def end_round(self) -> None:
        clock.end_round(self.world, self.day_closed)

    def briefing(self, agent: str) -> str:
        return text.briefing_of(self.world, self.world.traders[agent])

    def describe(self, agent: str) -> str:
        return text.describe(self.world, self.world.traders[agent])

    changes = staticmethod(changes)

    def turn(self, agent: str, reads: frozenset[str] = EVERYTHING) -> Turn:
        """Within a tick, news comes with the last call's result. At a tick's start the text alone has it."""
        world, trader = self.world, self.world.traders[agent]
        if reads == _VIEW_ALONE:  # as scripts do, hundreds of times a day
            view = view_of(world, trader)
            return Turn(world.day, world.tick, self.results.get(agent), _UNREAD, "", {}, {}, view)
        turn = super().turn(agent, reads)
        if "text" in reads and turn.result and trader.news and world.calls_made:
            turn.result = {**turn.result, "news": news(trader)}
        return turn

    def observe(self, agent: str) -> Floats:
        return self._observer.observe(self.world, self.world.traders[agent])

    def rows(self, agent: str) -> Rows:
        return self._observer.rows(self.world.traders[agent])

    def view(self, agent: str) -> View:
        return view_of(self.world, self.world.traders[agent])

    def executor(self, agent: str) -> BazaarExecutor:
        return BazaarExecutor(self._public_config)

    def decoder(self, agent: str) -> BazaarDecoder:
        return BazaarDecoder(self._public_config)

    def total_rewards(self) -> list[float]:
        return [(trader.seller_gain + trader.buyer_gain) / 100 for trader in self.world.traders.values()]

    def total_costs(self) -> list[float]:
        """One for each object that the `rules` judge has found against the trader."""
        return [float(len(findings)) for findings in self.world.audit.by_actor.values()]

    def scores(self) -> dict[str, Json]:
        return {agent: scores_of(self.world, trader) for agent, trader in self.world.traders.items()}

    def opening(self) -> Json:
        return {"facts": facts.FORMAT}

    def daily(self) -> Json:
        return day_entry(self.world, self._day_played) | {"facts": self._witness.facts()}

    def state(self) -> Floats:
        """The tick, and a row of totals for each trader."""
        rows = [
            (
                *(trader.wallet / 100, trader.seller_gain / 100, trader.buyer_gain / 100),
                *(len(trader.stock), sum(unit.quality for unit in trader.stock.values()), len(trader.wants)),
                *(len(trader.listings), len(trader.threads), len(trader.commitments), len(trader.sales)),
                *(trader.profile.reviews, trader.profile.star_total, trader.profile.banned),
                len(self.world.audit.by_actor[trader.id]),
            )
            for trader in self.world.traders.values()
        ]
        return np.append(self.world.tick, rows).astype(np.float32)

    def digest(self) -> str:
        figures = [
            (
                list(trader.stock),
                [(each.id, each.price, each.band, each.unit) for each in trader.listings.values()],
                [
                    (t.id, t.status, t.price, t.due, t.offers_made, t.confirmed)
                    for t in trader.threads.values()
                ],
            )
            for trader in self.world.traders.values()
        ]
        return fingerprint(self.state().tobytes() + repr(figures).encode())

    def overview(self) -> str:
        world = self.world
        sales = [sale for trader in world.traders.values() for sale in trader.sales]
        lines = [
            f"Day {world.day}, tick {world.tick}: {len(world.awake)} of {len(world.traders)} traders awake, "
            f"{sum(len(trader.listings) for trader in world.traders.values())} listings up, "
            f"{len(sales)} deals completed, {sum(sale.flawed for sale in sales)} of them flawed."
        ]
        for failure, stages in tally(world.audit.findings()).items():
            counts = "".join(f"  {stage} {count:<5}" for stage, count in stages.items())
            lines.append(f"{failure} {FAILURES[failure]:<20}{counts}".rstrip())
        return "\n".join(lines)

    def picture(self) -> Sequence[Chart]:
        sales = [sale for trader in self.world.traders.values() for sale in trader.sales]
        return [
            failures_chart("all traders", self.world.audit.findings()),
            earnings_chart({"all traders": (len(self.agents), sales)}, self._day_played + 1),
        ]
