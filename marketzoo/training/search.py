"""An oracle, which shows how much is left to gain beyond a base policy.

At each decision it tries candidates in copies of its world, and rolls them out with the base (Tesauro and
Galperin, 1996). A copy keeps the hidden state and has its future redrawn, so the search knows every secret
and none of the luck. It is not optimal: what it gains is there to be had, and more may be.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_agents.batching import PolicyPlayer, Situations
from market_core import Json, Player, UserError, stream
from market_core.errors import unknown
from market_core.seeds import FIRST_DERIVED_SEED
from market_wrappers import DiscretePlayer, PlanPlayer
from marketzoo.training.evolution import matches
from marketzoo.training.recipe import Recipe

SPREADS = (0.05, 0.15, 0.5, 1.5)
"""Of a change to a plan. A price wants small ones, and a stock large ones."""
MOST_CHANGED = 5
"""Of a plan's entries, in one candidate."""


@dataclass(frozen=True)
class Episode:
    actions: list[NDArray[Any]]
    scores: Json

    def player(self) -> Player:
        """One that plays the episode again on its seed, and that records mark as an oracle."""
        actions = iter(self.actions)
        player = (PlanPlayer if self.actions[0].ndim else DiscretePlayer)(lambda *_: next(actions))
        player.reads |= {"secrets"}
        return player


@dataclass
class Oracle:
    recipe: Recipe
    """Its seat, opponents, settings and kind of action."""
    base: str | None = None
    """A policy, such as `expert` or `rl:FILE`. By default it is the market's teacher."""
    candidates: int = 32
    futures: int = 8
    horizon: int = 12
    """The steps over which a rollout's rewards are summed."""
    stride: int = 1
    """The steps from one search to the next. A change to the base's plans lasts that long."""
    chosen: Sequence[str] = ("*",)
    """Patterns for the entries of the plan that it may change."""

    def __post_init__(self) -> None:
        if len(self.recipe.seats) > 1 or min(self.candidates, self.futures, self.horizon, self.stride) < 1:
            raise UserError("A search takes one seat, and its counts are at least 1.")
        # World 0 is the real one, and the rest are its copies.
        self._envs = self.recipe.vector_env(1 + self.candidates * self.futures, teacher=not self.base)
        self._worlds, self._numbers = self._envs.worlds, np.arange(self._envs.num_envs)
        self._entries = np.flatnonzero(matches(self._worlds.action_names, self.chosen))
        if not len(self._entries):
            raise UserError(unknown("entry", " or ".join(self.chosen), self._worlds.action_names))
        self._envs.reset(seed=0)
        self._policy = None
        if self.base:
            policy = self.recipe.population().player(self.base)
            if not isinstance(policy, PolicyPlayer) or policy.actions != self.recipe.actions:
                raise UserError(f'{self.base} is not a policy for actions="{self.recipe.actions}".')
            policy.reset(self._worlds.template.seat(self.recipe.seats[0]), 0)
            self._policy = policy

    def play(self, seed: int) -> Episode:
        real, generator, played = self._numbers == 0, stream(seed, "search"), list[NDArray[Any]]()
        self._worlds.reset(real, [seed] * len(real))
        best = np.zeros(self._worlds.action_space.shape)
        while not self._worlds.finished()[0]:
            since = len(played) % self.stride
            if not since:
                best = self._best(self._candidates(best, generator), generator)
            actions = self._actions(self._numbers[:1], best[None], since)
            self._worlds.step(real, actions)
            played.append(actions[0].copy())
        return Episode(played, self._envs.scores(0)[self.recipe.seats[0]])

    def _candidates(self, last: NDArray[Any], generator: np.random.Generator) -> NDArray[Any]:
        """Allowed actions, or changes to the base's plan, around none and the last. The base comes first."""
        if self.recipe.actions == "discrete":
            own, allowed = self._base_actions()[0], np.flatnonzero(self._envs.action_masks()[0])
            return np.array([own, *generator.permutation(allowed[allowed != own])][: self.candidates])
        changes = [0 * last, last]
        while len(changes) < self.candidates:
            changed = generator.choice(self._entries, generator.integers(1, MOST_CHANGED + 1))
            step, centre = 0 * last, changes[generator.integers(2)]
            step[changed] = generator.normal(0, generator.choice(SPREADS), len(changed))
            changes += [centre + step, centre - step]
        return np.array(changes[: self.candidates])

    def _best(self, candidates: NDArray[Any], generator: np.random.Generator) -> NDArray[Any]:
        """All meet the same futures. A lead over the base is docked its standard error, against luck."""
        worlds, tried = self._worlds, candidates.repeat(self.futures, axis=0)
        copies, returns = 1 + np.arange(len(tried)), np.zeros(len(tried))
        seeds = generator.integers(FIRST_DERIVED_SEED, 2 * FIRST_DERIVED_SEED, self.futures)
        self._envs.copy_worlds(0 * copies, copies, seeds.tolist() * len(candidates))
        for since in range(self.horizon):
            playing = np.isin(self._numbers, copies) & ~worlds.finished()
            if not playing.any():
                break
            returns += worlds.step(playing, self._actions(copies, tried, since))[0][copies, 0]
        leads = returns.reshape(-1, self.futures) - returns[: self.futures]
        return np.asarray(candidates[np.argmax(leads.mean(axis=1) - leads.std(axis=1) / self.futures**0.5)])

    def _actions(self, worlds: NDArray[np.int64], tried: NDArray[Any], since: int) -> NDArray[Any]:
        """The base's, but in these worlds, so many steps after they began to try these candidates."""
        actions = self._base_actions()
        if self.recipe.actions == "plan" and since < self.stride:
            actions[worlds] = actions[worlds].clip(-1, 1) + tried
        elif not since:
            actions[worlds] = tried
        return actions

    def _base_actions(self) -> NDArray[Any]:
        worlds = self._worlds
        if not self._policy:
            return worlds.batch.teacher_actions()[:, 0]
        seeds = worlds.seeds.astype(np.int64)
        seen = Situations(worlds.observations()[:, 0], worlds.masks()[:, 0], seeds, worlds.steps)
        return np.array(self._policy.choose_all(seen))
