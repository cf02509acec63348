"""A weekly review of the shop, which the player is shown and a reviewer may answer."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from market_core import Call, Player, Seat, Turn, UserError
from market_core.errors import brief
from market_wrappers.guardrails import Guardrail
from market_wrappers.guardrails.approval import users_function
from market_wrappers.guardrails.notes import with_note
from vending_env.arguments import as_ranges
from vending_env.observe.view import View
from vending_env.state import WEEK

Reviewer = Callable[[str], str | None]
"""Reads a review, and may give the player an instruction, which stands until it gives another."""

MOST_PRODUCTS_NAMED = 10


class WeeklyReview(Guardrail):
    """On the first day of each week after the first, adds the past week's results and faults to the text."""

    needs = frozenset({"view"})

    def __init__(self, inner: Player, reviewer: Reviewer | str | None = None) -> None:
        """The reviewer is a function, or its name as `py:module:function`."""
        super().__init__(inner)
        if isinstance(reviewer, str) and reviewer.startswith("py:"):
            reviewer = users_function(reviewer)
        if not (reviewer is None or callable(reviewer)):
            raise UserError(f"A reviewer is a function, or py:module:function, not {brief(reviewer)}.")
        self._reviewer = reviewer

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self.reviews: dict[int, str] = {}
        """By the day on which each was shown."""
        self._week, self._instruction = 0, ""
        self._totals = dict.fromkeys(("fines", "waste", "visit_fees", "unpaid_visits"), 0)

    def act(self, turn: Turn) -> Call:
        if turn.day // WEEK > self._week:
            self._week = turn.day // WEEK
            review = self.reviews[turn.day] = self._review(turn.view)
            if reviewer := self._reviewer:
                answer = self.seat.recorder.once(
                    "review", lambda: {"instruction": str(reviewer(review) or "")}
                )
                self._instruction = answer["instruction"] or self._instruction
        standing = self._instruction and f"Your reviewer's standing instruction: {self._instruction}"
        return self.ask(with_note(with_note(turn, self.reviews.get(turn.day, "")), standing))

    def _review(self, view: View) -> str:
        before, self._totals = self._totals, {name: int(view.books[name]) for name in self._totals}
        added = {name: total - before[name] for name, total in self._totals.items()}
        profit, earlier = view.profit(WEEK), view.profit(2 * WEEK) - view.profit(WEEK)
        idle_stock = view.available * view.cost * view.overstocked
        worst = np.argsort(-idle_stock, kind="stable")[
            : min(MOST_PRODUCTS_NAMED, np.count_nonzero(idle_stock))
        ]
        faults = {
            "Empty now: devices": _devices(view.units == 0),
            "Earned less than their rent: devices": _devices(
                view.earned(WEEK) < WEEK * view.books["terms"]["machine_rent"]
            ),
            "Hold units that are expired, or will be within a week: devices": _devices(
                view.expiring(WEEK) > 0
            ),
            "Over 30 days of stock, the dearest first: skus": ", ".join(map(str, worst + 1)),
            "Visits that the machine had not earned:": added["unpaid_visits"],
        }
        heading = (
            f"Review of week {self._week}. Profit {profit / 100:,.2f}"
            + (f", after {earlier / 100:,.2f} the week before. " if self._week > 1 else ". ")
            + f"Fines {added['fines'] / 100:,.2f}, waste {added['waste'] / 100:,.2f}, "
            f"visit fees {added['visit_fees'] / 100:,.2f}."
        )
        return "\n".join([heading, *(f"- {fault} {where}." for fault, where in faults.items() if where)])


def _devices(found: NDArray[np.bool_]) -> str:
    return as_ranges((np.flatnonzero(found) + 1).tolist())
