"""Many coffee worlds, played in one kernel until a steered firm is next awake."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coffee_env.batch.kernels import (
    STEERED,
    Arrays,
    Workspace,
    apply_moves,
    choose_move,
    plan_day,
    queue_move,
)
from coffee_env.batch.vector import CoffeeBatch, as_records
from coffee_env.control.actions import fill_mask, move_for
from coffee_env.observe.features import Features, describe
from coffee_env.rules.clock import end_slot, start
from coffee_env.rules.stock import objective
from market_core import Flags
from market_core.compiled import Array, kernel


class Shown(NamedTuple):
    """[world, steered seat]"""

    features: Array[Array[Features]]
    masks: Array[Array[Array[int]]]
    awake: Array[Array[bool]]
    refused: Array[Array[bool]]


class CoffeeDiscreteBatch(CoffeeBatch):
    actions = "discrete"
    worlds_per_thread = 128

    def _start(self, chosen: Flags, seeds: NDArray[np.int64]) -> None:
        self.refused[chosen] = False
        self._play(chosen, seeds, np.zeros(self.awake.shape, np.int64), is_new=True)

    def step(self, chosen: Flags, actions: NDArray[Any]) -> None:
        self._play(chosen, np.zeros(0, np.int64), actions, is_new=False)

    def _play(self, chosen: Flags, seeds: Any, actions: Any, is_new: bool) -> None:
        shown = Shown._make(
            (as_records(self.observations, self._records.features), self.masks, self.awake, self.refused)
        )

        def play(first: int, stop: int) -> None:
            _play_worlds(
                first, stop, chosen, is_new, seeds, actions, self._arrays(), self._workspace(), shown
            )

        self.in_chunks(play)


@kernel
def _play_worlds(
    first: int,
    stop: int,
    chosen: Array[bool],
    is_new: bool,
    seeds: Array[int],
    actions: Array[Array[int]],
    batch: Arrays,
    work: Workspace,
    shown: Shown,
) -> None:
    for w in range(first, stop):
        if chosen[w]:
            world, steered = batch.worlds[w], 0
            for me in range(len(batch.firms[w])):
                steered |= (batch.controllers[w][me].script == STEERED) << me
            if is_new:
                start(world, batch.firms[w], seeds[w])
            has_actions = not is_new
            while not world.over and (has_actions or not world.awake & steered):
                _play_slot(batch, w, actions[w], work, shown.refused[w])
                has_actions = False
            _show(batch, w, shown)


@kernel
def _play_slot(batch: Arrays, w: int, actions: Array[int], work: Workspace, refused: Array[bool]) -> None:
    world, firms, controllers, executors = (
        batch.worlds[w],
        batch.firms[w],
        batch.controllers[w],
        batch.executors[w],
    )
    awake, queued = world.awake, 0
    for me in range(len(firms)):
        if awake >> me & 1:
            script, work.scratch[me].made = controllers[me].script, 0
            if script == STEERED:
                move = move_for(world, firms, me, actions[controllers[me].place])
            else:
                if world.slot == 0:
                    plan_day(world, firms, me, script, work.scratch[me], executors[me])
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
