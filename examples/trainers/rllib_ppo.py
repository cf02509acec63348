"""A farm and a shop each learn a policy of daily plans with RLlib's multi-agent PPO."""

from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.default_model_config import DefaultModelConfig
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv
from ray.tune import register_env

import coffee_env
from marketzoo.workers import local_ray

SEATS = ["farmer_A", "retailer_A"]

with local_ray():
    register_env(
        "coffee", lambda _: ParallelPettingZooEnv(coffee_env.parallel_env(actions="plan", seat=SEATS))
    )
    algorithm = (
        PPOConfig()
        .environment("coffee")
        .env_runners(num_env_runners=0)
        .multi_agent(policies=set(SEATS), policy_mapping_fn=lambda agent, *_, **__: agent)
        .rl_module(model_config=DefaultModelConfig(fcnet_hiddens=[64, 64], vf_share_layers=False))
        .training(
            train_batch_size_per_learner=1800,
            minibatch_size=300,
            num_epochs=6,
            lr=1e-3,
            gamma=0.9,
            lambda_=0.9,
        )
        .reporting(metrics_num_episodes_for_smoothing=20)
        .debugging(seed=0, log_level="ERROR")
        .build_algo()
    )
    returns = [algorithm.train()["env_runners"]["episode_return_mean"] for _ in range(20)]
    algorithm.stop()

print(f"before: {returns[0]:.0f}")
print(f"after: {returns[-1]:.0f}")
