"""One ledger for the shop and for the model that runs it."""

from market_core import Player, Seat, Turn, UserError
from market_wrappers import guardrails


class Ledger(guardrails.Ledger):
    """Books inference at the market's `per_dollar`, as records and `marketzoo gate` do."""

    needs = frozenset({"view"})

    def __init__(self, inner: Player) -> None:
        super().__init__(inner)

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        if seat.config.per_dollar is None:
            raise UserError(
                f"To book inference in {seat.config.currency}, set per_dollar to its exchange rate."
            )
        self.per_dollar, self.currency = seat.config.per_dollar, seat.config.currency

    def statement(self, turn: Turn, booked: float) -> str:
        net_assets = turn.view.net_assets / 100 - booked
        return f"{super().statement(turn, booked)} Net assets after it: {net_assets:,.2f}."
