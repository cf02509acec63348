"""The floors that any player should beat."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from market_agents.batching import Situations
from market_agents.discrete import DiscretePlayer
from market_agents.plans import PlanPlayer
from market_core import ActionMask, Call, Floats, Player, Seat, Turn, stream
from market_core.seeds import uniforms


class Passive(Player):
    """Never does anything."""

    reads = frozenset[str]()

    def act(self, turn: Turn) -> Call:
        return self.seat.idle


class RandomCalls(Player):
    """Draws each call from the action space, under the mask."""

    reads = frozenset({"mask"})

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._space = seat.action_space
        self.redraw(seed)

    def redraw(self, seed: int) -> None:
        self._generator = stream(seed, "random calls", self.seat.agent)
        self._space.seed(int(self._generator.integers(2**31)))

    def act(self, turn: Turn) -> Call:
        index = self._generator.choice(np.flatnonzero(turn.mask["tool"]))
        name = self.seat.actions.tools[index].name
        return self.seat.actions.decode(
            {"tool": index, name: self._space[name].sample(turn.mask[name])}, turn.rows
        )


class _Draws:
    """Uniform draws that depend on the seed, the seat and the step alone, so that a batch repeats them."""

    def __init__(self, purpose: str, seed: int, size: int) -> None:
        self._purpose, self.seed, self._size, self._steps = purpose, seed, size, 0

    def at(self, seeds: ArrayLike, steps: ArrayLike) -> NDArray[np.float64]:
        column = (-1, 1)
        return uniforms(
            np.reshape(seeds, column), self._purpose, np.reshape(steps, column), range(self._size)
        )

    def next(self) -> NDArray[np.float64]:
        self._steps += 1
        return self.at(self.seed, self._steps - 1)


class Random(PlanPlayer):
    """Draws each plan uniformly. In a market without plans it draws calls instead."""

    batches = True

    def __init__(self) -> None:
        super().__init__(self._next_plan)

    def reset(self, seat: Seat, seed: int) -> None:
        self._calls = RandomCalls() if seat.executor is None else None
        self._draws = _Draws(f"plan of {seat.agent}", seed, len(seat.plan_names))
        if self._calls:
            self._calls.reset(seat, seed)
            self.reads = self._calls.reads
        else:
            super().reset(seat, seed)
            self.reads = PlanPlayer.reads

    def act(self, turn: Turn) -> Call:
        return self._calls.act(turn) if self._calls else super().act(turn)

    def redraw(self, seed: int) -> None:
        self._draws.seed = seed
        if self._calls:
            self._calls.redraw(seed)

    def _next_plan(self, summary: Floats) -> ArrayLike:
        return np.asarray(2 * self._draws.next()[0] - 1)

    def choose_all(self, situations: Situations) -> ArrayLike:
        return 2 * self._draws.at(situations.seeds, situations.steps) - 1


class RandomActions(DiscretePlayer):
    """Draws each discrete action uniformly, under the mask."""

    batches = True

    def __init__(self) -> None:
        super().__init__(self._next_action)

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._draws = _Draws(f"action of {seat.agent}", seed, 1)

    def redraw(self, seed: int) -> None:
        self._draws.seed = seed

    def _next_action(self, features: Floats, mask: ActionMask) -> ArrayLike:
        return _pick(self._draws.next(), mask[None])

    def choose_all(self, situations: Situations) -> ArrayLike:
        return _pick(self._draws.at(situations.seeds, situations.steps), situations.masks)


def _pick(draws: NDArray[np.float64], masks: ActionMask) -> ArrayLike:
    counts = masks.cumsum(axis=1)
    return np.asarray((counts > draws * counts[:, -1:]).argmax(axis=1))
