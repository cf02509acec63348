"""Many vending worlds, a day at a time, in one kernel."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_core import CompiledBatch, Flags, Floats, Market
from vending_env.batch.kernels import play_days, start_worlds
from vending_env.control.executor_state import Desk, new_desk
from vending_env.control.plan import END_DAY, calls_for
from vending_env.market import OPERATOR, VendingMarket
from vending_env.rules.setup import world_of
from vending_env.state import Shop, Till, table


class VendingBatch(CompiledBatch):
    """It keeps no long history. To score or draw a world, it replays that world's plans as ordinary calls."""

    scripts = ()
    worlds_per_thread = 4

    def __init__(
        self, market: Market[Any], size: int, seats: Sequence[str], others: Mapping[str, str], threads: int
    ) -> None:
        super().__init__(market, size, seats, others, threads)
        self._world = world = world_of(market.config)
        self.shops = Shop._make(
            np.zeros((size, *table(array).shape), table(array).dtype) for array in world.empty_shop
        )
        """Each array has one more axis than a shop's, in front."""
        self._seeds = np.zeros(size, np.int64)
        self._plans: Any = np.zeros((size, world.config.days, len(market.plan_names)), np.float32)
        self._replays: dict[int, VendingMarket] = {}
        self._workplaces: list[tuple[Desk, Till]] = []

    def reset(self, chosen: Flags, seeds: NDArray[np.int64]) -> None:
        for arrays, empty in zip(self.shops, self._world.empty_shop, strict=True):
            table(arrays).view(np.uint8)[chosen] = table(empty).view(np.uint8)
        self._seeds[chosen] = seeds[chosen]
        self._replays = {world: replay for world, replay in self._replays.items() if not chosen[world]}
        start_worlds(chosen, self._seeds, self.shops, self._world.demand, *self._results())

    def step(self, chosen: Flags, plans: Floats) -> None:
        playing = chosen & ~self.finished[:, 0]
        self._plans[playing, table(self.shops.books)["day"][playing, 0]] = plans[playing, 0]

        def play(start: int, stop: int) -> None:
            world, (desk, till) = self._world, self._workplace()
            play_days(
                start,
                stop,
                playing,
                self._seeds,
                self.shops,
                world.demand,
                self._plans,
                desk,
                till,
                *self._results(),
            )
            self._workplaces.append((desk, till))

        self.in_chunks(play)

    def market(self, world: int) -> VendingMarket:
        config = self._world.config
        if world not in self._replays:
            self._replays[world] = VendingMarket(config)
            self._replays[world].reset(int(self._seeds[world]))
        market = self._replays[world]
        while (day := market.day) < table(self.shops.books)["day"][world, 0]:
            for call in [*calls_for(market.view(OPERATOR), self._plans[world, day], config), END_DAY]:
                if market.day == day:
                    market.play({OPERATOR: call})
        return market

    def _workplace(self) -> tuple[Desk, Till]:
        """Working space that no other thread has."""
        try:
            return self._workplaces.pop()
        except IndexError:
            config = self._world.config
            return new_desk(
                self._world.empty_shop, config.price_floor, config.price_cap
            ), self._world.new_till()

    def _results(self) -> tuple[Any, ...]:
        size = self.size
        return (
            self.observations.reshape(size, -1),
            self.total_rewards.reshape(size),
            self.finished.reshape(size),
        )
