"""One trader's plan, as calls."""

import numpy as np

from bazaar_env.config import BazaarConfig
from bazaar_env.control.buyer import buy, shop
from bazaar_env.control.plan import Plan
from bazaar_env.control.script_base import draw_for
from bazaar_env.control.seller import list_phantom, sell, tend_listings
from bazaar_env.observe.view import View
from market_core import Call, Executor, Floats, Turn

END_TURN = Call("end_turn")
ERRAND_SHARE = 0.3
"""Of turns in which a trader goes shopping and tends its listings. It answers threads in all of them."""


class BazaarExecutor(Executor):
    """It reads everything off the view and remembers nothing, so it can take any seat over at any time."""

    def __init__(self, config: BazaarConfig) -> None:
        self._config = config
        self._plan = Plan()

    def span(self, turn: Turn) -> int:
        return turn.day

    def summary(self, view: View) -> Floats:
        return np.array(view.summary, np.float32)

    def follow(self, plan: Floats) -> None:
        self._plan = Plan(*plan.tolist())

    def next_call(self, view: View) -> Call:
        plan = self._plan
        for thread in view.threads:
            if call := (sell if thread.seller == view.me else buy)(view, plan, thread):
                return call
        if draw_for("errands", view.me, view.tick) >= ERRAND_SHARE:
            return END_TURN
        day, most = view.tick // self._config.ticks_per_day, self._config.most_listings
        return (
            shop(view, plan)
            or list_phantom(view, plan, day, most)
            or tend_listings(view, plan, most)
            or END_TURN
        )
