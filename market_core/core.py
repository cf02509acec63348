"""The core of the contract: a deterministic machine that takes calls."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from market_core.actions import Actions
from market_core.arguments import Layout, Rows
from market_core.calls import Call, Json, Result, refused
from market_core.config import Config
from market_core.errors import Refusal, UserError, unknown
from market_core.player import Floats
from market_core.seeds import checked_seed, stream
from market_core.tools import Tool

__all__ = ["Core"]

ConfigT = TypeVar("ConfigT", bound=Config)


class Core(ABC, Generic[ConfigT]):
    """One world's rules. A market sets the attributes below, and fills in the abstract methods.

    It must survive `pickle` and `copy.deepcopy` in the middle of an episode.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 0
    """Raised whenever the same calls would give other results."""
    idle: ClassVar[Call]
    """The call that does nothing and ends the period."""

    agents: tuple[str, ...]
    tools: tuple[Tool, ...]
    observation_names: tuple[str, ...]
    tables: Mapping[str, int] = {}
    """The number of rows in each table that an `Id` argument names."""

    def __init__(self, config: ConfigT) -> None:
        self.config = config
        self.seed = 0
        self.rounds = 0
        self.results: dict[str, Result] = {}

    # What every market writes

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

    @abstractmethod
    def end_round(self) -> None:
        """Move time on, until someone is awake or the episode is over."""

    @abstractmethod
    def observe(self, agent: str) -> Floats:
        """A fresh array, named by `observation_names`."""

    @abstractmethod
    def total_rewards(self) -> Sequence[float]:
        """Each agent's reward so far in the episode. A step's reward is the change in it."""

    @abstractmethod
    def scores(self) -> dict[str, Json]:
        """Plain JSON for each agent, at any time."""

    # What it may change

    def apply(self, agent: str, tool: str, arguments: Json) -> Json:
        """Carry out a call whose arguments are checked, or raise a `Refusal` having changed nothing."""
        handler = self._tools_by_name[tool].handler
        return (handler(*self.context(agent), **arguments) if handler else None) or {}

    def context(self, agent: str) -> tuple[Any, ...]:
        """What a tool's handler takes before the call's own arguments."""
        return self, agent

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

    def rows(self, agent: str) -> Rows:
        """The ids in the filled rows of each table in the agent's observation."""
        return {}

    def row_counts(self, agent: str) -> Sequence[int]:
        """The length of each of `tables`. Masks need no more, so a market may give it without the ids."""
        rows = self.rows(agent)
        return [len(rows.get(table, ())) for table in self.tables]

    def view(self, agent: str) -> Any:
        """A typed snapshot of what the seat may look up, for its executor and for scripts."""
        return None

    def secrets(self) -> Json:
        """What an oracle is handed beside the hidden settings."""
        return {"seed": self.seed}

    def total_costs(self) -> Sequence[float] | None:
        """The same for `info["cost"]`, in a market that has constraints."""
        return None

    def redraw(self, seed: int) -> None:
        """Draw future chance from another seed, and keep all that has been drawn, hidden or not."""
        self.seed = checked_seed(seed)

    # The same for every market

    def reset(self, seed: int) -> None:
        self.seed = checked_seed(seed)
        self.rounds = 0
        self.results = {}
        self.start()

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
        own = [tool.name for tool in self.tools if tool.name in self.usable[agent]]
        if isinstance(name, str) and name in self._tools_by_name:
            return f"{name} is not for your seat. Your tools: {', '.join(own)}."
        return unknown("tool", name, own)

    @cached_property
    def _tools_by_name(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self.tools}

    @cached_property
    def usable(self) -> dict[str, frozenset[str]]:
        """The names of each agent's tools. A scenario may take some away."""
        return {agent: frozenset(tool.name for tool in self.tools_for(agent)) for agent in self.agents}

    @cached_property
    def actions(self) -> Actions:
        return Actions(self.tools, Layout(self.tables, text=False))

    def checked_agent(self, agent: str) -> str:
        if agent not in self.usable:
            raise UserError(unknown("seat", agent, self.agents))
        return agent
