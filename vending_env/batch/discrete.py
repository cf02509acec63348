"""Many vending worlds, a call at a time, in one kernel."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from market_core import Decoder, Flags
from market_core.compiled import Array, kernel
from market_core.player import ActionKind
from vending_env.batch.kernels import shop_at, standing
from vending_env.batch.vector import ShopsBatch
from vending_env.control.actions import END, Selection, fill_mask, items_for, select
from vending_env.control.decoder import no_selections
from vending_env.control.features import describe
from vending_env.market import OPERATOR, VendingMarket
from vending_env.rules.day import close_day, open_day
from vending_env.rules.items import ITEM
from vending_env.rules.operations import carry_out
from vending_env.rules.setup import World
from vending_env.state import MOST_ITEMS, Demand, DemandScratch, Item

START = -1
"""In place of an action: open the first day."""


class Arrays(NamedTuple):
    """Each has a row for each world."""

    seeds: Array[int]
    selections: Array[Selection]
    opened_on: Array[Array[int]]
    calls_left: Array[int]
    features: Array[Array[float]]
    masks: Array[Array[int]]
    rewards: Array[float]
    finished: Array[bool]


class VendingDiscreteBatch(ShopsBatch):
    worlds_per_thread = 32

    def __init__(self, market: Any, actions: ActionKind, size: int, *rest: Any) -> None:
        super().__init__(market, actions, size, *rest)
        self._selections, self._opened_on = no_selections(size, market.config.machines)
        self._calls_left, self._calls_made = np.zeros((2, size), np.int64)
        self._made = np.zeros((size, market.config.days), np.int16)
        """Each world's actions so far. It grows as needed."""
        self._decoders: dict[int, Decoder] = {}

    def _start(self, world: World, rows: Flags) -> None:
        self._selections[rows], self._opened_on[rows] = no_selections(1, world.config.machines)
        self._calls_made[rows] = 0
        self._play([(world, rows)], np.full(self.size, START))

    def _step(self, chosen: Flags, actions: NDArray[Any]) -> None:
        playing = chosen & ~self.finished[:, 0]
        if self._calls_made.max() == self._made.shape[1]:
            self._made = np.concatenate([self._made, self._made], axis=1)
        self._made[playing, self._calls_made[playing]] = actions[playing, 0]
        self._calls_made += playing
        self._play(list(self._by_world(playing)), actions[:, 0])

    def _play(self, groups: Sequence[tuple[World, Any]], actions: Any) -> None:
        shown = self.observations, self.masks, self.total_rewards, self.finished
        own = self.seeds, self._selections, self._opened_on, self._calls_left
        batch = Arrays._make((*own, *(array[:, 0] for array in shown)))

        def play(start: int, stop: int) -> None:
            items: Any = np.zeros(MOST_ITEMS, ITEM)
            scratch = self._worlds[0].new_scratch()
            for world, rows in groups:
                _play_calls(start, stop, rows, actions, self.shops, world.demand, batch, items, scratch)

        self.in_chunks(play)
        np.logical_not(self.finished, out=self.awake)

    def _catch_up(self, index: int, market: VendingMarket) -> None:
        if market.rounds == 0:
            self._decoders[index] = market.decoder(OPERATOR)
        for action in self._made[index, market.rounds : self._calls_made[index]].tolist():
            market.play({OPERATOR: self._decoders[index].call(market.live_view, action)})


@kernel
def _play_calls(
    start: int,
    stop: int,
    chosen: Array[bool],
    actions: Array[int],
    shops: Any,
    demand: Demand,
    batch: Arrays,
    items: Array[Item],
    scratch: DemandScratch,
) -> None:
    for w in range(start, stop):
        if not chosen[w]:
            continue
        shop, selection, opened_on, mask = (
            shop_at(shops, w),
            batch.selections[w],
            batch.opened_on[w],
            batch.masks[w],
        )
        if actions[w] == START:
            open_day(shop, demand, batch.seeds[w])
            batch.calls_left[w] = shop.books[0].terms.calls_per_day
        else:
            count = items_for(shop, selection, opened_on, actions[w], items)
            select(shop, selection, opened_on, actions[w])
            for place in range(count):
                carry_out(shop, items[place])
            batch.calls_left[w] -= 1
            if actions[w] == END or batch.calls_left[w] == 0:
                close_day(shop, demand, batch.seeds[w], scratch)
                batch.calls_left[w] = shop.books[0].terms.calls_per_day
        batch.rewards[w], batch.finished[w] = standing(shop)
        describe(shop, selection, batch.calls_left[w], batch.features[w])
        fill_mask(shop, selection, opened_on, items, mask)
        for action in range(1, len(mask) if batch.finished[w] else 0):
            mask[action] = 0
