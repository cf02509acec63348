"""Tuned settings for `marketzoo train bazaar`."""

TRAINING = {
    "steps": 60_000,
    "num_envs": 40,
    "n_steps": 30,
    "batch_size": 200,
    "n_epochs": 6,
    "learning_rate": 1e-3,
    "gamma": 0.9,
    "gae_lambda": 0.9,
    "ent_coef": 0.0,
    "net_arch": [32],
    "log_std_init": -1.0,
}
