"""A compiled batch whose other seats and settings come from a population."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_agents.batching import Situations
from market_agents.discrete import checked_actions
from market_agents.plans import checked_plans
from market_core.batch import Flags, Numbers
from market_core.engine.batch import CompiledBatch
from market_core.player import ActionKind
from market_core.seeds import Seeds, player_seed
from market_wrappers.compiling import compiled_players
from market_wrappers.population import Population, picks


class PopulatedBatch(CompiledBatch):
    """The kernel plays the scripts. A frozen policy is steered as a learner is, in a seat after theirs."""

    ROWS = (*CompiledBatch.ROWS, "_policies", "_policy_seeds", "_steps")

    def __init__(self, population: Population, actions: ActionKind, size: int, threads: int) -> None:
        self._population, sizes = population, population.sizes
        parts = (dict(zip(sizes, values, strict=True)) for values in product(*sizes.values()))
        self._others = [compiled_players(population.of_size(part), actions) or {} for part in parts]
        """For each size of market, since a player may choose its policy by that: each agent's players."""
        self._frozen = [
            agent
            for agent in population.others
            if not all(isinstance(each, str) for others in self._others for each in others.get(agent, ()))
        ]
        template: Any = population.template
        super().__init__(
            template, actions, size, [*population.seats, *self._frozen], len(population.seats), threads
        )
        self._policies, self._policy_seeds, self._steps = np.zeros((3, size, len(self._frozen)), np.int64)
        """By world and frozen seat: its policy's number, its own seed, and its actions so far."""
        self._draw(np.ones(size, bool), self.seeds)

    def reset(self, chosen: Flags, seeds: Seeds, pause: int = 0) -> None:
        if self._population.varies:
            self._draw(chosen, seeds)
        self._steps[chosen] = 0
        self._seed_policies(np.flatnonzero(chosen), seeds[chosen])
        super().reset(chosen, seeds, pause)
        self._play_until_a_learner_is_asked(chosen)

    def step(self, chosen: Flags, actions: NDArray[Any]) -> None:
        self._step_once(chosen, actions)
        self._play_until_a_learner_is_asked(chosen)

    def redraw(self, worlds: Numbers, seeds: Seeds) -> None:
        super().redraw(worlds, seeds)
        self._seed_policies(worlds, seeds)

    def _seed_policies(self, worlds: Numbers, seeds: Seeds) -> None:
        for column, agent in enumerate(self._frozen):
            self._policy_seeds[worlds, column] = [player_seed(seed, agent) for seed in seeds.tolist()]

    def _draw(self, chosen: Flags, seeds: Seeds) -> None:
        """Give each of these worlds the settings and players of its seed."""
        population = self._population
        options = {
            name: each for name, each in (population.others | population.vary).items() if len(each) > 1
        }
        draws = np.zeros((self.size, len(options)), np.int64)
        for column, name in enumerate(options):
            draws[:, column] = picks(seeds, name, len(options[name]))
        for draw in set(map(tuple, draws[chosen].tolist())):
            self._assign(chosen & (draws == draw).all(axis=1), dict(zip(options, draw, strict=True)))

    def _assign(self, worlds: Flags, picked: dict[str, int]) -> None:
        population, size = self._population, 0
        for name, values in population.sizes.items():
            size = size * len(values) + picked[name]
        players = {agent: each[picked.get(agent, 0)] for agent, each in self._others[size].items()}
        market: Any = population.market_with(
            {name: each[picked.get(name, 0)] for name, each in population.vary.items()}
        )
        self.assign(worlds, market, {agent: each for agent, each in players.items() if isinstance(each, str)})
        self._policies[worlds] = [picked.get(agent, 0) * len(self._others) + size for agent in self._frozen]

    def _play_until_a_learner_is_asked(self, chosen: Flags) -> None:
        while (
            self._frozen
            and (waiting := chosen & ~self.over & ~self.awake[:, : self.learners].any(axis=1)).any()
        ):
            self._step_once(waiting, self.next_actions[:, : self.learners])

    def _step_once(self, chosen: Flags, actions: NDArray[Any]) -> None:
        for column, agent in enumerate(self._frozen):
            asked = chosen & self.awake[:, self.learners + column]
            for policy in set(self._policies[asked, column].tolist()):
                pick, size = divmod(policy, len(self._others))
                rows = np.flatnonzero(asked & (self._policies[:, column] == policy))
                self._choose(self._others[size][agent][pick], rows, column)
        super().step(chosen, actions)

    def _choose(self, player: Any, rows: Numbers, column: int) -> None:
        at = rows, self.learners + column
        masks, seeds, steps = self.masks[at], self._policy_seeds[rows, column], self._steps[rows, column]
        choices = player.choose_all(Situations(self.observations[at], masks, seeds, steps))
        if self.actions == "plan":
            self.next_actions[at] = checked_plans(choices, self.next_actions[at].shape)
        else:
            self.next_actions[at] = checked_actions(choices, rows.shape, masks.shape[1])
        self._steps[rows, column] += 1
