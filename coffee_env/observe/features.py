"""The scaled figures that a discrete action is chosen from: the summary, and what is open in this slot."""

from typing import Annotated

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
from coffee_env.rules.stock import green, output_of
from coffee_env.rules.trade import can_fill
from coffee_env.state import BUY, FARMER, GRADES, NEVER, RETAILER, ROASTER, SELL, Firms, World
from market_core.compiled import Array, Float32, dtype_of, kernel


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
    grades: Annotated[Array[GradeFeatures], len(GRADES)]


FEATURES = dtype_of(Features)
FEATURE_NAMES = names_in(FEATURES)


@kernel
def best_offer(world: World, firms: Firms, me: int, grade: int) -> tuple[int, int]:
    """The buyer, or -1, and the row of the dearest offer that the firm can fill."""
    buyer, place, highest, good = -1, 0, 0, output_of(firms[me].role, grade)
    for index in range(len(firms) if firms[me].offers_received else 0):
        for row in range(firms[index].offer_count):
            offer = firms[index].offers[row]
            if (
                offer.seller == me
                and offer.good == good
                and offer.price > highest
                and can_fill(world, firms[me], offer)
            ):
                buyer, place, highest = index, row, offer.price
    return buyer, place


@kernel
def supplier(firms: Firms, me: int, grade: int, rank: int) -> int:
    """The firm with the cheapest newest listing of what this one buys, or at rank 1 the next. -1 if none."""
    first = second = -1
    lowest = next_lowest = NEVER
    good = input_of(firms[me].role, grade)
    for index in range(len(firms) if firms[me].role != FARMER else 0):
        listing = firms[index].newest_listings[good]
        if listing.qty and index != me:
            if listing.price < lowest:
                first, lowest, second, next_lowest = index, listing.price, first, lowest
            elif listing.price < next_lowest:
                second, next_lowest = index, listing.price
    return second if rank else first


@kernel
def describe(world: World, firms: Firms, me: int, seen: Features) -> None:
    firm = firms[me]
    summarise(world, firms, me, seen.summary)
    seen.slot = 2 * world.slot / world.terms.slots - 1
    seen.is_farmer, seen.is_roaster, seen.is_retailer = (
        firm.role == FARMER,
        firm.role == ROASTER,
        firm.role == RETAILER,
    )
    seen.days_to_pay = within((firm.next_due - world.day) / HORIZON, -1, 1)
    for grade in range(2):
        _describe_grade(world, firms, me, grade, seen.grades[grade])


@kernel
def _describe_grade(world: World, firms: Firms, me: int, grade: int, seen: GradeFeatures) -> None:
    firm, role = firms[me], firms[me].role
    sold, bought, per_kg = output_of(role, grade), input_of(role, grade), 1 / store(world, role, grade)
    selling, buying = usual_sale(world, role, grade), usual_purchase(world, role, grade)
    seen.green = clipped(firm.holdings[green(grade)].kg * per_kg)
    seen.allowance = clipped(allowance_left(world, firm, grade) * per_kg) if role != RETAILER else 0.0
    seen.listed = clipped(firm.newest_listings[sold].qty * per_kg)
    pending = 0
    for row in range(firm.offer_count):
        pending += firm.offers[row].qty * (firm.offers[row].good == bought)
    seen.bid_for = clipped(pending * per_kg)

    buyer, row = best_offer(world, firms, me, grade)
    offer = firms[max(buyer, 0)].offers[row]
    _show(seen.best_offer, buyer >= 0, offer.price, selling, offer.qty * per_kg)
    for rank in range(2):
        seller = supplier(firms, me, grade, rank)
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
    terms.price, terms.kg = (level_if_any(price, usual), clipped(stores)) if exists else (0.0, 0.0)
