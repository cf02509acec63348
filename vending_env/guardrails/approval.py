"""Large orders and visits that don't pay wait for an approver."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from market_core import Call, Player, Seat, Turn
from market_wrappers import guardrails
from market_wrappers.guardrails import Correction
from market_wrappers.guardrails.approval import Approver
from vending_env.guardrails.dry_run import cost_of, items_in, passing, staked_in_trade
from vending_env.items import call_of
from vending_env.observe.sales_history import Rows
from vending_env.observe.view import View
from vending_env.rules.operations import PLACE_ORDER, RESTOCK
from vending_env.state import NONE, WEEK
from vending_env.tools import ON_SITE

SHARE_OF_CASH = 0.5
ORDER_LESSON = "Large orders need approval. Order about what you will sell before the next delivery."
VISIT_LESSON = "Visit a machine only when it has earned the visit's fee since the last one."

Review = tuple[Call | None, Sequence[Correction]]


class Approval(guardrails.Approval):
    """Orders wait once a day's come to more than `order_threshold`, by default half of the opening cash.

    Trades with rivals count as orders.
    A visit waits if its fee is more than `visit_threshold` times what the machine has earned since the last.
    """

    needs = frozenset({"view"})

    def __init__(
        self,
        inner: Player,
        approver: Approver | str = "deny",
        order_threshold: float | None = None,
        visit_threshold: float = 1.0,
    ) -> None:
        super().__init__(inner, approver)
        self._order_threshold, self._visit_threshold = order_threshold, visit_threshold

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._day: int | None = None

    def review(self, call: Call, turn: Turn) -> Review:
        if turn.day != self._day:
            self._day, self._ordered = turn.day, 0.0
            self._denied: set[int] = set()
        items = items_in(call, turn.view)
        if items is not None and items["tool"][0] == PLACE_ORDER:
            items = passing(items, turn.view)
            return self._review_spending(
                call, f"An order of {items['amount'].sum():,} units", cost_of(items, turn.view), turn
            )
        if items is not None and call.tool in ON_SITE:
            return self._review_visits(call, items, turn)
        return self._review_spending(call, "A trade", staked_in_trade(call, turn.view), turn)

    def _review_spending(self, call: Call, what: str, fen: int, turn: Turn) -> Review:
        config, cost = self.seat.config, fen / 100
        threshold = SHARE_OF_CASH * config.cash if self._order_threshold is None else self._order_threshold
        if cost and self._ordered + cost > threshold:
            reason = (
                f"{what} for {cost:,.2f} {config.currency} takes "
                f"the day's orders to {self._ordered + cost:,.2f}, over the threshold of {threshold:,.2f}."
            )
            if not self.approves(turn, call, cost, reason):
                return None, [Correction(f"{reason} It was not approved.", ORDER_LESSON)]
        self._ordered += cost
        return call, ()

    def _review_visits(self, call: Call, items: Rows, turn: Turn) -> Review:
        view: View = turn.view
        visited = np.unique(passing(items, view)["machine"])
        unpaid = visited[self._needs_approval(view, is_removal=items["tool"][0] != RESTOCK)[visited]].tolist()
        if unasked := [machine for machine in unpaid if machine not in self._denied]:
            waiting = call_of(items[np.isin(items["machine"], unasked)]) or call
            if not self.approves(
                turn, waiting, len(unasked) * view.visit_fee / 100, self._why(view, unasked)
            ):
                self._denied.update(unasked)
        if not (denied := [machine for machine in unpaid if machine in self._denied]):
            return call, ()
        rest = call_of(items[~np.isin(items["machine"], denied)])
        return rest, [Correction(f"{self._why(view, denied)} They were not approved.", VISIT_LESSON)]

    def _needs_approval(self, view: View, is_removal: bool) -> NDArray[np.bool_]:
        """Never a first visit, one to an empty machine, or one that removes what is about to expire."""
        is_dear = view.visit_fee > self._visit_threshold * view.earned_since_visit
        is_further_visit = (view.last_visit != NONE) & (view.last_visit != view.day)
        averts_fines = is_removal & (view.expiring(2 * WEEK) > 0)
        return np.asarray(is_dear & is_further_visit & (view.units > 0) & ~averts_fines)

    def _why(self, view: View, machines: Sequence[int]) -> str:
        earned = ", ".join(f"device {at + 1}: {view.earned_since_visit[at] / 100:,.2f}" for at in machines)
        return (
            f"Visits cost {view.visit_fee / 100:,.2f} {self.seat.config.currency} each, and these machines "
            f"have earned little since their last ({earned})."
        )
