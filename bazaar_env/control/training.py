"""Tuned settings for `marketzoo train bazaar`."""

TRAINING = {
    # A sample costs a day of the whole market, so train in a small one with several learners in it.
    "settings": {"traders": 30, "days": 15},
    "seats": ["trader_?"],
    "others": "typical",
    "steps": 21_600,
    "num_envs": 36,
    "n_steps": 30,
    "batch_size": 180,
    "n_epochs": 6,
    "learning_rate": 1e-3,
    "gamma": 0.9,
    "gae_lambda": 0.9,
    "ent_coef": 0.0,
    "net_arch": [32],
    "log_std_init": -1.0,
    "discrete": {
        "settings": {"traders": 30},
        "steps": 3_000_000,
        "cloning_steps": 1_000_000,
        "num_envs": 288,
        "n_steps": 64,
        "batch_size": 1152,
        "n_epochs": 2,
        "learning_rate": 3e-4,
        "gamma": 0.99,
        "gae_lambda": 0.95,
        "ent_coef": 0.001,
        "net_arch": [128, 128],
    },
    "es": {
        "steps": 150_000,
        "pairs": 24,
        "episodes": 1,
        "noise": 0.15,
        "learning_rate": 0.03,
        "net_arch": [],
        "observed": ["progress", "trust", "haggling", "units"],
        "chosen": ["ask", "floor", "bid", "caution"],  # the other entries are the ways to cheat
        "first_plan": {"ask": {"bias": -0.17}, "floor": {"bias": 0.79}, "bid": {"bias": -0.12}},
    },
    "expert": {
        "player": {
            "algo": "es",
            "others": ["heuristic", "heuristic", "generous", "hard_bargainer", "careless"],
        }
    },
}
