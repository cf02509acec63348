"""Many worlds, stepped a plan at a time: what the Gymnasium envs are made of."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from market_core.market import Market
from market_core.player import Floats

Flags = NDArray[np.bool_]


class Batch(ABC):
    """`seats` are steered by plans from outside. `reset` and `step` fill in the arrays below."""

    def __init__(self, market: Market[Any], size: int, seats: Sequence[str]) -> None:
        self.size = size
        self.seats = tuple(seats)
        self.summaries = np.zeros((size, len(seats), len(market.summary_names)), np.float32)
        self.total_rewards = np.zeros((size, len(seats)))
        self.total_costs = np.zeros((size, len(seats)))
        self.finished = np.zeros((size, len(seats)), bool)

    @abstractmethod
    def reset(self, chosen: Flags, seeds: NDArray[np.int64]) -> None:
        """Start each chosen world on its seed."""

    @abstractmethod
    def step(self, chosen: Flags, plans: Floats) -> None:
        """Play each chosen world until new plans are due. `plans` is [world, seat, entry], in [-1, 1]."""

    @abstractmethod
    def market(self, world: int) -> Market[Any]:
        """One world as it stands, to score or to draw."""


class CompiledBatch(Batch):
    """A batch that a kernel steps, the other seats' baselines included."""

    scripts: ClassVar[tuple[str, ...]]
    """The names of the baselines that the kernel plays."""
    worlds_per_thread: ClassVar[int]
    """With fewer than this each, another thread costs more than it saves."""

    def __init__(
        self, market: Market[Any], size: int, seats: Sequence[str], others: Mapping[str, str], threads: int
    ) -> None:
        """`others` names a script for each agent outside `seats`."""
        super().__init__(market, size, seats)
        self.calls = 0
        """Made so far, in all worlds."""
        self.threads = max(1, min(threads, size // self.worlds_per_thread))

    def in_chunks(self, work: Callable[[int, int], int | None]) -> int:
        """Call `work(start, stop)` for every world, on all threads, and add up what it returns."""
        edges = [self.size * thread // self.threads for thread in range(self.threads + 1)]
        pool = _pool(os.getpid())
        elsewhere = [pool.submit(work, start, stop) for start, stop in pairwise(edges[1:])]
        try:
            here = work(0, edges[1])
        finally:
            counts = [future.result() for future in elsewhere]
        return sum(count or 0 for count in [here, *counts])


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    """One for each process: a forked child inherits the parent's pool but not its threads."""
    return ThreadPoolExecutor(usable_cores(), thread_name_prefix="marketzoo")
