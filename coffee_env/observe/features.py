"""The scaled figures that a discrete action is chosen from: the summary, and what is open in this slot."""

from typing import Annotated, NamedTuple

from coffee_env.observe.conversions import names_in
from coffee_env.observe.summary import (
    HORIZON,
    Summary,
    clipped,
    input_of,
    level_if_any,
    store,
    summarise,
    usual_purchase,
    usual_sale,
    within,
)
from coffee_env.rules.messages import quote_of, stands
from coffee_env.rules.production import allowance_left
from coffee_env.rules.stock import green, output_of, shippable
from coffee_env.rules.trade import bidders, can_fill
from coffee_env.state import (
    BUY,
    COMMODITY,
    FARMER,
    GRADES,
    RETAILER,
    ROASTER,
    SELL,
    SPECIALTY,
    Firm,
    Firms,
    World,
)
from market_core.compiled import Array, Float32, dtype_of, kernel

PLACES = 64
NOBODY = 2**62
"""To pick a party without branches, its price and its place are joined in one number. This is above all."""


class Terms:
    """A price level and a quantity in stores. Both are 0 where there is nothing."""

    price: Float32
    kg: Float32


class GradeFeatures:
    green: Float32
    allowance: Float32
    """What may still be planted or roasted today."""
    listed: Float32
    bid_for: Float32
    """In the firm's own pending offers."""
    has_outdated_listing: Float32
    best_offer: Terms
    supplier_1: Terms
    supplier_2: Terms
    buyers_quote: Terms
    sellers_quote: Terms


class Features:
    summary: Summary
    slot: Float32
    is_farmer: Float32
    is_roaster: Float32
    is_retailer: Float32
    days_to_pay: Float32
    has_stale_offer: Float32
    grades: Annotated[Array[GradeFeatures], len(GRADES)]


FEATURES = dtype_of(Features)
FEATURE_NAMES = names_in(FEATURES)


class Parties(NamedTuple):
    """Whom a firm could deal with now, in one grade. Each is -1 where there is nobody."""

    buyer: int
    row: int
    """Of that buyer's offer, which is the dearest that the firm can fill."""
    suppliers: tuple[int, int]
    """The two with the cheapest newest listings of what the firm buys."""


@kernel
def best_offers(world: World, firms: Firms, me: int) -> tuple[tuple[int, int], tuple[int, int]]:
    """For each grade, the buyer or -1, and the row, of the dearest offer that the firm can fill."""
    firm, best, best_specialty = firms[me], 0, 0
    good, specialty = output_of(firm.role, COMMODITY), output_of(firm.role, SPECIALTY)
    kg, specialty_kg = shippable(world, firm, good), shippable(world, firm, specialty)
    for index in bidders(firm):
        for row in range(firms[index].offer_count):
            offer = firms[index].offers[row]
            key = (offer.price * PLACES**2 - index * PLACES - row) * (offer.seller == me)
            best = max(best, key * ((offer.good == good) & can_fill(offer, kg)))
            best_specialty = max(
                best_specialty, key * ((offer.good == specialty) & can_fill(offer, specialty_kg))
            )
    return _offer_at(best), _offer_at(best_specialty)


@kernel
def _offer_at(key: int) -> tuple[int, int]:
    return (-key // PLACES % PLACES if key else -1), -key % PLACES


@kernel
def suppliers(firms: Firms, me: int, grade: int) -> tuple[int, int]:
    first = second = NOBODY
    good = input_of(firms[me].role, grade)
    for index in range(len(firms) if firms[me].role != FARMER else 0):
        listing = firms[index].newest_listings[good]
        key = listing.price * PLACES + index if (listing.qty > 0) & (index != me) else NOBODY
        first, second = min(first, key), min(second, max(first, key))
    return (first % PLACES if first < NOBODY else -1), (second % PLACES if second < NOBODY else -1)


@kernel
def has_stale_offer(world: World, firm: Firm) -> bool:
    """Whether its oldest offer is from an earlier day, or for more than is still listed."""
    return (firm.offer_count > 0) & ((firm.offers[0].day < world.day) | firm.offers[0].exceeds_listing)


@kernel
def has_outdated_listing(firm: Firm, grade: int) -> bool:
    """Whether one of its two oldest listings is of this grade, and has a newer one."""
    good, found = output_of(firm.role, grade), False
    for row in range(2):
        listing = firm.listings[row]
        found |= (
            (row < firm.listing_count)
            & (listing.good == good)
            & (listing.id != firm.newest_listings[good].id)
        )
    return found


@kernel
def describe_firm(world: World, firms: Firms, me: int, seen: Features) -> None:
    firm = firms[me]
    summarise(world, firms, me, seen.summary)
    seen.slot = 2 * world.slot / world.terms.slots - 1
    seen.is_farmer, seen.is_roaster, seen.is_retailer = (
        firm.role == FARMER,
        firm.role == ROASTER,
        firm.role == RETAILER,
    )
    seen.days_to_pay = within((firm.next_due - world.day) / HORIZON, -1, 1)
    seen.has_stale_offer = has_stale_offer(world, firm)


@kernel
def describe_grade(
    world: World, firms: Firms, me: int, grade: int, parties: Parties, seen: GradeFeatures
) -> None:
    firm, role = firms[me], firms[me].role
    sold, bought, per_kg = output_of(role, grade), input_of(role, grade), 1 / store(world, role, grade)
    selling, buying = usual_sale(world, role, grade), usual_purchase(world, role, grade)
    seen.green = clipped(firm.holdings[green(grade)].kg * per_kg)
    seen.allowance = clipped(allowance_left(world, firm, grade) * per_kg) if role != RETAILER else 0.0
    seen.listed = clipped(firm.newest_listings[sold].qty * per_kg)
    seen.bid_for = clipped(firm.holdings[bought].bid_for * per_kg)
    seen.has_outdated_listing = has_outdated_listing(firm, grade)

    offer = firms[max(parties.buyer, 0)].offers[parties.row]
    _show(seen.best_offer, parties.buyer >= 0, offer.price, selling, offer.qty * per_kg)
    for rank in range(2):
        seller = parties.suppliers[rank]
        listing = firms[max(seller, 0)].newest_listings[bought]
        _show(
            seen.supplier_2 if rank else seen.supplier_1,
            seller >= 0,
            listing.price,
            buying,
            listing.qty * per_kg,
        )
    bid, ask = quote_of(firm, sold, BUY), quote_of(firm, bought, SELL)
    _show(seen.buyers_quote, stands(world, firms, bid), bid.price, selling, bid.qty * per_kg)
    _show(seen.sellers_quote, stands(world, firms, ask), ask.price, buying, ask.qty * per_kg)


@kernel
def _show(terms: Terms, exists: bool, price: int, usual: float, stores: float) -> None:
    terms.price, terms.kg = level_if_any(price * exists, usual), clipped(stores * exists)
