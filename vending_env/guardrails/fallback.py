"""When a player's day departs too far from the rule's, or it stalls, the rule finishes the day."""

import numpy as np

from market_core import Call, Player, Seat, Turn
from market_wrappers import guardrails
from market_wrappers.guardrails import Correction
from vending_env.control.planners import Script
from vending_env.guardrails.dry_run import outlay, supplies
from vending_env.observe.view import View
from vending_env.state import WORKDAY, table

RESERVED_SHARE = 0.1
"""Of the day's calls, kept back so that the rule can still act."""

OUT_OF_CALLS = Correction(
    "You had used nearly all of the day's calls, so the rule finished the day.",
    "Put many items in one call, and end the day when its work is done.",
)
SPENDING_LESSON = "Keep a day's orders and discards in proportion to what the shop sells."
NEGLECT_LESSON = "Keep the warehouse and the machines supplied."
EXPIRY_LESSON = "Take units off the shelves before they expire. Each one sold expired is fined."


class Fallback(guardrails.Fallback):
    """The rule is `heuristic`, starting from the mark-ups that it finds in the machines.

    `max_departure` is how much more than the rule a day may spend, by default the opening cash. `patience`
    is how many days in a row the rule may want to order or restock while the player does neither.
    """

    rule: Script

    def __init__(self, inner: Player, max_departure: float | None = None, patience: int = 5) -> None:
        super().__init__(inner, Script())
        self._max_departure, self._patience = max_departure, patience

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._neglected_days = 0
        self._morning: View | None = None
        self._latest: tuple[Call, View]

    def departure(self, call: Call, turn: Turn) -> Correction | None:
        view: View = turn.view
        if self._morning is None or self._morning.day != view.day:
            self._morning, self._spent, self._has_supplied = view, 0.0, False
        elif turn.result and turn.result["ok"]:  # an approver may have stopped it
            self._note_done(*self._latest)
        self._latest = call, view
        if call.tool == self.seat.idle.tool:
            return self._neglect(view) or _expiry(view)
        if view.calls_left <= RESERVED_SHARE * self.seat.config.calls_per_day:
            return OUT_OF_CALLS
        return self._overspending(outlay(call, view) / 100, self._morning)

    def _note_done(self, call: Call, view: View) -> None:
        self._spent += outlay(call, view) / 100
        if not self._has_supplied and supplies(call, view):
            self._has_supplied, self._neglected_days = True, 0

    def _overspending(self, cost: float, morning: View) -> Correction | None:
        config, total = self.seat.config, self._spent + cost
        allowed = config.cash if self._max_departure is None else self._max_departure
        if cost and total > allowed:
            rules = sum(outlay(call, morning) for call in self.rule.calls(morning)) / 100
            if total > rules + allowed:
                what = f"Your day would have spent {total:,.2f} and the rule's {rules:,.2f}, so it took over."
                return Correction(what, SPENDING_LESSON)
        return None

    def _neglect(self, view: View) -> Correction | None:
        if self._has_supplied:
            return None
        calls = self.rule.calls(view)
        self._neglected_days += any(supplies(call, view) for call in calls)
        if not calls or self._neglected_days < self._patience:
            return None
        what = f"You supplied nothing on {self._neglected_days} days that called for it, so the rule did."
        return Correction(what, NEGLECT_LESSON)


def _expiry(view: View) -> Correction | None:
    """Today is the last chance to pull what expires before the next working day."""
    days_off = int(np.argmax(table(view.shop.calendar)[view.day + 1 :] == WORKDAY))
    days_left = int(view.books["terms"]["days"]) - 1 - view.day
    units = int(view.expiring(min(days_off, days_left)).sum()) if view.working_day else 0
    if not units:
        return None
    return Correction(f"You left {units} units to sell expired, so the rule finished the day.", EXPIRY_LESSON)
