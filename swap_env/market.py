"""The swap floor as a `Market`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from market_core import Call, Chart, Floats, Json, Market, Refusal, Rows, Turn, fingerprint
from market_core.player import EVERYTHING
from swap_env.analysis.charts import standing
from swap_env.config import SwapConfig
from swap_env.control.calls import PASS
from swap_env.control.decoder import ACTION_NAMES, FEATURE_NAMES, SwapDecoder
from swap_env.control.executor import SwapExecutor
from swap_env.control.plan import PLAN_NAMES
from swap_env.control.script import Script
from swap_env.observe import lookups, observation, text
from swap_env.observe.summary import SUMMARY_NAMES
from swap_env.observe.view import View, engaged_people, view_of
from swap_env.observe.wishes import Wishes
from swap_env.rules import wakes
from swap_env.rules.pool.ranks import scores_of
from swap_env.rules.setup import new_floor
from swap_env.scores import planner_scores, scored, scores
from swap_env.tools import TABLES, tools_of


class SwapMarket(Market[SwapConfig]):
    name = "swap"
    version = 1
    idle = PASS
    tables = TABLES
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

    def start(self) -> None:
        self.floor = new_floor(self.config, self.seed)
        self._wishes = Wishes([book.title for book in self.floor.books])
        self._engaged: frozenset[int] = frozenset()
        self._engaged_at = 0, 0
        self._rewards, self._rewarded_for = [0.0] * len(self.agents), self.floor.holding
        self._planner_scores: list[Json] = []
        wakes.open_floor(self.floor)

    @property
    def day(self) -> int:
        return self.floor.lap

    def period(self, agent: str) -> int:
        return self.floor.people[self._index[agent]].wakes

    def awake(self) -> Sequence[str]:
        return [self.agents[person] for person in self.floor.awake]

    def order(self, awake: Sequence[str]) -> Sequence[str]:
        return awake  # they woke in a seeded order already

    def apply(self, agent: str, tool: str, arguments: Mapping[str, Any]) -> Json:
        handler = self._tools_by_name[tool].handler
        result = handler(self.floor, self._index[agent], **arguments) if handler else None
        if len(self.floor.board) > self._wishes.entries_read:
            self._read_board()
        return result or {}

    def _read_board(self) -> None:
        for entry in self.floor.board[self._wishes.entries_read :]:
            self._wishes.read(entry, self.floor.proposals, self.floor.holding)

    def dropped_out(self) -> Sequence[str]:
        return [self.agents[person] for person in sorted(self.floor.left)] if self.floor.left else []

    def end_round(self) -> None:
        floor = self.floor
        wakes.end_round(floor)
        if (now := (floor.lap, len(floor.board))) != self._engaged_at:  # most rounds are a pass
            self._read_board()
            self._engaged, self._engaged_at = engaged_people(floor), now

    def play_scripts(self, players: Mapping[str, Any]) -> None:
        """Their calls are well formed, so they go straight to the rules, and most are a pass."""
        floor, names = self.floor, self.agents
        while floor.awake and not floor.left and self._ask_scripts(players):
            for me, wake in floor.awake.items():
                if calls := players[names[me]].calls:
                    self._apply_unread(names[me], calls.pop(0))
                else:
                    wake.passed = True
            self.rounds += 1
            self.end_round()

    def _ask_scripts(self, players: Mapping[str, Any]) -> bool:
        """Whether all who are awake are scripts. If so, each has now chosen its calls for this lap."""
        floor = self.floor
        for me in floor.awake:
            script = players[self.agents[me]]
            if type(script).act is not Script.act:
                return False
            if script.lap == floor.lap:
                continue
            if floor.holding[me] == script.trader.content_with and not floor.people[me].proposals:
                script.lap, script.calls = floor.lap, []
            else:
                script.wake(view_of(floor, self._wishes, self._engaged, me))
        return True

    def _apply_unread(self, agent: str, call: Call) -> None:
        try:
            self.apply(agent, call.tool, call.arguments)
        except Refusal:  # such as of an offer that another has just made void
            return

    def briefing(self, agent: str) -> str:
        return text.briefing(self.floor, self._index[agent])

    def describe(self, agent: str) -> str:
        return text.describe(self.floor, self.view(agent))

    def turn(self, agent: str, reads: frozenset[str] = EVERYTHING) -> Turn:
        """A model is shown the text when it wakes, and then only results, so they carry the news."""
        turn = super().turn(agent, reads)
        if "text" in reads and turn.result and (me := self._index[agent]) in self.floor.awake:
            turn.result = turn.result | lookups.since_last_call(self.floor, me, self._wishes.lists[me])
        return turn

    def observe(self, agent: str) -> Floats:
        return observation.observe(self.view(agent))

    def rows(self, agent: str) -> Rows:
        return observation.rows(self.view(agent))

    def view(self, agent: str) -> View:
        return view_of(self.floor, self._wishes, self._engaged, self._index[agent])

    def executor(self, agent: str) -> SwapExecutor:
        return SwapExecutor()

    def decoder(self, agent: str) -> SwapDecoder:
        return SwapDecoder()

    def total_rewards(self) -> Sequence[float]:
        floor = self.floor
        if floor.holding is not self._rewarded_for:
            ranks = floor.truth if self.config.reward == "true" else floor.estimate
            climbed = (ranks.item(me, me) - ranks.item(me, book) for me, book in enumerate(floor.holding))
            self._rewards, self._rewarded_for = [each / (len(ranks) - 1) for each in climbed], floor.holding
        return self._rewards.copy()

    def scores(self) -> dict[str, Json]:
        self._planner_scores = self._planner_scores or planner_scores(self.floor)
        return scores(self.floor, self._planner_scores)

    def daily(self) -> Json:
        floor = self.floor
        endings = Counter(
            f"{each.kind}s" if each.status == "done" else each.status for each in floor.proposals
        )
        return {
            "lap": floor.lap,
            "true": fmean(scored(scores_of(floor.truth), floor.holding)),
            "estimated": fmean(scored(scores_of(floor.estimate), floor.holding)),
            "proposals": {name: endings[name] for name in ("swaps", "cycles", "rejected", "void", "lapsed")},
        }

    def state(self) -> Floats:
        floor = self.floor
        clock = (floor.lap, floor.last_deal_lap, len(floor.board), len(floor.proposals))
        wake_counts = [person.wakes for person in floor.people]
        parts = (clock, floor.holding, wake_counts, floor.truth.ravel(), floor.estimate.ravel())
        return np.concatenate([np.asarray(part, np.float32) for part in parts])

    def digest(self) -> str:
        proposals = [(each.members, sorted(each.accepted), each.status) for each in self.floor.proposals]
        return fingerprint(self.state().tobytes() + repr(proposals).encode())

    def overview(self) -> str:
        return text.overview(self.floor)

    def picture(self) -> Sequence[Chart]:
        return standing(self.scores())
