"""Tuned settings for `marketzoo train bazaar`."""

TRAINING = {
    # A sample costs a day of the whole market, so train in a small one with several learners in it.
    "settings": {"traders": 30, "days": 15},
    "seats": ["trader_?"],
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
}
