"""Growing and roasting."""

import numpy as np

from coffee_env.rules.refusals import OVER_ALLOWANCE, OVER_CAP, SHORT_OF_CASH, SHORT_OF_STOCK
from coffee_env.rules.stock import green, output_of, put_in, room, use_stock
from coffee_env.state import BATCH_DAYS, FARMER, Batch, Firm, World
from market_core.compiled import kernel, overridable

MOST_ROUNDING_GAIN = 20
"""Kilograms that a roaster can gain in an episode by splitting a day's roasts, as each is rounded."""


@overridable
def allowance(world: World, firm: Firm, grade: int) -> int:
    """The kilograms that the firm may plant of this grade today, or roast of both."""
    terms = world.terms
    return terms.grades[grade].growing_allowance if firm.role == FARMER else terms.roasting_allowance


@kernel
def allowance_left(world: World, firm: Firm, grade: int) -> int:
    if firm.role == FARMER:
        return allowance(world, firm, grade) - firm.lines[grade].made_today
    return allowance(world, firm, grade) - firm.lines[0].made_today - firm.lines[1].made_today


@overridable
def growing_cost(world: World, firm: Firm, grade: int) -> int:
    return world.terms.grades[grade].growing_cost


@kernel
def batch_of(firm: Firm, day: int, grade: int) -> Batch:
    return firm.batches[2 * (day % BATCH_DAYS) + grade]


@overridable
def note_batch(world: World, firm: Firm, ready_on: int, grade: int, kg: int, cost: int) -> None:
    batch = batch_of(firm, ready_on, grade)
    batch.kg += kg
    batch.cost += cost


@kernel
def _start_batch(world: World, firm: Firm, ready_on: int, grade: int, kg: int, cost: int) -> None:
    note_batch(world, firm, ready_on, grade, kg, cost)
    firm.holdings[output_of(firm.role, grade)].in_process += kg
    firm.books.in_process += cost


@overridable
def finish_batch(world: World, firm: Firm, day: int, grade: int) -> None:
    batch, holding = batch_of(firm, day, grade), firm.holdings[output_of(firm.role, grade)]
    put_in(holding, batch.kg, batch.cost)
    holding.in_process -= batch.kg
    firm.books.in_process -= batch.cost
    batch.kg = batch.cost = 0


@kernel
def objection_to_planting(world: World, firm: Firm, grade: int, kg: int) -> int:
    if kg > allowance_left(world, firm, grade):
        return OVER_ALLOWANCE
    if kg > room(world, firm):
        return OVER_CAP
    return SHORT_OF_CASH if kg * growing_cost(world, firm, grade) > firm.books.cash else 0


@kernel
def produce_item(world: World, firm: Firm, grade: int, kg: int) -> int:
    objection = objection_to_planting(world, firm, grade, kg)
    if objection:
        return objection
    terms, cost = world.terms.grades[grade], kg * growing_cost(world, firm, grade)
    firm.books.cash -= cost
    firm.lines[grade].made_today += kg
    _start_batch(world, firm, world.day + terms.growing_days, grade, kg, cost)
    return kg


@overridable
def roast_output(world: World, firm: Firm, grade: int, kg: int) -> int:
    """Each roast is rounded, as in the original, until splitting a day's roasts has gained its limit."""
    kept, before = world.terms.grades[grade].roasting_yield, firm.lines[grade].made_today
    unsplit = int(np.rint((before + kg) * kept) - np.rint(before * kept))
    output = min(int(np.rint(kg * kept)), unsplit + MOST_ROUNDING_GAIN - firm.rounding_gain)
    firm.rounding_gain += output - unsplit
    return output


@kernel
def objection_to_roast(world: World, firm: Firm, grade: int, kg: int) -> int:
    if kg > firm.holdings[green(grade)].kg:
        return SHORT_OF_STOCK
    if kg > allowance_left(world, firm, grade):
        return OVER_ALLOWANCE
    return SHORT_OF_CASH if kg * world.terms.grades[grade].roasting_cost > firm.books.cash else 0


@kernel
def roast(world: World, firm: Firm, grade: int, kg: int) -> int:
    """Returns the kilograms that will come out."""
    objection = objection_to_roast(world, firm, grade, kg)
    if objection:
        return objection
    terms = world.terms.grades[grade]
    labour = kg * terms.roasting_cost
    output = roast_output(world, firm, grade, kg)
    if output < 0:
        return output
    firm.books.cash -= labour
    firm.lines[grade].made_today += kg
    cost = labour + use_stock(firm, green(grade), kg)
    _start_batch(world, firm, world.day + terms.roasting_days, grade, output, cost)
    return output
