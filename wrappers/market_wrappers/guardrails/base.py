"""What every guardrail shares. It speaks to the player inside as the market does: through results."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from market_core import Call, Player, Result, Seat, Turn
from market_core.calls import refused
from market_core.loop import reads_of

MOST_STOPS_IN_A_ROW = 20


@dataclass(frozen=True)
class Correction:
    what: str
    """What was wrong, and what was done about it."""
    lesson: str
    """How to avoid it, in words that are the same every time."""


def corrected(result: Result, corrections: Sequence[Correction]) -> Result:
    if not corrections:
        return result
    return {**result, "corrections": [*result.get("corrections", ()), *map(asdict, corrections)]}


def stopped(corrections: Sequence[Correction]) -> Result:
    return corrected(refused("A guardrail stopped this call, and nothing was done."), corrections)


class Guardrail(Player):
    """Passes everything through. A subclass changes what it must."""

    needs: frozenset[str] = frozenset()
    """What it reads, besides what the player inside does."""

    def __init__(self, inner: Player) -> None:
        self.inner = inner
        self._take_after_inner()

    def _take_after_inner(self) -> None:
        self.reads, self.waits = reads_of(self.inner) | self.needs, getattr(self.inner, "waits", False)

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self.inner.reset(seat, seed)
        self._take_after_inner()  # some players learn what they read only when they sit down
        self._owed: Result | None = None
        self.gave_up = False
        """Whether its latest call ended the period for a player whose calls were all being stopped."""

    def act(self, turn: Turn) -> Call:
        return self.ask(turn)

    def ask(self, turn: Turn) -> Call:
        """The inner player's next call."""
        call = self.inner.act(turn if self._owed is None else replace(turn, result=self._owed))
        self._owed, self.gave_up = None, getattr(self.inner, "gave_up", False)
        return call

    def answer(self, result: Result) -> None:
        """Have the inner player see this as its last call's result, whenever it is next asked."""
        self._owed = result

    def inference_cost(self) -> float | None:
        return self.inner.inference_cost() if hasattr(self.inner, "inference_cost") else 0.0


class Screen(Guardrail):
    """Reviews each call before the market sees it. A stopped call uses none of the day's calls."""

    @abstractmethod
    def review(self, call: Call, turn: Turn) -> tuple[Call | None, Sequence[Correction]]:
        """The call to make in its place, or None to stop it, and what to tell the player."""

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._untold: Sequence[Correction] = ()

    def act(self, turn: Turn) -> Call:
        if self._untold:
            self.answer(corrected(turn.result or {"ok": True}, self._untold))
            self._untold = ()
        for _ in range(MOST_STOPS_IN_A_ROW):
            allowed, corrections = self.review(self.ask(turn), turn)
            if allowed is not None:
                self._untold = corrections
                return allowed
            self.answer(stopped(corrections))
        self.gave_up = True
        return self.seat.idle
