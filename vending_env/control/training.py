"""Tuned settings for `marketzoo train vending`."""

from vending_env.control.plan import FLEET_ENTRIES
from vending_env.observe.summary import FLEET_SUMMARY, RIVALS_SUMMARY

TRAINING = {
    # An episode takes ten times as long as one of coffee.
    "constant_plan": (20, 48, 2),
    "algo": "es",
    "steps": 400_000,
    "num_envs": 64,
    "n_steps": 90,
    "batch_size": 1440,
    "n_epochs": 4,
    "learning_rate": 1e-3,
    "gamma": 0.95,
    "gae_lambda": 0.9,
    "ent_coef": 0.0,
    "net_arch": [64, 64],
    "log_std_init": -1.5,
    "discrete": {
        "algo": "es",
        "es": {
            "steps": 10_000_000,
            "cloning_steps": 1_500_000,
            "pairs": 16,
            "episodes": 1,
            "noise": 0.3,
            "learning_rate": 0.12,
            "net_arch": [64, 64],
        },
        "steps": 6_000_000,
        "num_envs": 128,
        "n_steps": 256,
        "batch_size": 4096,
        "n_epochs": 2,
        "learning_rate": 2e-3,
        "gamma": 0.998,
        "gae_lambda": 0.98,
        "ent_coef": 0.005,
        "activation": "relu",
    },
    # The fleet's entries alone: a machine's own add many weights, and little to gain. It can't speak.
    "es": {
        "steps": 1_000_000,
        "pairs": 32,
        "episodes": 1,
        "noise": 0.1,
        "learning_rate": 0.05,
        "net_arch": [],
        "observed": (*FLEET_SUMMARY, *RIVALS_SUMMARY),
        "chosen": (*FLEET_ENTRIES, "bid", "ask", "clearance"),
    },
    "expert": {
        "player": {
            "algo": "es",
            "steps": 3_000_000,
            "pairs": 48,
            "net_arch": [8],
            "settings": {"days": 90},
            "vary": {
                "world_seed": list(range(1, 9)),
                "traffic_elasticity": [0, 0, 0, 0.5, 1.5, 2],
                "machine_scale": [20, 32, 44],
            },
        },
        "rival": {
            "algo": "es",
            "steps": 600_000,
            "settings": {"days": 90},
            "others": ["heuristic", "undercutter", "matcher", "cartel", "defector", "clearer", "expert"],
            "vary": {"world_seed": list(range(1, 9)), "machine_scale": [14, 20, 32]},
        },
    },
}
