"""A policy's plans, as calls."""

from market_core import Call, Executor, Floats, Turn
from swap_env.control.calls import PASS
from swap_env.control.plan import Plan
from swap_env.control.trader import Trader
from swap_env.observe.summary import summary
from swap_env.observe.view import View


class SwapExecutor(Executor):
    def __init__(self) -> None:
        self._trader = Trader()
        self._calls: list[Call] | None = None

    def span(self, turn: Turn) -> int:
        """A lap, which holds one wake at most, so that the learners of one world all plan in one step."""
        return turn.day

    def summary(self, view: View) -> Floats:
        return summary(view)

    def follow(self, plan: Floats) -> None:
        self._plan, self._calls = Plan(*plan.tolist()), None

    def next_call(self, view: View) -> Call:
        if self._calls is None:
            self._calls = self._trader.calls(view, self._plan)
        return self._calls.pop(0) if self._calls else PASS
