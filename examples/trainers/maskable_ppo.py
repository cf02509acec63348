"""A roaster learns to make every call itself: sb3-contrib's MaskablePPO on discrete actions."""

import sys

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecNormalize

from market_wrappers.sb3 import MarketVecEnv, save_policy
from marketzoo.evaluation import evaluate

STEPS = int(sys.argv[1]) if sys.argv[1:] else 3_000_000
torch.set_num_threads(1)

envs = MarketVecEnv("coffee", 256, seat="roaster_A", actions="discrete")
model = MaskablePPO(
    "MlpPolicy",
    VecNormalize(envs, norm_obs=False, gamma=0.995),
    n_steps=128,
    batch_size=2048,
    n_epochs=2,
    learning_rate=2e-3,
    gamma=0.995,
    ent_coef=0.005,
    seed=0,
)


def net_income() -> float:
    save_policy(model, "runs/maskable_ppo.zip")  # from here on it is a player like any other
    return float(evaluate("coffee", "rl:runs/maskable_ppo.zip", range(32)).figures["net_income"].mean())


print(f"before: {net_income():.0f}")
model.learn(STEPS)
print(f"after: {net_income():.0f}")
