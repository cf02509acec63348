"""Plain Python worlds on all cores: one part is played here, and each of the others in a worker process."""

import time
import warnings
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from market_core import Flags, Floats, Market
from market_core.batch import Batch
from market_wrappers.played_batch import PlayedBatch
from market_wrappers.population import Population
from market_wrappers.remote import Remote

T = TypeVar("T")
Results = tuple[list[NDArray[Any]], Flags, NDArray[np.float64] | None]
"""A part's `Batch.ARRAYS`, which of its episodes have just ended, and their scores."""

SECONDS_BEFORE_WORKERS = 1.0
"""A worker takes about this long to start, so a batch that has played for less is better off without."""


def can_move(population: Population) -> bool:
    """A user's own player may share memory with its program, and a model or a person is asked from here."""
    others = [other for options in population.others.values() for other in options]
    return all(
        isinstance(other, str) and other.split(":")[0] not in ("py", "llm", "human") for other in others
    )


class ParallelBatch(Batch):
    def __init__(self, kind: type[PlayedBatch], population: Population, size: int, processes: int) -> None:
        self.actions = kind.actions
        super().__init__(population.template, size, population.seats)
        edges = [size * part // processes for part in range(processes + 1)]
        self._rows = [slice(*ends) for ends in pairwise(edges)]
        self._here, *others = (kind(population, rows.stop - rows.start) for rows in self._rows)
        self._parts: list[PlayedBatch | Remote] = [self._here, *others]
        self._seconds = 0.0
        self._final_scores = np.zeros((size, len(self.seats), len(self.score_names)))

    def reset(self, chosen: Flags, seeds: NDArray[np.int64]) -> None:
        self._play(_reset, self._shares(chosen, chosen, seeds))

    def step(self, chosen: Flags, actions: NDArray[Any]) -> None:
        self._play(_step, self._shares(chosen, chosen, actions))

    def market(self, world: int) -> Market[Any]:
        """From a worker, it is a copy."""
        place = next(place for place, rows in enumerate(self._rows) if world < rows.stop)
        return self._ask(PlayedBatch.market, {place: [world - self._rows[place].start]})[0]

    def states(self) -> Floats:
        return np.concatenate(self._ask(PlayedBatch.states, dict.fromkeys(range(len(self._parts)), ())))

    def scores(self, chosen: Flags) -> NDArray[np.float64]:
        if self.finished[chosen].all():
            return self._final_scores[chosen]
        return np.concatenate(self._ask(PlayedBatch.scores, self._shares(chosen, chosen)))

    def close(self) -> None:
        for part in self._parts:
            if isinstance(part, Remote):
                part.close()

    def _play(self, function: Callable[..., Results], shares: dict[int, Sequence[Any]]) -> None:
        began = time.perf_counter()
        for place, results in zip(shares, self._ask(function, shares), strict=True):
            rows, (arrays, ended, scores) = self._rows[place], results
            for name, array in zip(Batch.ARRAYS, arrays, strict=True):
                getattr(self, name)[rows] = array
            if scores is not None:
                self._final_scores[rows][ended] = scores
        was_early = self._seconds <= SECONDS_BEFORE_WORKERS
        self._seconds += time.perf_counter() - began
        if was_early and self._seconds > SECONDS_BEFORE_WORKERS:
            self._start_workers()

    def _shares(self, chosen: Flags, *arrays: NDArray[Any]) -> dict[int, Sequence[Any]]:
        """Its rows of each array, for each part that has a chosen world."""
        return {
            place: [array[rows] for array in arrays]
            for place, rows in enumerate(self._rows)
            if chosen[rows].any()
        }

    def _ask(self, function: Callable[..., T], arguments: dict[int, Sequence[Any]]) -> list[T]:
        parts = [(self._parts[place], own) for place, own in arguments.items()]
        for part, own in parts:
            if isinstance(part, Remote):
                part.send(function, *own)
        return [
            part.receive(self._here.start_ahead) if isinstance(part, Remote) else function(part, *own)
            for part, own in parts
        ]

    def _start_workers(self) -> None:
        try:
            workers = [Remote(part, PlayedBatch.start_ahead) for part in self._parts[1:]]
            for worker in workers:
                worker.receive()
        except Exception as error:  # pickling runs the user's code, which can raise anything
            warnings.warn(f"The worlds stay on one core, as they can't be sent on: {error}", stacklevel=1)
        else:
            self._parts[1:] = workers


def _reset(part: PlayedBatch, chosen: Flags, seeds: NDArray[np.int64]) -> Results:
    part.reset(chosen, seeds)
    return _results(part, chosen)


def _step(part: PlayedBatch, chosen: Flags, actions: NDArray[Any]) -> Results:
    part.step(chosen, actions)
    return _results(part, chosen)


def _results(part: PlayedBatch, chosen: Flags) -> Results:
    """Sending the scores at once saves a second wait for the slowest part."""
    ended = chosen & part.finished.all(axis=1)
    return [getattr(part, name) for name in Batch.ARRAYS], ended, part.scores(ended) if ended.any() else None
