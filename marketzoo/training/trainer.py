"""PPO on the vector env, one rollout and one update at a time."""

import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.logger import configure
from stable_baselines3.common.utils import ConstantSchedule
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper, VecNormalize
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs, VecEnvStepReturn

from market_core.calls import Json
from market_core.seeds import stream
from market_wrappers.sb3_env import MarketVecEnv
from market_wrappers.sb3_saving import write_policy
from marketzoo.training.recipe import Point, Progress, Recipe

SECONDS_BETWEEN_CHECKPOINTS = 15


def train_policy(
    recipe: Recipe, progress: Progress, out: Path, logs: Path, watch: Callable[[], None] = lambda: None
) -> None:
    """Carry `progress` on to the recipe's last step. `out` is both the checkpoint and the result."""
    torch.set_num_threads(1)  # the networks are so small that a second thread only spins
    learners = max(1, recipe.ppo.num_envs // len(recipe.seats)) * len(recipe.seats)
    markets = MarketVecEnv(recipe.market, learners, recipe.seats, recipe.others, threads=1, **recipe.config)
    markets.reset()
    markets.step(np.zeros(markets.env.action_space.shape or ()))  # any compiling precedes the clocks
    meter = Meter(markets, recipe.cost_penalty, progress)
    env = VecNormalize(meter, norm_obs=False, gamma=recipe.ppo.gamma)
    model = new_model(recipe, env)
    if progress.return_statistics:
        model.set_parameters(str(out), device="cpu")
        model.num_timesteps = progress.steps
        model.set_random_seed(int(stream(recipe.seed, "resume", progress.steps).integers(2**32)))
        env.ret_rms.mean[...], env.ret_rms.var[...], env.ret_rms.count = progress.return_statistics
    model.set_logger(configure(str(logs), ["tensorboard"]))

    saved_at = time.perf_counter()
    try:
        while progress.steps < recipe.steps:
            began, cpu_began = time.perf_counter(), time.process_time()
            model.lr_schedule = ConstantSchedule(
                recipe.ppo.learning_rate * (1 - progress.steps / recipe.steps)
            )
            model.learn(model.n_steps * learners, reset_num_timesteps=False)
            progress.steps = model.num_timesteps
            progress.seconds += time.perf_counter() - began
            progress.cpu_seconds += time.process_time() - cpu_began
            progress.return_statistics = float(env.ret_rms.mean), float(env.ret_rms.var), env.ret_rms.count
            if point := meter.take_point():
                progress.curve.append(point)
            if progress.steps >= recipe.steps or time.perf_counter() - saved_at > SECONDS_BETWEEN_CHECKPOINTS:
                write_policy(model, out, {"recipe": recipe.model_dump(), "progress": progress.model_dump()})
                saved_at = time.perf_counter()
            watch()
    finally:
        model.logger.close()


def new_model(recipe: Recipe, env: VecEnv) -> PPO:
    keywords = recipe.ppo.model_dump(exclude={"num_envs", "net_arch", "activation", "log_std_init"})
    policy = {
        "net_arch": list(recipe.ppo.net_arch),
        "activation_fn": {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}[recipe.ppo.activation],
        "log_std_init": recipe.ppo.log_std_init,
    }
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "You have specified a mini-batch size")  # a short last one is fine
        return PPO("MlpPolicy", env, policy_kwargs=policy, seed=recipe.seed, device="cpu", **keywords)


class Meter(VecEnvWrapper):
    """Takes the penalty off the rewards, times the env, and keeps the episodes that end."""

    def __init__(self, env: VecEnv, cost_penalty: float, progress: Progress) -> None:
        super().__init__(env)
        self._cost_penalty, self._progress = cost_penalty, progress
        self._episodes: list[Json] = []

    def reset(self) -> VecEnvObs:
        return self.venv.reset()

    def step_wait(self) -> VecEnvStepReturn:
        began = time.perf_counter()
        observations, rewards, ended, infos = self.venv.step_wait()
        self._progress.env_seconds += time.perf_counter() - began
        if self._cost_penalty:
            rewards = rewards - self._cost_penalty * np.array([info["cost"] for info in infos], np.float32)
        self._episodes += [infos[row]["episode"] for row in np.flatnonzero(ended)]
        return observations, rewards, ended, infos

    def take_point(self) -> Point | None:
        episodes, self._episodes = self._episodes, []
        if not episodes:
            return None
        reward, cost = np.mean([(episode["r"], episode["cost"]) for episode in episodes], axis=0)
        return Point(steps=self._progress.steps, reward=reward, cost=cost)
