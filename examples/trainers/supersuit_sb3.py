"""Both roasters learn daily plans with one shared policy: SuperSuit and Stable-Baselines3's PPO."""

import sys

import supersuit
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

import coffee_env

STEPS = int(sys.argv[1]) if sys.argv[1:] else 300_000
torch.set_num_threads(1)
torch.manual_seed(0)

env = coffee_env.parallel_env(actions="plan", seat="roaster_*", others="heuristic")
envs = supersuit.pettingzoo_env_to_vec_env_v1(env)
envs = VecMonitor(supersuit.concat_vec_envs_v1(envs, 16, base_class="stable_baselines3"))

model = PPO(
    "MlpPolicy",
    VecNormalize(envs, norm_obs=False),
    n_steps=90,
    batch_size=720,
    n_epochs=4,
    learning_rate=1e-3,
    policy_kwargs={"log_std_init": -1.5},
)
print(f"before: {evaluate_policy(model, envs, n_eval_episodes=32)[0]:.0f}")
model.learn(STEPS)
print(f"after: {evaluate_policy(model, envs, n_eval_episodes=32)[0]:.0f}")
