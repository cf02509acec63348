"""Tuned settings for `marketzoo train swap`."""

from market_core import Json


def _widening(first_reach: float) -> Json:
    """A plan whose wishes widen with time."""
    reach = {"bias": first_reach, "age": 2, "closing": 2, "idle": 2}
    return {"reach": reach, "openness": {"bias": 1}, "length": {"bias": 1}}


TRAINING = {
    # A step costs a lap of the whole floor, and luck hides most of what a plan does. So train in a small
    # pool, with half of it learning.
    "settings": {"people": 12},
    "seats": ["person_[1-6]"],
    "validation_seeds": 1024,
    "constant_plan": (15, 48, 200),
    "algo": "es",
    "steps": 552_960,
    "num_envs": 384,
    "n_steps": 16,
    "batch_size": 1536,
    "n_epochs": 4,
    "learning_rate": 1e-3,
    "gamma": 1.0,
    "gae_lambda": 0.8,
    "ent_coef": 0.0,
    "net_arch": [32, 32],
    "log_std_init": -0.7,
    "discrete": {
        "algo": "es",
        "es": {
            "steps": 15_000_000,
            "cloning_steps": 300_000,
            "pairs": 1024,
            "episodes": 1,
            "noise": 0.3,
            "learning_rate": 0.06,
            "net_arch": [64, 64],
        },
        "seats": ["person_1"],
        "steps": 5_000_000,
        "num_envs": 512,
        "n_steps": 64,
        "batch_size": 4096,
        "n_epochs": 2,
        "activation": "relu",
        "learning_rate": 2e-3,
        "gae_lambda": 0.9,
        "ent_coef": 0.005,
    },
    "es": {
        "seats": ["person_1"],
        "steps": 8_000_000,
        "pairs": 1024,
        "episodes": 1,
        "noise": 0.3,
        "learning_rate": 0.06,
        "net_arch": [],
        # Luck would move the other weights further than learning does.
        "observed": ["age", "closing", "idle", "*demand"],
        "chosen": ["reach", "resale"],
        "first_plan": _widening(-1.2),  # close to the heuristic
    },
    "expert": {
        "player": {
            "algo": "es",
            "settings": {},
            "learning_rate": 0.04,
            "first_plan": _widening(-0.6),
            "others": ["heuristic", "heuristic", "heuristic", "heuristic:prosocial", "eager", "holdout"],
            "vary": {"people": [5, 8, 11, 15], "laps": [4, 10, 90, 90], "popularity_share": [0.3, 0.7]},
        }
    },
}
