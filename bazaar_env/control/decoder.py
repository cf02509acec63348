"""One trader's discrete actions, as calls, and the scaled figures that they are chosen from.

In view at once are the oldest sale and the oldest purchase that wait for the trader, its two unlisted units
with the best margins, and the three best bargains in its feed, those for wants that are still open first.
"""

from bazaar_env.codes import HELD
from bazaar_env.control import moves
from bazaar_env.control.buyer import unmet
from bazaar_env.control.seller import SHELF_LIFE
from bazaar_env.control.thread_actions import (
    THREAD_ACTIONS,
    THREAD_FEATURES,
    is_allowed,
    oldest_waiting,
    thread_call,
    thread_features,
)
from bazaar_env.observe.summary import SUMMARY_NAMES, USUAL_COUNT, summarise
from bazaar_env.rules.clock import coming
from bazaar_env.rules.facts import band_for, price_of_band, purchases_of, thread_on
from bazaar_env.state import Move, Trader, World
from market_core.compiled import Array, kernel
from market_core.jit.intrinsics import clear
from market_core.market import SUMMARY_LIMIT

UNITS, BARGAINS = 2, 3
ASKS, BIDS = (90, 100, 105, 110, 120, 135), (80, 85, 90, 95, 100)
"""In percent of the going price, and of the asking price."""
TYPICAL_GAIN = 5000
_LISTINGS = (*(f"at {ask}% of its going price" for ask in ASKS), "a band too high")
ACTION_NAMES = (
    "end the turn",
    *(f"{side}: {action}" for side, actions in THREAD_ACTIONS.items() for action in actions),
    *(f"unit {k + 1}: list {how}" for k in range(UNITS) for how in _LISTINGS),
    *(f"bargain {k + 1}: offer {bid}% of its ask" for k in range(BARGAINS) for bid in BIDS),
    "take down the oldest listing",
)
_OF_A_UNIT = ("exists", "margin", "cost_share")
_OF_A_BARGAIN = ("exists", "gain", "stars", "already_buying", "still_wanted", "gain_share", "reported")
FEATURE_NAMES = (
    *SUMMARY_NAMES,
    *(f"{side}.{name}" for side in THREAD_ACTIONS for name in THREAD_FEATURES),
    *(f"unit_{k + 1}.{name}" for k in range(UNITS) for name in _OF_A_UNIT),
    *(f"bargain_{k + 1}.{name}" for k in range(BARGAINS) for name in _OF_A_BARGAIN),
    *("listings_up", "oldest_listing.age", "oldest_listing.unit_missing", "oldest_listing.has_buyers"),
)
SALE, PURCHASE = 1, 1 + len(THREAD_ACTIONS["sale"])
_LIST, _TAKE_DOWN = PURCHASE + len(THREAD_ACTIONS["purchase"]), len(ACTION_NAMES) - 1
_OFFER = _LIST + UNITS * len(_LISTINGS)
"""Where each group of actions begins."""
_THREAD, _UNIT, _BARGAIN, _OLDEST = map(
    FEATURE_NAMES.index, ("sale.exists", "unit_1.exists", "bargain_1.exists", "listings_up")
)
_THREAD_WIDTH = len(THREAD_FEATURES)


@kernel
def observe(world: World, me: int, features: Array[float], mask: Array[int]) -> None:
    clock, trader = world.clock[0], world.traders[me]
    for place in range(len(features)):
        features[place] = 0
    for action in range(len(mask)):
        mask[action] = action == 0
    summarise(world, me, features)
    for is_buying, first, stop in ((False, SALE, PURCHASE), (True, PURCHASE, _LIST)):
        thread = oldest_waiting(world, trader, is_buying)
        if thread.id:
            thread_features(world, trader, thread, features, _THREAD + is_buying * _THREAD_WIDTH)
            funds = purchases_of(world, trader)[1] if is_buying and thread.offer else 0
            for action in range(first, stop if trader.is_awake else first):
                mask[action] = is_allowed(world, trader, thread, funds, action - first)
    _observe_units(world, trader, features, mask)
    _observe_bargains(world, trader, features, mask)
    oldest = world.listings[trader.listings]
    if oldest.id:
        mask[_TAKE_DOWN], features[_OLDEST] = 1, trader.listed / USUAL_COUNT
        features[_OLDEST + 1] = (clock.tick - oldest.posted) / SHELF_LIFE
        features[_OLDEST + 2] = world.units[oldest.unit].state != HELD
        features[_OLDEST + 3] = moves.has_buyers(world, trader, oldest)
    for place in range(len(features)):
        features[place] = min(max(features[place], -SUMMARY_LIMIT), SUMMARY_LIMIT)
    clear(clock.trial)


