"""Many coffee worlds, a day at a time, in one kernel."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coffee_env.batch.kernels import SCRIPTS, SEAT, play_days, start_worlds
from coffee_env.control.baselines import check_is_roaster
from coffee_env.control.plan import DESK, PLAN
from coffee_env.market import CoffeeMarket
from coffee_env.observe.summary import SUMMARY
from coffee_env.rules.setup import blank_worlds
from coffee_env.state import FIRM_HEADER, WORLD
from market_core import CompiledBatch, Flags, Floats, Market


class CoffeeBatch(CompiledBatch):
    scripts = SCRIPTS
    worlds_per_thread = 64

    def __init__(
        self, market: Market[Any], size: int, seats: Sequence[str], others: Mapping[str, str], threads: int
    ) -> None:
        super().__init__(market, size, seats, others, threads)
        for agent, script in others.items():
            if script == "paper_roaster":
                check_is_roaster(market.config, agent)
        self._config = market.config
        self._blank_world, self._blank_firms = blank_worlds(market.config, 1)
        self._worlds, self._firms = blank_worlds(market.config, size)
        self._desks = np.zeros(self._firms.shape, DESK)
        self._seats = np.zeros(len(market.agents), SEAT)
        self._seats["script"] = [SCRIPTS.index(others[a]) if a in others else -1 for a in market.agents]
        self._seats["place"] = [seats.index(a) if a in seats else 0 for a in market.agents]

    def reset(self, chosen: Flags, seeds: NDArray[np.int64]) -> None:
        # Tables are read only up to their counts, so they need no clearing.
        self._headers(self._firms)[chosen] = self._headers(self._blank_firms)
        self._worlds.view(np.uint8).reshape(self.size, WORLD.itemsize)[chosen] = self._blank_world.view(
            np.uint8
        )
        self._desks.view(np.uint8)[chosen] = 0
        start_worlds(chosen, seeds, self._seats, *self._arrays())

    def step(self, chosen: Flags, plans: Floats) -> None:
        day_plans: Any = np.ascontiguousarray(plans).view(PLAN)[..., 0]
        arrays = self._arrays()

        def play(start: int, stop: int) -> int:
            return play_days(start, stop, chosen, day_plans, self._desks, self._seats.copy(), *arrays)

        self.calls += self.in_chunks(play)

    def market(self, world: int) -> CoffeeMarket:
        market = CoffeeMarket(self._config)
        market.adopt(self._worlds[world : world + 1].copy(), self._firms[world].copy())
        return market

    def _arrays(self) -> Any:
        return (
            self._worlds,
            self._firms,
            self.observations.view(SUMMARY)[..., 0],
            self.total_rewards,
            self.finished,
        )

    @staticmethod
    def _headers(firms: Any) -> Any:
        return firms.view(np.uint8).reshape(*firms.shape, -1)[..., :FIRM_HEADER]
