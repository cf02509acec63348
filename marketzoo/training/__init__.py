"""`marketzoo train`. Only `ppo` imports torch."""
