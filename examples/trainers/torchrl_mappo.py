"""Both shops learn daily plans with TorchRL's MAPPO: a shared actor, and a critic that sees them both."""

import torch
from tensordict.nn import NormalParamExtractor, TensorDictModule
from torchrl.envs import ExplorationType, PettingZooWrapper, RewardScaling, set_exploration_type
from torchrl.modules import MultiAgentMLP, ProbabilisticActor, TanhNormal
from torchrl.objectives import ClipPPOLoss, ValueEstimators

import coffee_env

torch.set_num_threads(1)
torch.manual_seed(0)
market = coffee_env.parallel_env(actions="plan", seat="retailer_*", others="heuristic")
env = PettingZooWrapper(market, group_map=market.groups, return_state=True, seed=0)
env = env.append_transform(RewardScaling(0, 1e-3, in_keys=[env.reward_key]))
seen, chosen = ("retailer", "observation"), env.action_key
spread = [("retailer", "loc"), ("retailer", "scale")]
inputs, outputs, size = len(market.observation_names), len(market.action_names), {"num_cells": [64, 64]}

layers = MultiAgentMLP(inputs, 2 * outputs, 2, centralized=False, share_params=True, **size)
layers = torch.nn.Sequential(layers, NormalParamExtractor("biased_softplus_0.25"))
actor = TensorDictModule(layers, [seen], spread)
actor = ProbabilisticActor(actor, spread, [chosen], distribution_class=TanhNormal, return_log_prob=True)
critic = MultiAgentMLP(inputs, 1, 2, centralized=True, share_params=True, **size)
critic = TensorDictModule(critic, [seen], [("retailer", "value")])
loss = ClipPPOLoss(actor, critic, entropy_bonus=False, normalize_advantage=True)
loss.set_keys(**{name: ("retailer", name) for name in ("reward", "action", "value", "done", "terminated")})
loss.make_value_estimator(ValueEstimators.GAE, gamma=0.95, lmbda=0.9)
optimiser = torch.optim.Adam(loss.parameters(), 1e-3)


def net_income() -> float:
    with torch.no_grad(), set_exploration_type(ExplorationType.DETERMINISTIC):
        episodes = env.rollout(900, actor, break_when_any_done=False)
    return 1e3 * 90 * float(episodes["next"][env.reward_key].mean())


print(f"before: {net_income():.0f}")
for _ in range(30):
    with torch.no_grad(), set_exploration_type(ExplorationType.RANDOM):
        batch = loss.value_estimator(env.rollout(900, actor, break_when_any_done=False))
    for _ in range(16):
        losses = loss(batch[torch.randperm(len(batch))[:300]])
        optimiser.zero_grad()
        (losses["loss_objective"] + losses["loss_critic"]).backward()
        optimiser.step()
print(f"after: {net_income():.0f}")
