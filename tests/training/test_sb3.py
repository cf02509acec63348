"""Stable-Baselines3 on the plain env and on the native `VecEnv`, and saving what it learns."""

import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from stable_baselines3 import A2C, PPO, SAC, TD3
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import (
    SubprocVecEnv,
    VecCheckNan,
    VecEnvWrapper,
    VecFrameStack,
    VecNormalize,
)

from market_agents.policy_file import read_network
from market_core import UserError, find_market
from market_core.registry import BUILT_IN
from market_core.seeds import FIRST_DERIVED_SEED
from market_wrappers import SeatEnv
from market_wrappers.sb3 import MarketVecEnv, save_policy

SMALL = {"n_steps": 16, "batch_size": 16, "n_epochs": 2, "seed": 0}
SMALL_SAC = {"learning_starts": 8, "batch_size": 8, "buffer_size": 64, "policy_kwargs": {"net_arch": [8]}}


def plain_env(name):
    spec = find_market(name)
    return gymnasium.make(spec.id, **spec.quick)


def weights_of(model):
    return torch.nn.utils.parameters_to_vector(model.policy.parameters()).detach().clone()


def first_seeds(env, seed):
    env.seed(seed)
    env.reset()
    return [info["seed"] for info in env.reset_infos]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", BUILT_IN)
def test_the_plain_env_passes_check_env(name):
    check_env(plain_env(name))


@pytest.mark.parametrize(("algorithm", "keywords"), [(PPO, SMALL), (SAC, SMALL_SAC)], ids=["PPO", "SAC"])
@pytest.mark.parametrize("name", BUILT_IN)
def test_the_plain_env_trains(name, algorithm, keywords):
    model = algorithm("MlpPolicy", plain_env(name), **keywords)
    before = weights_of(model)
    after = weights_of(model.learn(16))
    assert after.isfinite().all()
    assert not after.equal(before)


def test_seeded_ppo_repeats_itself_on_the_vec_env():
    first, again = (PPO("MlpPolicy", MarketVecEnv("coffee", 4, days=5), **SMALL).learn(128) for _ in range(2))
    assert weights_of(first).equal(weights_of(again))
    assert {episode["l"] for episode in first.ep_info_buffer} == {5}


def test_training_seeds_are_apart_from_evaluation_and_from_each_other():
    env = MarketVecEnv("archery", 16)
    zero, one = first_seeds(env, 0), first_seeds(env, 1)
    assert first_seeds(env, 0) == zero
    assert len({*zero, *one}) == 32
    assert min(zero + one + first_seeds(MarketVecEnv("archery", 4), None)) >= FIRST_DERIVED_SEED


def test_each_row_is_the_plain_envs_episodes_one_after_another():
    env, plain = MarketVecEnv("archery", 3, days=4), SeatEnv("archery", days=4)
    env.seed(0)
    seen, plans = env.reset(), np.array([[0.1], [0.5], [0.9]])
    for _ in range(2):
        expected, _ = plain.reset(seed=env.reset_infos[1]["seed"])
        for day in range(4):
            assert np.array_equal(seen[1], expected)
            seen, rewards, ended, infos = env.step(plans)
            expected, reward, *_ = plain.step(plans[1])
            assert (rewards[1], ended[1], infos[1]["cost"]) == (np.float32(reward), day == 3, 0.5)
        assert np.array_equal(infos[1]["terminal_observation"], expected)
        assert infos[1]["episode"] == pytest.approx(
            {"r": plain.scores()["left"]["points"], "l": 4, "cost": 2}
        )


