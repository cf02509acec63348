"""Batches for any market and any players: the ordinary step loop, paused whenever an action is needed."""

from abc import abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_agents.discrete import DiscretePlayer
from market_agents.plans import PlanPlayer
from market_core import Call, Flags, Floats, Market, Player, Turn
from market_core.batch import Batch
from market_core.loop import reads_of, seat_players
from market_core.seeds import next_seeds
from market_wrappers.population import Population

MOST_AHEAD = 16
"""Episodes that are started ahead at one time. Each takes the memory of a world."""


class _SteeredByPlans(PlanPlayer):
    """Follows the plan that it was last handed, which has been checked."""

    plan: Floats

    def __init__(self) -> None:
        pass

    def checked_plan(self, view: Any) -> Floats:
        return self.plan.copy()


class _SteeredByActions(DiscretePlayer):
    """Makes the call for the action that it was last handed."""

    action: int

    def __init__(self) -> None:
        pass

    def act(self, turn: Turn) -> Call:
        return self.decoder.call(turn.view, self.action)


class _World:
    def __init__(self, market: Market[Any], players: Mapping[str, Player]) -> None:
        self.market = market
        self.players: Mapping[str, Any] = players
        self.turns: dict[str, Turn] = {}

    def start(self, seed: int) -> None:
        seat_players(self.market, self.players, seed)
        self._open_round()

    def play_round(self) -> None:
        calls = {}  # loops, since a comprehension over one or two agents costs twice as much
        for agent, turn in self.turns.items():
            calls[agent] = self.players[agent].act(turn)
        self.market.play(calls)
        self._open_round()

    def _open_round(self) -> None:
        self.market.play_scripts(self.players)
        self.turns = {}
        for agent in self.market.awake():
            self.turns[agent] = self.market.turn(agent, reads_of(self.players[agent]))


class PlayedBatch(Batch):
    steered: type[_SteeredByPlans | _SteeredByActions]

    def __init__(self, population: Population, size: int) -> None:
        super().__init__(population.template, size, population.seats)
        self._population = population
        self._worlds = [self._new_world(seed) for seed in range(size)]
        self._next_seeds = np.full(size, -1)
        self._to_start_ahead: dict[int, None] = {}
        """The worlds that go from one seed to the next, as autoresets do. The longest in play is first."""
        self._ahead: dict[int, _World] = {}
        self._spares: list[_World] = []

    def _new_world(self, seed: int) -> _World:
        market, others = self._population.episode(seed)
        return _World(market, others | {seat: self.steered() for seat in self.seats})

    def reset(self, chosen: Flags, seeds: NDArray[np.int64]) -> None:
        for index in np.flatnonzero(chosen).tolist():
            seed, world = int(seeds[index]), self._ahead.pop(index, None)
            if world is None or world.market.seed != seed:
                world = self._started(seed, self._worlds[index])
            elif not self._population.varies:
                self._spares.append(self._worlds[index])
            self._worlds[index] = world
            self._to_start_ahead.pop(index, None)
            if seed == self._next_seeds[index]:
                self._to_start_ahead[index] = None
            self._advance(index)
        self._next_seeds[chosen] = next_seeds(seeds[chosen])

    def start_ahead(self) -> bool:
        """Start one world's next episode on a spare market, for a later `reset`. False if none is left."""
        if not self._to_start_ahead or len(self._ahead) >= MOST_AHEAD:
            return False
        del self._to_start_ahead[index := next(iter(self._to_start_ahead))]
        with suppress(Exception):  # that `reset` will meet it again, and raise it
            spare = self._spares.pop() if self._spares else None
            self._ahead[index] = self._started(int(self._next_seeds[index]), spare)
        return True

    def _started(self, seed: int, used: _World | None) -> _World:
        world = self._new_world(seed) if used is None or self._population.varies else used
        world.start(seed)
        return world

    def step(self, chosen: Flags, actions: NDArray[Any]) -> None:
        for index in np.flatnonzero(chosen).tolist():
            world = self._worlds[index]
            if world.turns:
                for place, seat in enumerate(self.seats):
                    self._hand(world, seat, actions[index, place])
                world.play_round()
                self._advance(index)

    def market(self, world: int) -> Market[Any]:
        return self._worlds[world].market

    def _advance(self, index: int) -> None:
        world = self._worlds[index]
        while world.turns and not self._pauses(world):
            world.play_round()
        market = world.market
        rewards, costs, dropped_out = market.total_rewards(), market.total_costs(), market.dropped_out()
        for place, seat in enumerate(self.seats):
            at, number = (index, place), market.agents.index(seat)
            self.finished[at] = not world.turns or seat in dropped_out
            self.total_rewards[at] = rewards[number]
            if costs is not None:
                self.total_costs[at] = costs[number]
            view = world.turns[seat].view if seat in world.turns else market.view(seat)
            self._observe(world, seat, view, at)

    @abstractmethod
    def _hand(self, world: _World, seat: str, action: Any) -> None: ...

    @abstractmethod
    def _pauses(self, world: _World) -> bool: ...

    @abstractmethod
    def _observe(self, world: _World, seat: str, view: Any, at: tuple[int, int]) -> None: ...


class PlayedPlans(PlayedBatch):
    """With several seats, a world pauses as soon as any one of them is due a plan."""

    steered = _SteeredByPlans

    def _hand(self, world: _World, seat: str, action: Any) -> None:
        player = world.players[seat]
        player.plan = action
        if seat not in world.turns:  # a sleeper takes its plan too, or it would pause the world when it wakes
            player.plan_if_due(world.market.turn(seat, player.reads))

    def _pauses(self, world: _World) -> bool:
        for seat in self.seats:
            if seat in world.turns and world.players[seat].plan_is_due(world.turns[seat]):
                return True
        dropped_out = world.market.dropped_out()
        return len(dropped_out) > 0 and set(self.seats) <= set(dropped_out)

    def _observe(self, world: _World, seat: str, view: Any, at: tuple[int, int]) -> None:
        self.observations[at] = world.players[seat].executor.summary(view)


class PlayedActions(PlayedBatch):
    actions = "discrete"
    steered = _SteeredByActions

    def _hand(self, world: _World, seat: str, action: Any) -> None:
        world.players[seat].action = int(action)

    def _pauses(self, world: _World) -> bool:
        return any(seat in world.turns for seat in self.seats)

    def _observe(self, world: _World, seat: str, view: Any, at: tuple[int, int]) -> None:
        decoder = world.players[seat].decoder
        self.observations[at], self.awake[at] = decoder.features(view), seat in world.turns
        self.masks[at] = decoder.mask(view) if seat in world.turns else np.arange(self.masks.shape[-1]) == 0
        self.refused[at] = not world.market.results.get(seat, {"ok": True})["ok"]
