"""The scaled figures that a discrete action is chosen from: the fleet's, and those of what is selected."""

import math

from market_core.compiled import Array, kernel
from market_core.market import SUMMARY_LIMIT
from vending_env.control import rival_actions
from vending_env.control.actions import Move, fill_mask
from vending_env.control.scripts import TRIAL_DAYS, trial_gain
from vending_env.control.selection import PAGE, SHOWN, Choices, Selection, keep_up, open_machine
from vending_env.observe.summary import (
    FLEET_SIZE,
    MACHINE_SIZE,
    MACHINE_SUMMARY,
    TYPICAL_MARGIN,
    summarise,
    summary_names,
)
from vending_env.rules.shelves import units_of
from vending_env.state import MONTH, NONE, WEEK, Product, Shop, Sliced

_TODAY = ("calls_left", "days_to_price_trial", "has_ordered_all", "trials_today", "other_stock")
_LINES = ("count", "group", "best_other_over_worst")
_OPEN = ("is_open", "visited_today", "is_priced", "is_filled", "has_others", "was_cut", "trial_gain")
_PRODUCT = ("exists", "reference_price", "margin", "shelf_life")
_LINE = (*_PRODUCT, "rating", "in_warehouse", "in_transit", "in_open_machine")
_SELECTED = (
    *_TODAY,
    *(f"lines.{name}" for name in _LINES),
    *(f"open.{name}" for name in (*_OPEN, *MACHINE_SUMMARY)),
    *(f"line_{k + 1}.{name}" for k in range(SHOWN) for name in _LINE),
    *(f"page_{k + 1}.{name}" for k in range(PAGE) for name in _PRODUCT),
    *(f"untried.{name}" for name in _PRODUCT),
)
_AT_OPEN, _AT_LINES, _AT_PAGE, _AT_UNTRIED = map(
    _SELECTED.index, ("open.is_open", "line_1.exists", "page_1.exists", "untried.exists")
)
_SIZE, _OPEN_SIZE, _PRODUCT_SIZE, _LINE_SIZE = map(len, (_SELECTED, _OPEN, _PRODUCT, _LINE))
TYPICAL_PRICE, TYPICAL_LIFE, TYPICAL_RANGE = 600.0, 3 * MONTH, 4 * SHOWN


def feature_names(machines: int, has_rivals: bool) -> tuple[str, ...]:
    unpaid = (f"device_{number}.visit_unpaid" for number in range(1, machines + 1))
    return (
        *summary_names(machines, has_rivals),
        *unpaid,
        *_SELECTED,
        *rival_actions.FEATURE_NAMES * has_rivals,
    )


@kernel
def observe(shop: Shop, choices: Choices, trial: Move, seen: Sliced, mask: Sliced) -> None:
    selection, has_rivals, fee = choices.selection[0], len(shop.operators) > 1, shop.books[0].terms.visit_fee
    start = len(seen) - _SIZE - rival_actions.FEATURES * has_rivals
    keep_up(shop, selection)
    items: Sliced = trial.items
    fill_mask(shop, choices, items[:1], mask)
    summarise(shop, seen[: start - len(shop.machines)])
    for at in range(len(shop.machines)):
        seen[start - len(shop.machines) + at] = shop.machines[at].earned_since_visit < fee
    own = seen[start:]
    for entry in range(len(own)):
        own[entry] = 0
    if has_rivals:
        rival_actions.observe(shop, selection, trial.dealing, own[_SIZE:], mask[-rival_actions.ACTIONS :])
    _describe_day(shop, selection, own)
    at = open_machine(shop, selection)
    if at != NONE:
        _describe_machine(shop, selection, at, own[_AT_OPEN:])
        for entry in range(MACHINE_SIZE):
            own[_AT_OPEN + _OPEN_SIZE + entry] = seen[FLEET_SIZE + at * MACHINE_SIZE + entry]
    for line in range(SHOWN):
        index = selection.lines[selection.first + line]
        if index != NONE:
            _describe_line(shop, index, at, own[_AT_LINES + line * _LINE_SIZE :])
    for place in range(min(PAGE, len(shop.products) - selection.page * PAGE)):
        _describe_product(
            shop.products[selection.page * PAGE + place], own[_AT_PAGE + place * _PRODUCT_SIZE :]
        )
    if selection.untried < len(shop.products):
        _describe_product(shop.products[selection.untried], own[_AT_UNTRIED:])
    for entry in range(len(own)):
        own[entry] = min(max(own[entry], -SUMMARY_LIMIT), SUMMARY_LIMIT)


@kernel
def _describe_day(shop: Shop, selection: Selection, seen: Array[float]) -> None:
    books, survey = shop.books[0], selection.survey
    seen[0], seen[1] = books.calls_left / books.terms.calls_per_day, -books.day % TRIAL_DAYS / WEEK
    seen[2] = selection.ordered_on == books.day
    seen[3] = math.log1p(selection.trials) / 2 if selection.tried_on == books.day else 0
    seen[4] = survey.other_units * SHOWN / books.terms.capacity
    seen[5], seen[6] = survey.count / TYPICAL_RANGE, selection.first / TYPICAL_RANGE
    seen[7] = math.log((survey.most_promise + 1) / (survey.least_promise + 1))


@kernel
def _describe_machine(shop: Shop, selection: Selection, at: int, seen: Array[float]) -> None:
    machine, today = shop.machines[at], shop.books[0].day
    seen[0], seen[1], seen[2] = 1, machine.last_visit == today, selection.is_priced
    seen[3], seen[4], seen[5] = selection.is_filled, selection.has_others, machine.was_cut
    seen[6] = trial_gain(machine, today) / machine.capacity / TYPICAL_MARGIN


@kernel
def _describe_line(shop: Shop, index: int, at: int, seen: Array[float]) -> None:
    product, per_line = shop.products[index], SHOWN / shop.books[0].terms.capacity
    _describe_product(product, seen)
    seen[4], seen[5], seen[6] = (
        math.log(product.rating),
        product.available * per_line,
        product.in_transit * per_line,
    )
    if at != NONE:
        seen[7] = units_of(shop.machines[at], shop.slots[at], index) * SHOWN / shop.machines[at].capacity


@kernel
def _describe_product(product: Product, seen: Array[float]) -> None:
    seen[0], seen[1] = 1, math.log(product.reference / TYPICAL_PRICE)
    seen[2] = (product.reference - product.cost) / TYPICAL_MARGIN
    seen[3] = math.log(product.life / TYPICAL_LIFE) / 2
