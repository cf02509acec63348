"""Tuned settings for `marketzoo train coffee`."""

TRAINING = {
    "steps": 1_500_000,
    "num_envs": 256,
    "n_steps": 45,
    "batch_size": 1920,
    "n_epochs": 10,
    "learning_rate": 1e-3,
    "gamma": 0.95,
    "gae_lambda": 0.9,
    "ent_coef": 0.0,
    "net_arch": [64, 64],
    "log_std_init": -2.0,
}