def test_a_policy_plays_without_torch(roaster):
    script = f"""
import sys, marketzoo, market_wrappers
from marketzoo.evaluation import evaluate
evaluate("coffee", {f"rl:{roaster}"!r}, [0], settings={{"days": 2}})
assert not {{"torch", "stable_baselines3"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def rows():
    return MarketVecEnv("archery", 2)


class Halved(gymnasium.RewardWrapper):
    def reward(self, reward):
        return reward / 2


MODELS = {
    "rewards shaped": lambda: PPO("MlpPolicy", Halved(wrappers.TimeLimit(SeatEnv("archery"), 5)), **SMALL),
    "PPO": lambda: PPO("MlpPolicy", MarketVecEnv("archery", 2), **SMALL),
    "plain env": lambda: PPO("MlpPolicy", SeatEnv("archery"), **SMALL),
    "no hidden layer": lambda: PPO("MlpPolicy", SeatEnv("archery"), policy_kwargs={"net_arch": []}, **SMALL),
    "normalised": lambda: PPO("MlpPolicy", VecCheckNan(VecNormalize(rows(), clip_obs=2)), **SMALL),
    "ReLU": lambda: A2C("MlpPolicy", SeatEnv("archery"), policy_kwargs={"activation_fn": torch.nn.ReLU}),
    "SAC": lambda: SAC("MlpPolicy", SeatEnv("archery"), **SMALL_SAC),
}


@pytest.mark.parametrize("kind", MODELS)
def test_a_saved_model_chooses_the_same_plans_and_still_loads_in_sb3(kind, tmp_path):
    model, file = MODELS[kind]().learn(32), tmp_path / "mine.zip"
    save_policy(model, file)
    summaries = np.random.default_rng(1).normal(size=(50, 2)).astype(np.float32)
    normaliser = model.get_vec_normalize_env()
    seen = normaliser.normalize_obs(summaries) if normaliser else summaries
    plans, _ = type(model).load(file).predict(seen, deterministic=True)
    assert read_network(file)(summaries) == pytest.approx(plans, abs=1e-5)


class Doubling(FlattenExtractor):
    def forward(self, observations):
        return 2 * super().forward(observations)


def with_policy(**keywords):
    return PPO("MlpPolicy", SeatEnv("archery"), policy_kwargs=keywords, seed=0)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: with_policy(activation_fn=torch.nn.ELU), "Tanh or ReLU"),
        (lambda: with_policy(features_extractor_class=Doubling), "Only the MlpPolicy"),
        (lambda: TD3("MlpPolicy", SeatEnv("archery"), buffer_size=8), "PPO, A2C or SAC"),
        (lambda: PPO("MlpPolicy", "Pendulum-v1"), "must have a marketzoo env"),
    ],
)
def test_a_model_that_would_play_otherwise_is_not_saved(build, message, tmp_path):
    with pytest.raises(UserError, match=message):
        save_policy(build(), tmp_path / "mine.zip")
    assert not list(tmp_path.iterdir())


class Tenfold(VecEnvWrapper):
    def reset(self):
        return 10 * self.venv.reset()

    def step_wait(self):
        observations, *rest = self.venv.step_wait()
        return 10 * observations, *rest


WRAPPED = {
    "TransformObservation": lambda: wrappers.TransformObservation(SeatEnv("archery"), lambda o: o * 10, None),
    "NormalizeObservation": lambda: wrappers.NormalizeObservation(SeatEnv("archery")),
    "DelayObservation": lambda: Halved(wrappers.DelayObservation(SeatEnv("archery"), 1)),
    "TransformAction": lambda: wrappers.TransformAction(SeatEnv("archery"), lambda a: a / 2 + 0.5, None),
    "RescaleAction": lambda: wrappers.RescaleAction(SeatEnv("archery"), np.float32(0), np.float32(1)),
    "StickyAction": lambda: SubprocVecEnv([lambda: wrappers.StickyAction(SeatEnv("archery"), 0.5)], "fork"),
    "Tenfold": lambda: VecNormalize(Tenfold(rows())),
    "VecFrameStack": lambda: VecFrameStack(rows(), 2),
    "VecNormalize": lambda: VecNormalize(VecNormalize(rows()), norm_obs=False),
}


@pytest.mark.parametrize("wrapper", WRAPPED)
def test_a_wrapper_that_the_file_would_lose_is_named(wrapper, tmp_path):
    model = PPO("MlpPolicy", WRAPPED[wrapper](), **SMALL)
    with pytest.raises(UserError, match=f"can't hold {wrapper}, so"):
        save_policy(model, tmp_path / "mine.zip")
    model.env.close()
    assert not list(tmp_path.iterdir())
