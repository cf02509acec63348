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

from market_core import UserError
from market_core.seeds import stream
from market_wrappers.sb3_env import MarketVecEnv
from market_wrappers.sb3_saving import network_of, write_policy
from marketzoo.training.curve import point_is_due, validate
from marketzoo.training.recipe import Progress, Recipe

SECONDS_BETWEEN_CHECKPOINTS = 15
ADAM = {"eps": 1e-5, "fused": True}
"""SB3's own epsilon, in one kernel for all the weights."""


def train_policy(
    recipe: Recipe,
    progress: Progress,
    out: Path,
    logs: Path,
    threads: int | None = None,
    watch: Callable[[], None] = lambda: None,
) -> None:
    """Carry `progress` on to the recipe's last step. `out` is both the checkpoint and the result."""
    torch.set_num_threads(1)  # the networks are so small that a second thread only spins
    torch.distributions.Distribution.set_default_validate_args(
        False
    )  # a tenth of the time; NaN is refused anyway
    env = new_env(recipe, progress, threads)
    model = new_model(recipe, env)
    if progress.steps:
        restore(model, env, recipe, progress, out)
    model.set_logger(configure(str(logs), ["tensorboard"]))
    saved_at = time.perf_counter()
    try:
        if not progress.curve:
            add_point(model, recipe, progress)
        while progress.steps < recipe.steps:
            learn_from_one_rollout(model, env, recipe, progress)
            if point_is_due(recipe, progress.curve, progress.steps):
                add_point(model, recipe, progress)
            model.dump_logs()
            if progress.steps >= recipe.steps or time.perf_counter() - saved_at > SECONDS_BETWEEN_CHECKPOINTS:
                write_policy(model, out, {"recipe": recipe.model_dump(), "progress": progress.model_dump()})
                saved_at = time.perf_counter()
            watch()
    finally:
        model.logger.close()


def new_env(recipe: Recipe, progress: Progress, threads: int | None) -> VecNormalize:
    """Summaries come well scaled, so only the rewards are normalised."""
    learners = max(1, recipe.ppo.num_envs // len(recipe.seats)) * len(recipe.seats)
    env = MarketVecEnv(recipe.market, learners, recipe.seats, recipe.others, threads=threads, **recipe.config)
    env.reset()
    env.step(np.zeros((learners, len(env.env.plan_names))))  # any compiling comes before the clocks start
    return VecNormalize(Meter(env, recipe.cost_penalty, progress), norm_obs=False, gamma=recipe.ppo.gamma)


def new_model(recipe: Recipe, env: VecEnv) -> PPO:
    keywords = recipe.ppo.model_dump(exclude={"num_envs", "net_arch", "activation", "log_std_init"})
    policy = {
        "net_arch": list(recipe.ppo.net_arch),
        "activation_fn": {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}[recipe.ppo.activation],
        "log_std_init": recipe.ppo.log_std_init,
        "optimizer_kwargs": ADAM,
    }
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "You have specified a mini-batch size")  # a short last one is fine
        return PPO("MlpPolicy", env, policy_kwargs=policy, seed=recipe.seed, device="cpu", **keywords)


def restore(model: PPO, env: VecNormalize, recipe: Recipe, progress: Progress, checkpoint: Path) -> None:
    """Unlike `PPO.load`, this reads tensors only. The worlds and the noise start afresh, on new seeds."""
    try:
        model.set_parameters(str(checkpoint), device="cpu")
    except (ValueError, RuntimeError) as error:
        raise UserError(f"Can't resume from {checkpoint}: {error}") from None
    model.num_timesteps = progress.steps
    model.set_random_seed(int(stream(recipe.seed, "resume", progress.steps).integers(2**32)))
    env.ret_rms.mean[...], env.ret_rms.var[...], env.ret_rms.count = progress.return_statistics


def learn_from_one_rollout(model: PPO, env: VecNormalize, recipe: Recipe, progress: Progress) -> None:
    began, cpu_began = time.perf_counter(), time.process_time()
    model.lr_schedule = ConstantSchedule(recipe.ppo.learning_rate * (1 - progress.steps / recipe.steps))
    model.learn(model.n_steps * env.num_envs, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
    progress.steps = model.num_timesteps
    progress.seconds += time.perf_counter() - began
    progress.cpu_seconds += time.process_time() - cpu_began
    progress.return_statistics = float(env.ret_rms.mean), float(env.ret_rms.var), env.ret_rms.count


def add_point(model: PPO, recipe: Recipe, progress: Progress) -> None:
    point = validate(recipe, network_of(model), progress.steps)
    progress.curve.append(point)
    for name, value in point.model_dump(exclude={"steps"}, exclude_none=True).items():
        model.logger.record(f"validation/{name}", value)
    model.logger.dump(progress.steps)


class Meter(VecEnvWrapper):
    """Times the env, and takes the penalty off its rewards."""

    def __init__(self, env: VecEnv, cost_penalty: float, progress: Progress) -> None:
        super().__init__(env)
        self._cost_penalty, self._progress = cost_penalty, progress

    def reset(self) -> VecEnvObs:
        return self.venv.reset()

    def step_wait(self) -> VecEnvStepReturn:
        began = time.perf_counter()
        observations, rewards, ended, infos = self.venv.step_wait()
        self._progress.env_seconds += time.perf_counter() - began
        if self._cost_penalty:
            rewards = rewards - self._cost_penalty * np.array([info["cost"] for info in infos], np.float32)
        return observations, rewards, ended, infos
