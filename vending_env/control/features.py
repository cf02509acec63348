"""The scaled figures that a discrete action is chosen from: the fleet's, and those of what is selected."""

import math
from functools import cache

from market_core.compiled import Array, kernel
from market_core.market import SUMMARY_LIMIT
from vending_env.control.actions import LINES, PAGE, Selection, open_machine
from vending_env.observe.summary import (
    FLEET_SIZE,
    MACHINE_SIZE,
    MACHINE_SUMMARY,
    TYPICAL_MARGIN,
    summarise,
    summary_names,
)
from vending_env.rules.shelves import units_of
from vending_env.state import MONTH, NONE, Product, Shop

_OPEN = ("is_open", "visited_today", *MACHINE_SUMMARY)
_PRODUCT = ("exists", "reference_price", "margin", "shelf_life")
_LINE = (*_PRODUCT, "rating", "in_warehouse", "in_transit", "in_open_machine")
OPEN_SIZE, PRODUCT_SIZE, LINE_SIZE = len(_OPEN), len(_PRODUCT), len(_LINE)
TYPICAL_PRICE, TYPICAL_LIFE = 600.0, 3 * MONTH


@cache
def feature_names(machines: int) -> tuple[str, ...]:
    return (
        *summary_names(machines),
        "calls_left",
        *(f"open.{name}" for name in _OPEN),
        *(f"line_{k + 1}.{name}" for k in range(LINES) for name in _LINE),
        *(f"page_{k + 1}.{name}" for k in range(PAGE) for name in _PRODUCT),
    )


@kernel
def describe(shop: Shop, selection: Selection, seen: Array[float]) -> None:
    books, at = shop.books[0], open_machine(shop, selection)
    per_line = LINES / books.terms.capacity
    for entry in range(len(seen)):
        seen[entry] = 0
    summarise(shop, seen)
    start = FLEET_SIZE + len(shop.machines) * MACHINE_SIZE
    seen[start] = books.calls_left / books.terms.calls_per_day
    if at != NONE:
        seen[start + 1], seen[start + 2] = 1, shop.machines[at].last_visit == books.day
        for entry in range(MACHINE_SIZE):
            seen[start + 3 + entry] = seen[FLEET_SIZE + at * MACHINE_SIZE + entry]
    start += 1 + OPEN_SIZE
    for line in range(LINES):
        index = selection.lines[line]
        if index != NONE:
            product, own = shop.products[index], start + line * LINE_SIZE + PRODUCT_SIZE
            _describe_product(product, seen, own - PRODUCT_SIZE)
            seen[own] = math.log(product.rating)
            seen[own + 1], seen[own + 2] = product.available * per_line, product.in_transit * per_line
            if at != NONE:
                machine = shop.machines[at]
                seen[own + 3] = units_of(machine, shop.slots[at], index) * LINES / machine.capacity
    start += LINES * LINE_SIZE
    for place in range(min(PAGE, len(shop.products) - selection.page * PAGE)):
        _describe_product(shop.products[selection.page * PAGE + place], seen, start + place * PRODUCT_SIZE)
    for entry in range(len(seen)):
        seen[entry] = min(max(seen[entry], -SUMMARY_LIMIT), SUMMARY_LIMIT)


@kernel
def _describe_product(product: Product, seen: Array[float], start: int) -> None:
    seen[start], seen[start + 1] = 1, math.log(product.reference / TYPICAL_PRICE)
    seen[start + 2] = (product.reference - product.cost) / TYPICAL_MARGIN
    seen[start + 3] = math.log(product.life / TYPICAL_LIFE) / 2
