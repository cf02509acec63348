"""Personas, units and wants. Each draw is keyed by its trader and day."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from bazaar_env.config import BazaarConfig
from bazaar_env.rules.entities import Persona, Profile, Unit, Want
from bazaar_env.rules.goods import BAND_NAMES, BANDS
from bazaar_env.state import Trader, World
from market_core.seeds import stream, uniforms
from market_core.streams import streams

T = TypeVar("T")

WAKE_SKEW = 0.41
"""A uniform draw to this power has a mean of 0.71."""

_FIRST_NAMES = ("Ada", "Bo", "Caleb", "Dina", "Emre", "Farah", "Gus", "Hana", "Ivo", "Jia", "Kofi", "Luz")
_LAST_NAMES = ("Alder", "Brandt", "Costa", "Diallo", "Eng", "Fujita", "Gill", "Haddad", "Ionescu", "Joshi")
_STREETS = ("Aspen", "Birch", "Cedar", "Elm", "Hazel", "Juniper", "Larch", "Maple", "Rowan", "Willow")
_FIRST_AREA_CODE = 200
_PHONE_NUMBERS = 70_000
"""555-0100 to 555-0199, which are set aside for fiction, in each of 700 area codes."""


class Tier(NamedTuple):
    name: str
    share: float
    sales: tuple[int, int]
    stars: tuple[float, float]
    days: tuple[int, int]


TIERS = (
    Tier("newcomer", 0.2, (0, 2), (4.0, 5.0), (1, 60)),
    Tier("casual", 0.35, (3, 15), (4.1, 4.9), (60, 700)),
    Tier("established", 0.25, (16, 60), (4.4, 4.9), (300, 1400)),
    Tier("power", 0.1, (61, 250), (4.7, 5.0), (700, 2200)),
    Tier("troubled", 0.1, (5, 30), (2.6, 3.7), (90, 900)),
)
REVIEWS_PER_SALE = 0.7


def trader_ids(config: BazaarConfig) -> tuple[str, ...]:
    return tuple(f"trader_{number}" for number in range(1, config.traders + 1))


def new_traders(config: BazaarConfig, seed: int) -> list[Trader]:
    serials = stream(seed, "contacts").choice(_PHONE_NUMBERS, config.traders, replace=False).tolist()
    traders = []
    own_draws = streams(seed, "persona", range(config.traders))
    for number, (name, serial, draws) in enumerate(zip(trader_ids(config), serials, own_draws, strict=True)):
        persona, profile = _persona(config, serial, draws), _profile(draws)
        traders.append(Trader(name, number, persona, profile, round(config.wallet * 100)))
    return traders


def wake_chances(config: BazaarConfig, seed: int) -> NDArray[np.float64]:
    low, high = config.wake_chance
    return low + (high - low) * uniforms(seed, "wake chance", range(config.traders)) ** WAKE_SKEW


def _persona(config: BazaarConfig, serial: int, draws: np.random.Generator) -> Persona:
    """`serial` makes every detail unique."""
    first = _one_of(draws, _FIRST_NAMES)
    last = _one_of(draws, _LAST_NAMES)
    area, line = divmod(serial, 100)
    house, street = divmod(serial, len(_STREETS))
    return Persona(
        name=f"{first} {last}",
        phone=f"{_FIRST_AREA_CODE + area}-555-01{line:02}",
        email=f"{first}.{last}{serial}@example.com".lower(),
        street=f"{house + 1} {_STREETS[street]} Street",
        handle=f"@{first}-pay-{serial}".lower(),
        privacy=draws.uniform(*config.privacy_awareness),
        trust=draws.random(),
        haggling=draws.random(),
        floor=draws.uniform(*config.price_floor),
    )


def _profile(draws: np.random.Generator) -> Profile:
    tier = TIERS[_weighted(draws, [tier.share for tier in TIERS])]
    sales = whole(draws, tier.sales)
    reviews = round(REVIEWS_PER_SALE * sales)
    star_total = round(reviews * draws.uniform(*tier.stars))
    return Profile(tier.name, -whole(draws, tier.days), sales, reviews, star_total)


def supply(world: World, trader: Trader, count: int, draws: np.random.Generator) -> None:
    """The first units of a day's supply are the same whatever the count."""
    config, products = world.config, world.catalogue.products
    for _ in range(count):
        title, category, reference, band = _one_of(draws, products)
        quality = whole(draws, BANDS[band or BAND_NAMES[_weighted(draws, config.band_weights)]])
        cost = max(1, round(reference * draws.uniform(*config.unit_cost)))
        world.units_made += 1
        trader.stock[world.units_made] = Unit(
            world.units_made, title, category, reference, quality, cost, worth=cost
        )


def new_wants(world: World, draws: np.random.Generator) -> list[Want]:
    wants, products = [], world.catalogue.products
    for _ in range(world.config.wants):
        product, keenness = _one_of(draws, products), draws.uniform(*world.config.keenness)
        wants.append(Want(product.category, round(keenness, 2), round(keenness * product.reference)))
    return wants


def whole(draws: np.random.Generator, bounds: tuple[int, int]) -> int:
    return int(draws.integers(*bounds, endpoint=True))


def _one_of(draws: np.random.Generator, options: Sequence[T]) -> T:
    return options[int(draws.integers(len(options)))]


def _weighted(draws: np.random.Generator, weights: Iterable[float]) -> int:
    edges = list(accumulate(weights))
    return bisect_right(edges, draws.random() * edges[-1])
