"""What a scripted firm can afford."""

from coffee_env.state import Firm, World
from market_core.compiled import kernel

DAYS_OF_CASH_KEPT = 3
"""Fixed costs that are kept in hand, so that a plan doesn't spend a firm into bankruptcy."""


@kernel
def spare_cash(world: World, firm: Firm) -> int:
    return firm.books.cash - DAYS_OF_CASH_KEPT * world.terms.roles[firm.role].fixed_cost


@kernel
def means(world: World, firm: Firm) -> int:
    return spare_cash(world, firm) + firm.books.receivables - firm.books.payables


@kernel
def affordable(cash: int, unit_cost: int, kg: int) -> int:
    return kg if kg * unit_cost <= cash else max(cash, 0) // max(unit_cost, 1)
