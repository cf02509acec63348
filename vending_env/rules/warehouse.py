"""The warehouse's units, by expiry, and their book value."""

from market_core.compiled import Array, kernel, long_kernel
from vending_env.state import NEVER, Books, Product


@kernel
def store(
    books: Books, product: Product, by_expiry: Array[Array[int]], index: int, units: int, expiry: int
) -> None:
    books.warehouse_units += units
    if expiry <= books.day:
        product.expired += units
    else:
        by_expiry[expiry % len(by_expiry)][index] += units
        product.available += units
        product.soonest = min(product.soonest, expiry)


@kernel
def receive(
    books: Books, product: Product, by_expiry: Array[Array[int]], arrivals: Array[int], index: int
) -> None:
    """Move a product's units among these arrivals into the warehouse, where their shelf life begins."""
    store(books, product, by_expiry, index, arrivals[index], books.day + product.life)
    product.in_transit -= arrivals[index]
    books.transit_units -= arrivals[index]
    arrivals[index] = 0


@kernel
def fetch(
    books: Books, product: Product, by_expiry: Array[Array[int]], index: int, most: int
) -> tuple[int, int]:
    """Take from the unexpired units that expire soonest, and return how many that was, and their expiry."""
    expiry = product.soonest
    return withdraw(books, product, by_expiry, index, expiry, most), expiry


@kernel
def withdraw(
    books: Books, product: Product, by_expiry: Array[Array[int]], index: int, expiry: int, most: int
) -> int:
    """Take from the units with this expiry, which has not come, and return how many that was."""
    row = expiry % len(by_expiry)
    units = min(most, by_expiry[row][index])
    by_expiry[row][index] -= units
    product.available -= units
    books.warehouse_units -= units
    if product.available == 0:
        product.soonest = NEVER
    elif expiry == product.soonest:
        while by_expiry[row][index] == 0:
            product.soonest += 1
            row = row + 1 if row + 1 < len(by_expiry) else 0
    return units


@kernel
def book(books: Books, product: Product, units: int, value: int, price: int) -> None:
    """Buy units at a price, to count for `value` each. A sale is a negative number of them."""
    before = product.held * product.value
    product.held += units
    if value != product.value:
        product.value = (before + units * value) // product.held
    added = product.held * product.value - before
    books.cash -= units * price
    books.stock_value += added
    books.trading += added - units * price


@kernel
def write_off(books: Books, product: Product, units: int) -> None:
    product.held -= units
    product.waste += units * product.value
    books.stock_value -= units * product.value
    books.waste += units * product.value


@long_kernel
def expiring_in_warehouse(
    books: Books, product: Product, by_expiry: Array[Array[int]], index: int, until: int
) -> int:
    """The units of a product that are expired, or will be before that day."""
    units = product.expired
    for expiry in range(product.soonest, min(until, books.day + product.life + 1)):
        units += by_expiry[expiry % len(by_expiry)][index]
    return units
