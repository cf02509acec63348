"""Tuned settings for `marketzoo train coffee2`."""

from coffee_env.control import training
from market_core import Json


def _first_plan(grade: str, premium: float) -> Json:
    """For a roaster in a crowd. Coffee is scarcer here, so it bids high, and it clears what is piling up."""
    ask = {"rival_price": 1.04, "own_price": -0.09, "for_sale": -0.03, "expiring": -0.2}
    return {
        f"{grade}.ask": {"bias": premium, **{f"{grade}.{name}": weight for name, weight in ask.items()}},
        f"{grade}.bid": {"bias": 0.7},
        f"{grade}.stock": {"bias": 0.4, "days_left": 0.3},
    }


_EXPERTS = training.experts("random", [3, 4, 5])
_IN_A_CROWD = _EXPERTS["roaster_in_a_crowd"]
_IN_A_CROWD["vary"]["growing_allowance"] = [[30, 10], [40, 13], [50, 17]]
_IN_A_CROWD["first_plan"] = _first_plan("commodity", 0.03) | _first_plan("specialty", 0.01)

TRAINING = training.TRAINING | {
    "steps": 10_000_000,
    "gamma": 0.98,  # the upgrade, and stock bought before the shock, pay only weeks later
    "expert": _EXPERTS,
}
