"""Many coffee worlds, played in one kernel until a steered firm is next awake."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coffee_env.batch.kernels import (
    STEERED,
    Arrays,
    Workspace,
    apply_moves,
    choose_move,
    fetch_next_world,
    plan_scripts,
    queue_move,
)
from coffee_env.batch.vector import CoffeeBatch, as_records
from coffee_env.control.actions import fill_mask, move_for
from coffee_env.observe.features import Features, describe
from coffee_env.rules.clock import end_slot, start
from coffee_env.rules.stock import objective
from market_core import Flags, Market
from market_core.compiled import Array, kernel
from market_core.sharing import PLACE, Share, take_block, worlds_taken

UNDER_WAY = -1
"""In place of the seed that a world is to start on."""


class Shown(NamedTuple):
    """[world, steered seat]"""

    features: Array[Array[Features]]
    masks: Array[Array[Array[int]]]
    awake: Array[Array[bool]]
    refused: Array[Array[bool]]


class CoffeeDiscreteBatch(CoffeeBatch):
    actions = "discrete"

    def __init__(
        self, market: Market[Any], size: int, seats: Sequence[str], others: Mapping[str, str], threads: int
    ) -> None:
        super().__init__(market, size, seats, others, threads)
        self._new_seeds = np.full(size, UNDER_WAY)

    def _no_actions(self, market: Market[Any]) -> NDArray[Any]:
        return np.zeros(self.awake.shape, np.int64)

    def _start(self, chosen: Flags, seeds: NDArray[np.int64]) -> None:
        self.refused[chosen], self._new_seeds[chosen] = False, seeds[chosen]
        self.step(chosen, self._actions)

    def _play(self, share: Share) -> None:
        _play_worlds(share, *self._arguments[share.own[PLACE]])

    def _new_arguments(self) -> tuple[Any, ...]:
        features = as_records(self.observations, self._records.features)
        shown = Shown._make((features, self.masks, self.awake, self.refused))
        return self._chosen, self._new_seeds, self._actions, self._arrays(), self._workspace(), shown


@kernel
def _play_worlds(
    share: Share,
    chosen: Array[bool],
    new_seeds: Array[int],
    actions: Array[Array[int]],
    batch: Arrays,
    work: Workspace,
    shown: Shown,
) -> None:
    while take_block(share):
        for w in worlds_taken(share):
            if chosen[w]:
                fetch_next_world(batch, w, 0, 1)
                is_new = new_seeds[w] != UNDER_WAY
                if is_new:
                    start(batch.worlds[w], batch.firms[w], new_seeds[w])
                    new_seeds[w] = UNDER_WAY
                _play_until_awake(batch, w, actions[w], not is_new, work, shown.refused[w])
                _show(batch, w, shown)


@kernel
def _play_until_awake(
    batch: Arrays, w: int, actions: Array[int], has_actions: bool, work: Workspace, refused: Array[bool]
) -> None:
    world, steered = batch.worlds[w], 0
    for me in range(len(batch.firms[w])):
        steered |= (batch.controllers[w][me].script == STEERED) << me
    while not world.over and (has_actions or not world.awake & steered):
        _play_slot(batch, w, actions, work, refused)
        has_actions = False


@kernel
def _play_slot(batch: Arrays, w: int, actions: Array[int], work: Workspace, refused: Array[bool]) -> None:
    world, firms, controllers, executors = (
        batch.worlds[w],
        batch.firms[w],
        batch.controllers[w],
        batch.executors[w],
    )
    awake, queued = world.awake, 0
    if world.slot == 0:
        plan_scripts(world, firms, controllers, work.scratch, executors)
    for me in range(len(firms)):
        if awake >> me & 1:
            script, work.scratch[me].made = controllers[me].script, 0
            if script == STEERED:
                move = move_for(world, firms, me, actions[controllers[me].place])
            else:
                move = choose_move(world, firms, me, script, executors[me])
            queued += queue_move(world, me, move, work, queued)
    apply_moves(world, firms, work, queued)
    for me in range(len(firms)):
        if awake >> me & 1 and controllers[me].script == STEERED:
            refused[controllers[me].place] = work.scratch[me].made < 0
    end_slot(world, firms)


@kernel
def _show(batch: Arrays, w: int, shown: Shown) -> None:
    world, firms = batch.worlds[w], batch.firms[w]
    for place in range(len(shown.awake[w])):
        shown.awake[w][place] = False
    for me in range(len(firms)):
        if batch.controllers[w][me].script == STEERED:
            place = batch.controllers[w][me].place
            mask = shown.masks[w][place]
            describe(world, firms, me, shown.features[w][place])
            shown.awake[w][place] = world.awake >> me & 1 != 0
            if shown.awake[w][place]:
                fill_mask(world, firms, me, mask)
            else:
                for action in range(len(mask)):
                    mask[action] = action == 0
            batch.rewards[w][place] = objective(firms[me])
            batch.finished[w][place] = world.over or firms[me].bankrupt
