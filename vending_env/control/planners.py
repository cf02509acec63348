"""The scripts as players on the ordinary loop. Each chooses a plan, and can take over a shop on any day."""

from typing import Any

import numpy as np

from market_core import Call, Floats, Player, Seat, Turn, UserError
from market_core.errors import brief
from vending_env.config import VendingConfig
from vending_env.control.executor import CallQueue, calls_for
from vending_env.control.plan import MARKUP, entry_for
from vending_env.control.scripts import AT_THE_CAP, HEURISTIC, SCRIPTS, choose_plan
from vending_env.observe.view import View


class Planner(Player):
    """Chooses a plan at its first turn of each day: the zero plan, which a subclass changes."""

    reads = frozenset({"view"})

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self.config: VendingConfig = seat.config
        self._day: int | None = None
        self._queue = CallQueue()

    def plan(self, view: View) -> Floats:
        return np.zeros(len(self.seat.plan_names), np.float32)

    def calls(self, view: View) -> list[Call]:
        """What it would do with the rest of this day, without the `end_day`. Asking commits it to nothing."""
        return calls_for(view, self.plan(view))

    def act(self, turn: Turn) -> Call:
        if turn.day != self._day:
            self._day = turn.day
            self._queue.replan(self.calls)
        return self._queue.next_call(turn.view)


class Script(Planner):
    """One of `SCRIPTS`."""

    def __init__(self, name: str = "heuristic") -> None:
        self._number = SCRIPTS.index(name)

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        if HEURISTIC < self._number < AT_THE_CAP and self.config.operators == 1:
            raise UserError(f"{SCRIPTS[self._number]} plays only among rivals. Set operators to 2, 3 or 4.")

    def plan(self, view: View) -> Floats:
        choose_plan(view.shop, self._number, plan := super().plan(view))
        return plan


class Markup(Planner):
    """The rule with every price at a fixed multiple of the reference."""

    def __init__(self, multiple: float) -> None:
        self._multiple = multiple

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        floor, cap = self.config.price_floor, self.config.price_cap
        if not floor <= self._multiple <= cap:
            raise UserError(f"A markup is from {floor:g} to {cap:g}, not {self._multiple:g}.")

    def plan(self, view: View) -> Floats:
        plan = super().plan(view)
        plan[MARKUP] = entry_for(view.books["terms"], self._multiple)
        return plan


def markup(detail: str, /, **options: Any) -> Player:
    """From what follows the colon in `markup:1.5`."""
    if options:
        raise UserError(f"markup takes no options, but was given {', '.join(options)}.")
    try:
        return Markup(float(detail)) if detail else Script("markup")
    except ValueError:
        raise UserError(f"Write markup, or markup:1.5 with a number, not {brief(detail)}.") from None
