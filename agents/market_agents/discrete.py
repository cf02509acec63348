"""Players that choose one discrete action for each call."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from market_agents.batching import PolicyPlayer, Situations
from market_core import ActionMask, Call, Floats, Seat, Turn, UserError
from market_core.errors import brief

MaskedPolicy = Callable[[Floats, ActionMask], ArrayLike]
"""From features and a mask to an action. One with `batched = True` also takes a row for each world."""


def allowed_actions(actions: ArrayLike, masks: ActionMask) -> NDArray[np.int64]:
    """One action for each mask. An action that its mask forbids becomes 0, the idle call, in every env."""
    array, count = np.asarray(actions), masks.shape[-1]
    if array.size != masks.size // count:
        raise UserError(f"Actions here have the shape {masks.shape[:-1]}, not {array.shape}.")
    if array.dtype.kind not in "iu" or (array.size and not 0 <= array.min() <= array.max() < count):
        raise UserError(f"An action is a whole number from 0 to {count - 1}, not {brief(actions)}.")
    chosen = array.astype(np.int64).ravel()
    allowed = masks.reshape(-1, count)[np.arange(len(chosen)), chosen] != 0
    return np.asarray((chosen * allowed).reshape(masks.shape[:-1]))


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
        action = allowed_actions(self.policy(self.decoder.features(turn.view), mask), mask)
        return self.decoder.call(turn.view, int(action))

    @property
    def batches(self) -> bool:
        return getattr(self.policy, "batched", False) and type(self).act is DiscretePlayer.act

    def choose_all(self, situations: Situations) -> ArrayLike:
        return self.policy(situations.observations, situations.masks)
