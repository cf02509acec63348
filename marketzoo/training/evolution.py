"""Evolution strategies (Salimans et al., 2017), with a whole generation in one vector env.

As in augmented random search (Mania et al., 2018), each mirrored pair meets worlds of its own, and counts by
the difference of its returns. So a generation averages over many worlds, and their luck cancels.
"""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from market_agents.policy_file import Doubles, Layer, Network, read_network
from market_core import ActionMask, Floats, Json, UserError, stream
from market_core.errors import unknown
from market_core.seeds import FIRST_DERIVED_SEED, LARGEST_SECRET
from marketzoo.training.recipe import Progress, Recipe
from marketzoo.training.rollouts import Choose, play_out

FIRST_DECAY, SECOND_DECAY = 0.9, 0.999
TINY = 1e-8
TRAINING_SEEDS = 2 * FIRST_DERIVED_SEED, LARGEST_SECRET >> 10


class Adam:
    """Kingma and Ba (2015)."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._moments, self._updates = np.zeros((2, *shape), np.float32), 0

    def step(self, gradient: NDArray[Any]) -> NDArray[Any]:
        """The change in the weights, at a learning rate of 1."""
        self._updates += 1
        first, second = self._moments
        first += (1 - FIRST_DECAY) * (gradient - first)
        second += (1 - SECOND_DECAY) * (gradient**2 - second)
        unbiasing = (1 - SECOND_DECAY**self._updates) ** 0.5 / (1 - FIRST_DECAY**self._updates)
        return np.asarray(unbiasing * first / (np.sqrt(second) + TINY))


class Evolution:
    """Each seat tries perturbations of its own, and its network moves towards those that did better."""

    LAYERS: ClassVar[Json] = {"activation": "tanh", "skip": True}

    def __init__(self, recipe: Recipe, progress: Progress, threads: int | None = None) -> None:
        assert recipe.es is not None
        self._recipe, self._settings, self._progress = recipe, recipe.es, progress
        self._env = recipe.vector_env(2 * recipe.es.pairs * recipe.es.episodes, threads=threads)
        worlds = self._env.worlds
        numbers = np.array(recipe.network_numbers(worlds.template))
        self._seats = [numbers == number for number in range(numbers.max() + 1)]
        self._description = worlds.description(
            by_role=len(self._seats) > 1 and not recipe.by_seat,
            by_seat=recipe.by_seat,
            hidden=recipe.es.net_arch,
            **self.LAYERS,
        )
        self._weights = np.zeros((len(self._seats), self._description.size), np.float32)
        generator = stream(recipe.seed, "first weights")
        for matrix, _ in self._description.layers(self._weights)[:-1]:
            matrix[...] = generator.normal(0, matrix.shape[-2] ** -0.5, matrix.shape)
        self._evolving = np.flatnonzero(self._prepare_weights())
        self._adam = Adam((len(self._seats), len(self._evolving)))

    def _prepare_weights(self) -> Doubles:
        """Gives 1 for those that evolve, and 0 for those of the entries that it neither reads nor sets."""
        description, free = self._description, np.ones(self._description.size)
        unread = ~matches(description.observation_names, self._settings.observed)
        unset = ~matches(description.action_names, self._settings.chosen)
        if self._settings.chosen and unset.all():
            raise UserError(unknown("entry", " or ".join(self._settings.chosen), description.action_names))
        layers = description.layers(free)
        layers[0][0][unread] = layers[-1][0][-len(unread) :][unread] = 0
        layers[-1][0][:, unset] = layers[-1][1][unset] = 0
        self._weights *= free
        self._start_from(self._settings.first_plan)
        return free

    def _start_from(self, first_plan: Mapping[str, Mapping[str, float]]) -> None:
        description = self._description
        matrix, biases = description.layers(self._weights)[-1]
        direct = matrix[:, -len(description.observation_names) :].swapaxes(0, 1)
        rows = dict(zip(description.observation_names, direct, strict=True)) | {"bias": biases}
        for entry, weights in first_plan.items():
            if entry not in description.action_names:
                raise UserError(unknown("entry of the plan", entry, description.action_names))
            for name, weight in weights.items():
                if name not in rows:
                    raise UserError(unknown("entry of the observation", name, rows))
                rows[name][:, description.action_names.index(entry)] = weight

    def restore(self, checkpoint: Path) -> None:
        self._weights[...] = read_network(checkpoint).weights.reshape(self._weights.shape)

    def network(self, training: Json | None = None) -> Network:
        return Network(self._description.model_copy(update={"training": training}), self._weights.ravel())

    def save(self, out: Path, training: Json) -> None:
        self.network(training).write(out)

    def learn(self, share_left: float) -> None:
        """One generation. The learning rate falls with the share of the training that is left."""
        settings, progress = self._settings, self._progress
        generator = stream(self._recipe.seed, "generation", progress.steps)
        shape = settings.pairs, len(self._recipe.seats), len(self._evolving)
        noise = generator.standard_normal(shape, np.float32)
        shifts = settings.noise * np.concatenate([noise, -noise])
        networks = [
            self._shifted(weights, shifts[:, seats].reshape(-1, len(self._evolving)))
            for weights, seats in zip(self._weights, self._seats, strict=True)
        ]
        seeds = generator.integers(*TRAINING_SEEDS, (settings.episodes, settings.pairs))
        returns = self._play(partial(self._choose, networks), np.tile(seeds, 2))
        fitness = returns.reshape(settings.episodes, 2, settings.pairs, -1).mean(axis=0)
        leads = fitness[0] - fitness[1]
        leads /= np.sqrt(np.mean(leads**2, axis=0)) + TINY
        by_seat = (leads[..., None] * noise).mean(axis=0)
        gradient = np.stack([by_seat[seats].mean(axis=0) for seats in self._seats])
        self._weights[:, self._evolving] += settings.learning_rate * share_left * self._adam.step(gradient)

    def _shifted(self, weights: Floats, shifts: Floats) -> list[Layer]:
        """The layers of a network for each row of shifts to the weights that evolve."""
        members = np.tile(weights, (len(shifts), 1))
        members[:, self._evolving] += shifts
        return self._description.layers(members)

    def _choose(self, networks: Sequence[list[Layer]], seen: Floats, masks: ActionMask) -> NDArray[Any]:
        description, space = self._description, self._env.worlds.action_space
        actions = np.zeros((*seen.shape[:2], *space.shape), space.dtype)
        for seats, layers in zip(self._seats, networks, strict=True):
            by_episode = seen[:, seats].reshape(self._settings.episodes, -1, seen.shape[-1])
            outputs = description.outputs(layers, by_episode).reshape(len(seen), seats.sum(), -1)
            actions[:, seats] = description.choices(outputs, masks[:, seats])
        return actions

    def _play(self, choose: Choose, seeds: NDArray[np.int64]) -> Doubles:
        """Returns as [world, seat]."""
        with self._progress.timing_env():
            rewards, costs, steps = play_out(self._env, choose, seeds.ravel().tolist())
        self._progress.steps += steps
        return rewards - self._recipe.cost_penalty * costs


def matches(names: Sequence[str], patterns: Sequence[str]) -> NDArray[np.bool_]:
    return np.array([any(fnmatchcase(name, pattern) for pattern in patterns) for name in names])
