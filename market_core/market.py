"""The contract: a deterministic machine that takes calls."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from gymnasium import spaces

from market_core.actions import Actions
from market_core.arguments import Layout, Rows
from market_core.calls import Call, Json, Result, refused
from market_core.charts import Chart
from market_core.config import Config
from market_core.errors import Refusal, UserError, unknown
from market_core.player import EVERYTHING, ActionKind, Decoder, Executor, Floats, Seat, Turn
from market_core.seeds import checked_seed, stream
from market_core.tools import Tool

ConfigT = TypeVar("ConfigT", bound=Config)

SUMMARY_LIMIT = 10.0
"""Summaries are scaled to about ±1, and clipped to this."""
OBSERVATION_LIMIT = 1e15
_UNREAD = np.zeros(0, np.float32)


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def matching(pattern: str, agents: Sequence[str]) -> list[str]:
    """The agents that a name, or a pattern such as `roaster_*`, stands for."""
    if found := [agent for agent in agents if agent == pattern or fnmatchcase(agent, str(pattern))]:
        return found
    raise UserError(unknown("seat", pattern, agents))


class Market(ABC, Generic[ConfigT]):
    """One world. A subclass sets the attributes below in `__init__`, and fills in the abstract methods.

    It must survive `pickle` and `copy.deepcopy` in the middle of an episode.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 0
    """Raised whenever the same calls would give other results."""
    idle: ClassVar[Call]
    """The call that does nothing and ends the period."""
    one_reply_per_period: ClassVar[bool] = False
    limited_lookups: ClassVar[tuple[str, ...]] = ()
    """Tools that change nothing, and that one installation's limits may refuse and another's allow."""

    agents: tuple[str, ...]
    tools: tuple[Tool, ...]
    observation_names: tuple[str, ...]
    tables: Mapping[str, int] = {}
    """The number of rows in each table that an `Id` argument names."""
    summary_names: tuple[str, ...] = ()
    """The observation's first entries, well scaled: all that a plan is chosen from."""
    plan_names: tuple[str, ...] = ()
    """The entries of a plan. Empty if the market has no `executor`."""
    feature_names: tuple[str, ...] = ()
    """The entries of the observation that a discrete action is chosen from."""
    action_names: tuple[str, ...] = ()
    """The discrete actions of all roles, with the idle call first. Empty if the market has no `decoder`."""
    on_day_closed: Callable[[], None] | None = None
    """Set by whoever records the episode."""

    def __init__(self, config: ConfigT) -> None:
        self.config = config
        self.seed = 0
        self.rounds = 0
        self.results: dict[str, Result] = {}

    # The rules

    @abstractmethod
    def start(self) -> None:
        """Set up the episode of `self.seed`."""

    @property
    @abstractmethod
    def day(self) -> int:
        """The unit of time in records and charts, from 0."""

    @abstractmethod
    def awake(self) -> Sequence[str]:
        """Who makes a call in this round. Empty only when the episode is over."""

    def apply(self, agent: str, tool: str, arguments: Json) -> Json:
        """Carry out a call whose arguments are checked, or raise a `Refusal` having changed nothing."""
        handler = self._tools_by_name[tool].handler
        return (handler(*self.context(agent), **arguments) if handler else None) or {}

    def context(self, agent: str) -> tuple[Any, ...]:
        """What a tool's handler takes before the call's own arguments."""
        return self, agent

    @abstractmethod
    def end_round(self) -> None:
        """Move time on, until someone is awake or the episode is over."""

    def order(self, awake: Sequence[str]) -> Sequence[str]:
        """The order in which this round's calls apply."""
        if len(awake) == 1:
            return awake
        return [awake[i] for i in stream(self.seed, "order", self.rounds).permutation(len(awake)).tolist()]

    def dropped_out(self) -> Sequence[str]:
        """Agents whose episode has ended before everyone else's."""
        return ()

    def period(self, agent: str) -> int:
        return self.day

    def role(self, agent: str) -> str:
        """A policy that was trained in one seat may take any other of the same role."""
        return "player"

    def tools_for(self, agent: str) -> tuple[Tool, ...]:
        """The tools of this agent's role."""
        return self.tools

    # What a seat sees

    @abstractmethod
    def briefing(self, agent: str) -> str:
        """The standing instructions for a model or a person."""

    @abstractmethod
    def describe(self, agent: str) -> str:
        """The text observation."""

    @staticmethod
    def changes(earlier: Sequence[str], text: str) -> str:
        """A text observation for a reader who remembers the earlier ones. It may leave out what is known."""
        return text

    @abstractmethod
    def observe(self, agent: str) -> Floats:
        """A fresh array, named by `observation_names`."""

    def rows(self, agent: str) -> Rows:
        """The ids in the filled rows of each table in the agent's observation."""
        return {}

    def view(self, agent: str) -> Any:
        """A typed snapshot of what the seat may look up, for its executor and for scripts."""
        return None

    def secrets(self) -> Json:
        """What an oracle is handed beside the hidden settings."""
        return {"seed": self.seed}

    def executor(self, agent: str) -> Executor | None:
        """A new executor for the seat's plans."""
        return None

    def decoder(self, agent: str) -> Decoder | None:
        """A new decoder for the seat's discrete actions."""
        return None

    # What the experimenter sees

    @abstractmethod
    def total_rewards(self) -> Sequence[float]:
        """Each agent's reward so far in the episode. A step's reward is the change in it."""

    def total_costs(self) -> Sequence[float] | None:
        """The same for `info["cost"]`, in a market that has constraints."""
        return None

    @abstractmethod
    def scores(self) -> dict[str, Json]:
        """Plain JSON for each agent, at any time."""

    def opening(self) -> Json:
        """Facts to record at the start, so that diagnostics, charts and judges need no market."""
        return {}

    def daily(self) -> Json:
        """Figures to record when a day ends, for the market's diagnostics and charts."""
        return {}

    def state(self) -> Floats:
        """The whole world as an array of fixed length, secrets included."""
        return np.concatenate([self.observe(agent) for agent in self.agents])

    def scaled_state(self) -> Floats:
        """For a centralised critic: every agent's summary or, in a market without plans, its features."""
        return np.concatenate([self._scaled_view(agent) for agent in self.agents])

    def _scaled_view(self, agent: str) -> Floats:
        if executor := self.executor(agent):
            return executor.summary(self.view(agent))
        decoder = self.decoder(agent)
        return decoder.features(self.view(agent)) if decoder else _UNREAD

    def row_counts(self, agent: str) -> Sequence[int]:
        """The length of each of `tables`. Masks need no more, so a market may give it without the ids."""
        rows = self.rows(agent)
        return [len(rows.get(table, ())) for table in self.tables]

    def digest(self) -> str:
        """A fingerprint of the state, for replays to compare. No wording may enter it."""
        scores = json.dumps(self.scores(), sort_keys=True)
        return fingerprint(self.state().tobytes() + scores.encode())

    def overview(self) -> str:
        """The world as text, for `render`."""
        return "\n\n".join(map(self.describe, self.agents))

    def picture(self) -> Sequence[Chart]:
        """The world as charts, for `render`."""
        return [Chart(f"Day {self.day}", "bar", self.agents, {"reward so far": self.total_rewards()})]

    # The same for every market

    def reset(self, seed: int) -> None:
        self.seed = checked_seed(seed)
        self.rounds = 0
        self.results = {}
        self.start()

    def redraw(self, seed: int) -> None:
        """Draw future chance from another seed, and keep all that has been drawn, hidden or not."""
        self.seed = checked_seed(seed)

    def day_closed(self) -> None:
        """If a morning changes the scores, call this from `end_round` before it: they are recorded here."""
        if self.on_day_closed:
            self.on_day_closed()

    def play(self, actions: Mapping[str, Any]) -> dict[str, Result]:
        """Play a round, and give its results in the order applied. Sleepers' actions are ignored."""
        awake, calls, results = self.awake(), {}, {}
        for agent in awake:  # all before any is applied, since an action names the rows that its agent saw
            action = actions.get(agent)
            calls[agent] = action if isinstance(action, Call) else self._decoded(agent, action)
        for agent in self.order(awake):
            results[agent] = self._attempt(agent, calls[agent])
        self.results.update(results)
        self.rounds += 1
        self.end_round()
        return results

    def play_scripts(self, players: Mapping[str, Any]) -> None:
        """A short cut that a market may offer to a batch, where nobody reads a script's turns or results.

        While only its own scripts are awake, it may play rounds, to just the state that `turn`, `act` and
        `play` would give, but for `results`. It must play none once any other player has dropped out.
        """

    def _decoded(self, agent: str, action: Any) -> Call | Refusal:
        try:
            return self.actions.decode(action, self.rows(agent))
        except Refusal as refusal:
            return refusal

    def _attempt(self, agent: str, call: Call | Refusal) -> Result:
        if isinstance(call, Refusal):
            return refused(str(call))
        name = call.tool
        if not (isinstance(name, str) and name in self.usable[agent]):
            return refused(self._no_such_tool(agent, name))
        try:
            arguments = self._tools_by_name[name].fields.check(call.arguments)
            return {"ok": True, **self.apply(agent, name, arguments)}
        except Refusal as refusal:
            return refused(str(refusal))

    def _no_such_tool(self, agent: str, name: object) -> str:
        own = [tool.name for tool in self.tools_for(agent)]
        if isinstance(name, str) and name in self._tools_by_name:
            return f"{name} is not for your role. Your tools: {', '.join(own)}."
        return unknown("tool", name, own)

    @cached_property
    def _tools_by_name(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self.tools}

    @cached_property
    def usable(self) -> dict[str, frozenset[str]]:
        return {agent: frozenset(tool.name for tool in self.tools_for(agent)) for agent in self.agents}

    @cached_property
    def actions(self) -> Actions:
        return Actions(self.tools, Layout(self.tables, text=False))

    @cached_property
    def observation_space(self) -> spaces.Dict:
        shape = (len(self.observation_names),)
        return spaces.Dict(observation=spaces.Box(-OBSERVATION_LIMIT, OBSERVATION_LIMIT, shape, np.float32))

    @cached_property
    def _public_config(self) -> ConfigT:
        return self.config.public()

    def policy_names(self, actions: ActionKind) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The entries of a policy's observation, and those of its plan or its discrete actions."""
        if actions == "plan":
            return self.summary_names, self.plan_names
        return self.feature_names, self.action_names

    def checked_agent(self, agent: str) -> str:
        if agent not in self.usable:
            raise UserError(unknown("seat", agent, self.agents))
        return agent

    def seat(self, agent: str, reads: frozenset[str] = EVERYTHING) -> Seat:
        """What a player needs at the start of an episode."""
        return Seat(
            market=self.name,
            version=self.version,
            agent=self.checked_agent(agent),
            role=self.role(agent),
            config=self.config if "secrets" in reads else self._public_config,
            secrets=self.secrets() if "secrets" in reads else None,
            briefing=self.briefing(agent) if "briefing" in reads else "",
            tools=self.tools_for(agent),
            idle=self.idle,
            one_reply_per_period=self.one_reply_per_period,
            actions=self.actions,
            observation_space=self.observation_space,
            observation_names=self.observation_names,
            summary_names=self.summary_names,
            plan_names=self.plan_names,
            executor=self.executor(agent),
            feature_names=self.feature_names,
            action_names=self.action_names,
            decoder=self.decoder(agent),
            changes=self.changes,
        )

    def turn(self, agent: str, reads: frozenset[str] = EVERYTHING) -> Turn:
        """What a player needs to choose its next call."""
        rows = self.rows(agent) if "mask" in reads else {}
        return Turn(
            self.day,
            self.period(agent),
            self.results.get(agent),
            self.observe(agent) if "observation" in reads else _UNREAD,
            self.describe(agent) if "text" in reads else "",
            self.actions.mask(self.usable[agent], rows) if "mask" in reads else {},
            rows,
            self.view(agent) if "view" in reads else None,
        )
