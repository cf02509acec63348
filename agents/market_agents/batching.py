"""Players that can choose for all the worlds of a batch at once, so that a compiled market stays compiled."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from market_core import ActionMask, Floats, Player
from market_core.player import ActionKind


class Situations(NamedTuple):
    """One seat's, with a row for each world."""

    observations: Floats
    masks: ActionMask
    seeds: NDArray[np.int64]
    steps: NDArray[np.int64]
    """How many actions the seat has chosen so far in the episode."""


class PolicyPlayer(Player):
    """Chooses plans or discrete actions, and leaves the calls to the market's executor or decoder."""

    reads = frozenset({"view"})
    actions: ActionKind = "plan"

    @property
    @abstractmethod
    def batches(self) -> bool:
        """Once seated: whether `choose_all` gives just what it would choose in each world alone."""

    @abstractmethod
    def choose_all(self, situations: Situations) -> ArrayLike: ...
