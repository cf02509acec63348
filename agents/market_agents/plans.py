"""Players that choose a plan, and leave the calls to the market's executor."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from market_agents.batching import PolicyPlayer, Situations
from market_core import Call, Floats, Seat, Turn, UserError

Policy = Callable[[Floats], ArrayLike]
"""From a summary to a plan. One with `batched = True` also takes a row of summaries for each world."""

_LOWEST, _HIGHEST = np.array(-1, np.float32), np.array(1, np.float32)


def checked_plans(plans: ArrayLike, shape: tuple[int, ...]) -> Floats:
    """Clip plans and round them to float32, in every env alike, so that all give the same episode."""
    array: Floats = np.asarray(plans)
    if array.dtype != np.float32:
        with np.errstate(over="ignore"):
            array = np.asarray(plans, np.float32)
    if array.shape != shape:
        raise UserError(f"A plan here has the shape {shape}, not {array.shape}.")
    if np.count_nonzero(np.isnan(array)):  # for one plan, `any` and `clip` take longer than all the rest
        raise UserError("A plan holds NaN. Its entries are numbers from -1 to 1.")
    return np.minimum(np.maximum(array, _LOWEST), _HIGHEST)


class PlanPlayer(PolicyPlayer):
    """Seats a function from the Gymnasium env's observation to a plan."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        if seat.executor is None:
            raise UserError(f"The {seat.market} market has no plans, so its players must make calls.")
        self.executor = seat.executor
        self._span: int | None = None

    def plan_is_due(self, turn: Turn) -> bool:
        return self.executor.span(turn) != self._span

    def plan_if_due(self, turn: Turn) -> None:
        if self.plan_is_due(turn):
            self._span = self.executor.span(turn)
            plan = self.policy(self.executor.summary(turn.view))
            self.executor.follow(checked_plans(plan, (len(self.seat.plan_names),)))

    def act(self, turn: Turn) -> Call:
        self.plan_if_due(turn)
        return self.executor.next_call(turn.view)

    @property
    def batches(self) -> bool:
        """A subclass with an `act` of its own does more than follow plans, so no batch can stand in."""
        return getattr(self.policy, "batched", False) and type(self).act is PlanPlayer.act

    def choose_all(self, situations: Situations) -> ArrayLike:
        return self.policy(situations.observations)


class RowByRow:
    """Lets a function of one summary choose for all the worlds of a batch, which then share its memory."""

    batched = True

    def __init__(self, policy: Policy) -> None:
        self.policy = policy

    def __call__(self, summaries: Floats) -> ArrayLike:
        return self.policy(summaries) if summaries.ndim == 1 else np.array(list(map(self.policy, summaries)))

    def __deepcopy__(self, memo: dict[int, object]) -> "RowByRow":
        return self
