"""A copy of the market's teacher (DAgger; Ross et al., 2011), whose biases then evolve.

A bias shifts every decision of an episode in one way, such as to a higher price, which noise in single
actions hardly ever tries. And a generation shares its matrices, so it costs no more than one network.
"""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from market_agents.policy_file import Doubles, Layer
from market_core import ActionMask, Floats, Json, stream
from marketzoo.training.evolution import TRAINING_SEEDS, Adam, Evolution
from marketzoo.training.recipe import Progress, Recipe

LEARNING_RATE, EPOCHS, BATCH_SIZE = 5e-3, 2, 512
FORBIDDEN = np.float32(-1e9)
LEAST_LOGIT = -30
"""Below the highest. Arithmetic is far slower where it underflows."""
MOST_FIGURES = 10**8
"""In the observations that a round keeps, so that long episodes fit in memory."""


class Clone(Evolution):
    LAYERS: ClassVar[Json] = {"activation": "relu"}

    def __init__(self, recipe: Recipe, progress: Progress, threads: int | None = None) -> None:
        super().__init__(recipe, progress, threads)
        self._env.worlds.require_teacher()
        self._cloning_adams = [Adam(weights.shape) for weights in self._weights]

    def _prepare_weights(self) -> Doubles:
        is_bias = np.zeros(self._description.size)
        for _, biases in self._description.layers(is_bias):
            biases[...] = 1
        return is_bias

    def _shifted(self, weights: Floats, shifts: Floats) -> list[Layer]:
        by_layer = np.split(shifts, np.cumsum(self._description.hidden, dtype=int), axis=1)
        layers = zip(self._description.layers(weights), by_layer, strict=True)
        return [(matrix.copy(), biases + shift) for (matrix, biases), shift in layers]

    def learn(self, share_left: float) -> None:
        if (cloning_left := 1 - self._progress.steps / self._settings.cloning_steps) > 0:
            self._clone(LEARNING_RATE * cloning_left)
        else:
            super().learn(share_left)

    def _clone(self, rate: float) -> None:
        generator = stream(self._recipe.seed, "lessons", self._progress.steps)
        lessons = self._lessons(generator)
        for weights, seats, adam in zip(self._weights, self._seats, self._cloning_adams, strict=True):
            seen, masks, taught = (np.concatenate(each[:, seats]) for each in lessons)
            for _ in range(EPOCHS):
                for rows in np.array_split(generator.permutation(len(seen)), len(seen) // BATCH_SIZE + 1):
                    gradient = self._gradient(weights, seen[rows], masks[rows], taught[rows])
                    weights += rate * adam.step(gradient)

    def _lessons(self, generator: np.random.Generator) -> list[NDArray[Any]]:
        """Observations, masks and the teacher's actions. It plays the first round, and the copy the rest."""
        worlds, is_first, steps = self._env.worlds, not self._progress.steps, []
        networks = [self._description.layers(weights) for weights in self._weights]

        def choose(seen: Floats, masks: ActionMask) -> NDArray[Any]:
            taught, playing = worlds.batch.teacher_actions().reshape(len(seen), -1), ~worlds.finished()
            steps.append((seen[playing], masks[playing], taught[playing]))
            if len(steps) > 1 + MOST_FIGURES / seen.size:
                del steps[generator.integers(len(steps))]
            return taught if is_first else self._choose(networks, seen, masks)

        self._play(choose, generator.integers(*TRAINING_SEEDS, worlds.batch.size))
        return [np.concatenate(each) for each in zip(*steps, strict=True)]

    def _gradient(self, weights: Floats, seen: Floats, masks: ActionMask, taught: NDArray[Any]) -> Floats:
        """Of the mean log chance of the teacher's actions."""
        layers, inputs, gradient = self._description.layers(weights), [seen], np.empty_like(weights)
        for matrix, biases in layers[:-1]:
            inputs.append(np.maximum(inputs[-1] @ matrix + biases, 0))
        logits = np.where(masks, inputs[-1] @ layers[-1][0] + layers[-1][1], FORBIDDEN)
        odds = np.exp(np.maximum(logits - logits.max(axis=1, keepdims=True), LEAST_LOGIT))
        errors = -odds / odds.sum(axis=1, keepdims=True)
        errors[np.arange(len(seen)), taught] += 1
        for depth, (by_matrix, by_biases) in reversed(list(enumerate(self._description.layers(gradient)))):
            by_matrix[...], by_biases[...] = inputs[depth].T @ errors, errors.sum(axis=0)
            if depth:
                errors = errors @ layers[depth][0].T * (inputs[depth] > 0)
        gradient /= len(seen)
        return gradient
