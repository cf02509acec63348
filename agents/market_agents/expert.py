"""`expert`: the trained policy that comes with a market, with a file for each kind of seat."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from pathlib import Path

import numpy as np

from market_agents.names import plain_baseline
from market_agents.policy_file import Network, read_network
from market_agents.rl import NetworkPlayer
from market_core import Player, Seat


class Expert(NetworkPlayer):
    def __init__(self, folder: Path, kind_of: Callable[[Seat], str]) -> None:
        self._folder, self.kind_of, self.name = folder, kind_of, "expert"

    def reset(self, seat: Seat, seed: int) -> None:
        self.policy = _fitted(read_network(self._folder / f"{self.kind_of(seat)}.zip"), seat)
        super().reset(seat, seed)


def expert_beside(
    module_file: str, kind_of: Callable[[Seat], str] = attrgetter("role")
) -> Callable[..., Player]:
    """An entry for `MarketSpec.baselines`, which plays the files `experts/KIND.zip` beside a module."""
    return plain_baseline(partial(Expert, Path(module_file).parent / "experts", kind_of))


def _fitted(network: Network, seat: Seat) -> Network:
    """The same weights by name, where the settings give other entries, as another number of machines does."""
    trained = network.description
    if (trained.observation_names, trained.action_names) == (seat.summary_names, seat.plan_names):
        return network
    fitted = trained.model_copy(
        update={"observation_names": seat.summary_names, "action_names": seat.plan_names}
    )
    reads = np.equal.outer(seat.summary_names, trained.observation_names)
    sets = np.equal.outer(trained.action_names, seat.plan_names)
    weights, layers = np.zeros(fitted.size), trained.layers(network.weights)
    for (matrix, biases), (new_matrix, new_biases) in zip(layers, fitted.layers(weights), strict=True):
        is_first, is_last = matrix is layers[0][0], matrix is layers[-1][0]
        if is_first or (is_last and trained.skip):  # its last rows read the observation
            matrix = np.concatenate([matrix[: -reads.shape[1]], reads @ matrix[-reads.shape[1] :]])
        new_matrix[...], new_biases[...] = (matrix @ sets, biases @ sets) if is_last else (matrix, biases)
    return Network(fitted, weights)
