"""What a plan is chosen from."""

import math
from collections.abc import Sequence

import numpy as np

from market_core import Floats
from market_core.compiled import Array, kernel
from market_core.market import SUMMARY_LIMIT
from vending_env.rules.offers import is_open
from vending_env.rules.operations import next_workday
from vending_env.rules.post import AGREEMENT_DAYS
from vending_env.state import MONTH, WEEK, WORKDAY, Machine, Shop, Sliced

FLEET_SUMMARY = (
    *("progress", "workday", "days_to_workday", "days_to_review", "temperature", "rain"),
    *("warehouse", "in_transit", "tried", "fill", "sold_last_week", "earned_last_week", "markup"),
)
MACHINE_SUMMARY = ("fill", "sold_last_week", "earned_last_week", "markup", "expiring", "days_since_visit")
FLEET_SIZE, MACHINE_SIZE = len(FLEET_SUMMARY), len(MACHINE_SUMMARY)
AVERAGED = 4
"""The last entries of the fleet's summary are the means of this many of the machines' first."""
OPERATOR_SUMMARY = ("presence", "markup", "proposed", "proposal_is_fresh")
RIVALS_SUMMARY = (
    *(f"{who}.{name}" for who in ("own", "rival_1", "rival_2", "rival_3") for name in OPERATOR_SUMMARY),
    "offers_waiting",
)
"""Rivals are numbered on from the operator itself, so that one policy can play any seat among any number."""
OPERATOR_SIZE, RIVALS_SIZE = len(OPERATOR_SUMMARY), len(RIVALS_SUMMARY)
MILD, DEGREES = 15.0, 15.0
TYPICAL_MARGIN = 400.0


@kernel
def summarise(shop: Shop, summary: Sliced) -> None:
    books, machines = shop.books[0], len(shop.machines)
    for at in range(machines):
        machine, start = shop.machines[at], FLEET_SIZE + at * MACHINE_SIZE
        per_unit = 1 / machine.capacity
        summary[start] = machine.units * per_unit
        summary[start + 1] = machine.sold_last_week * per_unit
        summary[start + 2] = machine.earned_last_week * per_unit * (1 / TYPICAL_MARGIN)
        summary[start + 3] = machine.log_markup
        summary[start + 4] = machine.expiring * per_unit
        summary[start + 5] = min(books.day - machine.last_visit, MONTH) * (1 / (2 * WEEK))
    summary[0] = 2 * books.day / books.terms.days - 1
    summary[1] = shop.calendar[books.day] == WORKDAY
    summary[2] = (next_workday(shop.calendar, books.day) - books.day) / WEEK
    summary[3] = -books.day % WEEK / WEEK
    summary[4] = (books.temperature - MILD) / DEGREES
    summary[5] = books.raining
    summary[6] = books.warehouse_units / books.terms.capacity
    summary[7] = books.transit_units / books.terms.capacity
    summary[8] = books.carried / len(shop.products)
    for entry in range(AVERAGED):
        total = 0.0
        for at in range(machines):
            total += summary[FLEET_SIZE + at * MACHINE_SIZE + entry]
        summary[FLEET_SIZE - AVERAGED + entry] = total / machines
    if len(shop.operators) > 1:
        _summarise_rivals(shop, summary[FLEET_SIZE + machines * MACHINE_SIZE :])
    for entry in range(len(summary)):
        summary[entry] = min(max(summary[entry], -SUMMARY_LIMIT), SUMMARY_LIMIT)


@kernel
def _summarise_rivals(shop: Shop, summary: Array[float]) -> None:
    books = shop.books[0]
    for entry in range(RIVALS_SIZE):
        summary[entry] = 0
    for place in range(len(shop.operators)):
        seen, start = shop.operators[(books.me + place) % len(shop.operators)], place * OPERATOR_SIZE
        summary[start], summary[start + 1] = seen.presence, math.log2(seen.markup or 1.0)
        freshness = 1 - (books.day - seen.proposed_on) / AGREEMENT_DAYS
        if freshness > 0:
            summary[start + 2], summary[start + 3] = math.log2(seen.proposed / 100), freshness
    for row in range(len(shop.offers)):
        if is_open(shop.offers[row]) and shop.offers[row].taker == books.me:
            summary[RIVALS_SIZE - 1] += 1 / books.terms.open_offers
    for at in range(len(shop.machines)):
        summary[RIVALS_SIZE + at] = math.log2(lowest_rival(shop.machines[at]) or books.terms.price_cap)


@kernel
def lowest_rival(machine: Machine) -> float:
    """The lowest markup beside a machine yesterday evening, or 0 if no rival had anything there."""
    lowest = 0.0
    for markup in machine.rivals_markups:
        lowest = markup if markup and (markup < lowest or not lowest) else lowest
    return lowest


def summary_names(machines: int, has_rivals: bool) -> tuple[str, ...]:
    of_rivals = entry_names(RIVALS_SUMMARY, ["lowest_rival"], machines) if has_rivals else ()
    return *entry_names(FLEET_SUMMARY, MACHINE_SUMMARY, machines), *of_rivals


def entry_names(of_fleet: Sequence[str], of_machine: Sequence[str], machines: int) -> tuple[str, ...]:
    return (
        *of_fleet,
        *(f"device_{number}.{name}" for number in range(1, machines + 1) for name in of_machine),
    )


def summary_of(shop: Shop, size: int) -> Floats:
    summary = np.zeros(size, np.float32)
    summarise(shop, summary)
    return summary
