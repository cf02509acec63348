"""The training loop of either learner: its clocks, its curve and its checkpoints."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from market_core.errors import import_extra
from marketzoo.training.checkpoint import training_state
from marketzoo.training.cloning import Clone
from marketzoo.training.curve import point_is_due, validate
from marketzoo.training.evolution import Evolution
from marketzoo.training.recipe import Progress, Recipe

if TYPE_CHECKING:
    from marketzoo.training.ppo import PPOLearner

SECONDS_BETWEEN_CHECKPOINTS = 15


def new_learner(
    recipe: Recipe, progress: Progress, threads: int | None, logs: Path
) -> "Evolution | PPOLearner":
    if recipe.es:
        return (Clone if recipe.es.cloning_steps else Evolution)(recipe, progress, threads)
    for library in ("stable_baselines3", "sb3_contrib", "tensorboard"):
        import_extra(library, "rl")
    from marketzoo.training.ppo import PPOLearner  # imports torch, which takes seconds

    return PPOLearner(recipe, progress, threads, logs)


def train_policy(
    recipe: Recipe,
    progress: Progress,
    out: Path,
    logs: Path,
    threads: int | None = None,
    watch: Callable[[], None] = lambda: None,
) -> None:
    """Carry `progress` on to the recipe's last step. `out` is both the checkpoint and the result."""
    learner = new_learner(recipe, progress, threads, logs)
    if progress.steps:
        learner.restore(out)

    def add_point() -> None:
        progress.curve.append(validate(recipe, learner.network(), progress.steps))
        if not isinstance(learner, Evolution):
            learner.log(progress.curve[-1])

    if not progress.curve:
        add_point()
    saved_at = time.perf_counter()
    while progress.steps < recipe.steps:
        began, cpu_began = time.perf_counter(), time.process_time()
        learner.learn(1 - progress.steps / recipe.steps)
        progress.seconds += time.perf_counter() - began
        progress.cpu_seconds += time.process_time() - cpu_began
        if point_is_due(recipe, progress.curve, progress.steps):
            add_point()
        if progress.steps >= recipe.steps or time.perf_counter() - saved_at > SECONDS_BETWEEN_CHECKPOINTS:
            learner.save(out, training_state(recipe, progress))
            saved_at = time.perf_counter()
        watch()
