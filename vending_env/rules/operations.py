"""The six tools that act on a shop, an item at a time. `check` judges an item, and the rest carry it out."""

from market_core.compiled import Array, kernel, long_kernel
from vending_env.rules.shelves import close_empty_slots, open_slot, place_of, put, take, units_of
from vending_env.rules.warehouse import book, fetch, store, write_off
from vending_env.state import NONE, WEEK, WORKDAY, Books, Item, Machine, Product, Shop

TOOL_NAMES = ("place_order", "discard", "adjust_price", "restock", "reduce", "delist")
PLACE_ORDER, DISCARD, ADJUST_PRICE, RESTOCK, REDUCE, DELIST = range(len(TOOL_NAMES))

(
    DONE,
    NO_SUCH_MACHINE,
    NO_SUCH_PRODUCT,
    DAY_OFF,
    PRICE_OUT_OF_RANGE,
    SHORT_IN_WAREHOUSE,
    SHORT_ON_SHELF,
    NO_ROOM,
) = range(8)


@kernel
def perform(shop: Shop, items: Array[Item], count: int) -> None:
    """Carry out each of so many items that passes its check, in order."""
    for place in range(count):
        item = items[place]
        item.outcome = check(shop, item)
        if item.outcome == DONE:
            carry_out(shop, item)


@kernel
def carry_out(shop: Shop, item: Item) -> None:
    if item.tool == PLACE_ORDER:
        order(shop, item.product, item.amount)
    elif item.tool == DISCARD:
        discard(shop, item.product, item.amount)
    elif item.tool == ADJUST_PRICE:
        set_price(shop, item.machine, item.product, item.amount)
    elif item.tool == RESTOCK:
        restock(shop, item.machine, item.product, item.amount)
    else:
        reduce(shop, item.machine, item.product, item.amount)


@kernel
def check(shop: Shop, item: Item) -> int:
    if item.machine >= len(shop.machines):
        return NO_SUCH_MACHINE
    if item.product >= len(shop.products):
        return NO_SUCH_PRODUCT
    machine, product = shop.machines[item.machine], shop.products[item.product]
    if item.tool == PLACE_ORDER:
        return DONE
    if item.tool == DISCARD:
        return _within(item, product.available + product.expired, SHORT_IN_WAREHOUSE)
    if item.tool == ADJUST_PRICE:
        return DONE if product.lowest_price <= item.amount <= product.highest_price else PRICE_OUT_OF_RANGE
    if not is_workday(shop):
        return DAY_OFF
    if item.tool == RESTOCK:
        return _within(item, product.available, SHORT_IN_WAREHOUSE) or _within(
            item, machine.capacity - machine.units, NO_ROOM
        )
    on_shelf = units_of(machine, shop.slots[item.machine], item.product)
    if item.tool == DELIST:
        item.amount = max(on_shelf, 1)
    return _within(item, on_shelf, SHORT_ON_SHELF)


@kernel
def _within(item: Item, limit: int, otherwise: int) -> int:
    if item.amount <= limit:
        return DONE
    item.limit = limit
    return otherwise


@long_kernel
def order(shop: Shop, index: int, units: int) -> None:
    books, product = shop.books[0], shop.products[index]
    book(books, product, units, product.cost, product.cost)
    books.transit_units += units
    product.in_transit += units
    shop.by_arrival[(books.day + books.terms.lead_days) % len(shop.by_arrival)][index] += units
    carry(shop, index)


@kernel
def carry(shop: Shop, index: int) -> None:
    """Put a product on the lists of those that the shop deals in."""
    books, product = shop.books[0], shop.products[index]
    if product.first_ordered == NONE:
        product.first_ordered, shop.carried[books.carried] = books.day, index
        books.carried += 1
    if not product.is_stocked:
        product.is_stocked, shop.stocked[books.stocked] = True, index
        books.stocked += 1


@long_kernel
def discard(shop: Shop, index: int, units: int) -> None:
    books, product = shop.books[0], shop.products[index]
    expired = min(units, product.expired)
    product.expired -= expired
    books.warehouse_units -= expired
    units -= expired
    write_off(books, product, units)
    while units:
        units -= fetch(books, product, shop.by_expiry, index, units)[0]


@kernel
def set_price(shop: Shop, at: int, index: int, price: int) -> None:
    machine, slots = shop.machines[at], shop.slots[at]
    if units_of(machine, slots, index):
        slots[place_of(machine, slots, index)].price = price
    else:
        shop.prices[at][index] = price


@long_kernel
def restock(shop: Shop, at: int, index: int, units: int) -> None:
    books, machine, product = shop.books[0], shop.machines[at], shop.products[index]
    _visit(books, machine)
    slot = open_slot(machine, shop.slots[at], shop.prices[at], index)
    product.on_shelves += units
    while units:
        fetched, expiry = fetch(books, product, shop.by_expiry, index, units)
        put(machine, slot, shop.lots[at], fetched, expiry)
        machine.expiring += fetched * (expiry <= books.day + WEEK)
        units -= fetched


@long_kernel
def reduce(shop: Shop, at: int, index: int, units: int) -> None:
    books, machine, product = shop.books[0], shop.machines[at], shop.products[index]
    _visit(books, machine)
    slot = shop.slots[at][place_of(machine, shop.slots[at], index)]
    product.on_shelves -= units
    while units:
        taken, expiry = take(machine, slot, shop.lots[at], units)
        store(books, product, shop.by_expiry, index, taken, expiry)
        machine.expiring -= taken * (expiry <= books.day + WEEK)
        units -= taken
    if slot.units == 0:
        close_empty_slots(machine, shop.slots[at], shop.prices[at])


@kernel
def _visit(books: Books, machine: Machine) -> None:
    """The fee is charged when the day closes."""
    if machine.last_visit != books.day:
        books.visits += 1
        books.unpaid_visits += (
            machine.last_visit != NONE and machine.earned_since_visit < books.terms.visit_fee
        )
        machine.last_visit = books.day
        machine.earned_since_visit = 0


@kernel
def is_workday(shop: Shop) -> bool:
    return shop.calendar[shop.books[0].day] == WORKDAY


@kernel
def next_workday(calendar: Array[int], day: int) -> int:
    """The first after this day."""
    day += 1
    while day < len(calendar) - 1 and calendar[day] != WORKDAY:
        day += 1
    return day


@kernel
def price_of(product: Product, markup: float) -> int:
    """The allowed price that is nearest to a multiple of the reference."""
    return min(max(int(product.reference * markup + 0.5), product.lowest_price), product.highest_price)
