"""Stock at weighted average cost, the storage cap, and the income that the books add up to."""

from coffee_env.state import FARMER, Firm, Holding, World
from market_core.compiled import kernel, overridable


@kernel
def green(grade: int) -> int:
    return 2 * grade


@kernel
def roasted(grade: int) -> int:
    return 2 * grade + 1


@kernel
def output_of(role: int, grade: int) -> int:
    """The good of this grade that the role sells."""
    return green(grade) if role == FARMER else roasted(grade)


@kernel
def share_of(amount: int, part: int, whole: int) -> int:
    return (amount * part + whole // 2) // whole


@kernel
def put_in(holding: Holding, kg: int, cost: int) -> None:
    holding.kg += kg
    holding.value += cost


@kernel
def take_out(holding: Holding, kg: int) -> int:
    """Remove kilograms at average cost, and return that cost."""
    cost = share_of(holding.value, kg, holding.kg) if kg else 0
    put_in(holding, -kg, -cost)
    return cost


@overridable
def use_stock(firm: Firm, good: int, kg: int) -> int:
    """Remove kilograms for a roast, for consumers or for a write-off, and return their cost."""
    return take_out(firm.holdings[good], kg)


@overridable
def shippable(world: World, firm: Firm, good: int) -> int:
    return firm.holdings[good].kg


@kernel
def committed(firm: Firm, grade: int) -> int:
    """Kilograms of a grade on hand, in process and on order."""
    raw, done = firm.holdings[green(grade)], firm.holdings[roasted(grade)]
    return raw.kg + raw.in_process + raw.on_order + done.kg + done.in_process + done.on_order


@overridable
def storage_cap(world: World, firm: Firm) -> int:
    return world.terms.roles[firm.role].cap


@kernel
def room(world: World, firm: Firm) -> int:
    return storage_cap(world, firm) - committed(firm, 0) - committed(firm, 1)


@overridable
def other_expenses(firm: Firm) -> int:
    return 0


@kernel
def net_income(firm: Firm) -> int:
    books = firm.books
    expenses = books.cost_of_goods + books.fixed_costs + books.spoilage + books.write_offs
    return books.revenue - expenses - other_expenses(firm) + books.interest
