"""A network for each role inside one SB3 model, so that all roles learn from the same rollouts.

Where seats learn independently, each is a role of its own.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import MlpExtractor
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn


class WithRoles(VecEnvWrapper):
    """Adds the number of each row's role to the end of its observation."""

    def __init__(self, env: VecEnv, roles: Sequence[int]) -> None:
        """`roles` has the number of each seat of a world."""
        self._column = np.resize(roles, (env.num_envs, 1)).astype(np.float32)
        size = (env.observation_space.shape or (0,))[0] + 1
        super().__init__(env, spaces.Box(-np.inf, np.inf, (size,)))

    def reset(self) -> Any:
        return np.concatenate([np.asarray(self.venv.reset()), self._column], axis=1)

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, ended, infos = self.venv.step_wait()
        for row in np.flatnonzero(ended):
            infos[row]["terminal_observation"] = np.append(
                infos[row]["terminal_observation"], self._column[row]
            )
        return np.concatenate([np.asarray(observations), self._column], axis=1), rewards, ended, infos


class RoleExtractor(torch.nn.Module):
    """Each role fills its own part of the latent vector, so the last layer's weights are its own too."""

    def __init__(self, roles: int, inputs: int, policy: Any) -> None:
        super().__init__()
        networks = [MlpExtractor(inputs, policy.net_arch, policy.activation_fn, "cpu") for _ in range(roles)]
        self.networks: Any = torch.nn.ModuleList(networks)
        self.latent_dim_pi = self.latent_dim_vf = roles * networks[0].latent_dim_pi

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.forward_actor(features), self.forward_critic(features)

    def forward_actor(self, features: torch.Tensor) -> torch.Tensor:
        return self._routed(features, [network.policy_net for network in self.networks])

    def forward_critic(self, features: torch.Tensor) -> torch.Tensor:
        return self._routed(features, [network.value_net for network in self.networks])

    def _routed(self, features: torch.Tensor, networks: list[Any]) -> torch.Tensor:
        latent = features.new_zeros(len(features), len(networks), self.latent_dim_pi // len(networks))
        for role, network in enumerate(networks):
            rows = (features[:, -1] == role).nonzero()[:, 0]
            latent[rows, role] = network(features[rows, :-1])
        return latent.flatten(1)


class _ByRole:
    features_dim: int

    def __init__(self, *arguments: Any, roles: int, **keywords: Any) -> None:
        self.roles = roles
        super().__init__(*arguments, **keywords)

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor: Any = RoleExtractor(self.roles, self.features_dim - 1, self)


class RolePolicy(_ByRole, ActorCriticPolicy):
    pass


class MaskableRolePolicy(_ByRole, MaskableActorCriticPolicy):
    pass
