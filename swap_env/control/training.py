"""Tuned settings for `marketzoo train swap`."""

TRAINING = {
    # A step costs a lap of the whole floor, and luck hides most of what a plan does. So train in a small
    # pool, with half of it learning.
    "settings": {"people": 12},
    "seats": ["person_[1-6]"],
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
        "steps": 200_000,
        "num_envs": 64,
        "n_steps": 64,
        "batch_size": 512,
        "learning_rate": 2e-3,
        "gae_lambda": 0.9,
        "ent_coef": 0.005,
    },
    "es": {
        "seats": ["person_1"],
        "steps": 10_000_000,
        "pairs": 1024,
        "episodes": 1,
        "noise": 0.3,
        "learning_rate": 0.06,
        "net_arch": [],
        # Close to the heuristic, whose wishes widen with time.
        "first_plan": {
            "reach": {"bias": -1.2, "age": 2, "closing": 2, "idle": 2},
            "openness": {"bias": 1},
            "length": {"bias": 1},
        },
    },
    "expert": {
        "player": {
            "algo": "es",
            "settings": {},
            "steps": 300_000,
            "pairs": 256,
            "learning_rate": 0.1,
            "chosen": ["reach", "resale"],
            "others": ["heuristic", "heuristic", "heuristic", "heuristic:prosocial", "eager", "holdout"],
            "vary": {"people": [5, 8, 11, 15], "laps": [4, 10, 90, 90]},
        }
    },
}
