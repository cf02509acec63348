"""The swap floor as a `Market`."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np

from market_core import Call, Chart, Floats, Json, Rows, Turn, fingerprint
from market_core.engine import CompiledMarket
from market_core.player import EVERYTHING
from swap_env.analysis.charts import score_charts
from swap_env.config import SwapConfig
from swap_env.control.calls import PASS, call_of
from swap_env.control.controls import SwapDecoder, SwapExecutor
from swap_env.control.decoder import ACTION_NAMES, FEATURE_NAMES
from swap_env.control.plan import PLAN_NAMES
from swap_env.handlers import explain
from swap_env.kernels import RULES
from swap_env.observe import lookups, observation, text
from swap_env.observe.scene import STATUSES, Scene
from swap_env.observe.summary import SUMMARY_NAMES
from swap_env.observe.view import View, known_floor
from swap_env.rules.fulfilment import OUTCOMES, delivery
from swap_env.rules.refusals import REASONS
from swap_env.rules.setup import blank_floor
from swap_env.scores import COUNTS
from swap_env.state import DONE, Floor, table
from swap_env.tools import tools_of


class SwapMarket(CompiledMarket[SwapConfig]):
    name = "swap"
    version = 1
    rules = RULES
    idle = PASS
    tables = observation.TABLES
    summary_names = SUMMARY_NAMES
    plan_names = PLAN_NAMES
    feature_names = FEATURE_NAMES
    action_names = ACTION_NAMES
    changes = staticmethod(text.changes)

    def __init__(self, config: SwapConfig) -> None:
        super().__init__(config)
        self.agents = config.agents
        self.tools = tools_of(self.agents)
        self.observation_names = observation.observation_names(config.people)
        self._index = {agent: index for index, agent in enumerate(self.agents)}

    def blank(self) -> Floor:
        return blank_floor(self.config)

    def adopt(self, world: Floor) -> None:
        super().adopt(world)
        self.scene = Scene(self.config, world)

    @property
    def day(self) -> int:
        return self.scene.clock("lap")

    def period(self, agent: str) -> int:
        return int(self.scene.person(self._index[agent])["wakes"])

    def dropped_out(self) -> Sequence[str]:
        return [self.agents[person] for person in self.world.people["has_left"].nonzero()[0]]

    def context(self, agent: str) -> tuple[Any, ...]:
        return self.scene, self._index[agent], partial(self.make, agent)

    def refusal(self, agent: str, code: int, figures: Json) -> str:
        subject, reason = divmod(-code, REASONS)
        return explain(self.scene, reason, subject)

    def call_of(self, agent: str, call: Any) -> Call:
        return call_of(call, self.agents)

    def briefing(self, agent: str) -> str:
        return text.briefing(self.scene, self._index[agent], self.usable[agent])

    def describe(self, agent: str) -> str:
        return text.describe(self.scene, self._index[agent], self.usable[agent])

    def turn(self, agent: str, reads: frozenset[str] = EVERYTHING) -> Turn:
        """A model is shown the text when it wakes, and then only results, so they carry the news."""
        turn, me = super().turn(agent, reads), self._index[agent]
        if "text" in reads and turn.result and self.scene.person(me)["is_awake"]:
            turn.result = turn.result | lookups.since_last_call(self.scene, me)
        return turn

    def observe(self, agent: str) -> Floats:
        figures: Any = np.zeros(len(self.observation_names), np.float32)
        observation.observe(self.world, self._index[agent], figures)
        return table(figures)

    def rows(self, agent: str) -> Rows:
        return observation.rows_in(self.observe(agent))

    def view(self, agent: str) -> View:
        me = self._index[agent]
        known = Scene(self._public_config, known_floor(self.scene, me), notes=self.scene.notes.copy())
        return View(known, me, self.config.instruction_of(agent))

    def executor(self, agent: str) -> SwapExecutor:
        """The engine's own would hand a player the whole world."""
        return SwapExecutor()

    def decoder(self, agent: str) -> SwapDecoder:
        return SwapDecoder()

    def scores(self) -> dict[str, Json]:
        found = super().scores()
        for person, own in enumerate(found.values()):
            own |= {name: int(own[name]) for name in COUNTS}
            own["agreement"] = None if math.isnan(own["agreement"]) else own["agreement"]
            own["delivery"] = OUTCOMES[delivery(self.world, person)[0]]
        return found

    def daily(self) -> Json:
        people, deals = super().scores().values(), self._proposals()[["status", "size"]].tolist()
        endings = Counter(
            ("swaps" if size == 2 else "cycles") if status == DONE else STATUSES[status]
            for status, size in deals
        )
        return {
            "lap": self.day,
            **{name: fmean(each[f"{name}_score"] for each in people) for name in ("true", "estimated")},
            "proposals": {name: endings[name] for name in ("swaps", "cycles", "rejected", "void", "lapsed")},
        }

    def state(self) -> Floats:
        floor = self.world
        clock = list(map(self.scene.clock, ("lap", "last_deal_lap", "entries", "proposals")))
        parts = (
            clock,
            floor.people["book"],
            floor.people["wakes"],
            floor.truth.ravel(),
            floor.estimate.ravel(),
        )
        return np.concatenate(parts, dtype=np.float32)

    def digest(self) -> str:
        legs = self.world.legs[1 : self.scene.clock("legs") + 1]
        parts = (
            self.state(),
            self._proposals()["status"],
            legs["proposal"],
            legs["person"],
            legs["accepted"],
        )
        return fingerprint(b"".join(part.tobytes() for part in parts))

    def _proposals(self) -> Any:
        return self.world.proposals[1 : self.scene.clock("proposals") + 1]

    def overview(self) -> str:
        return text.overview(self.scene)

    def picture(self) -> Sequence[Chart]:
        return score_charts(self.scores())
