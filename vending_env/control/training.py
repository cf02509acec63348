"""Tuned settings for `marketzoo train vending`."""

TRAINING = {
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
}
