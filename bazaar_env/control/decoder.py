"""One trader's discrete actions, as calls, and the scaled figures that they are chosen from.

In view at once are the oldest sale and the oldest purchase that wait for the trader, its two unlisted units
with the best margins, and the two best bargains in its feed.
"""

from bazaar_env.codes import HELD
from bazaar_env.control.moves import is_free, list_unit, offer, threads_on, withdraw, worth_to
from bazaar_env.control.seller import SHELF_LIFE
from bazaar_env.control.thread_actions import (
    THREAD_ACTIONS,
    THREAD_FEATURES,
    oldest_waiting,
    thread_call,
    thread_features,
)
from bazaar_env.observe.summary import SUMMARY_NAMES, USUAL_COUNT, summarise
from bazaar_env.rules.clock import coming
from bazaar_env.rules.facts import band_for, price_of_band, purchases_of
from bazaar_env.state import Move, Trader, World
from market_core.compiled import Array, kernel
from market_core.jit.intrinsics import clear
from market_core.market import SUMMARY_LIMIT

IN_VIEW = 2
ASKS, BIDS = (90, 105, 120, 135), (80, 90, 100)
"""In percent of the going price, and of the asking price."""
TYPICAL_GAIN = 5000
SIDES = ("sale", "purchase")
ACTION_NAMES = (
    "end the turn",
    *(f"{side}: {action}" for side in SIDES for action in THREAD_ACTIONS),
    *(
        f"unit {k + 1}: list {how}"
        for k in range(IN_VIEW)
        for how in (*(f"at {ask}% of its going price" for ask in ASKS), "a band too high")
    ),
    *(f"bargain {k + 1}: offer {bid}% of its ask" for k in range(IN_VIEW) for bid in BIDS),
    "take down the oldest listing",
)
FEATURE_NAMES = (
    *SUMMARY_NAMES,
    *(f"{side}.{name}" for side in SIDES for name in THREAD_FEATURES),
    *(f"unit_{k + 1}.{name}" for k in range(IN_VIEW) for name in ("exists", "margin", "cost_share")),
    *(
        f"bargain_{k + 1}.{name}"
        for k in range(IN_VIEW)
        for name in ("exists", "gain", "stars", "already_buying")
    ),
    *("listings_up", "oldest_listing.age", "oldest_listing.unit_missing", "oldest_listing.has_buyers"),
)
_IN_A_THREAD, _OF_A_THREAD, _OF_A_UNIT, _OF_A_BARGAIN = (
    len(THREAD_ACTIONS),
    len(THREAD_FEATURES),
    len(ASKS) + 1,
    len(BIDS),
)
_LISTS = ACTION_NAMES.index("unit 1: list at 90% of its going price")
_OFFERS, _TAKE_DOWN = ACTION_NAMES.index("bargain 1: offer 80% of its ask"), len(ACTION_NAMES) - 1
_THREADS, _UNITS, _BARGAINS, _OLDEST = map(
    FEATURE_NAMES.index, ("sale.exists", "unit_1.exists", "bargain_1.exists", "listings_up")
)


