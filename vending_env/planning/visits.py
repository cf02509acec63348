"""The day's rounds: which machines to visit, what to pull from them and what to load."""

import math

from market_core.compiled import Array, kernel
from vending_env.planning.desk import Desk, note
from vending_env.planning.ranges import FACING, shelf_level
from vending_env.rules.operations import DISCARD, REDUCE, RESTOCK, discard, reduce, restock
from vending_env.rules.shelves import expired_by, units_of
from vending_env.state import MONTH, MOST_UNITS, NONE, WORKDAY, Shop

SIDELINE_SHARE = 0.2
"""At a visit, trials and dropped products get at most this share of the free room."""
RATION_SLACK = 1.5
"""When a product runs short, a machine gets at most this times its share, by sales, of what is left."""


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
    """Mark the machines to visit today. Returns the latest of their next visits, or `NONE` if there are none."""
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
def load(shop: Shop, desk: Desk, at: int, ranked: int, share_of_rounds: float) -> None:
    """Fill a machine up to its levels. Beside its range go a few units of trials and of dropped products."""
    books, machine, route = shop.books[0], shop.machines[at], desk.routes[at]
    width, room = min(route.width, ranked), machine.capacity - machine.units
    spare, wanted, sidelines = int(room * SIDELINE_SHARE), 0, 0
    for spot in range(ranked - 1, -1, -1):
        index = desk.ranking[spot].product
        product = shop.products[index]
        desk.lacking[spot] = 0
        if product.available == 0 or product.soonest < min(route.next_visit, books.terms.days):
            continue
        if spot < width:
            share = product.rating / desk.ratings_above[width]
            level = shelf_level(books.terms, route, product, share, route.next_visit - books.day)
            ration = math.ceil(product.available * min(1.0, share_of_rounds * RATION_SLACK))
            desk.lacking[spot] = max(0, min(level - units_of(machine, shop.slots[at], index), ration))
            wanted += desk.lacking[spot]
        elif sidelines < spare and units_of(machine, shop.slots[at], index) == 0:
            desk.lacking[spot] = min(FACING, product.available, spare - sidelines)
            sidelines += desk.lacking[spot]
    room -= sidelines
    for spot in range(ranked):
        units = desk.lacking[spot]
        if spot < width and units:
            if wanted > room:
                units = round(units * room / wanted)
            wanted -= desk.lacking[spot]
            room -= units
        if units and note(desk.tally[0], desk.agenda, RESTOCK, at, desk.ranking[spot].product, units):
            restock(shop, at, desk.ranking[spot].product, units)
