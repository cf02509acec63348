"""Many worlds, stepped together: what the envs for policies are made of."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from market_core.episodes import as_numbers
from market_core.market import Market
from market_core.player import ActionKind, Floats
from market_core.seeds import Seeds

Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]
Saved = dict[str, Any]


class ByWorld:
    """Something whose whole state is in arrays with a row for each world, so it can be saved and copied."""

    ROWS: ClassVar[tuple[str, ...]]
    """Their names."""

    def get_state(self) -> Saved:
        return {name: getattr(self, name).copy() for name in self.ROWS}

    def set_state(self, saved: Saved) -> None:
        for name in self.ROWS:
            getattr(self, name)[...] = saved[name]

    def copy(self, sources: Numbers, targets: Numbers) -> None:
        """All at once, so a world can be both a source and a target."""
        are_apart = not np.isin(sources, targets, kind="table").any()
        for array in (getattr(self, name) for name in self.ROWS):
            if are_apart:
                self._copy_apart(array, sources, targets)
            else:
                array[targets] = array[sources]

    def _copy_apart(self, array: NDArray[Any], sources: Numbers, targets: Numbers) -> None:
        array[targets] = array[sources]


class Batch(ByWorld, ABC):
    """`seats` are steered from outside. `reset` and `step` fill in the arrays, as [world, seat, ...]."""

    ROWS: ClassVar[tuple[str, ...]] = (
        *("seeds", "over", "awake", "observations", "total_rewards", "total_costs", "refused", "masks"),
    )

    def __init__(
        self, market: Market[Any], actions: ActionKind, size: int, seats: Sequence[str], scores: Sequence[str]
    ) -> None:
        observed, chosen = market.policy_names(actions)
        self.actions, self.size, self.seats, self.score_names = actions, size, tuple(seats), tuple(scores)
        self.seeds, self.over = np.zeros(size, np.uint64), np.zeros(size, bool)
        self.awake = np.ones((size, len(seats)), bool)
        """Whether the seat's next action counts."""
        self.observations = np.zeros((size, len(seats), len(observed)), np.float32)
        self.total_rewards = np.zeros((size, len(seats)))
        self.total_costs = np.zeros((size, len(seats)))
        # The rest are for discrete actions.
        self.refused = np.zeros((size, len(seats)), bool)
        """Whether the seat's last call was."""
        self.masks = np.zeros((size, len(seats), len(chosen) * (actions == "discrete")), np.int8)
        """A sleeper's allows action 0 alone."""

    @staticmethod
    def bytes_for(market: Market[Any], actions: ActionKind, seats: Sequence[str]) -> int:
        """About what a world's rows take in these arrays, and in the copies that a step gives out."""
        return 2 * 4 * len(seats) * sum(map(len, market.policy_names(actions)))

    @abstractmethod
    def reset(self, chosen: Flags, seeds: Seeds) -> None:
        """Start each chosen world on its seed, and play on until it needs an action."""

    @abstractmethod
    def step(self, chosen: Flags, actions: NDArray[Any]) -> None:
        """Play each chosen world until it needs more actions, or its episode is over.

        Plans are float32 in [-1, 1], as [world, seat, entry]. Discrete actions are int64, as [world, seat],
        and one that its mask forbids is played as 0.
        """

    @abstractmethod
    def redraw(self, worlds: Numbers, seeds: Seeds) -> None:
        """Draw these worlds' future chance from these seeds."""

    @abstractmethod
    def market(self, world: int) -> Market[Any]:
        """One world as it stands, to score or to draw."""

    def states(self) -> Floats:
        """Each world's `scaled_state`."""
        return np.stack([self.market(world).scaled_state() for world in range(self.size)])

    def teacher_actions(self) -> NDArray[Any]:
        """What the market's best script would do in each learner's place, in the form that `step` takes."""

        def taught(world: int, place: int) -> Any:
            teacher = self.market(world).teacher(self.seats[place], self.actions)
            assert teacher
            return teacher(self.masks[world, place]) if self.awake[world, place] else 0

        return np.array([[taught(w, place) for place in range(len(self.seats))] for w in range(self.size)])

    def scores(self, chosen: Flags) -> NDArray[np.float64]:
        """The chosen worlds' `score_names`, as [world, learner, score]."""
        by_world = (self.market(world).scores() for world in np.flatnonzero(chosen).tolist())
        return np.array(
            [[as_numbers(each[seat], self.score_names) for seat in self.seats] for each in by_world]
        )


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
