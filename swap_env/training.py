"""PPO settings for one seat among heuristics."""

TRAINING = {
    "steps": 36_000,
    "num_envs": 32,
    "n_steps": 96,
    "batch_size": 512,
    "n_epochs": 6,
    "learning_rate": 1e-3,
    "gamma": 1.0,
    "gae_lambda": 0.9,
    "ent_coef": 0.0,
    "net_arch": [32, 32],
    "log_std_init": -0.7,
}
