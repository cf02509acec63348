"""A batch for any market and any players: the ordinary step loop, paused whenever an action is needed."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_agents.discrete import DiscretePlayer
from market_agents.plans import PlanPlayer
from market_core import Call, Floats, Market, Player, Turn
from market_core.batch import Batch, Flags, Numbers, Saved
from market_core.episodes import score_names
from market_core.loop import reads_of, seat_players
from market_core.player import ActionKind
from market_core.seeds import player_seed
from market_wrappers.population import Population


class _SteeredByPlans(PlanPlayer):
    """Follows the plan that it was last handed, which has been checked."""

    def __init__(self) -> None:
        pass

    def is_due(self, turn: Turn) -> bool:
        return self.plan_is_due(turn)

    def hand(self, plan: Floats, world: "_World") -> None:
        self._plan, agent = plan, self.seat.agent
        if (
            agent not in world.turns
        ):  # a sleeper takes its plan too, or it would pause the world when it wakes
            self.plan_if_due(world.market.turn(agent, self.reads))

    def checked_plan(self, view: Any) -> Floats:
        return self._plan.copy()


class _SteeredByActions(DiscretePlayer):
    """Makes the call for the action that it was last handed."""

    def __init__(self) -> None:
        pass

    def is_due(self, turn: Turn) -> bool:
        return True

    def hand(self, action: int, world: "_World") -> None:
        self._action = int(action)

    def act(self, turn: Turn) -> Call:
        return self.decoder.call(turn.view, self._action)


class _World:
    def __init__(self, market: Market[Any], players: Mapping[str, Player]) -> None:
        self.market = market
        self.players: Mapping[str, Any] = players
        self.turns: dict[str, Turn] = {}

    def start(self, seed: int) -> None:
        seat_players(self.market, self.players, seed)
        self._open_round()

    def play_round(self) -> None:
        self.market.play({agent: self.players[agent].act(turn) for agent, turn in self.turns.items()})
        self._open_round()

    def _open_round(self) -> None:
        market = self.market
        market.play_scripts(self.players)
        self.turns = {agent: market.turn(agent, reads_of(self.players[agent])) for agent in market.awake()}


class PlayedBatch(Batch):
    """With several seats, a world pauses as soon as any one of them needs an action."""

    def __init__(self, population: Population, actions: ActionKind, size: int) -> None:
        template = population.template
        super().__init__(template, actions, size, population.seats, score_names(template))
        self._population = population
        self._worlds = [self._new_world(seed) for seed in range(size)]

    def _new_world(self, seed: int) -> _World:
        market, others = self._population.episode(seed)
        steered = _SteeredByPlans if self.actions == "plan" else _SteeredByActions
        return _World(market, others | {seat: steered() for seat in self.seats})

    def reset(self, chosen: Flags, seeds: Numbers) -> None:
        for index in np.flatnonzero(chosen).tolist():
            self.seeds[index] = seed = int(seeds[index])
            if self._population.varies:
                self._worlds[index] = self._new_world(seed)
            self._worlds[index].start(seed)
            self._advance(index)

    def step(self, chosen: Flags, actions: NDArray[Any]) -> None:
        for index in np.flatnonzero(chosen & ~self.over).tolist():
            world = self._worlds[index]
            for place, seat in enumerate(self.seats):
                world.players[seat].hand(actions[index, place], world)
            world.play_round()
            self._advance(index)

    def redraw(self, worlds: Numbers, seeds: Numbers) -> None:
        self.seeds[worlds] = seeds
        for index, seed in zip(worlds.tolist(), seeds.tolist(), strict=True):
            self._worlds[index].market.redraw(seed)
            for agent, player in self._worlds[index].players.items():
                if isinstance(player, Player):
                    player.redraw(player_seed(seed, agent))

    def market(self, world: int) -> Market[Any]:
        return self._worlds[world].market

    def get_state(self) -> Saved:
        return super().get_state() | {"worlds": copy.deepcopy(self._worlds)}

    def set_state(self, saved: Saved) -> None:
        self._worlds = copy.deepcopy(saved["worlds"])
        super().set_state(saved)

    def copy(self, sources: Numbers, targets: Numbers) -> None:
        copies = [copy.deepcopy(self._worlds[source]) for source in sources.tolist()]
        for target, world in zip(targets.tolist(), copies, strict=True):
            self._worlds[target] = world
        super().copy(sources, targets)

    def _advance(self, index: int) -> None:
        world = self._worlds[index]
        while world.turns and not self._pauses(world):
            world.play_round()
        market, self.over[index] = world.market, not world.turns
        rewards, costs = market.total_rewards(), market.total_costs()
        for place, seat in enumerate(self.seats):
            at, number = (index, place), market.agents.index(seat)
            self.total_rewards[at] = rewards[number]
            if costs is not None:
                self.total_costs[at] = costs[number]
            self._observe(world, seat, at)

    def _pauses(self, world: _World) -> bool:
        return any(
            seat in world.turns and world.players[seat].is_due(world.turns[seat]) for seat in self.seats
        )

    def _observe(self, world: _World, seat: str, at: tuple[int, int]) -> None:
        player, is_awake = world.players[seat], seat in world.turns
        view = world.turns[seat].view if is_awake else world.market.view(seat)
        if self.actions == "plan":
            self.observations[at] = player.executor.summary(view)
        else:
            self.observations[at], self.awake[at] = player.decoder.features(view), is_awake
            self.masks[at] = player.decoder.mask(view) if is_awake else np.arange(self.masks.shape[-1]) == 0
            self.refused[at] = not world.market.results.get(seat, {"ok": True})["ok"]
