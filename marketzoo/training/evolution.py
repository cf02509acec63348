"""Evolution strategies (Salimans et al., 2017), with a whole generation in one vector env.

As in augmented random search (Mania et al., 2018), each mirrored pair meets worlds of its own, and counts by
the difference of its returns. So a generation averages over many worlds, and their luck cancels.
"""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_agents.policy_file import Doubles, Network, read_network
from market_core import ActionMask, Floats, Json, UserError, stream
from market_core.errors import unknown
from market_core.seeds import FIRST_DERIVED_SEED, LARGEST_SECRET
from marketzoo.training.recipe import Progress, Recipe
from marketzoo.training.rollouts import play_out

FIRST_DECAY, SECOND_DECAY = 0.9, 0.999
"""Adam's."""
TINY = 1e-8


class Evolution:
    """Each network moves towards the perturbations that did better for its own seats."""

    def __init__(self, recipe: Recipe, progress: Progress, threads: int | None = None) -> None:
        assert recipe.es is not None
        self._recipe, self._settings, self._progress = recipe, recipe.es, progress
        self._env = recipe.vector_env(2 * recipe.es.pairs * recipe.es.episodes, threads=threads)
        worlds = self._env.worlds
        self._description = worlds.description(
            by_role=recipe.by_role,
            by_seat=recipe.by_seat,
            hidden=recipe.es.net_arch,
            activation="tanh",
            skip=True,
        )
        numbers = np.array(recipe.network_numbers(worlds.template))
        self._seats = [numbers == number for number in range(numbers.max() + 1)]
        self._free = self._free_weights()
        self._weights = np.zeros((len(self._seats), self._description.size))
        generator = stream(recipe.seed, "first weights")
        for matrix, _ in self._description.layers(self._weights)[:-1]:
            matrix[...] = generator.normal(0, matrix.shape[-2] ** -0.5, matrix.shape)
        self._weights *= self._free
        self._start_from(recipe.es.first_plan)
        self._moments, self._updates = np.zeros((2, *self._weights.shape)), 0

    def _free_weights(self) -> Doubles:
        """1 for those that may change, and 0 for those of the entries that it neither reads nor sets."""
        description, free = self._description, np.ones(self._description.size)
        unread = ~matches(description.observation_names, self._settings.observed)
        unset = ~matches(description.action_names, self._settings.chosen)
        if self._settings.chosen and unset.all():
            raise UserError(unknown("entry", " or ".join(self._settings.chosen), description.action_names))
        layers = description.layers(free)
        layers[0][0][unread] = layers[-1][0][-len(unread) :][unread] = 0
        layers[-1][0][:, unset] = layers[-1][1][unset] = 0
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
        noise = generator.normal(size=(settings.pairs, *self._weights.shape)) * self._free
        members = self._weights + settings.noise * np.concatenate([noise, -noise])
        shape = settings.episodes, settings.pairs
        seeds = generator.integers(2 * FIRST_DERIVED_SEED, LARGEST_SECRET >> 10, shape)
        with progress.timing_env():
            returns, steps = self._play(members, np.tile(seeds, 2).ravel().tolist())
        fitness = np.stack([returns[:, :, seats].mean(axis=(0, 2)) for seats in self._seats], axis=1)
        leads = fitness[: settings.pairs] - fitness[settings.pairs :]
        leads /= np.sqrt(np.mean(leads**2, axis=0)) + TINY
        self._climb((leads[..., None] * noise).mean(axis=0), settings.learning_rate * share_left)
        progress.steps += steps

    def _play(self, members: Doubles, seeds: Sequence[int]) -> tuple[Doubles, int]:
        """Returns as [episode, member, seat]."""
        description, shape = self._description, (self._settings.episodes, len(members))
        networks = [description.layers(members[:, role]) for role in range(len(self._seats))]

        def choose(observations: Floats, masks: ActionMask) -> NDArray[Any]:
            outputs = np.zeros((*observations.shape[:2], len(description.action_names)))
            for seats, layers in zip(self._seats, networks, strict=True):
                for seat in np.flatnonzero(seats):
                    own = description.outputs(layers, observations[:, seat].reshape(*shape, -1))
                    outputs[:, seat] = own.reshape(len(outputs), -1)
            return description.choices(outputs, masks)

        rewards, costs, steps = play_out(self._env, choose, seeds)
        return (rewards - self._recipe.cost_penalty * costs).reshape(*shape, -1), steps

    def _climb(self, gradient: Doubles, rate: float) -> None:
        self._updates += 1
        first, second = self._moments
        first += (1 - FIRST_DECAY) * (gradient - first)
        second += (1 - SECOND_DECAY) * (gradient**2 - second)
        mean, square = first / (1 - FIRST_DECAY**self._updates), second / (1 - SECOND_DECAY**self._updates)
        self._weights += rate * mean / (np.sqrt(square) + TINY)


def matches(names: Sequence[str], patterns: Sequence[str]) -> NDArray[np.bool_]:
    return np.array([any(fnmatchcase(name, pattern) for pattern in patterns) for name in names])
