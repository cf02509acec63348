"""A shop learns to make every call itself with Tianshou's DQN, on the masked AEC env."""

import logging

import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

import coffee_env

torch.set_num_threads(1)
torch.manual_seed(0)
logging.getLogger("tianshou").setLevel(logging.ERROR)  # it warns of every multi-agent return


def new_env() -> PettingZooEnv:
    return PettingZooEnv(coffee_env.env(actions="discrete", seat="retailer_A", days=30))


env = new_env()
inputs, outputs = env.observation_space["observation"].shape, env.action_space.n
network = Net(state_shape=inputs, action_shape=outputs, hidden_sizes=[96, 96])
policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.2)
adam = AdamOptimizerFactory(lr=1e-3)
learner = DQN(policy=policy, optim=adam, gamma=0.98, n_step_return_horizon=20, target_update_freq=200)
algorithm = MultiAgentOffPolicyAlgorithm(algorithms=[learner], env=env)
buffer = VectorReplayBuffer(50_000, 8)
training = Collector(algorithm, DummyVectorEnv([new_env] * 8), buffer, exploration_noise=True)
testing = Collector(algorithm, DummyVectorEnv([new_env] * 8))

print(f"before: {testing.collect(n_episode=16, reset_before_collect=True).returns.mean():.0f}")
settings = OffPolicyTrainerParams(
    training_collector=training,
    max_epochs=1,
    epoch_num_steps=60_000,
    collection_step_num_env_steps=160,
    update_step_num_gradient_steps_per_sample=0.05,
    batch_size=256,
    show_progress=False,
    verbose=False,
)
algorithm.run_training(settings)
print(f"after: {testing.collect(n_episode=16, reset_before_collect=True).returns.mean():.0f}")
