"""Worlds with learners in some seats and fixed players in the rest, compiled where they can be."""

import math
from typing import Any, cast, get_args

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

from market_agents.discrete import checked_actions
from market_agents.plans import RowByRow, checked_plans
from market_agents.policy_file import Description
from market_core import ActionMask, Flags, Floats, Json, Market, UserError
from market_core.batch import Batch, ByWorld, Numbers, Saved, usable_cores
from market_core.errors import brief, unknown
from market_core.interfaces import groups_of
from market_core.market import SUMMARY_LIMIT
from market_core.memory import check_room, measured_bytes
from market_core.player import ActionKind
from market_core.seeds import Seeds
from market_wrappers.compiling import compiled_players
from market_wrappers.played_batch import PlayedBatch
from market_wrappers.population import Other, Population

MOST_WORLDS = 65_536
MANY_WORLDS = 100
"""From here on, measuring a sample of plain Python worlds costs little beside building them all."""

Infos = dict[str, NDArray[Any]]
"""Each entry has a row for each learner of each world."""


class Worlds(ByWorld):
    """Arrays that it gives are fresh, and are [world, seat, ...] over the learners' seats."""

    ROWS = ("ended", "steps", "_rewards_given", "_costs_given")

    def __init__(
        self,
        population: Population,
        size: int,
        actions: str,
        threads: int | None = None,
        teacher: bool = False,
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
        if teacher:
            self.require_teacher()
        self.has_teacher = teacher
        self.has_costs = self.template.total_costs() is not None
        self.observation_space = spaces.Box(-SUMMARY_LIMIT, SUMMARY_LIMIT, (len(self.observation_names),))
        count = len(self.action_names)
        self.action_space: Any = spaces.Box(-1, 1, (count,)) if actions == "plan" else spaces.Discrete(count)
        self.state_space = spaces.Box(-SUMMARY_LIMIT, SUMMARY_LIMIT, (math.prod(self.template.state_shape),))
        self.started, self._sizes = False, population.sizes
        self._own = np.s_[:, : len(self.seats)]
        self._identity = population.identity() | {"actions": actions, "worlds": size}
        population.others = {agent: list(map(_shared, each)) for agent, each in population.others.items()}
        self.batch = _batch(population, self.actions, size, threads or usable_cores())
        self.ended = np.zeros(size, bool)
        """For an env to mark the worlds whose end it has reported."""
        self.steps = np.zeros(size, np.int64)
        self._rewards_given, self._costs_given = np.zeros((2, size, len(self.seats)))

    @property
    def seeds(self) -> Seeds:
        return self.batch.seeds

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

    def require_teacher(self) -> None:
        if not self.template.teacher(self.seats[0], self.actions):
            raise UserError(f'The {self.template.name} market has no teacher for actions="{self.actions}".')

    def observations(self) -> Floats:
        return self.batch.observations[self._own].copy()

    def masks(self) -> ActionMask:
        return self.batch.masks[self._own].copy()

    def market(self, world: int) -> Market[Any]:
        """One world as it stands, to score or to draw."""
        return self.batch.market(range(self.batch.size)[world]) if self.started else self.template

    def states(self) -> Floats:
        self._require_episode()
        if self._sizes:
            raise UserError(f"There is no state of a fixed length while {min(self._sizes)} varies.")
        return self.batch.states()

    def finished(self) -> Flags:
        return self.batch.over.copy()

    def reset(self, chosen: Flags, seeds: ArrayLike) -> None:
        for name in self.ROWS:
            getattr(self, name)[chosen] = 0
        self.batch.reset(chosen, np.where(chosen, np.asarray(seeds, np.uint64), self.seeds))
        self.started = True

    def step(self, chosen: Flags, actions: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Play the chosen worlds, and return rewards and costs. `actions` has a row for each learner."""
        self._require_episode()
        shape = self._rewards_given.shape
        checked: NDArray[Any]
        if self.actions == "plan":
            checked = checked_plans(actions, (shape[0] * shape[1], len(self.action_names)))
            checked = checked.reshape(*shape, len(self.action_names))
        else:
            checked = checked_actions(actions, shape, len(self.action_names))
        self.batch.step(chosen, checked)
        self.steps += chosen
        rewards = self._since(self._rewards_given, self.batch.total_rewards, chosen)
        if not self.has_costs:
            return rewards, np.zeros(shape)
        return rewards, self._since(self._costs_given, self.batch.total_costs, chosen)

    def _since(
        self, given: NDArray[np.float64], totals: NDArray[np.float64], chosen: Flags
    ) -> NDArray[np.float64]:
        totals = totals[self._own]
        if np.count_nonzero(chosen) < len(chosen):
            # A world that stood still may be holding its first morning's costs, for its first step to report.
            totals = np.where(chosen[:, None], totals, given)
        change, given[...] = totals - given, totals
        return change

    def get_state(self) -> Saved:
        self._require_episode()
        return {"format": 1, "of": self._identity, "batch": self.batch.get_state(), **super().get_state()}

    def set_state(self, saved: Saved) -> None:
        if not isinstance(saved, dict) or saved.get("format") != 1:
            raise UserError(f"set_state takes what get_state gave, not {brief(saved)}.")
        for name, own in self._identity.items():
            if saved["of"][name] != own:
                raise UserError(f"That state is of an env with other {name}, so it can't be restored here.")
        self.batch.set_state(saved["batch"])
        super().set_state(saved)
        self.started = True

    def copy(self, sources: Numbers, targets: Numbers) -> None:
        self._require_episode()
        self.batch.copy(sources, targets)
        super().copy(sources, targets)

    def infos(
        self, costs: NDArray[np.float64] | None = None, ended: Flags | None = None, teach: bool = True
    ) -> Infos:
        """With the same keys at every step. The scores are 0 except in the worlds that have just ended."""
        batch, names = self.batch, self.batch.score_names
        scores = np.zeros((len(names), batch.size * len(self.seats)))
        if ended is not None and np.count_nonzero(ended):
            scores[:, self.rows(ended)] = batch.scores(ended).reshape(-1, len(names)).T
        infos: Infos = {name: scores[place] for place, name in enumerate(names)}
        infos["seed"] = self.rows(batch.seeds)
        if self.has_costs:
            infos["cost"] = np.zeros(scores.shape[1]) if costs is None else costs.ravel()
        if self.actions == "discrete":
            infos["awake"], infos["refused"] = (
                batch.awake[self._own].flatten(),
                batch.refused[self._own].flatten(),
            )
        if self.has_teacher and teach:
            infos["teacher_action"] = batch.teacher_actions().reshape(-1, *self.action_space.shape)
        return infos

    def info_of(self, infos: Infos, row: int) -> Json:
        """One learner's, with Python's numbers."""
        return {name: each.item(row) if each.ndim == 1 else each[row] for name, each in infos.items()}

    def rows(self, by_world: NDArray[Any]) -> NDArray[Any]:
        """Each world's entry, once for each of its learners."""
        if len(self.seats) == 1:
            return by_world.copy()
        if (
            by_world.dtype == bool and np.count_nonzero(by_world) == 0
        ):  # as in most steps, and `repeat` is slow
            return np.zeros(len(by_world) * len(self.seats), bool)
        return by_world.repeat(len(self.seats), axis=0)

    def _require_episode(self) -> None:
        if not self.started:
            raise ResetNeeded("No episode is in progress: call reset() first.")


def _batch(population: Population, actions: ActionKind, size: int, threads: int) -> Batch:
    if compiled_players(population, actions) is not None:
        from market_wrappers.populated_batch import PopulatedBatch  # only a compiled market loads Numba

        return PopulatedBatch(population, actions, size, threads)

    def sample(size: int) -> Batch:
        batch = PlayedBatch(population, actions, size)
        batch.reset(np.ones(size, bool), np.arange(size, dtype=np.uint64))
        return batch

    if size >= MANY_WORLDS:
        check_room(size, measured_bytes(sample))
    return PlayedBatch(population, actions, size)


def _shared(other: Other) -> Other:
    """A plain function is the same object in every world anyway, so it may as well choose for them all."""
    return RowByRow(other) if callable(other) and not getattr(other, "batched", False) else other
