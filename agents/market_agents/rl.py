"""`rl:FILE`: a trained policy in a seat."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from market_agents.plans import PlanPlayer
from market_agents.policy_file import Network, read_network
from market_core import Seat, UserError


class RLPlayer(PlanPlayer):
    """It takes any seat of a role that it was trained in: a `roaster_A` policy can play `roaster_B`."""

    policy: Network

    def __init__(self, file: str | Path, **options: Any) -> None:
        if options:
            raise UserError(f"rl:FILE takes no options, but was given {', '.join(options)}.")
        if not file:
            raise UserError("Name the policy's file, as in rl:policy.zip.")
        super().__init__(read_network(Path(file).expanduser()))
        self.name = f"rl:{file}"

    def reset(self, seat: Seat, seed: int) -> None:
        if mismatch := self._mismatch(seat):
            raise UserError(f"{self.name} was trained {mismatch}.")
        super().reset(seat, seed)

    def _mismatch(self, seat: Seat) -> str | None:
        trained = self.policy.description
        if trained.market != seat.market:
            return f"in the {trained.market} market, so it can't play in {seat.market}"
        if trained.version != seat.version:
            return f"under version {trained.version} of the rules, and these are version {seat.version}"
        if seat.role not in trained.roles:
            return (
                f"as {' and '.join(trained.seats)}, so it can't play {seat.agent}, whose role is {seat.role}"
            )
        for part, there, here in (
            ("summary", trained.summary_names, seat.summary_names),
            ("plan", trained.plan_names, seat.plan_names),
        ):
            if there != tuple(here):
                return (
                    f"with another {part}: {_difference(there, here)}. Use the settings it was trained with"
                )
        return None


def _difference(there: Sequence[str], here: Sequence[str]) -> str:
    if len(there) != len(here):
        return f"it had {len(there)} entries, and this one has {len(here)}"
    old, new = next(pair for pair in zip(there, here, strict=True) if pair[0] != pair[1])
    return f"it had {old} where this one has {new}"
