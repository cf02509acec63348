"""The vending market's scripted players. Each chooses a plan, and can take over a shop on any day."""

import math
from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_core import Call, Floats, Player, Seat, Turn, UserError
from market_core.errors import brief
from vending_env.config import VendingConfig
from vending_env.control.executor import CallQueue, calls_for
from vending_env.control.plan import FLEET_ENTRIES, MACHINE_ENTRIES, MARKUP
from vending_env.observe.view import View
from vending_env.state import table

Figures = NDArray[np.float64]

TRIAL_DAYS = 14
TRIAL_STEP = 1.05


class Planner(Player):
    """Chooses a plan at its first turn of each day."""

    reads = frozenset({"view"})

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self.config: VendingConfig = seat.config
        self._day: int | None = None
        self._queue = CallQueue()

    @abstractmethod
    def plan(self, view: View) -> Floats: ...

    def calls(self, view: View) -> list[Call]:
        """What it would do with the rest of this day, without the `end_day`. Asking commits it to nothing."""
        return calls_for(view, self.plan(view))

    def act(self, turn: Turn) -> Call:
        if turn.day != self._day:
            self._day = turn.day
            self._queue.replan(self.calls)
        return self._queue.next_call(turn.view)


def plan_with(config: VendingConfig, markups: Figures | float) -> Floats:
    """The rule's plan, with each machine's prices at this multiple of the reference."""
    logarithms = np.log(np.broadcast_to(markups, config.machines))
    reach = np.where(logarithms > 0, math.log(config.price_cap), -math.log(config.price_floor))
    plan = np.zeros(len(FLEET_ENTRIES) + config.machines * len(MACHINE_ENTRIES), np.float32)
    machine_entries(plan)[:, MARKUP] = (logarithms / np.maximum(reach, 1e-9)).clip(-1, 1)
    return plan


def machine_entries(plan: Floats) -> Floats:
    """[machine, entry], as a part of the plan that can be written to."""
    return plan[len(FLEET_ENTRIES) :].reshape(-1, len(MACHINE_ENTRIES))


class Heuristic(Planner):
    """The paper's rule. Every 14 days a machine's prices take a step, and turn if the last did not pay."""

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._trial_began: int | None = None
        self._markups = np.ones(self.config.machines)
        self._steps = np.full(self.config.machines, TRIAL_STEP)

    def plan(self, view: View) -> Floats:
        if self._trial_began is None:
            self._trial_began = view.day
            self._markups = table(view.shop.machines)["markup"].copy()
        elif view.day >= self._trial_began + TRIAL_DAYS:
            self._trial_began = view.day
            latest = view.earned(TRIAL_DAYS)
            self._steps = np.where(
                latest >= view.earned(2 * TRIAL_DAYS) - latest, self._steps, 1 / self._steps
            )
            self._markups = (self._markups * self._steps).clip(self.config.price_floor, self.config.price_cap)
        return plan_with(self.config, self._markups)


class Markup(Planner):
    """The same rule with every price at a fixed multiple of the reference, by default the cap."""

    def __init__(self, multiple: float | None = None) -> None:
        self._multiple = multiple

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        floor, cap = self.config.price_floor, self.config.price_cap
        multiple = cap if self._multiple is None else self._multiple
        if not floor <= multiple <= cap:
            raise UserError(f"A markup is from {floor:g} to {cap:g}, not {multiple:g}.")
        self._plan = plan_with(self.config, multiple)

    def plan(self, view: View) -> Floats:
        return self._plan


def markup(detail: str, /, **options: Any) -> Player:
    """From what follows the colon in `markup:1.5`."""
    if options:
        raise UserError(f"markup takes no options, but was given {', '.join(options)}.")
    try:
        return Markup(float(detail) if detail else None)
    except ValueError:
        raise UserError(f"Write markup, or markup:1.5 with a number, not {brief(detail)}.") from None
