"""Worlds with learners in some seats and fixed players in the rest, compiled where they can be."""

from functools import partial
from typing import Any, cast, get_args

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

from market_agents.discrete import allowed_actions
from market_agents.plans import RowByRow, checked_plans
from market_agents.policy_file import Description
from market_core import ActionMask, Flags, Floats, UserError
from market_core.batch import Batch, usable_cores
from market_core.errors import unknown
from market_core.interfaces import groups_of
from market_core.market import SUMMARY_LIMIT
from market_core.player import ActionKind
from market_wrappers.compiled_worlds import CompiledWorlds
from market_wrappers.compiling import compiled_batch, compiled_players
from market_wrappers.memory import MANY_WORLDS, bytes_for, most_bytes, no_room
from market_wrappers.mixed_batch import MixedBatch
from market_wrappers.parallel_batch import ParallelBatch, can_move
from market_wrappers.played_batch import PlayedActions, PlayedPlans
from market_wrappers.population import Other, Population

MOST_WORLDS = 65_536

Infos = dict[str, NDArray[Any]]
"""Each entry is [world, seat]."""


class Worlds:
    """Arrays that it gives are fresh, and are [world, seat, ...] over the learners' seats."""

    def __init__(
        self,
        population: Population,
        size: int,
        actions: str,
        threads: int | None = None,
        compiled: bool = True,
    ) -> None:
        if not 1 <= size <= MOST_WORLDS:
            raise UserError(f"The number of worlds must be from 1 to {MOST_WORLDS}, not {size}.")
        if actions not in get_args(ActionKind):
            raise UserError(unknown("kind of actions", actions, get_args(ActionKind)))
        self.actions = cast(ActionKind, actions)
        self.template, self.seats = population.template, population.seats
        self.observation_names, self.action_names = self.template.policy_names(self.actions)
        if not self.action_names:
            raise UserError(f'The {self.template.name} market does not offer actions="{actions}".')
        self.has_costs = self.template.total_costs() is not None
        self.observation_space = spaces.Box(-SUMMARY_LIMIT, SUMMARY_LIMIT, (len(self.observation_names),))
        count = len(self.action_names)
        self.action_space: Any = spaces.Box(-1, 1, (count,)) if actions == "plan" else spaces.Discrete(count)
        self.state_space = spaces.Box(-SUMMARY_LIMIT, SUMMARY_LIMIT, self.template.scaled_state().shape)
        self.seeds = np.zeros(size, np.int64)
        self.started, self._sizes = False, population.sizes
        self._own = np.s_[:, : len(self.seats)]
        self._given = np.zeros((2, size, len(self.seats)))
        population.others = {agent: list(map(_shared, each)) for agent, each in population.others.items()}
        self._others = compiled_players(population, self.actions) if compiled else None
        sample = partial(self._sample, population)
        # Plain Python worlds would fill the memory slowly, for minutes, where arrays fail at once.
        is_large = self._others is None and size >= MANY_WORLDS
        if is_large and (needed := bytes_for(size, sample)) > most_bytes():
            raise no_room(size, needed)
        try:
            self._stepper, self.batch = self._build(population, size, threads or usable_cores())
        except MemoryError as error:
            error.__traceback__ = None  # it holds what was built so far
            raise no_room(size, bytes_for(size, sample)) from None

    def _build(self, population: Population, size: int, threads: int) -> tuple[Batch | CompiledWorlds, Batch]:
        if (kind := compiled_batch(population.spec, self.actions)) and self._others is not None:
            if population.sizes:
                mixed = MixedBatch(kind, population, size, threads)
                return mixed, mixed
            worlds = CompiledWorlds(kind, population, self._others, size, threads)
            return worlds, worlds.batch
        played = PlayedPlans if self.actions == "plan" else PlayedActions
        processes = min(threads, size) if can_move(population) else 1
        batch = (
            ParallelBatch(played, population, size, processes) if processes > 1 else played(population, size)
        )
        return batch, batch

    def _sample(self, population: Population, size: int) -> object:
        stepper, _ = self._build(population, size, 1)
        if self._others is None:  # plain Python worlds are made when they are reset
            stepper.reset(np.ones(size, bool), np.arange(size))
        return stepper

    def description(self, **network: Any) -> Description:
        """Of a policy that is trained in these worlds."""
        return Description(
            market=self.template.name,
            version=self.template.version,
            seats=self.seats,
            roles=tuple(groups_of(self.template, self.seats)),
            actions=self.actions,
            observation_names=self.observation_names,
            action_names=self.action_names,
            **network,
        )

    def role_numbers(self) -> NDArray[np.int64]:
        """For each learner, its role's place among theirs."""
        roles = list(groups_of(self.template, self.seats))
        return np.array([roles.index(self.template.role(seat)) for seat in self.seats])

    def observations(self) -> Floats:
        return self.batch.observations[self._own].copy()

    def masks(self) -> ActionMask:
        return self.batch.masks[self._own].copy()

    def states(self) -> Floats:
        self._require_episode()
        if self._sizes:
            raise UserError(f"There is no state of a fixed length while {min(self._sizes)} varies.")
        return self.batch.states()

    def finished(self) -> Flags:
        """A world is finished when all its learners are."""
        return np.asarray(self.batch.finished[self._own].all(axis=1))

    def reset(self, chosen: Flags, seeds: ArrayLike) -> None:
        self.seeds = np.where(chosen, seeds, self.seeds)
        self._given[:, chosen] = 0
        self._stepper.reset(chosen, self.seeds)
        self.started = True

    def step(self, chosen: Flags, actions: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Play the chosen worlds, and return rewards and costs. `actions` has a row for each learner."""
        self._require_episode()
        shape = self._given.shape[1:]
        checked: NDArray[Any]
        if self.actions == "plan":
            checked = checked_plans(actions, (shape[0] * shape[1], len(self.action_names)))
            checked = checked.reshape(*shape, len(self.action_names))
        else:
            checked = allowed_actions(actions, self.batch.masks[self._own])
        self._stepper.step(chosen, checked)
        # A world that stood still may be holding its first morning's costs, for its first step to report.
        totals = np.array([self.batch.total_rewards[self._own], self.batch.total_costs[self._own]])
        totals = np.where(chosen[:, None], totals, self._given)
        (rewards, costs), self._given = totals - self._given, totals
        return rewards, costs

    def infos(self, costs: NDArray[np.float64] | None = None, ended: Flags | None = None) -> Infos:
        """With the same keys at every step. The scores are 0 except in the worlds that have just ended."""
        batch, shape = self.batch, self._given.shape[1:]
        scores = np.zeros((len(batch.score_names), *shape))
        if ended is not None and ended.any():
            scores[:, ended] = batch.scores(ended)[self._own].transpose(2, 0, 1)
        infos: Infos = dict(zip(batch.score_names, scores, strict=True))
        infos["seed"] = self.seeds[:, None].repeat(shape[1], axis=1)
        if self.has_costs:
            infos["cost"] = np.zeros(shape) if costs is None else costs
        if self.actions == "discrete":
            infos |= {"awake": batch.awake[self._own].copy(), "refused": batch.refused[self._own].copy()}
        return infos

    def _require_episode(self) -> None:
        if not self.started:
            raise ResetNeeded("No episode is in progress: call reset() first.")


def _shared(other: Other) -> Other:
    """A plain function is the same object in every world anyway, so it may as well choose for them all."""
    return RowByRow(other) if callable(other) and not getattr(other, "batched", False) else other
