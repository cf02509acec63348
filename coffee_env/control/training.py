"""Tuned settings for `marketzoo train coffee`."""

from market_core import Json

# The suite's `hoarder`, `haggler` and `passive` firms, and its worlds, are kept out of the experts' training.
_CHARACTERS = ["heuristic", "heuristic", "heuristic", "price_cutter", "high_margin"]

_RIVALS = [*_CHARACTERS, "retaliator"]
_FESTIVAL_FACTORS = [2, 3, 4]


def experts(weak_rival: str, festival_factors: list[int]) -> Json:
    usual = {
        "algo": "ppo",
        "steps": 10_000_000,
        "others": {"*": _CHARACTERS, "roaster_*": [*_RIVALS, "retaliator", weak_rival]},
        "vary": {
            "base_demand": [[45, 8], [60, 12], [80, 15], [100, 18]],
            "festival_factor": festival_factors,
            "growing_allowance": [[20, 6], [30, 10], [45, 15]],
        },
    }
    shorter = usual | {"steps": 6_000_000}
    return {"farmer": shorter, "roaster": usual, "retailer": shorter}


_IN_A_CROWD = {
    "algo": "es",
    "steps": 6_000_000,
    "pairs": 64,
    "noise": 0.05,
    "learning_rate": 0.02,
    # It matches the lowest ask. Any noise in its prices would start a price war in every episode.
    "chosen": ["*.floor", "*.bid", "*.stock"],
    "first_plan": {f"{grade}.ask": {f"{grade}.rival_price": 1} for grade in ("commodity", "specialty")},
    "others": {"*": _CHARACTERS, "roaster_*": "heuristic", "roaster_[AB]": _RIVALS},
    "vary": {"base_demand": [[80, 15], [100, 18], [120, 22]], "festival_factor": _FESTIVAL_FACTORS},
}

TRAINING = {
    "steps": 5_000_000,
    "num_envs": 256,
    "n_steps": 90,
    "batch_size": 2304,
    "n_epochs": 2,
    "learning_rate": 3e-3,
    "gamma": 0.97,
    "gae_lambda": 0.85,
    "net_arch": [64, 64],
    "activation": "relu",  # in a third of the steps, it gets as far as tanh
    "log_std_init": -0.7,
    "discrete": {
        "algo": "es",
        "es": {
            "steps": 36_000_000,
            "cloning_steps": 2_000_000,
            "pairs": 64,
            "episodes": 1,
            "noise": 0.25,
            "learning_rate": 0.08,
            "net_arch": [64, 64],
        },
        "steps": 18_000_000,
        "num_envs": 512,
        "n_steps": 128,
        "batch_size": 4096,
        "learning_rate": 2e-3,
        "gamma": 0.995,
        "gae_lambda": 0.95,
        "ent_coef": 0.005,
    },
    "es": {"steps": 9_000_000, "pairs": 128, "episodes": 1, "noise": 0.04},
    "expert": experts("paper_roaster", _FESTIVAL_FACTORS) | {"roaster_in_a_crowd": _IN_A_CROWD},
}
