"""From an SB3 model to a policy file: SB3's own zip, with the NumPy form of the policy added."""

import io
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.sac.policies import SACPolicy

from market_agents.policy_file import ACTIVATIONS, Description, Network, Scaling, flattened
from market_core import Json, UserError
from market_files import replacing
from market_wrappers.worlds import Worlds

PROBES = 16
TOLERANCE = 1e-3
"""Far above float32's rounding, and far below what a layer that was left out would do."""
UNSUPPORTED = (
    "Only the MlpPolicy of PPO, A2C or SAC, with Tanh or ReLU and the env's own spaces, fits a policy file. "
    "Seat any other model with PlanPlayer."
)


def save_policy(model: BaseAlgorithm, path: str | Path) -> None:
    """Save a model that was trained in a market, so that `rl:FILE` can seat it and SB3 can still load it."""
    write_policy(model, Path(path))


def write_policy(model: BaseAlgorithm, path: Path, training: Json | None = None) -> None:
    """Whole or not at all."""
    network, contents = network_of(model, training), io.BytesIO()
    model.save(contents)
    with ZipFile(contents, "a") as archive:
        network.add_to(archive)
    with replacing(path) as file:
        file.write(contents.getvalue())


def network_of(model: BaseAlgorithm, training: Json | None = None) -> Network:
    worlds = _worlds_of(model)
    market, policy = worlds.template, model.policy
    modules: list[Any]
    if isinstance(policy, ActorCriticPolicy):
        modules = [*policy.mlp_extractor.policy_net, policy.action_net]
    elif isinstance(policy, SACPolicy):
        modules = [*policy.actor.latent_pi, policy.actor.mu]
    else:
        raise UserError(UNSUPPORTED)
    layers = [
        (module.weight.detach().cpu().numpy(), module.bias.detach().cpu().numpy())
        for module in modules
        if hasattr(module, "weight")
    ]
    activation = policy.activation_fn.__name__.lower()
    spaces_differ = (model.observation_space.shape, model.action_space) != (
        worlds.observation_space.shape,
        worlds.action_space,
    )
    if activation not in ACTIVATIONS or spaces_differ:
        raise UserError(UNSUPPORTED)
    description = Description(
        market=market.name,
        version=market.version,
        seats=worlds.seats,
        roles=tuple(dict.fromkeys(map(market.role, worlds.seats))),
        observation_names=worlds.observation_names,
        action_names=worlds.action_names,
        hidden=tuple(len(biases) for _, biases in layers[:-1]),
        activation=activation,
        squashed=policy.squash_output,
        scaling=_scaling_of(model),
        training=training,
    )
    network = Network(description, flattened(layers))
    _check_agreement(network, model)
    return network


def _worlds_of(model: BaseAlgorithm) -> Worlds:
    env = model.get_env()
    if env is None or not env.has_attr("worlds"):
        raise UserError(
            "The model must have a marketzoo env, which names its market: use model.set_env(env)."
        )
    worlds: Worlds = env.get_attr("worlds", 0)[0]
    return worlds


def _scaling_of(model: BaseAlgorithm) -> Scaling | None:
    normaliser: Any = model.get_vec_normalize_env()
    if normaliser is None or not normaliser.norm_obs:
        return None
    deviation = np.sqrt(normaliser.obs_rms.var + normaliser.epsilon)
    return Scaling(
        mean=normaliser.obs_rms.mean.tolist(), deviation=deviation.tolist(), limit=normaliser.clip_obs
    )


def _check_agreement(network: Network, model: BaseAlgorithm) -> None:
    """A custom feature extractor would otherwise be dropped without a word."""
    summaries = np.random.default_rng(0).uniform(-1, 1, (PROBES, network.description.widths[0]))
    normaliser = model.get_vec_normalize_env()
    seen = normaliser.normalize_obs(summaries) if normaliser else summaries
    if not np.allclose(network(summaries), model.predict(seen, deterministic=True)[0], atol=TOLERANCE):
        raise UserError(UNSUPPORTED)
