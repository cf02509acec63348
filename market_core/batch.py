"""Many worlds, stepped together: what the envs for policies are made of."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from market_core.episodes import as_numbers, score_names
from market_core.market import Market
from market_core.player import ActionKind, Floats

Flags = NDArray[np.bool_]


class Batch(ABC):
    """`seats` are steered from outside. `reset` and `step` fill in the arrays, as [world, seat, ...]."""

    actions: ActionKind = "plan"
    ARRAYS = ("observations", "total_rewards", "total_costs", "finished", "awake", "refused", "masks")

    def __init__(self, market: Market[Any], size: int, seats: Sequence[str]) -> None:
        observed, chosen = market.policy_names(self.actions)
        self.size = size
        self.seats = tuple(seats)
        self.score_names = score_names(market)
        """A compiled batch keeps only those that cost nothing to work out."""
        self.observations = np.zeros((size, len(seats), len(observed)), np.float32)
        self.total_rewards = np.zeros((size, len(seats)))
        self.total_costs = np.zeros((size, len(seats)))
        self.finished = np.zeros((size, len(seats)), bool)
        # Only a batch of discrete actions fills in the rest.
        self.awake = np.ones((size, len(seats)), bool)
        self.refused = np.zeros((size, len(seats)), bool)
        """Whether the seat's last call was."""
        self.masks = np.zeros((size, len(seats), len(chosen) * (self.actions == "discrete")), np.int8)
        """A sleeper's allows action 0 alone."""

    @abstractmethod
    def reset(self, chosen: Flags, seeds: NDArray[np.int64]) -> None:
        """Start each chosen world on its seed, and play on until it needs an action."""

    @abstractmethod
    def step(self, chosen: Flags, actions: NDArray[Any]) -> None:
        """Play each chosen world until it needs more actions.

        Plans are float32 in [-1, 1], as [world, seat, entry]. Discrete actions are int64 that the masks
        allow, as [world, seat], and a world plays on until one of `seats` is awake or its episode is over.
        """

    @abstractmethod
    def market(self, world: int) -> Market[Any]:
        """One world as it stands, to score or to draw."""

    def close(self) -> None:  # noqa: B027
        """End any worker processes."""

    def states(self) -> Floats:
        """Each world's `scaled_state`."""
        return np.stack([self.market(world).scaled_state() for world in range(self.size)])

    def scores(self, chosen: Flags) -> NDArray[np.float64]:
        """The chosen worlds' `score_names`, as [world, seat, score]."""
        by_world = (self.market(world).scores() for world in np.flatnonzero(chosen).tolist())
        return np.array(
            [[as_numbers(each[seat], self.score_names) for seat in self.seats] for each in by_world]
        )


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

    def assign(self, chosen: Flags, market: Market[Any], others: Mapping[str, str]) -> None:
        """From their next reset, the chosen worlds have this market's settings and these scripts.

        The market has the same agents and spaces as the first. One of `seats` that `others` names is left
        to its script in these worlds, and is never awake.
        """
        raise NotImplementedError(
            f"{type(self).__name__} plays the same settings and scripts in every world."
        )

    def in_chunks(self, work: Callable[[int, int], int | None]) -> int:
        """Call `work(start, stop)` for every world, on all threads, and add up what it returns."""
        edges = [self.size * thread // self.threads for thread in range(self.threads + 1)]
        pool = thread_pool(os.getpid())
        elsewhere = [pool.submit(work, start, stop) for start, stop in pairwise(edges[1:])]
        try:
            here = work(0, edges[1])
        finally:
            counts = [future.result() for future in elsewhere]
        return sum(count or 0 for count in [here, *counts])


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def thread_pool(process_id: int) -> ThreadPoolExecutor:
    """One for each process: a forked child inherits the parent's pool but not its threads."""
    return ThreadPoolExecutor(usable_cores(), thread_name_prefix="marketzoo")
