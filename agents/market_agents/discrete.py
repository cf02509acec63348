"""Players that choose one discrete action for each call."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from market_agents.batching import PolicyPlayer, Situations
from market_core import ActionMask, Call, Floats, Seat, Turn, UserError
from market_core.errors import brief

MaskedPolicy = Callable[[Floats, ActionMask], ArrayLike]
"""From features and a mask to an action. One with `batched = True` also takes a row for each world."""


def checked_actions(actions: ArrayLike, shape: tuple[int, ...], count: int) -> NDArray[np.int64]:
    """Whoever plays them takes one that its mask forbids as 0, the idle call."""
    array = np.asarray(actions)
    if array.size != math.prod(shape):
        raise UserError(f"Actions here have the shape {shape}, not {array.shape}.")
    # Unsigned, a negative number is a very large one.
    if array.dtype.kind not in "iu" or np.count_nonzero(array.astype(np.uint64) >= count):
        raise UserError(f"An action is a whole number from 0 to {count - 1}, not {brief(actions)}.")
    return array.astype(np.int64, copy=False).reshape(shape)


class DiscretePlayer(PolicyPlayer):
    """Seats a function from the discrete env's observation and action mask to an action."""

    actions = "discrete"

    def __init__(self, policy: MaskedPolicy) -> None:
        self.policy = policy

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        if seat.decoder is None:
            raise UserError(f"The {seat.market} market has no discrete actions.")
        self.decoder = seat.decoder

    def act(self, turn: Turn) -> Call:
        mask = self.decoder.mask(turn.view)
        action = int(checked_actions(self.policy(self.decoder.features(turn.view), mask), (), len(mask)))
        return self.decoder.call(turn.view, action if mask[action] else 0)

    @property
    def batches(self) -> bool:
        return getattr(self.policy, "batched", False) and type(self).act is DiscretePlayer.act

    def choose_all(self, situations: Situations) -> ArrayLike:
        return self.policy(situations.observations, situations.masks)
