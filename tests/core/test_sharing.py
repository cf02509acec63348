"""Threads that share a step play every world exactly once, however the steps are timed."""

import copy
import time

import numpy as np
import pytest

from market_core.compiled import kernel
from market_core.sharing import SharedSteps, take_block, worlds_taken


@kernel
def add(share, given, totals):
    while take_block(share):
        for world in worlds_taken(share):
            for _ in range(200):
                totals[world] = (totals[world] * 31 + given[world]) % 1_000_003


@pytest.mark.parametrize(("worlds", "threads"), [(1, 1), (7, 2), (100, 2), (333, 5)])
def test_each_step_plays_each_world_once(worlds, threads):
    given, totals, expected = np.zeros((3, worlds), np.int64)
    steps, alone = SharedSteps(worlds, threads), SharedSteps(worlds, 1)
    for step in range(300):
        given[:] = np.arange(worlds) + step
        steps.run(lambda share: add(share, given, totals))
        found = totals.copy()
        alone.run(lambda share: add(share, given, expected))
        assert (found == expected).all()
        if step % 50 == 0:
            time.sleep(0.003)  # the other threads go to sleep
        if step == 120:
            steps = copy.deepcopy(steps)
    by_hand = 0
    for step in np.arange(300).repeat(200).tolist():
        by_hand = (by_hand * 31 + worlds - 1 + step) % 1_000_003
    assert totals[-1] == by_hand


def test_a_users_kernel_still_counts_from_the_end():
    @kernel
    def last(numbers, back):
        return numbers[-back]

    @kernel
    def outer(numbers, back):
        return last(numbers, back)

    assert outer(np.arange(5), 2) == 3
