"""What is measured in each market, and the targets at its default settings."""

from collections.abc import Sequence
from functools import partial

from market_core import MarketSpec
from marketzoo.bench.measures import (
    Findings,
    aec,
    copy,
    discrete,
    episode,
    everyone,
    growth,
    parallel,
    plans,
    start,
)

Measure = partial[Findings]

FIRMS = ("farmers", "roasters", "retailers")

TABLE: dict[str, Sequence[Measure]] = {
    "coffee": (
        partial(plans, sizes=(1, 8, 1024)),
        partial(discrete, sizes=(1, 8, 1024)),
        partial(everyone, sizes=(1, 8, 1024), times_coin_game=2),
        partial(parallel),
        partial(aec, at_least=1, with_players=1.5),
        partial(copy, worlds=1024),
        partial(growth, crowd=FIRMS, kilobytes=300),
        partial(start),
    ),
    "coffee2": (
        partial(plans, sizes=(1, 8, 1024)),
        partial(discrete, sizes=(1, 8, 1024)),
        partial(parallel),
        partial(aec, at_least=0.5, with_players=0.75),
        partial(copy, worlds=1024),
        partial(growth, crowd=FIRMS, kilobytes=600),
        partial(start),
    ),
    "vending": (
        partial(plans, sizes=(1, 8, 256)),
        partial(discrete, sizes=(1, 8, 256)),
        partial(parallel),
        partial(copy, worlds=256),
        partial(growth, crowd=["machines"], kilobytes=2000),
        partial(start),
    ),
    "bazaar": (
        partial(plans, sizes=(1, 8, 64), at_least=0.08, traders=30),
        partial(everyone, sizes=(1, 8, 64), at_least=2, traders=30),
        partial(parallel, traders=30),
        partial(episode, cartpole_steps=250_000),
        partial(growth, crowd=["traders"], worlds=4),
        partial(start),
    ),
    "swap": (
        partial(plans, sizes=(1, 8, 256), at_least=3, people=12),
        partial(discrete, sizes=(1, 8, 1024), at_least=5, people=12),
        partial(discrete, sizes=(1024,), people=57),
        partial(parallel, people=12),
        partial(episode, cartpole_steps=100_000, people=115),
        partial(copy, worlds=1024, people=12),
        partial(growth, crowd=["people"], length="laps", people=12),
        partial(start),
    ),
}


def measures_of(spec: MarketSpec) -> Sequence[Measure]:
    """A user's own market has no targets, and is measured in each kind of action that it offers."""
    if spec.name in TABLE:
        return TABLE[spec.name]
    market = spec.build(**spec.quick)
    offered = (plans, market.plan_names), (discrete, market.action_names)
    vector = [partial(measure, sizes=(1, 8, 256)) for measure, names in offered if names]
    return [*vector, partial(aec), partial(episode, cartpole_steps=100_000, at_most=None)]
