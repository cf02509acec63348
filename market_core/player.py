"""What a player is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from market_core.actions import Actions, Mask
from market_core.arguments import Rows
from market_core.calls import Call, Json, Result
from market_core.tools import Tool

Floats = NDArray[np.float32]
ActionMask = NDArray[np.int8]
ActionKind = Literal["plan", "discrete"]
"""The two forms in which a policy acts: a plan for a whole period, or one discrete action for each call."""

EVERYTHING = frozenset({"briefing", "observation", "text", "mask", "view"})


@dataclass(slots=True)
class Turn:
    """What a seat knows when it is asked for a call. Parts outside the player's `reads` are empty."""

    day: int
    period: int
    """Changes when the seat's next stretch of calls begins: a day, a tick or a wake."""
    result: Result | None
    """The outcome of its last call."""
    observation: Floats
    text: str
    mask: Mask
    rows: Rows
    """The ids in the observation's tables. It comes with `mask`."""
    view: Any
    """The market's own typed form of what the seat may look up, for scripts. It holds for this turn."""


class Executor(ABC):
    """Turns one seat's plans into ordinary calls. It holds the memory of one episode."""

    def span(self, turn: Turn) -> int:
        """A new plan is due whenever this changes."""
        return turn.period

    @abstractmethod
    def summary(self, view: Any) -> Floats:
        """What a plan is chosen from: the market's `summary_names`, which its observation starts with."""

    @abstractmethod
    def follow(self, plan: Floats) -> None:
        """Take a new plan, whose entries are all in [-1, 1]."""

    @abstractmethod
    def next_call(self, view: Any) -> Call: ...


class Decoder(ABC):
    """Turns each of one seat's discrete actions into one call, and decides nothing. It lasts one episode."""

    @abstractmethod
    def features(self, view: Any) -> Floats:
        """What an action is chosen from: the market's `feature_names`, scaled to about ±1."""

    @abstractmethod
    def mask(self, view: Any) -> ActionMask:
        """1 for each of `action_names` whose call should succeed. Action 0, the idle call, always does."""

    @abstractmethod
    def call(self, view: Any, action: int) -> Call:
        """The call for an action that the mask allows. Only this method may change the decoder."""


class Recorder:
    """Where a player gets what it could not work out again: a model's reply, a person's answer.

    This one keeps nothing. A recorded run's writes each entry down, and hands it back on resume.
    """

    def once(self, kind: str, produce: Callable[[], Json]) -> Json:
        return produce()


@dataclass(frozen=True)
class Seat:
    """What stays the same for one agent all through an episode."""

    market: str
    version: int
    agent: str
    role: str
    config: Any
    """The market's settings. Only an oracle can read the hidden ones."""
    secrets: Json | None
    """The market's `secrets()`, for an oracle alone."""
    briefing: str
    tools: tuple[Tool, ...]
    idle: Call
    """The call that does nothing and ends the period."""
    one_reply_per_period: bool
    """Whether a model's one reply must hold all its calls for the period."""
    actions: Actions
    observation_space: spaces.Dict
    observation_names: tuple[str, ...]
    summary_names: tuple[str, ...]
    plan_names: tuple[str, ...]
    executor: Executor | None
    recorder: Recorder = field(default_factory=Recorder)
    feature_names: tuple[str, ...] = ()
    action_names: tuple[str, ...] = ()
    decoder: Decoder | None = None
    changes: Callable[[Sequence[str], str], str] | None = None
    """The market's `changes`, for a player that remembers the text observations that it has read."""
    replies: int | None = None
    """The most replies that a model may give, in a scenario that limits them. After the last, it idles."""

    @property
    def knows_secrets(self) -> bool:
        return self.secrets is not None

    @property
    def action_space(self) -> spaces.Dict:
        return self.actions.space()


class Player(ABC):
    """Anything that can sit in a seat."""

    reads: frozenset[str] = EVERYTHING
    """The parts of `Seat` and `Turn` that it uses; the rest are not built. An oracle adds "secrets"."""
    waits: bool = False
    """Whether it waits on something outside, so that asking several at once saves time."""

    def reset(self, seat: Seat, seed: int) -> None:
        """Start an episode. The seed is for the player's own draws, and is not the episode's."""
        self.seat = seat

    def redraw(self, seed: int) -> None:  # noqa: B027
        """Its world is a copy whose future chance is drawn anew, so draw from this seed from now on."""

    @abstractmethod
    def act(self, turn: Turn) -> Call: ...

    def inference_cost(self) -> float | None:
        """Dollars spent on models in this episode, or None if a price is unknown."""
        return 0.0
