"""Many vending worlds in one kernel. They keep no long history, so one is replayed to be scored or drawn."""

import os
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from market_core import Flags, Floats, Market, UserError
from market_core.batch import Batch
from market_core.engine.batch import CompiledBatch
from market_core.memory import check_room
from market_core.player import ActionKind
from vending_env.batch import kernels
from vending_env.control.executor import END_DAY, calls_for
from vending_env.control.executor_state import ExecutorState, limit_markups, new_executor_state
from vending_env.market import OPERATOR, VendingMarket
from vending_env.rules.setup import World
from vending_env.scores import money_scores
from vending_env.state import DemandScratch, Shop, table


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor()


class ShopsBatch(CompiledBatch):
    """What the batches for plans and for discrete actions share."""

    scripts = ()
    worlds_per_thread: ClassVar[int]

    def __init__(
        self, market: Any, actions: ActionKind, size: int, seats: Sequence[str], learners: int, threads: int
    ) -> None:
        check_room(size, sum(table(array).nbytes for array in market.world.empty_shop))
        Batch.__init__(self, market, actions, size, seats, ())
        self.learners, self.threads = learners, max(1, min(threads, size // self.worlds_per_thread))
        plans = np.zeros((size, 1, len(market.plan_names)), np.float32)
        self.next_actions = plans if actions == "plan" else np.zeros((size, 1), np.int64)
        self.finished = np.zeros((size, 1), bool)
        self.shops = Shop._make(
            np.zeros((size, *table(array).shape), table(array).dtype) for array in market.world.empty_shop
        )
        """Each array has one more axis than a shop's, in front."""
        self.score_names = tuple(money_scores(table(self.shops.books)))
        self._summary_size = len(market.summary_names)
        self._worlds = [market.world] * size
        self._groups = [(market.world, np.ones(size, bool))]
        """Each distinct world, and the rows that play it."""
        self._replays: dict[int, VendingMarket] = {}

    def assign(self, chosen: Flags, market: Market[Any], others: Mapping[str, str]) -> None:
        assert isinstance(market, VendingMarket)
        if any(
            table(a).shape != table(b).shape[1:]
            for a, b in zip(market.world.empty_shop, self.shops, strict=True)
        ):
            raise UserError(
                "In vending, vary can't change the days, the capacity, or lead times and shelf lives."
            )
        for index in np.flatnonzero(chosen).tolist():
            self._worlds[index] = market.world
        self._groups = []

    def _by_world(self, chosen: Flags) -> Iterator[tuple[World, Flags]]:
        if not self._groups:
            rows: defaultdict[int, Flags] = defaultdict(lambda: np.zeros(self.size, bool))
            for index, world in enumerate(self._worlds):
                rows[id(world)][index] = True
            self._groups = [(self._worlds[own.argmax()], own) for own in rows.values()]
        return ((world, rows & chosen) for world, rows in self._groups if (rows & chosen).any())

    def reset(self, chosen: Flags, seeds: NDArray[np.int64]) -> None:
        self.seeds[chosen] = seeds[chosen]
        self._replays = {world: replay for world, replay in self._replays.items() if not chosen[world]}
        for world, rows in self._by_world(chosen):
            for arrays, empty in zip(self.shops, world.empty_shop, strict=True):
                table(arrays).view(np.uint8)[rows] = table(empty).view(np.uint8)
            self._start(world, rows)
        self.over[:] = self.finished[:, 0]

    def step(self, chosen: Flags, actions: NDArray[Any]) -> None:
        self.next_actions[:, : self.learners] = actions
        self._step(chosen, self.next_actions)
        self.over[:] = self.finished[:, 0]

    def in_chunks(self, work: Callable[[int, int], None]) -> None:
        edges = [self.size * thread // self.threads for thread in range(self.threads + 1)]
        elsewhere = [_pool(os.getpid()).submit(work, start, stop) for start, stop in pairwise(edges[1:])]
        try:
            work(0, edges[1])
        finally:
            for future in elsewhere:
                future.result()

    def get_state(self, *arguments: Any) -> Any:
        raise UserError("Vending's worlds can't be saved or copied yet.")

    set_state = copy = get_state

    def market(self, world: int) -> Any:
        if world not in self._replays:
            self._replays[world] = VendingMarket(self._worlds[world].config)
            self._replays[world].reset(int(self.seeds[world]))
        self._catch_up(world, self._replays[world])
        return self._replays[world]

    def states(self) -> Floats:
        summaries: Any = np.zeros((self.size, self._summary_size), np.float32)
        kernels.summarise_all(self.shops, summaries)
        return np.asarray(summaries)

    def scores(self, chosen: Flags) -> NDArray[np.float64]:
        return np.stack(list(money_scores(table(self.shops.books)[chosen]).values()), axis=-1)

    @abstractmethod
    def _step(self, chosen: Flags, actions: NDArray[Any]) -> None: ...

    @abstractmethod
    def _start(self, world: World, rows: Flags) -> None: ...

    @abstractmethod
    def _catch_up(self, index: int, market: VendingMarket) -> None:
        """Make, as ordinary calls, what the row has played and the market has not."""


class VendingBatch(ShopsBatch):
    """A day at a time."""

    worlds_per_thread = 4

    def __init__(self, market: Any, actions: ActionKind, size: int, *rest: Any) -> None:
        super().__init__(market, actions, size, *rest)
        self._plans: Any = np.zeros((size, market.config.days, len(market.plan_names)), np.float32)
        self._shock_draws = np.stack([table(self._worlds[0].new_scratch().shock_draws)] * size)
        self._workspaces: dict[int, tuple[ExecutorState, DemandScratch]] = {}
        """Each thread's, by its first world."""

    def _start(self, world: World, rows: Flags) -> None:
        kernels.start_worlds(rows, self.seeds, self.shops, world.demand, *self._results())

    def _step(self, chosen: Flags, actions: NDArray[Any]) -> None:
        playing = chosen & ~self.finished[:, 0]
        self._plans[playing, table(self.shops.books)["day"][playing, 0]] = actions[playing, 0]
        groups, first = list(self._by_world(playing)), self._worlds[0]

        def play(start: int, stop: int) -> None:
            if start not in self._workspaces:
                self._workspaces[start] = (
                    new_executor_state(first.empty_shop, first.config),
                    first.new_scratch(),
                )
            executor, scratch = self._workspaces[start]
            for world, rows in groups:
                if rows[start:stop].any():
                    limit_markups(executor, world.config)
                    work = self.seeds, self.shops, world.demand, self._plans, executor, scratch
                    kernels.play_days(start, stop, rows, *work, self._shock_draws, *self._results())

        self.in_chunks(play)

    def _catch_up(self, index: int, market: VendingMarket) -> None:
        while (day := market.day) < table(self.shops.books)["day"][index, 0]:
            for call in [*calls_for(market.live_view, self._plans[index, day], market.config), END_DAY]:
                if market.day == day:
                    market.play({OPERATOR: call})

    def _results(self) -> tuple[Any, ...]:
        return self.observations[:, 0], self.total_rewards[:, 0], self.finished[:, 0]
