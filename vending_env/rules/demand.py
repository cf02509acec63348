"""AutoVend's demand model. The letters are those of the manual's formula."""

import math

from market_core.compiled import Array, kernel
from vending_env.hidden import Demand, DemandScratch, Location
from vending_env.state import HOLIDAY, WEEKEND, Shop, Shops, shop_of

DEGREES_PER_WARMTH = 10.0
NEAR, TERMS = 0.004, 4
"""For prices within this share of each other, so many terms of a series are right to about ten digits."""


@kernel
def weigh_day(shop: Shop, demand: Demand, effects: Array[float]) -> None:
    """Each category's part of E today."""
    books = shop.books[0]
    warmer = (books.temperature - demand.law[0].mean_temperature) / DEGREES_PER_WARMTH
    for category in range(len(effects)):
        sensitivity = demand.sensitivities[category]
        effects[category] = (
            sensitivity.warmth**warmer
            * (sensitivity.rain if books.raining else 1.0)
            * (sensitivity.holiday if shop.calendar[books.day] == HOLIDAY else 1.0)
        )


@kernel
def weigh_site(shops: Shops, demand: Demand, at: int, scratch: DemandScratch) -> float:
    """Weigh each operator's shelf, and return W, the sum over them all."""
    total = 0.0
    for me in range(len(shops.books)):
        if shops.machines[me][at].units:
            _weigh_shelf(shop_of(shops, me), demand, at, scratch)
            total += scratch.shelves[me].weight
    return total


@kernel
def _weigh_shelf(shop: Shop, demand: Demand, at: int, scratch: DemandScratch) -> None:
    books, law, machine, location = shop.books[0], demand.law[0], shop.machines[at], demand.locations[at]
    shelf, weights = scratch.shelves[books.me], scratch.weights[books.me]
    common = (machine.units / machine.capacity) ** law.fill_exponent
    common *= location.rain if books.raining else 1.0
    common *= location.weekend if shop.calendar[books.day] == WEEKEND else 1.0
    common *= location.holiday if shop.calendar[books.day] == HOLIDAY else 1.0
    total = markups = rises = appeals = appealing_rises = anchor = at_anchor = 0.0
    for place in range(machine.slots):
        slot = shop.slots[at][place]
        markup = slot.price / shop.products[slot.product].reference
        appeal = demand.appeal[at][slot.product] * common * min(1.0, slot.units / law.full_facing)
        effect = scratch.effects[demand.category_of[slot.product]]
        if abs(markup - anchor) > NEAR * anchor:  # a machine's markups mostly differ only by rounding
            anchor, at_anchor = markup, price_effect(markup, location.elasticity)
        of_price = at_anchor * _effect_of_a_small_rise(markup / anchor - 1, location.elasticity)
        scratch.appeals[books.me][place], weights[place] = appeal * effect, appeal * of_price * effect
        total += weights[place]
        markups += markup * slot.units
        if location.traffic_elasticity:
            opening = demand.opening_markups[at][slot.product]
            wanted = appeal * effect * price_effect(opening, location.elasticity)
            rises += markup / opening * slot.units
            appeals += wanted
            appealing_rises += markup / opening * wanted
    shelf.weight, shelf.markup = total, markups / machine.units
    shelf.level = price_level(rises / machine.units, appealing_rises / appeals) if appeals else 1.0


@kernel
def price_level(by_units: float, by_appeal: float) -> float:
    """The higher mean of price over opening price, since unwanted goods draw nobody, however cheap."""
    return max(by_units, by_appeal)


@kernel
def price_effect(markup: float, elasticity: float) -> float:
    return 1.0 if markup == 1 else math.exp(-elasticity * math.log(markup))


@kernel
def _effect_of_a_small_rise(rise: float, elasticity: float) -> float:
    """`price_effect(1 + rise, elasticity)` by the binomial series, which is far quicker than a power."""
    effect = 1.0
    for term in range(TERMS, 0, -1):
        effect = 1 - effect * rise * ((elasticity + term - 1) * (1 / term))
    return effect


@kernel
def attempts_per_weight(location: Location, total_weight: float, level: float) -> float:
    """Times a product's w, its expected attempts; times W, the site's."""
    if total_weight == 0:
        return 0.0
    traffic = price_effect(level, location.traffic_elasticity)
    return location.saturation / (location.saturation + total_weight) * traffic
