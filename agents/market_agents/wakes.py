"""When a player that reads text is shown the observation."""

from market_core import Call, Turn


class Wakes:
    """A wake begins with each period, and when news rouses a seat that has idled."""

    def __init__(self, idle: Call) -> None:
        self._idle = idle
        self._period: int | None = None
        self._idled = False

    def begins(self, turn: Turn) -> bool:
        """Whether this turn is the first of a wake. Ask once a turn."""
        was_woken = self._idled and (turn.result is None or turn.result["ok"])
        period, self._period, self._idled = self._period, turn.period, False
        return was_woken or turn.period != period

    def made(self, call: Call) -> Call:
        self._idled = call.tool == self._idle.tool
        return call
