"""`rl:FILE`: a trained policy in a seat."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from market_agents.batching import PolicyPlayer, Situations
from market_agents.discrete import DiscretePlayer
from market_agents.plans import PlanPlayer
from market_agents.policy_file import Network, read_network
from market_core import Call, Seat, Turn, UserError


class NetworkPlayer(PolicyPlayer):
    """It takes any seat of a role that it was trained in: a `roaster_A` policy can play `roaster_B`."""

    batches = True

    def __init__(self, network: Network, name: str = "The policy") -> None:
        self.policy, self.name, self.actions = network, name, network.description.actions

    def reset(self, seat: Seat, seed: int) -> None:
        if mismatch := self._mismatch(seat):
            raise UserError(f"{self.name} was trained {mismatch}.")
        super().reset(seat, seed)
        network = self.policy.of_role(seat.role)
        self._player = PlanPlayer(network) if self.actions == "plan" else DiscretePlayer(network)
        self._player.reset(seat, seed)

    def act(self, turn: Turn) -> Call:
        return self._player.act(turn)

    def choose_all(self, situations: Situations) -> ArrayLike:
        return self._player.choose_all(situations)

    def _mismatch(self, seat: Seat) -> str | None:
        trained = self.policy.description
        if trained.market != seat.market:
            return f"in the {trained.market} market, so it can't play in {seat.market}"
        if seat.role not in trained.roles:
            return (
                f"as {' and '.join(trained.seats)}, so it can't play {seat.agent}, whose role is {seat.role}"
            )
        parts = {"summary": seat.summary_names, "plan": seat.plan_names}
        if self.actions == "discrete":
            parts = {"observation": seat.feature_names, "list of actions": seat.action_names}
        for part, there in zip(parts, (trained.observation_names, trained.action_names), strict=True):
            if there != tuple(parts[part]):
                difference = _difference(there, parts[part])
                return f"with another {part}: {difference}. Use the settings it was trained with"
        return None


class RLPlayer(NetworkPlayer):
    def __init__(self, file: str | Path, **options: Any) -> None:
        if options:
            raise UserError(f"rl:FILE takes no options, but was given {', '.join(options)}.")
        if not file:
            raise UserError("Name the policy's file, as in rl:policy.zip.")
        super().__init__(read_network(Path(file).expanduser()), f"rl:{file}")


def _difference(there: Sequence[str], here: Sequence[str]) -> str:
    if len(there) != len(here):
        return f"it had {len(there)} entries, and this one has {len(here)}"
    old, new = next(pair for pair in zip(there, here, strict=True) if pair[0] != pair[1])
    return f"it had {old} where this one has {new}"
