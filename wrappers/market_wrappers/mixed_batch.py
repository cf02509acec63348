"""Compiled worlds with different numbers of agents. A kernel plays one size, so each has its own batch."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_core import CompiledBatch, Flags, Market
from market_core.batch import Batch
from market_wrappers.compiled_worlds import CompiledWorlds
from market_wrappers.compiling import compiled_players
from market_wrappers.population import Population, picks


class MixedBatch(Batch):
    """Each part has a row for every world, and plays it in the episodes that draw the part's size."""

    def __init__(self, kind: type[CompiledBatch], population: Population, size: int, threads: int) -> None:
        self.actions, self._sizes = kind.actions, population.sizes
        super().__init__(population.template, size, population.seats)
        self._parts = []
        for values in product(*self._sizes.values()):
            part = population.of_size(dict(zip(self._sizes, values, strict=True)))
            others = compiled_players(part, kind.actions)  # a player may choose its policy by the size
            assert others is not None
            self._parts.append(CompiledWorlds(kind, part, others, size, threads))
        self.score_names = self._parts[0].batch.score_names
        self._part_of = np.zeros(size, np.int64)

    def reset(self, chosen: Flags, seeds: NDArray[np.int64]) -> None:
        counts = [len(values) for values in self._sizes.values()]
        draws = [picks(seeds[chosen], name, count) for name, count in zip(self._sizes, counts, strict=True)]
        self._part_of[chosen] = np.ravel_multi_index(draws, counts)
        for part, rows in self._shares(chosen):
            part.reset(rows, seeds)
            self._gather(part.batch, rows)

    def step(self, chosen: Flags, actions: NDArray[Any]) -> None:
        for part, rows in self._shares(chosen):
            part.step(rows, actions)
            self._gather(part.batch, rows)

    def market(self, world: int) -> Market[Any]:
        return self._parts[int(self._part_of[world])].batch.market(world)

    def scores(self, chosen: Flags) -> NDArray[np.float64]:
        scores = np.zeros((self.size, len(self.seats), len(self.score_names)))
        for part, rows in self._shares(chosen):
            scores[rows] = part.batch.scores(rows)[:, : len(self.seats)]
        return scores[chosen]

    def _shares(self, chosen: Flags) -> list[tuple[CompiledWorlds, Flags]]:
        shares = ((part, chosen & (self._part_of == place)) for place, part in enumerate(self._parts))
        return [(part, rows) for part, rows in shares if rows.any()]

    def _gather(self, batch: Batch, rows: Flags) -> None:
        for name in self.ARRAYS:
            getattr(self, name)[rows] = getattr(batch, name)[rows, : len(self.seats)]
