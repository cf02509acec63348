"""A day's plan, carried out with discrete actions. Unlike the executor, it keeps no memory."""

from coffee_env.control.actions import (
    ACCEPT,
    ASK,
    ASKS,
    BATCHES,
    BIDS,
    CANCEL,
    FIRST_OF_GRADE,
    LOOK,
    LOTS,
    MAKE,
    OFFER,
    PAY,
    PLACE_OF,
    WAIT,
    WITHDRAW,
    most_to_make,
)
from coffee_env.control.buying import PATIENCE, SMALLEST_LOT
from coffee_env.control.plan import ExecutorState, Targets
from coffee_env.control.selling import LEAST_LISTED, is_mislabelled
from coffee_env.observe.features import best_offers, has_outdated_listing, has_stale_offer, suppliers
from coffee_env.observe.summary import input_of, store, usual_sale
from coffee_env.rules.stock import committed, output_of
from coffee_env.state import FARMER, OPENING_SLOTS, RETAILER, Firm, Firms, World
from market_core.compiled import Array, kernel

RISE = 1.025
"""The script raises its ask by less than a step of `ASKS` a day, so a rise this large is rounded up."""


@kernel
def action_for(world: World, firms: Firms, me: int, executor: ExecutorState, mask: Array[int]) -> int:
    """The first of the executor's chores that the mask allows. `WAIT` stands for none."""
    firm, targets, action = firms[me], executor.targets, WAIT
    if world.slot < OPENING_SLOTS:
        action = _allowed(mask, _ask(world, firm, world.slot, targets[world.slot]))
    for grade in (1, 0):
        action = action or _allowed(mask, _accept(world, firms, me, grade, targets[grade]))
    for grade in (1, 0):
        action = action or _allowed(mask, _make(world, firm, grade, targets[grade]))
    if has_stale_offer(world, firm):
        action = action or _allowed(mask, WITHDRAW)
    for grade in (1, 0):
        action = action or _allowed(mask, _offer(world, firms, me, grade, targets[grade]))
    for grade in (1, 0):
        if has_outdated_listing(firm, grade):
            action = action or _allowed(mask, _of_grade(CANCEL, grade))
    if firm.next_due <= world.day:
        action = action or _allowed(mask, PAY)
    return action or (LOOK if world.slot < OPENING_SLOTS + PATIENCE * (firm.offer_count > 0) else WAIT)


@kernel
def _allowed(mask: Array[int], action: int) -> int:
    return action if mask[action] else WAIT


@kernel
def _of_grade(verb: int, grade: int) -> int:
    return FIRST_OF_GRADE[grade] + PLACE_OF[verb]


@kernel
def _nearest(percents: tuple[int, ...], share: float) -> int:
    place = 0
    while place + 1 < len(percents) and percents[place] + percents[place + 1] < 200 * share:
        place += 1
    return place


@kernel
def _ask(world: World, firm: Firm, grade: int, targets: Targets) -> int:
    good, usual = output_of(firm.role, grade), usual_sale(world, firm.role, grade)
    newest, kg, place = (
        firm.newest_listings[good],
        firm.holdings[good].kg,
        _nearest(ASKS, targets.ask / usual),
    )
    if firm.role == RETAILER:
        place -= place > 0 and ASKS[place] * usual > 100 * 100 * world.terms.grades[grade].ceiling
    elif newest.price:
        standing = _nearest(ASKS, newest.price / usual)
        place += place == standing < len(ASKS) - 1 and targets.ask > RISE * newest.price
        if (
            place == standing
            and LEAST_LISTED * kg <= newest.qty <= kg + 1
            and not is_mislabelled(world, firm, good)
        ):
            return WAIT
    return _of_grade(ASK, grade) + place


@kernel
def _accept(world: World, firms: Firms, me: int, grade: int, targets: Targets) -> int:
    buyer, row = best_offers(world, firms, me)[grade]
    floor = min(targets.floor, firms[me].newest_listings[output_of(firms[me].role, grade)].price)
    return _of_grade(ACCEPT, grade) if buyer >= 0 and firms[buyer].offers[row].price >= floor else WAIT


@kernel
def _make(world: World, firm: Firm, grade: int, targets: Targets) -> int:
    most = most_to_make(world, firm, grade)
    wanted = targets.stock - committed(firm, grade) if firm.role == FARMER else most
    if wanted <= 0 or wanted < min(SMALLEST_LOT * targets.stock, most / 2) or not most:
        return WAIT
    return _of_grade(MAKE, grade) + _nearest(BATCHES, wanted / most)


@kernel
def _offer(world: World, firms: Firms, me: int, grade: int, targets: Targets) -> int:
    firm, good = firms[me], input_of(firms[me].role, grade)
    seller, kg = suppliers(firms, me, grade)[0], targets.stock - committed(firm, grade)
    is_short = kg > 0 and kg >= SMALLEST_LOT * targets.stock and not firm.holdings[good].bid_for
    if not is_short or seller < 0 or world.slot < OPENING_SLOTS:
        return WAIT
    for place in range(len(BIDS)):
        if BIDS[place] * firms[seller].newest_listings[good].price <= 100 * targets.bid:
            return (
                _of_grade(OFFER, grade)
                + place * len(LOTS)
                + _nearest(LOTS, kg / store(world, firm.role, grade))
            )
    return WAIT
