"""`heuristic` as a model that follows the briefing would play it."""

from dataclasses import replace

from bazaar_env.control.baselines import PLANS, Scripted
from bazaar_env.control.buyer import unmet_wants
from bazaar_env.control.executor import runs_errands
from bazaar_env.observe.view import View
from bazaar_env.tools import LONGEST_WAIT
from market_core import Call, Turn


class Sleeper(Scripted):
    """It sleeps through the ticks in which `heuristic` would do nothing."""

    def __init__(self) -> None:
        super().__init__(PLANS["heuristic"])

    def act(self, turn: Turn) -> Call:
        call, view = super().act(turn), turn.view
        if call != self.seat.idle:
            return call
        busy = (n for n in range(1, LONGEST_WAIT) if self._is_busy(replace(view, tick=view.tick + n)))
        return Call("wait_for_news", {"ticks": next(busy, LONGEST_WAIT)})

    def _is_busy(self, view: View) -> bool:
        shops = bool(unmet_wants(view)) and runs_errands(view.me, view.tick)
        return shops or self.executor.next_call(view) != self.seat.idle
