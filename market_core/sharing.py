"""Threads that share a step's worlds inside one kernel, for steps that take less than a millisecond.

Waking a thread costs as much as playing fifty coffee days. So while steps come in quick succession, the other
threads wait for the next one inside the kernel. Each takes blocks of worlds as long as any are left, so a
thread that is late or slow holds nobody up. Worlds are independent, and who plays one changes nothing.
"""

import os
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

import numpy as np

from market_core.batch import thread_pool
from market_core.compiled import Array, kernel
from market_core.jit.intrinsics import atomic_add, atomic_load, atomic_max, pause

BLOCK = 8
SPINS = 20_000
"""How long a thread waits in the kernel: up to about a millisecond."""
QUICK_SUCCESSION = 0.001
"""Seconds between steps. After a longer gap, the other threads sleep as soon as they are done."""

STEP, DONE, PATIENCE, WORLDS = range(4)
PLACE, FIRST_BLOCK, ON_STEP, TRIED, HOLDS_A_BLOCK, HELD, IS_RUNNING = range(7)
_ROW = 16  # two cache lines, so that no threads write to the same one


class Share(NamedTuple):
    """One thread's part in the work."""

    common: Array[int]
    """The number of the step, the blocks done in all steps, how long to wait for another, and the size."""
    taken_on: Array[int]
    """For each block, the last step in which a thread took it."""
    own: Array[int]


@kernel
def take_block(share: Share) -> bool:
    """Report the last block as done, and take another if there is one."""
    common, own, blocks = share.common, share.own, len(share.taken_on)
    if own[HOLDS_A_BLOCK]:
        atomic_add(common, DONE, 1)
    elif own[PLACE] == 0:
        own[ON_STEP], own[TRIED] = atomic_add(common, STEP, 1) + 1, 0
    while own[TRIED] < blocks or (own[PLACE] and _await_step(common, own)):
        block = (own[FIRST_BLOCK] + own[TRIED]) % blocks
        own[TRIED] += 1
        if atomic_max(share.taken_on, block, own[ON_STEP]) < own[ON_STEP]:
            own[HOLDS_A_BLOCK], own[HELD] = True, block
            return True
    for _ in range(0 if own[PLACE] else SPINS):
        if atomic_load(common, DONE) == own[ON_STEP] * blocks:
            break
        pause()
    own[HOLDS_A_BLOCK] = False
    atomic_add(own, IS_RUNNING, -1)
    return False


@kernel
def worlds_taken(share: Share) -> range:
    first = share.own[HELD] * BLOCK
    return range(first, min(first + BLOCK, share.common[WORLDS]))


@kernel
def _await_step(common: Array[int], own: Array[int]) -> bool:
    for _ in range(1 + atomic_load(common, PATIENCE)):
        step = atomic_load(common, STEP)
        if step != own[ON_STEP]:
            own[ON_STEP], own[TRIED] = step, 0
            return True
        pause()
    return False


class SharedSteps:
    def __init__(self, worlds: int, threads: int) -> None:
        self._sizes, blocks = (worlds, threads), -(-worlds // BLOCK)
        self._common, *owns = np.zeros((1 + threads, _ROW), np.int64)
        self._common[WORLDS], taken_on = worlds, np.zeros(blocks, np.int64)
        for place, own in enumerate(owns):
            own[PLACE], own[FIRST_BLOCK], own[TRIED] = place, blocks * place // threads, blocks
        self._shares = [Share._make((self._common, taken_on, own)) for own in owns]
        self._helpers: dict[int, Future[None]] = {}
        self._process, self._last_ended = os.getpid(), 0.0

    def __reduce__(self) -> tuple[Any, ...]:
        return SharedSteps, self._sizes

    def run(self, work: Callable[[Share], None]) -> None:
        """Play one step. `work` calls a kernel that plays `worlds_taken` while it can `take_block`.

        A thread may still be in an earlier step's `work`, so every `work` must read the same arrays.
        """
        if self._process != os.getpid():  # a forked child has none of the threads
            SharedSteps.__init__(self, *self._sizes)
        self._common[PATIENCE] = SPINS * (time.perf_counter() - self._last_ended < QUICK_SUCCESSION)
        for place, share in enumerate(self._shares):
            if place == 0 or not share.own[IS_RUNNING]:
                share.own[IS_RUNNING] = 1
                if place:
                    self._helpers[place] = thread_pool(self._process).submit(work, share)
        try:
            work(self._shares[0])
        finally:
            self._await_blocks()
        self._last_ended = time.perf_counter()

    def _await_blocks(self) -> None:
        """On a busy machine, another thread may have lost its core in the middle of one."""
        while self._common[DONE] < self._common[STEP] * len(self._shares[0].taken_on):
            for helper in self._helpers.values():
                if helper.done():
                    helper.result()
            time.sleep(QUICK_SUCCESSION / 10)
