"""An offline data set for Minari, of a coffee roaster that follows the teacher and now and then slips."""

import gymnasium
import minari
import numpy as np
from minari.data_collector import EpisodeBuffer

import marketzoo  # noqa: F401  (registers the markets)

MARKET, EPISODES, SLIPS = "marketzoo/Coffee-v0", 64, 0.02

envs = gymnasium.make_vec(MARKET, EPISODES, actions="discrete", teacher=True, autoreset_mode="Disabled")
first, info = envs.reset(seed=0)
generator, steps, ended = np.random.default_rng(0), [], np.zeros(EPISODES, bool)
while not ended.all():
    any_allowed = (generator.random(info["action_mask"].shape) * info["action_mask"]).argmax(axis=1)
    actions = np.where(generator.random(EPISODES) < SLIPS, any_allowed, info["teacher_action"])
    observations, rewards, ended, truncated, info = envs.step(actions)
    steps.append((observations, actions, rewards, ended, truncated))

by_world = [np.stack(column, axis=1) for column in zip(*steps, strict=True)]
episodes = []
for world, length in enumerate(by_world[3].argmax(axis=1) + 1):  # a world that has ended stands still
    seen, *rest = (column[world, :length] for column in by_world)
    episodes.append(EpisodeBuffer(world, world, None, np.vstack([first[world], seen]), *rest))

dataset = minari.create_dataset_from_buffers(
    "marketzoo/coffee/teacher-v0",
    episodes,
    env=gymnasium.make(MARKET, actions="discrete"),
    algorithm_name="teacher",
    description=__doc__,
)
income = np.mean([episode.rewards.sum() for episode in dataset])
print(f"{dataset.id} has {dataset.total_steps:,} steps, and a mean net income of ${income:,.0f}.")
