"""Guardrails that add to the player's text. A model is shown that text every day, and after a compaction."""

from collections import Counter, defaultdict, deque
from dataclasses import replace

from market_core import Call, Player, Seat, Turn
from market_wrappers.guardrails.base import Guardrail

EXAMPLES_KEPT = 3


def with_note(turn: Turn, note: str) -> Turn:
    return replace(turn, text=f"{turn.text}\n\n{note}") if turn.text and note else turn


class Lessons(Guardrail):
    """Keeps the corrections of the guardrails around it as standing notes, one for each lesson."""

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self.counts: Counter[str] = Counter()
        self._examples: defaultdict[str, deque[str]] = defaultdict(lambda: deque(maxlen=EXAMPLES_KEPT))

    def act(self, turn: Turn) -> Call:
        for correction in (turn.result or {}).get("corrections", ()):
            self.counts[correction["lesson"]] += 1
            self._examples[correction["lesson"]].append(correction["what"])
        return self.ask(with_note(turn, self.text()))

    def text(self) -> str:
        lines = ["Lessons from your corrections, each with its latest cases:"] if self.counts else []
        for lesson, count in self.counts.items():
            lines += [f"- {lesson} ({count} so far)", *(f"    {what}" for what in self._examples[lesson])]
        return "\n".join(lines)


class Ledger(Guardrail):
    """Books inference as an operating cost, in the market's money, and shows the player the bill."""

    def __init__(self, inner: Player, per_dollar: float = 1.0, currency: str = "USD") -> None:
        super().__init__(inner)
        self.per_dollar, self.currency = per_dollar, currency

    def booked(self) -> float | None:
        """This episode's inference in the market's money, or None if a price is unknown."""
        dollars = self.inference_cost()
        return None if dollars is None else dollars * self.per_dollar

    def act(self, turn: Turn) -> Call:
        booked = self.booked()
        return self.ask(with_note(turn, self.statement(turn, booked) if booked else ""))

    def statement(self, turn: Turn, booked: float) -> str:
        return (
            f"Your own inference is an operating cost: {booked:,.2f} {self.currency} so far, "
            f"at {self.per_dollar:g} to the dollar."
        )
