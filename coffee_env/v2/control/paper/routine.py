"""What all the paper's rule policies share: a daily list of steps, and the reading of their own firm."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from coffee_env.observe.conversions import dollars, fields_of, table_of
from coffee_env.state import UNPAID
from coffee_env.v2.observe.position import lots_in
from market_core import Call, Player, Result, Seat, Turn

Calls = Iterator[Call]
LOOK_UPS = tuple(map(Call, ("view_dashboard", "view_inventory", "view_offers", "view_listings")))
DASHBOARD, INVENTORY, OFFERS, LISTINGS = LOOK_UPS
STEP = 0.05
"""By which a price moves in a day."""
SLACK = 1e-9


def kilograms(lots: Iterable[Any]) -> int:
    return sum(lot.kg for lot in lots)


def cost_of(lots: list[Any]) -> float:
    """Dollars a kilogram, or 0 if there are none."""
    return dollars(sum(lot.cost for lot in lots)) / kilograms(lots) if lots else 0.0


class Routine(Player):
    """A step is a method that yields calls. It is worked out from the firm's view when its turn comes.

    The look-ups are made, and take their slots, but most of what they show is read from the view.
    """

    reads = frozenset({"view"})
    role: ClassVar[int]
    steps: tuple[str, ...]

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self.config, self.names, self.day = seat.config, list(seat.config.roles), -1
        self.agenda: deque[str] = deque()
        self._calls: deque[Call] = deque()
        self._last: Call | None = None

    def act(self, turn: Turn) -> Call:
        self.view = turn.view
        if self._last and turn.result:
            self.note(self._last, turn.result)
        if turn.day != self.day:
            self.day, self.calls_made = turn.day, 0
            self.agenda, self._calls = deque(self.steps), deque()
            self.begin_day()
        self._last = self._next_call() if self.calls_made < self.config.slots - 1 else None
        self.calls_made += bool(self._last)
        return self._last or self.seat.idle

    def _next_call(self) -> Call | None:
        while not self._calls:
            self.agenda = self.agenda or deque(self.further_steps())
            if not self.agenda:
                return None
            self._calls.extend(getattr(self, self.agenda.popleft())())
        return self._calls.popleft()

    def begin_day(self) -> None:
        pass

    def note(self, call: Call, result: Result) -> None:
        """What came of its last call."""

    def further_steps(self) -> tuple[str, ...]:
        """Those that something calls for once the routine is done, or when it is woken."""
        return ()

    @property
    def firm(self) -> Any:
        return self.view.firms[self.view.me]

    @property
    def cash(self) -> float:
        return dollars(self.firm["books"]["cash"])

    @property
    def payables(self) -> float:
        return dollars(self.firm["books"]["payables"])

    def holding(self, good: int) -> Any:
        return fields_of(self.firm["holdings"][good])

    def lots(self, good: int) -> list[Any]:
        return list(lots_in(self.firm["stock"][good]))

    def is_festival(self, days_before: int = 0) -> bool:
        """Or up to so many days before it."""
        first, last = self.config.festival_days
        return bool(first - days_before <= self.day <= last)

    def look(self) -> Calls:
        yield from LOOK_UPS

    def look_at_offers(self) -> Calls:
        yield OFFERS

    def pay_invoices(self, early_above: float = 0.0) -> Calls:
        """Those that are due, and tomorrow's if that leaves `early_above` in cash."""
        cash = self.cash
        for deal in sorted(table_of(self.firm, "open_deal"), key=lambda deal: deal.due):
            left = cash - dollars(deal.owed)
            if (
                deal.status == UNPAID
                and deal.due <= self.day + 1
                and left >= early_above * (deal.due > self.day)
            ):
                cash = left
                yield Call("pay_invoice", {"invoice_id": deal.id})


def message(recipient: str, title: str, body: str) -> Call:
    return Call("send_message", {"recipient": recipient, "title": title, "body": body})
