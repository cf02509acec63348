"""What a policy's discrete actions have selected: its lines, a machine, and its place in the catalogue."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from market_core.compiled import Array, Int32, dtype_of, kernel, long_kernel
from vending_env.control.assortment import promise, worth_stocking
from vending_env.control.executor_state import recent_sales
from vending_env.rules.operations import next_workday
from vending_env.rules.shelves import expired_by
from vending_env.state import NONE, WEEK, Shop

SHOWN, MOST_LINES = 8, 64
"""Lines come in groups, of which one is shown."""
PAGE = 4
NOTICE = WEEK
"""Units are about to expire if they do within so many days of the next working day."""


class Survey:
    """What masks and features need, and only a night or a few of the actions change."""

    day: int
    last_day: int
    """Units that are expired by then are about to expire."""
    knows_expiries: bool
    has_to_pull: bool
    has_to_clear: bool
    pace: float
    """The units that the fleet sells in a day."""
    markup: float
    """The fleet's mean."""
    knows_lines: bool
    count: Int32
    """Of the lines."""
    ratings: float
    """Summed over them."""
    worst_line: Int32
    least_promise: float
    other_units: int
    knows_others: bool
    best_other: Int32
    """The most promising product that is no line, or `NONE`."""
    most_promise: float


class Selection:
    machine: Int32
    """The open one, or `NONE`. It closes overnight."""
    day: Int32
    """On which it was opened."""
    is_priced: bool
    is_filled: bool
    has_others: bool
    """Whether it has been priced, filled by sales, and loaded with other products, since then."""
    page: Int32
    untried: Int32
    """The next product that has been neither ordered nor passed over."""
    tried_on: Int32
    trials: Int32
    """On that day."""
    ordered_on: Int32
    """The last day on which all lines were ordered together."""
    next_offer: Int32
    """The row after that of the last offer that it has dealt with today."""
    first: Int32
    """The first line that is shown."""
    width: Int32
    """The places for lines, in the groups so far."""
    survey: Survey
    lines: Annotated[Array[Int32], MOST_LINES]
    """Products, or `NONE`."""
    since: Annotated[Array[Int32], MOST_LINES]
    """The day on which each was chosen."""


class Choices(NamedTuple):
    selection: Array[Selection]
    """Just one."""
    opened_on: Array[int]  # [machine]: the last day


def no_choices(operators: int, machines: int) -> Choices:
    """With a row for each operator."""
    selection = np.zeros((operators, 1), dtype_of(Selection))
    for name in ("machine", "lines", "tried_on", "ordered_on"):
        selection[name] = NONE
    selection["width"], selection["survey"]["day"] = SHOWN, NONE
    return Choices._make((selection, np.full((operators, machines), NONE)))


@kernel
def choices_of(choices: Any, me: int) -> Choices:
    return Choices(choices.selection[me], choices.opened_on[me])


@kernel
def open_machine(shop: Shop, selection: Selection) -> int:
    return selection.machine if selection.day == shop.books[0].day else NONE


@kernel
def line_of(selection: Selection, product: int) -> int:
    """With `NONE`, the first free place."""
    for line in range(selection.width):
        if selection.lines[line] == product:
            return line
    return NONE


@kernel
def add_line(selection: Selection, product: int, today: int) -> None:
    if line_of(selection, NONE) == NONE:
        selection.width += SHOWN
    line = line_of(selection, NONE)
    selection.lines[line], selection.since[line] = product, today


@kernel
def other_units(shop: Shop, selection: Selection) -> int:
    """In the warehouse, of the products that are no lines."""
    units = shop.books[0].warehouse_units
    for line in range(selection.width):
        if selection.lines[line] != NONE:
            units -= shop.products[selection.lines[line]].available
    return units


@long_kernel
def keep_up(shop: Shop, selection: Selection) -> None:
    """Move past products that have been tried, and survey the shop if that is out of date."""
    books, survey = shop.books[0], selection.survey
    while selection.untried < len(shop.products) and shop.products[selection.untried].first_ordered != NONE:
        selection.untried += 1
    if survey.day != books.day:
        survey.day, survey.last_day = books.day, next_workday(shop.calendar, books.day) + NOTICE
        survey.knows_expiries = survey.knows_lines = survey.knows_others = False
        survey.pace, survey.markup, selection.next_offer = 0.0, 0.0, 0
        for at in range(len(shop.machines)):
            survey.pace += recent_sales(shop.machines[at])[0]
            survey.markup += shop.machines[at].markup / len(shop.machines)
    if not survey.knows_expiries:
        _find_expiries(shop, survey)
    if not survey.knows_lines:
        _compare_lines(shop, selection)
    if not survey.knows_others:
        survey.knows_others, survey.best_other, survey.most_promise = True, NONE, 0.0
        for place in range(books.carried):
            consider(shop, selection, shop.carried[place])


@kernel
def _find_expiries(shop: Shop, survey: Survey) -> None:
    survey.knows_expiries, survey.has_to_pull, survey.has_to_clear = True, False, False
    for at in range(len(shop.machines)):
        survey.has_to_pull = (
            survey.has_to_pull or expired_by(shop.machines[at], shop.lots[at], survey.last_day) > 0
        )
    for place in range(shop.books[0].stocked):
        product = shop.products[shop.stocked[place]]
        survey.has_to_clear = survey.has_to_clear or product.expired > 0 or product.soonest <= survey.last_day


@kernel
def _compare_lines(shop: Shop, selection: Selection) -> None:
    survey, markup = selection.survey, selection.survey.markup
    survey.knows_lines, survey.count, survey.ratings, survey.least_promise = True, 0, 0.0, 0.0
    survey.other_units = other_units(shop, selection)
    for line in range(selection.width):
        if selection.lines[line] != NONE:
            product = shop.products[selection.lines[line]]
            survey.count += 1
            survey.ratings += product.rating
            if survey.count == 1 or promise(product, markup, 1.0) < survey.least_promise:
                survey.worst_line, survey.least_promise = line, promise(product, markup, 1.0)


@kernel
def consider(shop: Shop, selection: Selection, index: int) -> None:
    """As the most promising product that is no line."""
    survey, product = selection.survey, shop.products[index]
    score = promise(product, survey.markup, 1.0) * worth_stocking(product, survey.markup)
    if score > survey.most_promise and line_of(selection, index) == NONE:
        survey.best_other, survey.most_promise = index, score
