"""`expert`: the trained policy that comes with a market, with a file for each kind of seat."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from pathlib import Path

from market_agents.names import plain_baseline
from market_agents.policy_file import read_network
from market_agents.rl import NetworkPlayer
from market_core import Player, Seat


class Expert(NetworkPlayer):
    needs_every_name = False
    """It plays under any settings, such as fewer machines than it was trained with."""

    def __init__(self, folder: Path, kind_of: Callable[[Seat], str]) -> None:
        self._folder, self.kind_of, self.name = folder, kind_of, "expert"

    def reset(self, seat: Seat, seed: int) -> None:
        self.policy = read_network(self._folder / f"{self.kind_of(seat)}.zip")
        super().reset(seat, seed)


def expert_beside(
    module_file: str, kind_of: Callable[[Seat], str] = attrgetter("role")
) -> Callable[..., Player]:
    """An entry for `MarketSpec.baselines`, which plays the files `experts/KIND.zip` beside a module."""
    return plain_baseline(partial(Expert, Path(module_file).parent / "experts", kind_of))
