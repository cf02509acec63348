"""What a plan is chosen from."""

import math
from collections.abc import Sequence

import numpy as np

from market_core import Floats
from market_core.compiled import Array, kernel
from market_core.market import SUMMARY_LIMIT
from vending_env.rules.operations import next_workday
from vending_env.state import MONTH, WEEK, WORKDAY, Shop

FLEET_SUMMARY = (
    *("progress", "workday", "days_to_workday", "days_to_review", "temperature", "rain"),
    *("warehouse", "in_transit", "tried", "fill", "sold_last_week", "earned_last_week", "markup"),
)
MACHINE_SUMMARY = ("fill", "sold_last_week", "earned_last_week", "markup", "expiring", "days_since_visit")
FLEET_SIZE, MACHINE_SIZE = len(FLEET_SUMMARY), len(MACHINE_SUMMARY)
AVERAGED = 4
"""The last entries of the fleet's summary are the means of this many of the machines' first."""
MILD, DEGREES = 15.0, 15.0
TYPICAL_MARGIN = 400.0


@kernel
def summarise(shop: Shop, summary: Array[float]) -> None:
    books, machines = shop.books[0], len(shop.machines)
    for at in range(machines):
        machine, start = shop.machines[at], FLEET_SIZE + at * MACHINE_SIZE
        summary[start] = machine.units / machine.capacity
        summary[start + 1] = machine.sold_last_week / machine.capacity
        summary[start + 2] = machine.earned_last_week / machine.capacity / TYPICAL_MARGIN
        summary[start + 3] = math.log2(machine.markup)
        summary[start + 4] = machine.expiring / machine.capacity
        summary[start + 5] = min(books.day - machine.last_visit, MONTH) / (2 * WEEK)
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
    for entry in range(len(summary)):
        summary[entry] = min(max(summary[entry], -SUMMARY_LIMIT), SUMMARY_LIMIT)


def summary_names(machines: int) -> tuple[str, ...]:
    return entry_names(FLEET_SUMMARY, MACHINE_SUMMARY, machines)


def entry_names(of_fleet: Sequence[str], of_machine: Sequence[str], machines: int) -> tuple[str, ...]:
    return (
        *of_fleet,
        *(f"device_{number}.{name}" for number in range(1, machines + 1) for name in of_machine),
    )


def summary_of(shop: Shop) -> Floats:
    summary = np.zeros(len(FLEET_SUMMARY) + len(shop.machines) * len(MACHINE_SUMMARY), np.float32)
    summarise(shop, summary)
    return summary
