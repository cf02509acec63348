"""Tuned settings for `marketzoo train coffee2`."""

from coffee_env.control import training

TRAINING = training.TRAINING | {
    "gamma": 0.98,  # the upgrade, and stock bought before the shock, pay only weeks later
    "expert": training.experts("random", [3, 4, 5]),
}
