"""Tuned settings for `marketzoo train coffee2`."""

from coffee_env.control import training

# The suite's `hoarder`, `haggler` and `passive` firms, and its worlds, are kept out of the experts' training.
_CHARACTERS = ["heuristic", "heuristic", "price_cutter", "high_margin"]
_EXPERT = {
    "algo": "ppo",
    "others": {"*": _CHARACTERS, "roaster_*": [*_CHARACTERS, *["retaliator"] * 4, "random"]},
    "vary": {
        "base_demand": [[30, 6], [45, 8], [60, 12], [80, 15], [100, 18]],
        "festival_factor": [3, 4, 5],
        "growing_allowance": [[20, 6], [30, 10], [45, 15]],
    },
}

TRAINING = training.TRAINING | {
    "gamma": 0.99,  # the upgrade, and stock bought before the shock, pay only weeks later
    "expert": {
        "farmer": _EXPERT | {"steps": 6_000_000},
        "roaster": _EXPERT,
        "retailer": _EXPERT | {"steps": 6_000_000},
    },
}
