"""Growing under the supply shock, roasts that round down, and the roaster's upgrade."""

from coffee_env.rules import production, stock
from coffee_env.rules.refusals import ALREADY_UPGRADED, NO_UPGRADE, ROAST_TOO_SMALL, SHORT_OF_CASH
from coffee_env.rules.stock import output_of, put_in
from coffee_env.state import FARMER, NEVER
from coffee_env.v2.rules.lots import add, cut
from coffee_env.v2.state import Firm2, World2, overrides
from market_core.compiled import kernel

ROUNDING_SLACK = 1e-9
"""So that 20 × 0.85 is 17, whichever way the product rounds."""


@kernel
def is_shock(world: World2) -> bool:
    return world.outlook.shock.days.first <= world.day <= world.outlook.shock.days.last


@overrides(production.allowance)
def allowance(world: World2, firm: Firm2, grade: int) -> int:
    terms = world.terms
    if firm.role == FARMER:
        usual = terms.grades[grade].growing_allowance
        return int(usual * world.outlook.shock.allowance + ROUNDING_SLACK) if is_shock(world) else usual
    return terms.upgraded_allowance if world.day >= firm.upgraded_from else terms.roasting_allowance


@overrides(stock.storage_cap)
def storage_cap(world: World2, firm: Firm2) -> int:
    terms = world.terms
    return terms.upgraded_cap if world.day >= firm.upgraded_from else terms.roles[firm.role].cap


@overrides(production.growing_cost)
def growing_cost(world: World2, firm: Firm2, grade: int) -> int:
    factor = firm.cost_factor * (world.outlook.shock.cost if is_shock(world) else 1.0)
    return round(world.terms.grades[grade].growing_cost * factor)


@kernel
def roasted_from(world: World2, grade: int, kg: int) -> int:
    return int(kg * world.terms.grades[grade].roasting_yield + ROUNDING_SLACK)


@overrides(production.roast_output)
def roast_output(world: World2, firm: Firm2, grade: int, kg: int) -> int:
    return roasted_from(world, grade, kg) or ROAST_TOO_SMALL


@overrides(production.note_batch)
def note_batch(world: World2, firm: Firm2, ready_on: int, grade: int, kg: int, cost: int) -> None:
    add(firm.making[grade], kg, cost, ready_on + world.terms.shelf_life[output_of(firm.role, grade)], 0)


@overrides(production.finish_batch)
def finish_batch(world: World2, firm: Firm2, day: int, grade: int) -> None:
    good, batches = output_of(firm.role, grade), firm.making[grade]
    holding = firm.holdings[good]
    while holding.in_process and batches.rows[0].expiry - world.terms.shelf_life[good] <= day:
        kg, expiry = batches.rows[0].kg, batches.rows[0].expiry
        cost = cut(batches, 0, kg)
        add(firm.stock[good], kg, cost, expiry, 0)
        put_in(holding, kg, cost)
        holding.in_process -= kg
        firm.books.in_process -= cost


@kernel
def objection_to_upgrade(world: World2, firm: Firm2) -> int:
    if world.terms.upgrade_cost < 0:
        return NO_UPGRADE
    if firm.upgraded_from != NEVER:
        return ALREADY_UPGRADED
    return SHORT_OF_CASH if world.terms.upgrade_cost > firm.books.cash else 0


@kernel
def buy_upgrade(world: World2, firm: Firm2) -> int:
    """Returns the day on which it comes into use."""
    objection = objection_to_upgrade(world, firm)
    if objection:
        return objection
    firm.books.cash -= world.terms.upgrade_cost
    firm.books.upgrades += world.terms.upgrade_cost
    firm.upgraded_from = world.day + world.terms.upgrade_days
    return firm.upgraded_from
