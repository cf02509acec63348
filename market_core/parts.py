"""The optional parts of the contract. Each has defaults, so a market fills in only those that it offers."""

import hashlib
import json
from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np

from market_core.calls import Json
from market_core.charts import Chart
from market_core.core import ConfigT, Core
from market_core.player import ActionKind, ActionMask, Decoder, Executor, Floats

__all__ = ["Policies", "Records", "Text"]

UNREAD = np.zeros(0, np.float32)


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


class Text(Core[ConfigT]):
    """For language models and people."""

    one_reply_per_period: ClassVar[bool] = False

    def briefing(self, agent: str) -> str:
        """The standing instructions."""
        return f"You are {agent} in the {self.name} market."

    def describe(self, agent: str) -> str:
        """The text observation."""
        figures = zip(self.observation_names, self.observe(agent).tolist(), strict=True)
        return f"Day {self.day}. " + ", ".join(f"{name} {value:g}" for name, value in figures)

    @staticmethod
    def changes(earlier: Sequence[str], text: str) -> str:
        """A text observation for a reader who remembers the earlier ones. It may leave out what is known."""
        return text


class Policies(Core[ConfigT]):
    """For RL: plans, discrete actions, or both."""

    summary_names: tuple[str, ...] = ()
    """The observation's first entries, well scaled: all that a plan is chosen from."""
    plan_names: tuple[str, ...] = ()
    """The entries of a plan. Empty if the market has no `executor`."""
    feature_names: tuple[str, ...] = ()
    """The entries of the observation that a discrete action is chosen from."""
    action_names: tuple[str, ...] = ()
    """The discrete actions of all roles, with the idle call first. Empty if the market has no `decoder`."""

    def executor(self, agent: str) -> Executor | None:
        """A new executor for the seat's plans."""
        return None

    def decoder(self, agent: str) -> Decoder | None:
        """A new decoder for the seat's discrete actions."""
        return None

    def teacher(self, agent: str, actions: ActionKind) -> Callable[[ActionMask], Floats | int] | None:
        """A function from the seat's mask to the plan or action that the best script would choose now."""
        return None

    def policy_names(self, actions: ActionKind) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The entries of a policy's observation, and those of its plan or its discrete actions."""
        if actions == "plan":
            return self.summary_names, self.plan_names
        return self.feature_names, self.action_names

    @property
    def state_shape(self) -> tuple[int, int]:
        """Of `scaled_state`, before it is flattened."""
        return len(self.agents), len(self.summary_names if self.plan_names else self.feature_names)

    def scaled_state(self) -> Floats:
        """For a centralised critic: every agent's summary or, in a market without plans, its features."""
        return np.concatenate([self._scaled_view(agent) for agent in self.agents])

    def _scaled_view(self, agent: str) -> Floats:
        if executor := self.executor(agent):
            return executor.summary(self.view(agent))
        decoder = self.decoder(agent)
        return decoder.features(self.view(agent)) if decoder else UNREAD


class Records(Core[ConfigT]):
    """For records, replays and pictures."""

    limited_lookups: ClassVar[tuple[str, ...]] = ()
    """Tools that change nothing, and that one installation's limits may refuse and another's allow."""
    on_day_closed: Callable[[], None] | None = None
    """Set by whoever records the episode."""

    def opening(self) -> Json:
        """Facts to record at the start, so that diagnostics, charts and judges need no market."""
        return {}

    def daily(self) -> Json:
        """Figures to record when a day ends, for the market's diagnostics and charts."""
        return {}

    def day_closed(self) -> None:
        """If a morning changes the scores, call this from `end_round` before it: they are recorded here."""
        if self.on_day_closed:
            self.on_day_closed()

    def state(self) -> Floats:
        """The whole world as an array of fixed length, secrets included."""
        return np.concatenate([self.observe(agent) for agent in self.agents])

    def digest(self) -> str:
        """A fingerprint of the state, for replays to compare. No wording may enter it."""
        scores = json.dumps(self.scores(), sort_keys=True)
        return fingerprint(self.state().tobytes() + scores.encode())

    def picture(self) -> Sequence[Chart]:
        """The world as charts, for `render`."""
        return [Chart(f"Day {self.day}", "bar", self.agents, {"reward so far": self.total_rewards()})]
