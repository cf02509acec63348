"""A rule that finishes the period when the player can't be trusted with it."""

from market_core import Call, Player, Seat, Turn
from market_core.loop import reads_of
from market_wrappers.guardrails.base import Correction, Guardrail, corrected, stopped

MOST_REFUSALS_IN_A_ROW = 10
STALLED = Correction(
    "Your calls kept being refused, so the rule finished the day.",
    "When a call is refused, read why, and change it before you try again.",
)


class Fallback(Guardrail):
    """The rule acts when the player stalls, or when a subclass finds a `departure`.

    The rule must be able to take over in the middle of any period. The player is asked again in the next.
    """

    def __init__(self, inner: Player, rule: Player) -> None:
        self.rule = rule
        self.needs |= reads_of(rule)
        super().__init__(inner)

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self.rule.reset(seat, seed)
        self.takeovers: list[int] = []
        """The periods that the rule finished."""
        self._refusals = 0

    def departure(self, call: Call, turn: Turn) -> Correction | None:
        """Why the rule should act in place of this call, which may be the one that ends the period."""
        return None

    def act(self, turn: Turn) -> Call:
        if self.takeovers[-1:] != [turn.period]:
            was_refused = self._owed is None and turn.result is not None and not turn.result["ok"]
            self._refusals = self._refusals + 1 if was_refused else 0
            call = self.ask(turn)
            is_stuck = self.gave_up or self._refusals >= MOST_REFUSALS_IN_A_ROW
            correction = STALLED if is_stuck else self.departure(call, turn)
            if correction is None:
                return call
            was_ending = call.tool == self.seat.idle.tool
            self.answer(corrected({"ok": True}, [correction]) if was_ending else stopped([correction]))
            self.takeovers.append(turn.period)
        return self.rule.act(turn)
