"""Stable-Baselines3's PPO, or sb3-contrib's MaskablePPO, on the vector env."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.logger import configure
from stable_baselines3.common.utils import ConstantSchedule
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper, VecNormalize
from stable_baselines3.common.vec_env.base_vec_env import VecEnvObs, VecEnvStepReturn

from market_agents.policy_file import Network
from market_core import Json, UserError, stream
from market_wrappers.sb3_env import MarketVecEnv
from market_wrappers.sb3_roles import MaskableRolePolicy, RolePolicy, WithRoles
from market_wrappers.sb3_saving import network_of, write_policy
from marketzoo.training.masked_distribution import MaskedDistribution
from marketzoo.training.recipe import Point, Progress, Recipe

ADAM = {"eps": 1e-5, "fused": True}
"""SB3's own epsilon, in one kernel for all the weights."""


class PPOLearner:
    def __init__(self, recipe: Recipe, progress: Progress, threads: int | None, logs: Path) -> None:
        assert recipe.ppo is not None
        self._recipe, self._settings, self._progress = recipe, recipe.ppo, progress
        torch.set_num_threads(1)  # the networks are so small that a second thread only spins
        torch.distributions.Distribution.set_default_validate_args(False)  # a tenth of the time
        rows = max(1, recipe.ppo.num_envs // len(recipe.seats)) * len(recipe.seats)
        markets = MarketVecEnv(recipe.market, rows, threads=threads, **recipe.env_keywords())
        markets.reset()
        markets.step(np.zeros(markets.env.action_space.shape or (), int))  # compile before the clocks start
        numbers = recipe.network_numbers(markets.env.worlds.template)
        metered = Meter(
            WithRoles(markets, numbers) if max(numbers) else markets, recipe.cost_penalty, progress
        )
        # Observations come well scaled, so only the rewards are normalised.
        self.env = VecNormalize(metered, norm_obs=False, gamma=recipe.ppo.gamma)
        self.model = self._new_model(max(numbers) + 1)
        self.model.set_logger(configure(str(logs), ["tensorboard"]))

    def _new_model(self, roles: int) -> Any:
        settings, is_plan = self._settings, self._recipe.actions == "plan"
        keywords = settings.model_dump(exclude={"num_envs", "net_arch", "activation", "log_std_init"})
        network: Json = {
            "net_arch": list(settings.net_arch),
            "activation_fn": {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}[settings.activation],
            "optimizer_kwargs": ADAM,
            **({"log_std_init": settings.log_std_init} if is_plan else {}),
        }
        policy: Any = "MlpPolicy"
        if roles > 1:
            policy, network["roles"] = RolePolicy if is_plan else MaskableRolePolicy, roles
        with warnings.catch_warnings():
            warnings.filterwarnings(
                "ignore", "You have specified a mini-batch size"
            )  # a short last one is fine
            algorithm = PPO if is_plan else MaskablePPO
            model: Any = algorithm(
                policy, self.env, policy_kwargs=network, seed=self._recipe.seed, device="cpu", **keywords
            )
        if not is_plan:
            model.policy.action_dist = MaskedDistribution(model.action_space.n)
        return model

    def restore(self, checkpoint: Path) -> None:
        """Unlike `PPO.load`, this reads tensors only. The worlds and the noise start afresh, on new seeds."""
        model, progress, returns = self.model, self._progress, self.env.ret_rms
        try:
            model.set_parameters(str(checkpoint), device="cpu")
        except (ValueError, RuntimeError) as error:
            raise UserError(f"Can't resume from {checkpoint}: {error}") from None
        model.num_timesteps = progress.steps
        model.set_random_seed(int(stream(self._recipe.seed, "resume", progress.steps).integers(2**32)))
        returns.mean[...], returns.var[...], returns.count = progress.return_statistics

    def learn(self, share_left: float) -> None:
        model, returns = self.model, self.env.ret_rms
        model.lr_schedule = ConstantSchedule(self._settings.learning_rate * share_left)
        model.learn(model.n_steps * self.env.num_envs, log_interval=None, reset_num_timesteps=False)
        self._progress.steps = model.num_timesteps
        self._progress.return_statistics = float(returns.mean), float(returns.var), returns.count
        model.dump_logs()

    def network(self) -> Network:
        return network_of(self.model)

    def log(self, point: Point) -> None:
        for name, value in ({"score": point.score, "cost": point.cost} | point.by_role).items():
            if value is not None:
                self.model.logger.record(f"validation/{name}", value)
        self.model.logger.dump(point.steps)

    def save(self, out: Path, training: Json) -> None:
        write_policy(self.model, out, training)


class Meter(VecEnvWrapper):
    """Times the env, and takes the penalty off its rewards."""

    def __init__(self, env: VecEnv, cost_penalty: float, progress: Progress) -> None:
        super().__init__(env)
        self._cost_penalty, self._progress = cost_penalty, progress

    def reset(self) -> VecEnvObs:
        return self.venv.reset()

    def step_wait(self) -> VecEnvStepReturn:
        with self._progress.timing_env():
            observations, rewards, ended, infos = self.venv.step_wait()
        if self._cost_penalty:
            rewards = rewards - self._cost_penalty * np.array([info["cost"] for info in infos], np.float32)
        return observations, rewards, ended, infos
