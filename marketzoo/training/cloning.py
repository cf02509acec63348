"""Copying the market's teacher, in the states that the policy itself reaches (DAgger; Ross et al., 2011).

The value function learns all the while, so that PPO's first updates don't undo what was copied.
"""

from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import update_learning_rate

from market_core.batch import Batch

LEARNING_RATE = 5e-3
"""At the start. Copying bears far more than PPO does."""


class _Lessons(BaseCallback):
    """The teacher's action at the start of a rollout, and after each of its steps."""

    def __init__(self, batch: Batch) -> None:
        super().__init__()
        self._batch, self.actions = batch, [batch.teacher_actions()]

    def _on_step(self) -> bool:
        self.actions.append(self._batch.teacher_actions())
        return True


def clone(model: Any, batch: Batch, share_left: float) -> None:
    """One rollout of an SB3 model in its env, whose worlds are `batch`, and the updates from it."""
    model.learn(0, reset_num_timesteps=False)  # starts the env, the first time
    policy, buffer, lessons = model.policy, model.rollout_buffer, _Lessons(batch)
    lessons.init_callback(model)
    model.collect_rollouts(model.env, lessons, buffer, model.n_steps)
    buffer.actions[...] = np.reshape(lessons.actions[:-1], buffer.actions.shape)
    update_learning_rate(policy.optimizer, LEARNING_RATE * share_left)
    for _ in range(model.n_epochs):
        for samples in buffer.get(model.batch_size):
            values, error = _values_and_error(model, samples)
            policy.optimizer.zero_grad()
            (error + model.vf_coef * (values.flatten() - samples.returns).square().mean()).backward()
            torch.nn.utils.clip_grad_norm_(policy.parameters(), model.max_grad_norm)
            policy.optimizer.step()
    model.logger.record("train/cloning_loss", error.item())


def _values_and_error(model: Any, samples: Any) -> tuple[torch.Tensor, torch.Tensor]:
    policy, seen = model.policy, samples.observations
    if isinstance(model, MaskablePPO):
        values, log_chances, _ = policy.evaluate_actions(
            seen, samples.actions.flatten(), samples.action_masks
        )
        return values, -log_chances.mean()
    # By its likelihood, a plan would lose the noise that PPO explores with.
    gaps = policy.get_distribution(seen).mode() - samples.actions
    return policy.predict_values(seen), gaps.square().sum(dim=1).mean()
