"""Tuned settings for `marketzoo train coffee`."""

# The suite's `hoarder`, `haggler` and `passive` firms, and its worlds, are kept out of the experts' training.
_CHARACTERS = ["heuristic", "heuristic", "heuristic", "price_cutter", "high_margin"]
_EXPERT = {
    "algo": "es",
    "others": {
        "*": _CHARACTERS,
        "roaster_[AB]": [*_CHARACTERS, "retaliator", "retaliator", "paper_roaster"],
        # In a crowd of heuristics, each follows the others down, so it learns not to start a price war.
        "roaster_[CD]": "heuristic",
    },
    "vary": {
        "roasters": [2, 4],
        "base_demand": [[60, 12], [80, 15], [100, 18], [120, 22]],
        "festival_factor": [2, 3, 4],
    },
}

TRAINING = {
    "steps": 16_000_000,
    "num_envs": 512,
    "n_steps": 90,
    "batch_size": 4608,
    "n_epochs": 2,
    "learning_rate": 3e-3,
    "gamma": 0.97,
    "gae_lambda": 0.85,
    "net_arch": [64, 64],
    "log_std_init": -1.0,
    "discrete": {
        "steps": 30_000_000,
        "n_steps": 128,
        "batch_size": 4096,
        "learning_rate": 2e-3,
        "gamma": 0.995,
        "gae_lambda": 0.95,
        "ent_coef": 0.005,
        "net_arch": [96, 96],
    },
    "es": {"steps": 30_000_000, "pairs": 256, "episodes": 1, "noise": 0.02, "learning_rate": 0.01},
    "expert": {
        "farmer": _EXPERT | {"steps": 6_000_000},
        "roaster": _EXPERT,
        "retailer": _EXPERT | {"steps": 6_000_000},
    },
}
