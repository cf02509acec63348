"""The day's rounds: which machines to visit, what to pull from them and what to load."""

import math

from market_core.compiled import Array, kernel
from vending_env.control.assortment import FACING, shelf_level
from vending_env.control.executor_state import Desk, Route, note
from vending_env.rules.operations import DISCARD, REDUCE, RESTOCK, discard, reduce, restock
from vending_env.rules.shelves import expired_by, units_of
from vending_env.state import MONTH, MOST_UNITS, NONE, WORKDAY, Books, Product, Shop

SIDELINE_SHARE = 0.2
"""At a visit, trials and dropped products get at most this share of the free room."""
RATION_SLACK = 1.2
"""When a product runs short, a machine gets at most this times its share of what is left."""


@kernel
def next_workday(calendar: Array[int], day: int) -> int:
    """The first after this day."""
    day += 1
    while day < len(calendar) - 1 and calendar[day] != WORKDAY:
        day += 1
    return day


@kernel
def visit_day(calendar: Array[int], today: int, interval: int) -> int:
    """When a machine visited today is next due: on a day off it is brought forward, if it can be."""
    day = today + interval
    while day > today and calendar[day] != WORKDAY:
        day -= 1
    return day if day > today else next_workday(calendar, today)


@kernel
def choose_visits(shop: Shop, desk: Desk) -> int:
    """Mark the machines to visit today, and return the latest of their next visits, or `NONE`."""
    books, latest = shop.books[0], NONE
    if shop.calendar[books.day] != WORKDAY:
        return latest
    next_chance = next_workday(shop.calendar, books.day)
    for at in range(len(shop.machines)):
        machine, route = shop.machines[at], desk.routes[at]
        due = machine.last_visit == NONE or machine.last_visit + route.interval < next_chance
        pays = (
            machine.earned_since_visit >= books.terms.visit_fee
            or machine.units == 0
            or books.day - machine.last_visit >= MONTH
        )
        if (due and pays) or expired_by(machine, shop.lots[at], next_chance - 1):
            route.next_visit = visit_day(shop.calendar, books.day, route.interval)
            latest = max(latest, route.next_visit)
    return latest


@kernel
def pull_expiring(shop: Shop, desk: Desk, at: int) -> None:
    """Take out what would expire before the next visit."""
    machine, lots = shop.machines[at], shop.lots[at]
    last_day = min(desk.routes[at].next_visit, shop.books[0].terms.days) - 1
    for place in range(machine.slots - 1, -1, -1):  # backwards, because an emptied slot closes
        slot = shop.slots[at][place]
        units, lot = 0, slot.first_lot
        while lot != NONE and lots[lot].expiry <= last_day:
            units += lots[lot].units
            lot = lots[lot].next
        if units and note(desk.tally[0], desk.agenda, REDUCE, at, slot.product, units):
            reduce(shop, at, slot.product, units)


@kernel
def clear_warehouse(shop: Shop, desk: Desk, until: int) -> None:
    """Discard what would expire before that day, because `restock` would load it first."""
    for place in range(shop.books[0].carried):
        index = shop.carried[place]
        product = shop.products[index]
        units = product.expired
        for expiry in range(product.soonest, min(until, shop.books[0].day + product.life + 1)):
            units += shop.by_expiry[expiry % len(shop.by_expiry)][index]
        units = min(units, MOST_UNITS)
        if units and note(desk.tally[0], desk.agenda, DISCARD, 0, index, units):
            discard(shop, index, units)


@kernel
def load(shop: Shop, desk: Desk, at: int, share_of_rounds: float) -> None:
    """Fill a machine up to its levels. Beside its range go a few units of trials and of dropped products."""
    tally, machine = desk.tally[0], shop.machines[at]
    width, room = min(desk.routes[at].width, tally.sellers), machine.capacity - machine.units
    wanted = _lacking_in_range(shop, desk, at, width, share_of_rounds)
    spare = min(max(room * SIDELINE_SHARE, room - wanted), shop.books[0].warehouse_units * share_of_rounds)
    room -= _lacking_beside_range(shop, desk, at, width, min(room, math.ceil(spare)))
    for spot in range(tally.ranked):
        units = desk.units[spot]
        if spot < width and units:
            if wanted > room:
                units = round(units * room / wanted)
            wanted -= desk.units[spot]
            room -= units
        if units and note(tally, desk.agenda, RESTOCK, at, desk.ranking[spot].product, units):
            restock(shop, at, desk.ranking[spot].product, units)


@kernel
def _lacking_in_range(shop: Shop, desk: Desk, at: int, width: int, share_of_rounds: float) -> int:
    books, route, wanted = shop.books[0], desk.routes[at], 0
    for spot in range(width):
        index = desk.ranking[spot].product
        product = shop.products[index]
        desk.units[spot] = 0
        if _can_load(books, route, product):
            share = product.rating / desk.ratings_above[width]
            level = shelf_level(route, product, share, route.next_visit - books.day)
            ration = math.ceil(product.available * min(1.0, share_of_rounds * RATION_SLACK))
            desk.units[spot] = max(0, min(level - units_of(shop.machines[at], shop.slots[at], index), ration))
            wanted += desk.units[spot]
    return wanted


@kernel
def _lacking_beside_range(shop: Shop, desk: Desk, at: int, width: int, spare: int) -> int:
    """The lowest ranked go first: they are the trials, and have the smallest lots."""
    wanted = 0
    for spot in range(desk.tally[0].ranked - 1, width - 1, -1):
        index = desk.ranking[spot].product
        product = shop.products[index]
        desk.units[spot] = 0
        if wanted < spare and _can_load(shop.books[0], desk.routes[at], product):
            shown = units_of(shop.machines[at], shop.slots[at], index)
            desk.units[spot] = 0 if shown else min(FACING, product.available, spare - wanted)
            wanted += desk.units[spot]
    return wanted


@kernel
def _can_load(books: Books, route: Route, product: Product) -> bool:
    return product.available > 0 and product.soonest >= min(route.next_visit, books.terms.days)
