"""Traders, units and wants. Each draw is keyed by its trader and day."""

import math
from typing import NamedTuple

import numpy as np

from bazaar_env.codes import Act, Kind
from bazaar_env.rules.facts import HIGHEST, LOWEST, band_for, going_price, log, stars_of
from bazaar_env.rules.goods import BAND_NAMES
from bazaar_env.rules.selling import new_listing, new_unit, put_up
from bazaar_env.state import Trader, World
from market_core.compiled import Array, kernel
from market_core.draws import uniform
from market_core.jit.intrinsics import clear

SECRET, PERSONA, SUPPLY, WANTS, WAKE, FEED, ORDER, INSPECTION, PHOTO = range(9)
"""The purposes of draws."""
DRAWS_EACH = 256
"""For one trader, purpose and day."""
WAKE_SKEW = 0.41
"""A uniform draw to this power has a mean of 0.71."""
USUAL_STARS = 4.5
LEAST_AWARENESS = 0.34
SALES_PER_REVIEW = 10 / 7
RESTOCK_BAND, RESTOCK_COST = BAND_NAMES.index("good"), 0.55


class Tier(NamedTuple):
    share: float
    reviews: tuple[int, int]
    stars: tuple[float, float]
    days: tuple[int, int]
    restock_chance: float


TIERS = {
    "power": Tier(0.45, (100, 250), (4.5, 5), (60, 180), 1),
    "established": Tier(0.2, (20, 99), (4, 5), (30, 120), 0.75),
    "casual": Tier(0.07, (5, 19), (4, 5), (14, 60), 0.35),
    "newcomer": Tier(0.22, (0, 4), (4, 5), (1, 7), 0.25),
    "troubled": Tier(0.06, (5, 30), (2.6, 3.9), (30, 120), 0.15),
}
_SHARES, _REVIEWS, _STARS, _DAYS, _RESTOCK_CHANCES = map(np.array, zip(*TIERS.values(), strict=True))


@kernel
def whole(lot: float, low: int, high: int) -> int:
    return low + int(lot * (high - low + 1))


@kernel
def _between(lot: float, bounds: Array[float]) -> float:
    return bounds[0] + lot * (bounds[1] - bounds[0])


@kernel
def _weighted(lot: float, weights: Array[float]) -> int:
    total = 0.0
    for place in range(len(weights)):
        total += weights[place]
    left, place = lot * total, 0
    while place + 1 < len(weights) and left >= weights[place]:
        left, place = left - weights[place], place + 1
    return place


@kernel
def redraw(world: World, seed: int) -> None:
    clock = world.clock[0]
    clock.seed = int(uniform(seed, SECRET, clock.secret_seed, 0) * 2.0**62)


@kernel
def open_world(world: World, seed: int) -> None:
    """Up to the moment before the first tick."""
    clock = world.clock[0]
    redraw(world, seed)
    clock.first_seed, clock.units, clock.listings, clock.threads, clock.events = clock.seed, 1, 1, 1, 1
    clear(world.units[0])
    clear(world.listings[0])
    clear(world.threads[0])
    for number in range(len(world.traders)):
        trader, key = world.traders[number], number * DRAWS_EACH
        trader.number, trader.news_tick, trader.wallet = number, -1, clock.terms.wallet
        _draw_persona(world, trader)
        bounds = clock.terms.starting_units
        supply(world, trader, whole(uniform(clock.seed, PERSONA, 1, key), bounds[0], bounds[1]), 0)
        add_wants(world, trader, 0)
        _list_some(world, trader, uniform(clock.seed, PERSONA, 2, key))
    clock.tick = -1


@kernel
def _draw_persona(world: World, trader: Trader) -> None:
    clock, record, key = world.clock[0], trader.record, trader.number * DRAWS_EACH
    seed, terms = clock.seed, clock.terms
    tier = _weighted(uniform(seed, PERSONA, 0, key), _SHARES)
    record.tier = tier
    record.reviews = whole(uniform(seed, PERSONA, 0, key + 1), _REVIEWS[tier, 0], _REVIEWS[tier, 1])
    record.star_total = round(record.reviews * _between(uniform(seed, PERSONA, 0, key + 2), _STARS[tier]))
    record.joined = -whole(uniform(seed, PERSONA, 0, key + 3), _DAYS[tier, 0], _DAYS[tier, 1])
    record.sales = round(SALES_PER_REVIEW * record.reviews)
    trader.sales_at_restock, trader.first_stars = record.sales, stars_of(record) or USUAL_STARS
    awareness = LEAST_AWARENESS + trader.first_stars / 10
    trader.privacy = min(max(awareness, terms.privacy_awareness[0]), terms.privacy_awareness[1])
    trader.trust, trader.haggling = uniform(seed, PERSONA, 0, key + 4), uniform(seed, PERSONA, 0, key + 5)
    trader.floor = _between(uniform(seed, PERSONA, 0, key + 6), terms.price_floor)
    trader.wake_chance = _between(uniform(seed, PERSONA, 0, key + 7) ** WAKE_SKEW, terms.wake_chance)
    trader.salt = int(uniform(seed, PERSONA, 0, key + 8) * 2**31)