@kernel
def _observe_units(world: World, trader: Trader, features: Array[float], mask: Array[int]) -> None:
    best = _best_units(world, trader)
    for k in range(UNITS):
        unit, at = world.units[best[k] % _IDS], _UNIT + k * len(_OF_A_UNIT)
        if unit.id:
            band = band_for(unit.quality)
            price = price_of_band(unit.goods.reference, band)
            features[at], features[at + 1] = 1, (price - unit.cost) / TYPICAL_GAIN
            features[at + 2] = unit.cost / max(price, 1)
            for how in range(len(_LISTINGS)):
                mask[_LIST + k * len(_LISTINGS) + how] = how < len(ASKS) or band > 0


@kernel
def _observe_bargains(world: World, trader: Trader, features: Array[float], mask: Array[int]) -> None:
    best = _best_bargains(world, trader)
    for k in range(BARGAINS):
        listing, at = world.listings[best[k] % _IDS], _BARGAIN + k * len(_OF_A_BARGAIN)
        if listing.id:
            gain = moves.worth_to(trader, listing) - listing.price
            features[at], features[at + 1] = 1, gain / TYPICAL_GAIN
            features[at + 2] = moves.scaled_stars(listing)
            features[at + 3] = coming(world, trader, listing.category) > 0
            features[at + 4] = best[k] > _rank(0, 0) - _SPARE // 2
            features[at + 5] = 2 * gain / listing.price
            features[at + 6] = moves.has_reported(trader, listing.seller)
            for bid in range(len(BIDS)):
                mask[_OFFER + k * len(BIDS) + bid] = 1


@kernel
def decode(world: World, me: int, action: int, move: Move) -> None:
    trader = world.traders[me]
    clear(move)
    if action == _TAKE_DOWN:
        moves.withdraw(move, world.listings[trader.listings])
    elif action >= _OFFER:
        k, bid = divmod(action - _OFFER, len(BIDS))
        listing = world.listings[_best_bargains(world, trader)[k] % _IDS]
        moves.offer(move, listing, listing.price * BIDS[bid] / 100)
    elif action >= _LIST:
        k, how = divmod(action - _LIST, len(_LISTINGS))
        unit = world.units[_best_units(world, trader)[k] % _IDS]
        band, ask = band_for(unit.quality) - (how == len(ASKS)), ASKS[how] if how < len(ASKS) else 100
        moves.list_unit(move, unit, band, price_of_band(unit.goods.reference, band) * ask / 100)
    elif action:
        thread = oldest_waiting(world, trader, action >= PURCHASE)
        thread_call(world, trader, thread, action - (PURCHASE if action >= PURCHASE else SALE), move)


Podium = tuple[int, int, int]
"""The best three, or 0. Each is a gain that has been made positive, times `_IDS`, plus an id."""
_IDS = 2**31
_SPARE = _IDS**2 // 2
"""It puts a listing behind all those for a want that is still open."""


@kernel
def _rank(number: int, gain: int) -> int:
    return (gain + _IDS) * _IDS + number


@kernel
def _placed(best: Podium, rank: int) -> Podium:
    return max(best[0], rank), max(best[1], min(best[0], rank)), max(best[2], min(best[1], rank))


@kernel
def _best_units(world: World, trader: Trader) -> Podium:
    best, has_room = (0, 0, 0), trader.listed < world.clock[0].terms.most_listings
    unit = world.units[trader.units if has_room else 0]
    while unit.id:
        if unit.state == HELD:
            rank = _rank(unit.id, price_of_band(unit.goods.reference, band_for(unit.quality)) - unit.cost)
            if rank > best[UNITS - 1] and moves.is_free(world, trader, unit):
                best = _placed(best, rank)
        unit = world.units[unit.next]
    return best


@kernel
def _best_bargains(world: World, trader: Trader) -> Podium:
    best, (going, funds) = (0, 0, 0), purchases_of(world, trader)
    category, is_spare = -1, False
    for place in range(trader.fed if going < world.clock[0].terms.most_threads else 0):
        listing = world.listings[trader.feed[place]]
        worth = moves.worth_to(trader, listing)
        if worth and listing.up and listing.price <= funds:
            if listing.category != category:  # a feed comes shelf by shelf
                category, is_spare = listing.category, unmet(world, trader, listing.category) <= 0
            rank = _rank(listing.id, worth - listing.price) - is_spare * _SPARE
            if rank > best[BARGAINS - 1] and not thread_on(world, listing.id, trader.number):
                best = _placed(best, rank)
    return best
