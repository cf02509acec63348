"""A batch for any market and any players: the ordinary step loop, paused whenever an action is needed."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_agents.discrete import DiscretePlayer
from market_agents.plans import PlanPlayer
from market_core import ActionMask, Call, Floats, Market, Player, Turn
from market_core.batch import Batch, Flags, Numbers, Saved
from market_core.episodes import score_names
from market_core.loop import Loop
from market_core.player import ActionKind
from market_core.seeds import Seeds, player_seed
from market_wrappers.population import Population


class _SteeredByPlans(PlanPlayer):
    """Follows the plan that it was last handed."""

    plan: Floats

    def __init__(self) -> None:
        super().__init__(self._handed)

    def _handed(self, summary: Floats) -> Floats:
        return self.plan


class _SteeredByActions(DiscretePlayer):
    """Makes the call for the action that it was last handed."""

    action: int

    def __init__(self) -> None:
        pass

    def act(self, turn: Turn) -> Call:
        return self.decoder.call(turn.view, self.action)


class _World(Loop):
    """It waits for steered players whose action is due. Once handed it, they play as any other does."""

    players: dict[str, Any]

    def __init__(self, market: Market[Any], players: Mapping[str, Player], seed: int) -> None:
        super().__init__(market, players, seed)
        self._turns: dict[str, Turn] = {}

    def view(self, agent: str) -> Any:
        return self._turns[agent].view if agent in self._turns else self.market.view(agent)

    def _turn(self, agent: str) -> Turn:
        if agent not in self._turns:
            self._turns[agent] = super()._turn(agent)
        return self._turns[agent]

    def _is_outside(self, agent: str) -> bool:
        player = self.players[agent]
        if isinstance(player, _SteeredByPlans):
            return player.plan_is_due(self._turn(agent))
        return isinstance(player, _SteeredByActions)

    def _play(self, calls: Mapping[str, Call]) -> None:
        super()._play(calls)
        self._turns = {}


class PlayedBatch(Batch):
    """With several seats, a world pauses as soon as any one of them needs an action."""

    def __init__(self, population: Population, actions: ActionKind, size: int) -> None:
        template = population.template
        super().__init__(template, actions, size, population.seats, score_names(template))
        self._population = population
        self._worlds: dict[int, _World] = {}

    def reset(self, chosen: Flags, seeds: Seeds) -> None:
        steered = _SteeredByPlans if self.actions == "plan" else _SteeredByActions
        for index in np.flatnonzero(chosen).tolist():
            self.seeds[index] = seed = int(seeds[index])
            if (last := self._worlds.get(index)) and not self._population.varies:
                market, others = last.market, last.players
            else:
                market, others = self._population.episode(seed)
            self._worlds[index] = _World(market, others | {seat: steered() for seat in self.seats}, seed)
            self._advance(index)

    def step(self, chosen: Flags, actions: NDArray[Any]) -> None:
        for index in np.flatnonzero(chosen & ~self.over).tolist():
            world = self._worlds[index]
            for seat, action, mask in zip(self.seats, actions[index], self.masks[index], strict=True):
                self._hand(world, seat, action, mask)
            world.submit({})
            self._advance(index)

    def _hand(self, world: _World, seat: str, action: Any, mask: ActionMask) -> None:
        player = world.players[seat]
        if self.actions == "discrete":
            player.action = int(action) if mask[action] else 0
            return
        player.plan = action
        if (
            seat not in world.market.awake()
        ):  # it takes its plan too, or it would pause the world when it wakes
            player.plan_if_due(world.market.turn(seat, player.reads))

    def redraw(self, worlds: Numbers, seeds: Seeds) -> None:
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
        market, waiting = world.market, world.pending()
        rewards, costs, self.over[index] = market.total_rewards(), market.total_costs(), not waiting
        for place, seat in enumerate(self.seats):
            at, number = (index, place), market.agents.index(seat)
            self.total_rewards[at] = rewards[number]
            if costs is not None:
                self.total_costs[at] = costs[number]
            self._observe(world, seat, seat in waiting, at)

    def _observe(self, world: _World, seat: str, is_asked: bool, at: tuple[int, int]) -> None:
        player, view = world.players[seat], world.view(seat)
        if self.actions == "plan":
            self.observations[at] = player.executor.summary(view)
        else:
            self.observations[at], self.awake[at] = player.decoder.features(view), is_asked
            self.masks[at] = player.decoder.mask(view) if is_asked else np.arange(self.masks.shape[-1]) == 0
            self.refused[at] = not world.market.results.get(seat, {"ok": True})["ok"]