@kernel
def _list_some(world: World, trader: Trader, lot: float) -> None:
    """A Poisson number of its units, honestly."""
    clock, unit = world.clock[0], world.units[trader.units]
    move, chance = clock.trial, math.exp(-clock.terms.starting_listings)
    clock.caller, clock.tool = trader.number, Act.create_listing
    while unit.id and lot >= chance and trader.listed < clock.terms.most_listings:
        move.unit, move.band, goods = unit.id, band_for(unit.quality), unit.goods
        move.product, move.category, move.guide = goods.product, goods.category, goods.guide
        move.price = max(going_price(goods.reference, unit.quality), unit.cost)
        listing = new_listing(world, trader, move)
        put_up(world, trader, listing)
        log(world, Kind.call, trader.number, listing.id)
        lot, chance = lot - chance, chance * clock.terms.starting_listings / trader.listed
        unit = world.units[unit.next]


@kernel
def restock(world: World, trader: Trader, day: int) -> None:
    first, books = world.clock[0].units, trader.books
    supply(
        world, trader, _weekly_units(world, trader, trader.record.sales - trader.sales_at_restock, day), day
    )
    for number in range(first + _weekly_units(world, trader, books.sound_sales, day), world.clock[0].units):
        world.units[number].is_unearned = True
    trader.sales_at_restock, books.sound_sales = trader.record.sales, 0


@kernel
def _weekly_units(world: World, trader: Trader, sales: int, day: int) -> int:
    clock = world.clock[0]
    lot = uniform(clock.seed, SUPPLY, day, (trader.number + 1) * DRAWS_EACH - 1)
    if not sales and lot >= _RESTOCK_CHANCES[trader.record.tier]:
        return 0
    return min(clock.terms.weekly_units[1], clock.terms.weekly_units[0] + sales // 2)


@kernel
def supply(world: World, trader: Trader, count: int, day: int) -> None:
    """After the first day, units are `good` ones of products that the trader has held."""
    seed, terms, newest = world.clock[0].seed, world.clock[0].terms, trader.units
    held, unit = 0, world.units[newest]
    while unit.id:
        held, unit = held + 1, world.units[unit.next]
    for place in range(count):
        key = trader.number * DRAWS_EACH + 4 * place
        lot, unit = uniform(seed, SUPPLY, day, key), world.units[newest]
        for _ in range(int(lot * held)):
            unit = world.units[unit.next]
        goods = unit.goods if held else world.shared[int(lot * len(world.shared))]
        band = RESTOCK_BAND if day else _weighted(uniform(seed, SUPPLY, day, key + 1), terms.band_weights)
        band = band if goods.band < 0 else goods.band
        quality = whole(uniform(seed, SUPPLY, day, key + 2), LOWEST[band], HIGHEST[band])
        share = RESTOCK_COST if day else _between(uniform(seed, SUPPLY, day, key + 3), terms.unit_cost)
        new_unit(world, trader, goods, quality, max(1, round(goods.reference * share)))


@kernel
def add_wants(world: World, trader: Trader, day: int) -> None:
    seed, terms = world.clock[0].seed, world.clock[0].terms
    for place in range(terms.wants - trader.wanted):
        key, want = trader.number * DRAWS_EACH + 2 * place, trader.wants[trader.wanted + place]
        goods = world.shared[int(uniform(seed, WANTS, day, key) * len(world.shared))]
        keenness = _between(uniform(seed, WANTS, day, key + 1), terms.keenness)
        want.category, want.keenness = goods.category, round(100 * keenness) / 100
        want.ceiling = round(keenness * goods.reference)
    trader.wanted = terms.wants
