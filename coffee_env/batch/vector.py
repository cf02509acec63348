"""Many coffee worlds, a day at a time, in one kernel."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from coffee_env.batch import kernels
from coffee_env.batch.kernels import CONTROLLER, SCRATCH, SCRIPTS, STEERED, Arrays, Workspace
from coffee_env.control.baselines import check_is_roaster
from coffee_env.market import CoffeeMarket
from coffee_env.scores import ACCOUNTS, accounts_of
from coffee_env.state import bytes_before
from market_core import CompiledBatch, Flags, Floats, Market
from market_core.sharing import PLACE, Share, SharedSteps
from market_core.sparse_arrays import sparse_zeros

MARGIN = 16


class CoffeeBatch(CompiledBatch):
    scripts: ClassVar[tuple[str, ...]] = SCRIPTS
    market_class = CoffeeMarket
    scratch = SCRATCH
    worlds_per_thread = 32

    def __init__(
        self, market: Market[Any], size: int, seats: Sequence[str], others: Mapping[str, str], threads: int
    ) -> None:
        super().__init__(market, size, seats, others, threads)
        self.score_names = *ACCOUNTS, *self.market_class.other_expenses
        self._records = records = self.market_class.records
        self._agents, shape = market.agents, (size, len(market.agents))
        self._worlds, self._firms = np.zeros(size, records.world), sparse_zeros(shape, records.firm)
        self._blank_worlds = np.zeros_like(_bytes_of(self._worlds))
        self._blank_headers = np.zeros(_headers_of(self._firms).shape, np.uint8)
        self._controllers, self._executors = np.zeros(shape, CONTROLLER), np.zeros(shape, records.executor)
        self._controllers["place"] = [seats.index(agent) if agent in seats else 0 for agent in market.agents]
        self._steps, self._calls = SharedSteps(size, self.threads), np.zeros(size, np.int64)
        self._chosen, self._actions = np.zeros(size, bool), self._no_actions(market)
        self._configs = np.empty(size, object)
        self.assign(np.ones(size, bool), market, others)

    def _no_actions(self, market: Market[Any]) -> NDArray[Any]:
        return np.zeros((self.size, len(self.seats), len(market.plan_names)), np.float32)

    def assign(self, chosen: Flags, market: Market[Any], others: Mapping[str, str]) -> None:
        for agent, script in others.items():
            if script == "paper_roaster":
                check_is_roaster(market.config, agent)
        world, firms = self.market_class.blank_worlds(market.config, 1)
        self._blank_worlds[chosen], self._blank_headers[chosen] = _bytes_of(world), _headers_of(firms)
        scripts = [SCRIPTS.index(others[agent]) if agent in others else STEERED for agent in self._agents]
        self._controllers["script"][chosen] = scripts
        for index in np.flatnonzero(chosen).tolist():
            self._configs[index] = market.config

    def reset(self, chosen: Flags, seeds: NDArray[np.int64]) -> None:
        # Tables are read only up to their counts, so they need no clearing.
        _headers_of(self._firms)[chosen] = self._blank_headers[chosen]
        _bytes_of(self._worlds)[chosen] = self._blank_worlds[chosen]
        _bytes_of(self._executors)[chosen] = 0
        self._start(chosen, seeds)

    def _start(self, chosen: Flags, seeds: NDArray[np.int64]) -> None:
        kernels.start_worlds(
            chosen, seeds, self._arrays(), as_records(self.observations, self._records.summary)
        )

    def step(self, chosen: Flags, actions: NDArray[Any]) -> None:
        self._chosen[:], self._actions[:] = chosen, actions
        self._steps.run(self._play)
        self.calls = int(self._calls.sum())

    def _play(self, share: Share) -> None:
        kernels.play_days(share, *self._arguments[share.own[PLACE]])

    @cached_property
    def _arguments(self) -> list[tuple[Any, ...]]:
        """The kernel's, for each thread."""
        return [self._new_arguments() for _ in range(self.threads)]

    def _new_arguments(self) -> tuple[Any, ...]:
        plans = as_records(self._actions, self._records.plan)
        summaries = as_records(self.observations, self._records.summary)
        return self._chosen, plans, self._arrays(), self._workspace(), summaries

    def __getstate__(self) -> dict[str, Any]:
        """A copy of a view would no longer be one."""
        return {name: value for name, value in vars(self).items() if name != "_arguments"}

    def market(self, world: int) -> CoffeeMarket:
        market = self.market_class(self._configs[world])
        market.adopt(self._worlds[world : world + 1].copy(), self._firms[world].copy())
        return market

    def states(self) -> Floats:
        summaries: Any = np.zeros(self._firms.shape, self._records.summary)
        kernels.summarise_all(self._arrays(), summaries)
        return np.asarray(summaries.view(np.float32))

    def scores(self, chosen: Flags) -> NDArray[np.float64]:
        places = [self._agents.index(seat) for seat in self.seats]
        accounts = accounts_of(self._firms["books"][chosen][:, places], self.market_class.other_expenses)
        return np.stack(list(accounts.values()), axis=-1)

    def _arrays(self) -> Arrays:
        state = self._worlds, self._firms, self._controllers, self._executors
        return Arrays._make((*state, self.total_rewards, self.finished, self._calls))

    def _workspace(self) -> Workspace:
        """With margins, or two threads might keep writing to the same line of cache."""
        tables = (np.zeros(len(self._agents) + 2 * MARGIN, kind) for kind in (self.scratch, np.int64))
        return Workspace._make(table[MARGIN:-MARGIN] for table in tables)


def as_records(numbers: NDArray[Any], dtype: np.dtype[Any]) -> Any:
    return np.ndarray(numbers.shape[:-1], dtype, numbers)


def _bytes_of(records: NDArray[Any]) -> NDArray[np.uint8]:
    """Copying bytes is several times faster than copying records."""
    return records.view(np.uint8).reshape(*records.shape, -1)


def _headers_of(firms: NDArray[Any]) -> NDArray[np.uint8]:
    """The bytes before their tables."""
    return _bytes_of(firms)[..., : bytes_before("listings", firms.dtype)]
