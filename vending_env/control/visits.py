"""The day's rounds: which machines to visit, what to pull from them and what to load."""

import math

from market_core.compiled import Array, kernel
from market_core.jit.intrinsics import prefetch_item
from vending_env.control.assortment import FACING, shelf_level
from vending_env.control.executor_state import ExecutorState, Route, note, read_sales
from vending_env.rules.operations import DISCARD, REDUCE, RESTOCK, discard, next_workday, reduce, restock
from vending_env.rules.shelves import expired_by, expiring_in_slot, units_of
from vending_env.rules.warehouse import expiring_in_warehouse
from vending_env.state import MONTH, MOST_UNITS, NONE, WORKDAY, Books, Lot, Machine, Product, Shop

SIDELINE_SHARE = 0.2
"""At a visit, trials and dropped products get at most this share of the free room."""
RATION_SLACK = 1.2
"""When a product runs short, a machine gets at most this times its share of what is left."""


@kernel
def visit_day(calendar: Array[int], today: int, interval: int) -> int:
    """When a machine visited today is next due: on a day off it is brought forward, if it can be."""
    day = today + interval
    while day > today and calendar[day] != WORKDAY:
        day -= 1
    return day if day > today else next_workday(calendar, today)


@kernel
def is_due(books: Books, machine: Machine, lots: Array[Lot], interval: int, next_chance: int) -> bool:
    """Whether a machine should be visited today, and not wait for the next working day."""
    is_time = machine.last_visit == NONE or machine.last_visit + interval < next_chance
    pays = (
        machine.earned_since_visit >= books.terms.visit_fee
        or machine.units == 0
        or books.day - machine.last_visit >= MONTH
    )
    return (is_time and pays) or expired_by(machine, lots, next_chance - 1) > 0


@kernel
def choose_visits(shop: Shop, executor: ExecutorState) -> int:
    """Mark the machines to visit today, and return the latest of their next visits, or `NONE`."""
    books, latest = shop.books[0], NONE
    if shop.calendar[books.day] != WORKDAY:
        return latest
    next_chance = next_workday(shop.calendar, books.day)
    for at in range(len(shop.machines)):
        machine, route = shop.machines[at], executor.routes[at]
        if is_due(books, machine, shop.lots[at], route.interval, next_chance):
            route.next_visit = visit_day(shop.calendar, books.day, route.interval)
            latest = max(latest, route.next_visit)
    return latest


@kernel
def pull_expiring(shop: Shop, executor: ExecutorState, at: int) -> None:
    """Take out what would expire before the next visit."""
    machine, lots = shop.machines[at], shop.lots[at]
    last_day = min(executor.routes[at].next_visit, shop.books[0].terms.days) - 1
    for place in range(machine.slots - 1, -1, -1):  # backwards, because an emptied slot closes
        slot = shop.slots[at][place]
        units = expiring_in_slot(slot, lots, last_day)
        if units and note(executor.tally[0], executor.agenda, REDUCE, at, slot.product, units):
            reduce(shop, at, slot.product, units)


@kernel
def clear_warehouse(shop: Shop, executor: ExecutorState, until: int) -> None:
    """Discard what would expire before that day, because `restock` would load it first."""
    for place in range(shop.books[0].stocked):
        index = shop.stocked[place]
        units = min(
            expiring_in_warehouse(shop.books[0], shop.products[index], shop.by_expiry, index, until),
            MOST_UNITS,
        )
        if units and note(executor.tally[0], executor.agenda, DISCARD, 0, index, units):
            discard(shop, index, units)


@kernel
def load(shop: Shop, executor: ExecutorState, at: int, share_of_rounds: float) -> None:
    """Fill a machine up to its levels. Beside its range go a few units of trials and of dropped products."""
    tally, machine = executor.tally[0], shop.machines[at]
    read_sales(shop, executor, at)
    width, room = min(executor.routes[at].width, tally.sellers), machine.capacity - machine.units
    wanted = _lacking_in_range(shop, executor, at, width, share_of_rounds)
    spare = min(max(room * SIDELINE_SHARE, room - wanted), shop.books[0].warehouse_units * share_of_rounds)
    room -= _lacking_beside_range(shop, executor, at, width, min(room, math.ceil(spare)))
    for spot in range(tally.ranked):
        units = executor.units[spot]
        if spot < width and units:
            if wanted > room:
                units = round(units * room / wanted)
            wanted -= executor.units[spot]
            room -= units
        if units and note(tally, executor.agenda, RESTOCK, at, executor.ranking[spot].product, units):
            restock(shop, at, executor.ranking[spot].product, units)


@kernel
def _lacking_in_range(
    shop: Shop, executor: ExecutorState, at: int, width: int, share_of_rounds: float
) -> int:
    books, route, wanted = shop.books[0], executor.routes[at], 0
    for spot in range(width):
        index = executor.ranking[spot].product
        product = shop.products[index]
        executor.units[spot] = 0
        if _can_load(books, route, product):
            prefetch_item(shop.prices[at], index)  # for a new slot
            share = product.rating / executor.ratings_above[width]
            level = shelf_level(route, product, share, route.next_visit - books.day)
            ration = math.ceil(product.available * min(1.0, share_of_rounds * RATION_SLACK))
            executor.units[spot] = max(
                0, min(level - units_of(shop.machines[at], shop.slots[at], index), ration)
            )
            wanted += executor.units[spot]
    return wanted


@kernel
def _lacking_beside_range(shop: Shop, executor: ExecutorState, at: int, width: int, spare: int) -> int:
    """The lowest ranked go first: they are the trials, and have the smallest lots."""
    wanted = 0
    for spot in range(executor.tally[0].ranked - 1, width - 1, -1):
        index = executor.ranking[spot].product
        product = shop.products[index]
        executor.units[spot] = 0
        if wanted < spare and _can_load(shop.books[0], executor.routes[at], product):
            shown = units_of(shop.machines[at], shop.slots[at], index)
            executor.units[spot] = 0 if shown else min(FACING, product.available, spare - wanted)
            wanted += executor.units[spot]
    return wanted


@kernel
def _can_load(books: Books, route: Route, product: Product) -> bool:
    return product.available > 0 and product.soonest >= min(route.next_visit, books.terms.days)
