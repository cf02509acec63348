"""A player whose plans follow from its view alone, so that the floor can ask it without building a turn."""

from abc import abstractmethod

from market_core import Call, Player, Seat, Turn
from swap_env.control.calls import PASS
from swap_env.control.plan import Plan
from swap_env.control.trader import Trader
from swap_env.observe.view import View


class Script(Player):
    reads = frozenset({"view"})

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self.trader = Trader()
        self.lap = -1
        self.calls: list[Call] = []
        """Those that it has yet to make in that lap, before it passes."""

    @abstractmethod
    def plan(self, view: View) -> Plan:
        """Rounded as a policy's would be, and with the same `resale` and `care` all through an episode."""

    def act(self, turn: Turn) -> Call:
        if turn.day != self.lap:
            self.wake(turn.view)
        return self.calls.pop(0) if self.calls else PASS

    def wake(self, view: View) -> None:
        """Once in a lap."""
        self.lap, self.calls = view.lap, self.trader.calls(view, self.plan(view))
