"""A compiled batch with its other seats: scripts in its kernel, and frozen policies beside it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_agents.batching import Situations
from market_agents.discrete import allowed_actions
from market_agents.plans import checked_plans
from market_core import CompiledBatch, Flags
from market_wrappers.compiling import Compiled
from market_wrappers.population import Population, picks


class CompiledWorlds:
    """The batch steers the learners' seats, and then every seat that a frozen policy may have."""

    def __init__(
        self,
        kind: type[CompiledBatch],
        population: Population,
        others: Mapping[str, Sequence[Compiled]],
        size: int,
        threads: int,
    ) -> None:
        self._population, self._others, self._learners = population, others, len(population.seats)
        self._frozen = [
            a for a, options in others.items() if not all(isinstance(each, str) for each in options)
        ]
        scripts = {agent: str(options[0]) for agent, options in others.items() if agent not in self._frozen}
        self.batch = kind(population.template, size, [*population.seats, *self._frozen], scripts, threads)
        self._seeds = np.zeros(size, np.int64)
        self._drawn = {agent: np.zeros(size, np.int64) for agent in others}
        self._steps = np.zeros((size, len(self._frozen)), np.int64)

    def reset(self, chosen: Flags, seeds: NDArray[np.int64]) -> None:
        self._seeds, self._steps[chosen] = seeds, 0
        if self._population.varies:
            self._assign(chosen)
        self.batch.reset(chosen, seeds)
        self._play_until_a_learner_wakes(chosen)

    def step(self, chosen: Flags, actions: NDArray[Any]) -> None:
        self._step_once(chosen, actions)
        self._play_until_a_learner_wakes(chosen)

    def _assign(self, chosen: Flags) -> None:
        vary, others = self._population.vary, self._others
        draws = np.stack(
            [picks(self._seeds, name, len(each)) for name, each in (*others.items(), *vary.items())], 1
        )
        self._drawn = dict(zip(others, draws.T, strict=False))
        for draw in np.unique(draws[chosen], axis=0):
            players = {agent: others[agent][pick] for agent, pick in zip(others, draw, strict=False)}
            values = {name: vary[name][pick] for name, pick in zip(vary, draw[len(others) :], strict=True)}
            scripts = {agent: player for agent, player in players.items() if isinstance(player, str)}
            self.batch.assign(chosen & (draws == draw).all(axis=1), self._population.variant(values), scripts)

    def _play_until_a_learner_wakes(self, chosen: Flags) -> None:
        if self._frozen and self.batch.actions == "discrete":
            awake, idle = self.batch.awake, np.zeros((self.batch.size, self._learners), np.int64)
            while (waiting := chosen & awake.any(axis=1) & ~awake[:, : self._learners].any(axis=1)).any():
                self._step_once(waiting, idle)

    def _step_once(self, chosen: Flags, actions: NDArray[Any]) -> None:
        if self._frozen:
            frozen = np.zeros((len(actions), len(self._frozen), *actions.shape[2:]), actions.dtype)
            for column, agent in enumerate(self._frozen):
                self._choose(chosen, column, agent, frozen[:, column])
            actions = np.concatenate([actions, frozen], axis=1)
        self.batch.step(chosen, actions)

    def _choose(self, chosen: Flags, column: int, agent: str, actions: NDArray[Any]) -> None:
        batch, place = self.batch, self._learners + column
        for pick, player in enumerate(self._others[agent]):
            rows = np.flatnonzero(chosen & batch.awake[:, place] & (self._drawn[agent] == pick))
            if len(rows) and not isinstance(player, str):
                masks, steps = batch.masks[rows, place], self._steps[rows, column]
                choices = player.choose_all(
                    Situations(batch.observations[rows, place], masks, self._seeds[rows], steps)
                )
                is_plan = batch.actions == "plan"
                actions[rows] = (
                    checked_plans(choices, actions[rows].shape)
                    if is_plan
                    else allowed_actions(choices, masks)
                )
                self._steps[rows, column] += 1