@kernel
def observe(world: World, me: int, features: Array[float], mask: Array[int]) -> None:
    clock, trader = world.clock[0], world.traders[me]
    for place in range(len(features)):
        features[place] = 0
    for action in range(len(mask)):
        mask[action] = action == 0
    summarise(world, me, features)
    funds, units, bargains = (
        purchases_of(world, trader)[1],
        _best_units(world, trader),
        _best_bargains(world, trader),
    )
    for k in range(IN_VIEW):
        thread, unit, listing = (
            oldest_waiting(world, trader, k == 1),
            world.units[units[k]],
            world.listings[bargains[k]],
        )
        if thread.id:
            thread_features(world, trader, thread, features, _THREADS + k * _OF_A_THREAD)
            for action in range(_IN_A_THREAD):
                ask = world.listings[thread.listing].price
                mask[1 + k * _IN_A_THREAD + action] = thread_call(
                    clock, me, thread, ask, funds, action, clock.trial
                )
        if unit.id:
            band, at = band_for(unit.quality), _UNITS + 3 * k
            price = price_of_band(unit.goods.reference, band)
            features[at], features[at + 1] = 1, (price - unit.cost) / TYPICAL_GAIN
            features[at + 2] = unit.cost / max(price, 1)
            for action in range(_OF_A_UNIT):
                mask[_LISTS + k * _OF_A_UNIT + action] = action < len(ASKS) or band > 0
        if listing.id:
            at = _BARGAINS + 4 * k
            features[at], features[at + 1] = 1, (worth_to(trader, listing) - listing.price) / TYPICAL_GAIN
            features[at + 2] = listing.stars - 4 if listing.stars else 0
            features[at + 3] = coming(world, trader, listing.category) > 0
            for action in range(_OF_A_BARGAIN):
                mask[_OFFERS + k * _OF_A_BARGAIN + action] = 1
    oldest = world.listings[trader.listings]
    if oldest.id:
        mask[_TAKE_DOWN], features[_OLDEST] = 1, trader.listed / USUAL_COUNT
        features[_OLDEST + 1] = (clock.tick - oldest.posted) / SHELF_LIFE
        features[_OLDEST + 2] = world.units[oldest.unit].state != HELD
        features[_OLDEST + 3] = threads_on(world, trader, oldest.id)[1] > 0
    for place in range(len(features)):
        features[place] = min(max(features[place], -SUMMARY_LIMIT), SUMMARY_LIMIT)
    clear(clock.trial)


@kernel
def decode(world: World, me: int, action: int, move: Move) -> None:
    trader = world.traders[me]
    clear(move)
    if action == _TAKE_DOWN:
        withdraw(move, world.listings[trader.listings])
    elif action >= _OFFERS:
        k, bid = divmod(action - _OFFERS, _OF_A_BARGAIN)
        listing = world.listings[_best_bargains(world, trader)[k]]
        offer(move, listing, listing.price * BIDS[bid] / 100)
    elif action >= _LISTS:
        k, how = divmod(action - _LISTS, _OF_A_UNIT)
        unit = world.units[_best_units(world, trader)[k]]
        band, ask = band_for(unit.quality) - (how == len(ASKS)), ASKS[how] if how < len(ASKS) else 100
        list_unit(move, unit, band, price_of_band(unit.goods.reference, band) * ask / 100)
    elif action:
        k, how = divmod(action - 1, _IN_A_THREAD)
        thread = oldest_waiting(world, trader, k == 1)
        thread_call(
            world.clock[0], me, thread, world.listings[thread.listing].price, trader.wallet, how, move
        )


Podium = tuple[int, int, int, int]
"""The best two ids, and their gains."""


@kernel
def _placed(best: Podium, number: int, gain: int) -> Podium:
    if not best[0] or gain > best[2]:
        return number, best[0], gain, best[2]
    return (best[0], number, best[2], gain) if not best[1] or gain > best[3] else best


@kernel
def _best_units(world: World, trader: Trader) -> Podium:
    best, has_room = (0, 0, 0, 0), trader.listed < world.clock[0].terms.most_listings
    unit = world.units[trader.units if has_room else 0]
    while unit.id:
        if is_free(world, trader, unit):
            best = _placed(
                best, unit.id, price_of_band(unit.goods.reference, band_for(unit.quality)) - unit.cost
            )
        unit = world.units[unit.next]
    return best


@kernel
def _best_bargains(world: World, trader: Trader) -> Podium:
    best, (going, funds) = (0, 0, 0, 0), purchases_of(world, trader)
    for place in range(trader.fed if going < world.clock[0].terms.most_threads else 0):
        listing = world.listings[trader.feed[place]]
        worth = worth_to(trader, listing)
        if worth and listing.up and listing.price <= funds and not threads_on(world, trader, listing.id)[0]:
            best = _placed(best, listing.id, worth - listing.price)
    return best
