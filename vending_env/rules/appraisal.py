"""How good today's shelves and prices are, judged by the true demand. It feeds scores, never players."""

from typing import NamedTuple

from market_core.compiled import Array, kernel
from vending_env.hidden import Demand, DemandScratch
from vending_env.rules.demand import attempts_per_weight, price_effect, price_level, weigh_day, weigh_site
from vending_env.state import Shop, Shops, shop_of

MOST_ROUNDS = 16
DAMPING = 0.25


class IdealShelves(NamedTuple):
    markups: Array[float]  # the multiples of the reference among which best prices are sought
    price_effects: Array[Array[float]]  # [machine, markup]
    reference_margins: Array[float]  # [machine]: the reference shelf's gross profit on a unit


@kernel
def appraise(
    shops: Shops, me: int, demand: Demand, ideal_shelves: IdealShelves, scratch: DemandScratch
) -> tuple[int, float, float]:
    """The number of machines with something that can sell, and their summed assortment and pricing regret."""
    judged, assortment, regret = 0, 0.0, 0.0
    shop, shelf, appeals = shop_of(shops, me), scratch.shelves[me], scratch.appeals[me]
    weigh_day(shop, demand, scratch.effects)
    for at in range(len(shop.machines)):
        machine, location = shop.machines[at], demand.locations[at]
        if machine.units == 0:
            continue
        total = weigh_site(shops, demand, at, scratch)
        if shelf.weight == 0:
            continue
        gross = plain_total = plain_gross = 0.0
        for place in range(machine.slots):
            slot = shop.slots[at][place]
            product = shop.products[slot.product]
            gross += scratch.weights[me][place] * (slot.price - product.cost)
            plain_total += appeals[place]
            plain_gross += appeals[place] * (product.reference - product.cost)
        profit = gross * attempts_per_weight(location, total, shelf.level)
        judged += 1
        assortment += plain_gross / plain_total / ideal_shelves.reference_margins[at]
        regret += max(
            0.0, _best_profit(shop, demand, ideal_shelves, at, appeals, total - shelf.weight) - profit
        )
    return judged, assortment, regret


@kernel
def _best_profit(
    shop: Shop, demand: Demand, ideal_shelves: IdealShelves, at: int, weights: Array[float], rivals: float
) -> float:
    """The expected gross profit of a shelf at its best prices, given its `weights` at reference prices.

    `rivals` is the weight of the shelves beside it.
    Each round prices every product alone, net of the sales that it takes from the others and the traffic that
    its price drives away. Without traffic elasticity this is Dinkelbach's method, and finds the optimum.
    A product's part in the price level leans, round by round, to whichever of the two means sets that level.
    """
    machine, location, openings = shop.machines[at], demand.locations[at], demand.opening_markups[at]
    markups, effects = ideal_shelves.markups, ideal_shelves.price_effects[at]
    best = displaced = driven_away = appeals = 0.0
    for place in range(machine.slots):
        appeals += weights[place] * price_effect(openings[shop.slots[at][place].product], location.elasticity)
    lean = 1.0
    for _ in range(MOST_ROUNDS):
        total, gross, by_units, by_appeal = rivals, 0.0, 0.0, 0.0
        for place in range(machine.slots):
            slot = shop.slots[at][place]
            product, opening = shop.products[slot.product], openings[slot.product]
            share = weights[place] * price_effect(opening, location.elasticity) / appeals
            part = ((1 - lean) * slot.units + lean * machine.units * share) / opening
            chosen, highest = 0, -1e300
            for option in range(len(markups)):
                margin = markups[option] * product.reference - product.cost - displaced
                gain = weights[place] * effects[option] * margin - driven_away * part * markups[option]
                if gain > highest:
                    chosen, highest = option, gain
            total += weights[place] * effects[chosen]
            gross += weights[place] * effects[chosen] * (markups[chosen] * product.reference - product.cost)
            by_units += markups[chosen] / opening * slot.units / machine.units
            by_appeal += markups[chosen] / opening * share
        level = price_level(by_units, by_appeal)
        profit = gross * attempts_per_weight(location, total, level)
        if profit == best and location.traffic_elasticity == 0:
            break
        best = max(best, profit)
        displaced = gross / (location.saturation + total)
        driven_away += DAMPING * (location.traffic_elasticity * gross / (level * machine.units) - driven_away)
        lean += DAMPING * ((level > by_units) - lean)
    return best
