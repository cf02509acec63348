"""The items of the calls that discrete actions stand for. Each function fills them in and gives their number.

It stops when `items` is full, so with room for one it only finds out whether there is anything to do.
"""

from market_core.compiled import Array, kernel, long_kernel
from vending_env.control.assortment import FACING
from vending_env.control.executor_state import recent_sales
from vending_env.control.selection import Selection, line_of
from vending_env.rules.operations import ADJUST_PRICE, DISCARD, PLACE_ORDER, REDUCE, RESTOCK, price_of
from vending_env.rules.shelves import expiring_in_slot, units_of
from vending_env.rules.warehouse import expiring_in_warehouse
from vending_env.state import MOST_UNITS, NONE, Item, Product, Shop

LEAST_STOCK = 0.4
"""Of the fleet's capacity, shared among the lines: a first order, and the lowest level of a later one."""


@kernel
def add(items: Array[Item], count: int, tool: int, machine: int, product: int, amount: int) -> int:
    if amount <= 0 or count == len(items):
        return count
    item = items[count]
    item.tool, item.machine, item.product = tool, machine, product
    item.amount = amount if tool == ADJUST_PRICE else min(amount, MOST_UNITS)
    return count + 1


@kernel
def order_line(shop: Shop, selection: Selection, index: int, days: int, items: Array[Item]) -> int:
    """Up to so many days of its mean sales, in the warehouse and in transit, once a third of that is gone."""
    books, product = shop.books[0], shop.products[index]
    pace = product.sold / max(1, books.day - product.first_ordered)
    level = max(1, int(max(LEAST_STOCK / selection.width * books.terms.capacity, days * pace)))
    short = level - product.available - product.in_transit
    return add(items, 0, PLACE_ORDER, 0, index, short * (3 * short >= level))


@long_kernel
def order_all(shop: Shop, selection: Selection, days: int, items: Array[Item]) -> int:
    """Each line up to its share, by rating, of so many days of the fleet's sales, and a facing everywhere."""
    per_rating, count = days * selection.survey.pace / selection.survey.ratings, 0
    for line in range(selection.width):
        index = selection.lines[line]
        if index != NONE and count < len(items):
            product = shop.products[index]
            level = round(per_rating * product.rating) + max(
                0, FACING * len(shop.machines) - product.on_shelves
            )
            count = add(items, count, PLACE_ORDER, 0, index, level - product.available - product.in_transit)
    return count


@kernel
def loadable(selection: Selection, product: Product) -> int:
    """None while some are about to expire, because `restock` would load those first."""
    return product.available * (product.soonest > selection.survey.last_day)


@long_kernel
def load_all(shop: Shop, selection: Selection, at: int, days: int, items: Array[Item]) -> int:
    """Each line up to its share, by rating, of so many days of the machine's sales, or with 0 an equal one.

    If that is more than there is room for, all are cut in proportion.
    """
    machine, count, wanted = shop.machines[at], 0, 0
    per_rating = days * recent_sales(machine)[0] / selection.survey.ratings if days else 0.0
    for line in range(selection.width):
        index = selection.lines[line]
        if index != NONE and count < len(items) and loadable(selection, shop.products[index]):
            product = shop.products[index]
            level = (
                max(FACING, round(per_rating * product.rating))
                if days
                else machine.capacity // selection.width
            )
            units = min(max(1, level) - units_of(machine, shop.slots[at], index), product.available)
            count, wanted = add(items, count, RESTOCK, at, index, units), wanted + max(0, units)
    room, kept = machine.capacity - machine.units, 0
    for place in range(count):
        index, units = items[place].product, items[place].amount
        fitting = round(units * min(1.0, room / wanted))
        kept, room, wanted = add(items, kept, RESTOCK, at, index, fitting), room - fitting, wanted - units
    return kept


@long_kernel
def load_others(shop: Shop, selection: Selection, at: int, most: int, items: Array[Item]) -> int:
    """A facing each of so many products that are neither lines nor in the machine, the newest first."""
    machine, count = shop.machines[at], 0
    room = machine.capacity - machine.units
    for place in range(shop.books[0].stocked - 1, -1, -1):
        if count == min(most, len(items)) or room == 0:
            break
        index = shop.stocked[place]
        units = min(FACING, loadable(selection, shop.products[index]), room)
        if units and line_of(selection, index) == NONE and not units_of(machine, shop.slots[at], index):
            count, room = add(items, count, RESTOCK, at, index, units), room - units
    return count


@kernel
def clear(shop: Shop, last_day: int, items: Array[Item]) -> int:
    books, count = shop.books[0], 0
    for place in range(books.stocked):
        index = shop.stocked[place]
        units = expiring_in_warehouse(books, shop.products[index], shop.by_expiry, index, last_day + 1)
        count = add(items, count, DISCARD, 0, index, units)
    return count


@kernel
def pull(shop: Shop, last_day: int, items: Array[Item]) -> int:
    count = 0
    for at in range(len(shop.machines)):
        machine = shop.machines[at]
        for place in range(machine.slots if machine.fresh_until <= last_day else 0):
            slot = shop.slots[at][place]
            count = add(
                items, count, REDUCE, at, slot.product, expiring_in_slot(slot, shop.lots[at], last_day)
            )
    return count


@kernel
def price(shop: Shop, at: int, markup: float, items: Array[Item]) -> int:
    count = 0
    for place in range(shop.machines[at].slots):
        slot = shop.slots[at][place]
        new = price_of(shop.products[slot.product], markup)
        count = add(items, count, ADJUST_PRICE, at, slot.product, new * (new != slot.price))
        if count == len(items):
            break
    return count
