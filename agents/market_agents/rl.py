"""`rl:FILE`: a trained policy in a seat."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from market_agents.batching import PolicyPlayer, Situations
from market_agents.discrete import DiscretePlayer
from market_agents.plans import PlanPlayer
from market_agents.policy_file import Network, read_network
from market_core import Call, Seat, Turn, UserError
from market_core.errors import brief


class ByName:
    """A network in a market whose lists of names need not be those that it was trained with.

    It reads 0 for an input that is gone. A new entry of the plan is 0, and a new action is never chosen.
    """

    batched = True

    def __init__(self, network: Network, inputs: Sequence[str], actions: Sequence[str]) -> None:
        self._network, trained = network, network.description
        self._inputs = _places(trained.observation_names, among=inputs)
        self._outputs = _places(actions, among=trained.action_names)
        self._unknown = 0 if trained.actions == "plan" else -np.inf

    def __call__(self, observations: ArrayLike, masks: ArrayLike = True) -> NDArray[Any]:
        seen = np.where(self._inputs < 0, 0, np.take(observations, self._inputs, axis=-1))
        outputs = self._network.outputs(seen).take(self._outputs, axis=-1)
        return self._network.description.choices(np.where(self._outputs < 0, self._unknown, outputs), masks)


def _places(names: Sequence[str], among: Sequence[str]) -> NDArray[np.intp]:
    """-1 for a name that is not there. Namesakes are matched in order."""
    places = defaultdict(list)
    for place, name in enumerate(among):
        places[name].append(place)
    return np.array([places[name].pop(0) if places[name] else -1 for name in names])


class NetworkPlayer(PolicyPlayer):
    """It takes any seat of a role that it was trained in: a `roaster_A` policy can play `roaster_B`."""

    batches = True
    needs_every_name = True

    def __init__(self, network: Network, name: str = "The policy") -> None:
        self.policy, self.name, self.actions = network, name, network.description.actions

    def reset(self, seat: Seat, seed: int) -> None:
        is_plan, trained = self.actions == "plan", self.policy.description
        names = (seat.summary_names, seat.plan_names) if is_plan else (seat.feature_names, seat.action_names)
        if mismatch := self._mismatch(seat, *names):
            raise UserError(f"{self.name} was trained {mismatch}.")
        super().reset(seat, seed)
        network = self.policy.of_seat(seat.agent, seat.role)
        fits = names == (trained.observation_names, trained.action_names)
        self._player = (PlanPlayer if is_plan else DiscretePlayer)(
            network if fits else ByName(network, *names)
        )
        self._player.reset(seat, seed)

    def act(self, turn: Turn) -> Call:
        return self._player.act(turn)

    def choose_all(self, situations: Situations) -> ArrayLike:
        return self._player.choose_all(situations)

    def _mismatch(self, seat: Seat, inputs: Sequence[str], actions: Sequence[str]) -> str | None:
        trained = self.policy.description
        if trained.market != seat.market:
            return f"in the {trained.market} market, so it can't play in {seat.market}"
        if seat.role not in trained.roles:
            return (
                f"as {' and '.join(trained.seats)}, so it can't play {seat.agent}, whose role is {seat.role}"
            )
        if trained.by_seat and seat.agent not in trained.seats:
            return f"with a network for each of {', '.join(trained.seats)}, so it can't play {seat.agent}"
        kind = "plan entry" if self.actions == "plan" else "action"
        for part, own, here in (
            ("input", trained.observation_names, inputs),
            (kind, trained.action_names, actions),
        ):
            if self.needs_every_name and (lacking := list(Counter(own) - Counter(here))):
                more = f" and {len(lacking) - 1} more" if len(lacking) > 1 else ""
                return (
                    f"with the {part} {brief(lacking[0])}{more}, which this market lacks. "
                    "Use the settings that it was trained with"
                )
        return None


class RLPlayer(NetworkPlayer):
    def __init__(self, file: str | Path, **options: Any) -> None:
        if options:
            raise UserError(f"rl:FILE takes no options, but was given {', '.join(options)}.")
        if not file:
            raise UserError("Name the policy's file, as in rl:policy.zip.")
        super().__init__(read_network(Path(file).expanduser()), f"rl:{file}")
