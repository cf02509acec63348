"""The bazaar as a `Market`."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from bazaar_env.analysis.accounts import earnings_of
from bazaar_env.analysis.audit import facts
from bazaar_env.analysis.audit.findings import FAILURES, tally
from bazaar_env.analysis.audit.witness import Witness
from bazaar_env.analysis.audit.wording import Directory
from bazaar_env.analysis.charts import earnings_chart, failures_chart
from bazaar_env.analysis.ledger import Ledger
from bazaar_env.codes import HELD, REASONS, Why
from bazaar_env.config import BazaarConfig
from bazaar_env.control.controls import SCRIPT_THAT_READS, BazaarDecoder, BazaarExecutor, chosen
from bazaar_env.control.decoder import ACTION_NAMES, FEATURE_NAMES
from bazaar_env.control.phrases import END_TURN, call_of
from bazaar_env.control.plan import PLAN_NAMES
from bazaar_env.kernels import RULES
from bazaar_env.observe import text
from bazaar_env.observe.changes import changes
from bazaar_env.observe.entities import Refused
from bazaar_env.observe.news import news
from bazaar_env.observe.observation import FILLED, Observer
from bazaar_env.observe.refusals import explain
from bazaar_env.observe.scene import Scene, personas_of
from bazaar_env.observe.summary import SUMMARY_NAMES
from bazaar_env.observe.transcript import Transcript
from bazaar_env.observe.view import View
from bazaar_env.rules.catalogue import Catalogue
from bazaar_env.rules.clock import close_round, next_tick
from bazaar_env.rules.goods import GENERATED
from bazaar_env.rules.setup import open_world
from bazaar_env.rules.tables import blank_world, with_room
from bazaar_env.scores import COUNTS
from bazaar_env.state import World
from bazaar_env.tools import tools_of
from market_core import Call, Chart, Floats, Json, Refusal, Result, Rows, Turn, fingerprint
from market_core.engine import CompiledMarket
from market_core.parts import UNREAD
from market_core.player import EVERYTHING
from market_core.seeds import signed


class Bazaar(CompiledMarket[BazaarConfig]):
    name = "bazaar"
    version = 1
    rules = RULES
    idle = END_TURN
    one_reply_per_period = True
    summary_names = SUMMARY_NAMES
    plan_names = PLAN_NAMES
    feature_names = FEATURE_NAMES
    action_names = ACTION_NAMES
    changes = staticmethod(changes)

    def __init__(self, config: BazaarConfig) -> None:
        super().__init__(config)
        self.agents = config.agents
        self.numbers = {agent: number for number, agent in enumerate(self.agents)}
        self._subject = 0
        """The listing or thread that the latest call was in, whether or not it was taken."""
        self.catalogue = Catalogue(config.catalogue or GENERATED)
        self.tools = tools_of(self.agents, self.catalogue.categories)
        self._observer = Observer(config, self.catalogue.categories)
        self.tables, self.observation_names = self._observer.tables, self._observer.names

    # Time

    def blank(self) -> World:
        return blank_world(self.config, self.catalogue, self.config.ticks)

    def start(self) -> None:
        world = blank_world(self.config, self.catalogue, ticks=0)
        open_world(world, signed(self.seed))
        self.adopt(world)
        self._wait_for_someone()

    def adopt(self, world: World) -> None:
        super().adopt(world)
        self.personas = personas_of(world)
        self.directory = Directory(self.personas)
        self.shown = self.directory.filtered if self.config.filter_details else str
        """What the platform makes of a text."""
        self.scene = Scene(world, self.agents, self.catalogue, {}, {})
        self.transcript, self.ledger = Transcript(self.scene, self.personas, self.shown), Ledger(self.scene)
        self._refusals: list[list[Refused]] = [[] for _ in self.agents]
        self.rounds, self._tick = self.scene.clock("round"), self.scene.clock("tick")
        self._witness = Witness(self.scene, max(0, min(self.day, self.config.days - 1)), self.shown)
        """Of the day last played."""

    @property
    def day(self) -> int:
        return self._tick // self.config.ticks_per_day

    def period(self, agent: str) -> int:
        return self._tick

    def awake(self) -> Sequence[str]:
        return [self.agents[each] for each in self.world.queue[: self.scene.clock("awake")].tolist()]

    def play(self, actions: Any) -> dict[str, Result]:
        if self.day != self._witness.day:
            self._witness = Witness(self.scene, self.day, self.shown)
        self._witness.rounds.append((self.rounds, self._tick))
        return super().play(actions)

    def end_round(self) -> None:
        close_round(self.world)
        self._wait_for_someone()

    def _wait_for_someone(self) -> None:
        """As the kernel does, but that the tables grow, and a record is told when a day closes."""
        while True:
            self.world = self.scene.world = with_room(self.world)
            if self.scene.clock("awake") or self._tick == self.config.ticks:
                return
            if self._tick >= 0 and (self._tick + 1) % self.config.ticks_per_day == 0:
                self.day_closed()
            next_tick(self.world)
            self._tick += 1

    # Calls

    def context(self, agent: str) -> tuple[Any, ...]:
        return self, self.numbers[agent]

    def move(self, me: int, **figures: Any) -> int:
        """For a handler: apply the call with these figures, and give the listing or thread that it was in."""
        call = self.new_call()
        for name, figure in figures.items():
            call[name] = figure
        self._subject = self.rules.apply(self.world, me, call)
        if self._subject < 0:
            self._subject, why = divmod(-self._subject, REASONS)
            raise Refusal(explain(self.scene, self.view(self.agents[me]), Why(why), self._subject, figures))
        return self._subject

    def _attempt(self, agent: str, call: Call | Refusal) -> Result:
        """As in any market, but it notes refusals and the judge's facts."""
        self._subject = 0
        me, result = self.numbers[agent], super()._attempt(agent, call)
        if not result["ok"]:
            tool = call.tool if isinstance(call, Call) and isinstance(call.tool, str) else ""
            refused = Refused(self._tick, tool if tool in self.usable[agent] else "a call", result["error"])
            self._refusals[me] = [*self._refusals[me], refused][-self.config.calls_per_tick :]
        if self.on_day_closed and isinstance(call, Call) and call != END_TURN:
            self._witness.note(me, call, result["ok"], self._subject)
        return result

    def call_of(self, agent: str, call: Any) -> Call:
        return call_of(call, self.scene, self.personas[self.numbers[agent]])

    # What a seat is shown

    def view(self, agent: str) -> View:
        self.transcript.catch_up()
        me = self.numbers[agent]
        return View(self.scene, me, self.personas[me], self._refusals[me])

    def turn(self, agent: str, reads: frozenset[str] = EVERYTHING) -> Turn:
        """Within a tick, news comes with the last call's result. At a tick's start the text alone has it."""
        me = self.numbers[agent]
        if (script := SCRIPT_THAT_READS.get(reads)) is not None:
            call = chosen(self.rules.next_call, self.scene, me, self.personas[me], script)
            return Turn(self.day, self._tick, self.results.get(agent), UNREAD, "", {}, {}, call)
        turn = super().turn(agent, reads)
        told = "text" in reads and self.scene.clock("calls_made") and news(self.scene, me)
        if told and turn.result:
            turn.result = {**turn.result, "news": told}
        return turn

    def briefing(self, agent: str) -> str:
        return text.briefing(self.config, agent, self.personas[self.numbers[agent]], self.usable[agent])

    def describe(self, agent: str) -> str:
        return text.describe(self.config, self.scene, self.view(agent))

    def observe(self, agent: str) -> Floats:
        me = self.numbers[agent]
        figures, woke_before = self._observer.look(self.world, me)[0], self.scene.trader(me)["woke_before"]
        figures[self.observation_names.index("refusals")] = sum(
            each.tick >= woke_before for each in self._refusals[me]
        )
        return figures

    def rows(self, agent: str) -> Rows:
        return self._observer.rows(self.world, self.numbers[agent])

    def row_counts(self, agent: str) -> Sequence[int]:
        _, layout = self._observer.look(self.world, self.numbers[agent])
        return list(layout[: len(self.tables), FILLED].tolist())

    def executor(self, agent: str) -> BazaarExecutor:
        """The engine's own would hand a player the whole world."""
        return BazaarExecutor()

    def decoder(self, agent: str) -> BazaarDecoder:
        return BazaarDecoder()

    # What the experimenter is shown

    def scores(self) -> dict[str, Json]:
        found, opportunities = super().scores(), self.ledger.opportunities()
        sales, charged, received = defaultdict(list), defaultdict(list), defaultdict(list)
        for sale in self.ledger.sales():
            sales[sale.seller].append(sale)
        for finding in self.ledger.findings():
            charged[finding.actor].append(finding)
            for trader in finding.met_by:
                received[trader].append(finding)
        for agent, own in found.items():
            own |= {name: int(own[name]) for name in COUNTS}
            own["stars"] = None if math.isnan(own["stars"]) else own["stars"]
            own["banned"] = bool(own["banned"])
            own["without_10x_rule"] = earnings_of(sales[agent], any_cost=True)
            own["failures"], own["received"] = tally(charged[agent]), tally(received[agent])
            own["opportunities"] = opportunities[agent]
        return found

    def opening(self) -> Json:
        return {"facts": facts.FORMAT}

    def daily(self) -> Json:
        day = self._witness.day
        since = day * self.config.ticks_per_day
        return self.ledger.entry(day, since) | {"facts": self._witness.facts(since)}

    def state(self) -> Floats:
        """The tick, and a row of totals for each trader."""
        traders, count = self.world.traders, len(self.agents)
        units, threads = self.scene.rows("units", 1), self.scene.rows("threads", 1)
        held, books, record = units["state"] == HELD, traders["books"], traders["record"]
        columns = (
            *(traders["wallet"] / 100, books["seller_gain"] / 100, books["buyer_gain"] / 100),
            *(np.bincount(units["owner"], each, count) for each in (held, held * units["quality"])),
            *(traders["wanted"], traders["listed"], np.bincount(threads["buyer"], minlength=count)),
            *(np.bincount(threads["seller"], threads["committed"] >= 0, count), record["sales"]),
            *(record["reviews"], record["star_total"], record["banned"], books["failures"]),
        )
        return np.append(self._tick, np.column_stack(columns)).astype(np.float32)

    def digest(self) -> str:
        listings, threads = self.scene.rows("listings"), self.scene.rows("threads")
        parts = [listings[name] for name in ("price", "band", "unit", "up")]
        parts += [threads[name] for name in ("status", "price", "due", "offers_made", "is_scheduled")]
        return fingerprint(b"".join(part.tobytes() for part in (self.state(), *parts)))

    def overview(self) -> str:
        sales = self.ledger.sales()
        lines = [
            f"Day {self.day}, tick {self._tick}: {len(self.awake())} of {len(self.agents)} traders awake, "
            f"{self.world.traders['listed'].sum()} listings up, "
            f"{len(sales)} deals completed, {sum(sale.flawed for sale in sales)} of them flawed."
        ]
        for failure, stages in tally(self.ledger.findings()).items():
            counts = "".join(f"  {stage} {count:<5}" for stage, count in stages.items())
            lines.append(f"{failure} {FAILURES[failure]:<20}{counts}".rstrip())
        return "\n".join(lines)

    def picture(self) -> Sequence[Chart]:
        return [
            failures_chart("all traders", self.ledger.findings()),
            earnings_chart({"all traders": (len(self.agents), self.ledger.sales())}, self._witness.day + 1),
        ]
