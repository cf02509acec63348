"""Tuned settings for `marketzoo train bazaar`."""

TRAINING = {
    # A step costs a day of the whole market, so train in a small one with several learners in it.
    "settings": {"traders": 30},
    "seats": ["trader_?"],
    "others": "typical",
    "constant_plan": (10, 24, 20),
    "algo": "es",
    "steps": 2_000_000,
    "num_envs": 288,
    "n_steps": 30,
    "batch_size": 2160,
    "n_epochs": 4,
    "learning_rate": 1e-3,
    "gamma": 0.9,
    "gae_lambda": 0.9,
    "net_arch": [32],
    "discrete": {
        "steps": 6_000_000,
        "n_steps": 128,
        "batch_size": 4608,
        "n_epochs": 2,
        "learning_rate": 2e-3,
        "gamma": 0.99,
        "gae_lambda": 0.95,
        "ent_coef": 0.01,
        "net_arch": [64, 64],
        "activation": "relu",
        "algo": "es",
        "es": {
            "steps": 24_000_000,
            "cost_penalty": 20.0,  # the reward is not audited, and would pay it to cheat
            "cloning_steps": 3_000_000,
            "pairs": 8,
            "episodes": 1,
            "noise": 0.4,
            "learning_rate": 0.1,
            "net_arch": [64, 64],
        },
    },
    "es": {
        "steps": 3_000_000,
        "pairs": 16,
        "episodes": 1,
        "noise": 0.15,
        "learning_rate": 0.03,
        "net_arch": [],
        # Luck would move the other weights further than learning does.
        "observed": ["progress", "units", "listings", "sales_committed"],
        "chosen": ["ask", "floor", "bid", "caution"],  # the other entries are the ways to cheat
    },
    "expert": {
        "player": {
            "algo": "es",
            "others": ["heuristic", "typical", "typical", "generous", "hard_bargainer", "careless", "expert"],
            "vary": {"days": [10, 15, 20]},
        }
    },
}
