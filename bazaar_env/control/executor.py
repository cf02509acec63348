"""One trader's plan, as calls."""

import sys
from functools import lru_cache

import numpy as np

from bazaar_env.config import BazaarConfig
from bazaar_env.control.buyer import buy, buyers_say_from, shop
from bazaar_env.control.plan import Plan
from bazaar_env.control.script_base import REMEMBERED, draw_for, stale_from
from bazaar_env.control.seller import list_phantom, overdue_from, sell, tend_listings
from bazaar_env.observe.view import View
from bazaar_env.rules.entities import Thread
from market_core import Call, Executor, Floats, Turn

END_TURN = Call("end_turn")
ERRAND_SHARE = 0.3
"""Of turns in which a trader goes shopping and tends its listings. It answers threads in all of them."""


class BazaarExecutor(Executor):
    """Its calls follow from the view and the plan alone, so it can take any seat over at any time.

    It remembers only when its threads last needed nothing, so as not to go through them again without news.
    """

    def __init__(self, config: BazaarConfig) -> None:
        self._config = config
        self._plan = Plan()
        self._quiet_threads: tuple[Thread, ...] = ()
        self._quiet_ticks = range(0)
        """In these, those threads need no call."""

    def span(self, turn: Turn) -> int:
        return turn.day

    def summary(self, view: View) -> Floats:
        return np.array(view.summary, np.float32)

    def follow(self, plan: Floats) -> None:
        if (new := Plan._make(plan.tolist())) != self._plan:
            self._plan, self._quiet_ticks = new, range(0)

    def rests(self, me: str, tick: int, threads: tuple[Thread, ...] | None) -> bool:
        """True only if its next call is sure to end the turn, so that it needs no view."""
        return threads is self._quiet_threads and tick in self._quiet_ticks and not runs_errands(me, tick)

    def next_call(self, view: View) -> Call:
        quiet = self._quiet_threads if view.tick in self._quiet_ticks else None
        if view.threads is not quiet and (call := self._answer(view, quiet or ())):
            return call
        if not runs_errands(view.me, view.tick):
            return END_TURN
        plan, day, most = self._plan, view.tick // self._config.ticks_per_day, self._config.most_listings
        return (
            shop(view, plan)
            or list_phantom(view, plan, day, most)
            or tend_listings(view, plan, most)
            or END_TURN
        )

    def _answer(self, view: View, quiet: tuple[Thread, ...]) -> Call | None:
        for thread in view.threads:
            if thread.seller != view.me:
                call = None if thread in quiet else buy(view, self._plan, thread)
            else:  # a sale may need a call though its thread is the same: a rival may go, or take the unit
                call = sell(view, self._plan, thread)
            if call:
                return call
        if not view.refusals:  # after one, a script holds its call back until the next turn
            self._quiet_threads, self._quiet_ticks = view.threads, range(view.tick, _next_deadline(view))
        return None


@lru_cache(maxsize=REMEMBERED)
def runs_errands(trader: str, tick: int) -> bool:
    return draw_for("errands", trader, tick) < ERRAND_SHARE


def _next_deadline(view: View) -> int:
    """The first tick in which time alone may call for something: an exchange is due, or a wait is over."""
    first = sys.maxsize
    for thread in view.threads:
        if thread.live:
            for tick in (thread.due, overdue_from(thread), stale_from(thread), buyers_say_from(thread)):
                if view.tick < tick < first:
                    first = tick
    return first
