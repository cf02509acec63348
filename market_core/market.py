"""A market: the core, its optional parts, and what they hand to a player."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property

import numpy as np
from gymnasium import spaces

from market_core.core import ConfigT
from market_core.errors import UserError, unknown
from market_core.parts import UNREAD, Policies, Records, Text
from market_core.player import EVERYTHING, Seat, Turn

SUMMARY_LIMIT = 10.0
"""Summaries are scaled to about ±1, and clipped to this."""
OBSERVATION_LIMIT = 1e15


def matching(pattern: str, agents: Sequence[str]) -> list[str]:
    """The agents that a name, or a pattern such as `roaster_*`, stands for."""
    if found := [agent for agent in agents if agent == pattern or fnmatchcase(agent, str(pattern))]:
        return found
    raise UserError(unknown("seat", pattern, agents))


class Market(Text[ConfigT], Policies[ConfigT], Records[ConfigT]):
    """What a market subclasses. It fills in `Core`, and as much of the other parts as it offers."""

    def overview(self) -> str:
        """The world as text, for `render`."""
        return "\n\n".join(map(self.describe, self.agents))

    @cached_property
    def observation_space(self) -> spaces.Dict:
        shape = (len(self.observation_names),)
        return spaces.Dict(observation=spaces.Box(-OBSERVATION_LIMIT, OBSERVATION_LIMIT, shape, np.float32))

    @cached_property
    def _public_config(self) -> ConfigT:
        return self.config.public()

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
            self.observe(agent) if "observation" in reads else UNREAD,
            self.describe(agent) if "text" in reads else "",
            self.actions.mask(self.usable[agent], rows) if "mask" in reads else {},
            rows,
            self.view(agent) if "view" in reads else None,
        )
