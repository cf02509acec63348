"""The floors that any player should beat."""

import numpy as np

from market_agents.plans import PlanPlayer, random_plans
from market_core import Call, Player, Seat, Turn, stream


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
        self._generator = stream(seed, "random calls", seat.agent)
        self._space = seat.action_space
        self._space.seed(int(self._generator.integers(2**31)))

    def act(self, turn: Turn) -> Call:
        index = self._generator.choice(np.flatnonzero(turn.mask["tool"]))
        name = self.seat.actions.tools[index].name
        return self.seat.actions.decode(
            {"tool": index, name: self._space[name].sample(turn.mask[name])}, turn.rows
        )


class Random(Player):
    """Draws each plan uniformly. In a market without plans it draws calls instead."""

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._seed, self._steps = seed, 0
        self._player = RandomCalls() if seat.executor is None else PlanPlayer(self._next_plan)
        self._player.reset(seat, seed)
        self.reads = self._player.reads

    def _next_plan(self, summary: object) -> list[float]:
        self._steps += 1
        return list(random_plans(self._seed, self._steps - 1, self.seat.agent, len(self.seat.plan_names))[0])

    def act(self, turn: Turn) -> Call:
        return self._player.act(turn)
