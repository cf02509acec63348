"""From an SB3 model to a policy file: SB3's own zip, with the NumPy form of the policy added."""

import io
import re
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import RewardWrapper
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper, VecNormalize
from stable_baselines3.sac.policies import SACPolicy

from market_agents.policy_file import ACTIVATIONS, Layer, Network, Scaling
from market_core import Json, UserError
from market_core.interfaces import groups_of
from market_wrappers.worlds import Worlds

PROBES = 16
TOLERANCE = 1e-3
"""Far above float32's rounding, and far below what a layer that was left out would do."""
UNSUPPORTED = (
    "Only the MlpPolicy of PPO, MaskablePPO, A2C or SAC, with Tanh or ReLU and the env's own spaces, fits a "
    "policy file. Seat any other model with PlanPlayer or DiscretePlayer."
)
HARMLESS = {
    *("MarketVecEnv", "DummyVecEnv", "SubprocVecEnv", "VecMonitor", "VecCheckNan", "VecVideoRecorder"),
    *("Monitor", "PassiveEnvChecker", "OrderEnforcing", "TimeLimit", "RecordEpisodeStatistics"),
    *(
        "RecordVideo",
        "RenderCollection",
        "HumanRendering",
        "FlattenObservation",
        "ClipReward",
        "NormalizeReward",
    ),
}
"""They change neither what a model sees nor what its actions do."""


def save_policy(model: BaseAlgorithm, path: str | Path) -> None:
    """Save a model that was trained in a market, so that `rl:FILE` can seat it and SB3 can still load it."""
    harmless = HARMLESS | {each.__name__ for each in RewardWrapper.__subclasses__()}
    if lost := [name for name in _wrappers_of(model) if name not in harmless]:
        raise UserError(
            f"A policy file can't hold {' or '.join(lost)}, so it might not play as the model does. Seat the "
            "model with PlanPlayer or DiscretePlayer. If observations, actions and masks pass through "
            "unchanged, call model.set_env() with the same env less that wrapper, and save again."
        )
    write_policy(model, Path(path))


def _wrappers_of(model: BaseAlgorithm) -> list[str]:
    """By name, since the inner ones may be in another process. The file holds one VecNormalize's scaling."""
    env = _env_of(model)
    layers: list[Any] = [env]
    while isinstance(layers[-1], VecEnvWrapper):
        layers.append(layers[-1].venv)
    kept = model.get_vec_normalize_env()
    outer = [
        each for each in layers if type(each) is not VecNormalize or (each.norm_obs and each is not kept)
    ]
    names = [type(each).__name__ for each in outer]
    for stack in env.env_method("__str__"):  # such as <Monitor<SeatEnv instance>>
        names += takewhile(lambda name: name != "SeatEnv", re.findall(r"<(\w+)", stack))
    return list(dict.fromkeys(names))


def write_policy(model: BaseAlgorithm, path: Path, training: Json | None = None) -> None:
    network, contents = network_of(model, training), io.BytesIO()
    model.save(contents)
    network.write(path, beside=contents)


def network_of(model: BaseAlgorithm, training: Json | None = None) -> Network:
    worlds: Worlds = _env_of(model).get_attr("worlds", 0)[0]
    policy: Any = model.policy
    if hasattr(policy, "lstm_actor"):
        raise UserError(f"A policy file has no room for a recurrent policy's memory. {UNSUPPORTED}")
    networks, activation = _layers_by_role(policy), policy.activation_fn.__name__.lower()
    is_routed, by_seat = len(networks) > 1, len(networks) > len(groups_of(worlds.template, worlds.seats))
    spaces_fit = model.observation_space.shape == (len(worlds.observation_names) + is_routed,)
    if activation not in ACTIVATIONS or not spaces_fit or model.action_space != worlds.action_space:
        raise UserError(UNSUPPORTED)
    description = worlds.description(
        by_role=is_routed and not by_seat,
        by_seat=by_seat,
        hidden=tuple(len(biases) for _, biases in networks[0][:-1]),
        activation=activation,
        squashed=policy.squash_output,
        scaling=_scaling_of(model),
        training=training,
    )
    network = Network(
        description, np.concatenate([np.ravel(part) for each in networks for layer in each for part in layer])
    )
    _check_agreement(network, model)
    return network


def _layers_by_role(policy: Any) -> list[list[Layer]]:
    """Matrices, with a row for each output, and biases. Most policies have one network for all roles."""

    def layers(*modules: Any) -> list[Layer]:
        weighted = (module for module in modules if hasattr(module, "weight"))
        return [(each.weight.detach().cpu().numpy(), each.bias.detach().cpu().numpy()) for each in weighted]

    if isinstance(policy, SACPolicy):
        return [layers(*policy.actor.latent_pi, policy.actor.mu)]
    if not hasattr(policy, "mlp_extractor"):
        raise UserError(UNSUPPORTED)
    extractors = getattr(policy.mlp_extractor, "networks", [policy.mlp_extractor])
    ((matrix, biases),) = layers(policy.action_net)
    heads = np.split(matrix, len(extractors), axis=1)
    return [[*layers(*each.policy_net), (head, biases)] for each, head in zip(extractors, heads, strict=True)]


def _env_of(model: BaseAlgorithm) -> VecEnv:
    env = model.get_env()
    if env is None or not env.has_attr("worlds"):
        raise UserError(
            "The model must have a marketzoo env, which names its market: use model.set_env(env)."
        )
    return env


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
    description, normaliser = network.description, model.get_vec_normalize_env()
    observations = np.random.default_rng(0).uniform(-1, 1, (PROBES, len(description.observation_names)))
    seen = np.asarray(normaliser.normalize_obs(observations) if normaliser else observations)
    for number in range(count := len(description.owners)):
        given = np.insert(seen, seen.shape[1], number, axis=1) if count > 1 else seen
        theirs, own = (
            model.predict(given, deterministic=True)[0],
            Network(description, network.weights, number),
        )
        if description.actions == "discrete":  # a near tie may fall either way
            outputs = own.outputs(observations)
            gaps = outputs.max(axis=1) - outputs[np.arange(PROBES), theirs]
        else:
            gaps = own(observations) - theirs
        if np.abs(gaps).max() > TOLERANCE:
            raise UserError(UNSUPPORTED)
