"""From a plan to the next call. It reads only what `view.py` lets the firm know."""

from coffee_env.control.budget import affordable, spare_cash
from coffee_env.control.buying import SMALLEST_LOT, shop, withdraw_stale_offer
from coffee_env.control.plan import ExecutorState
from coffee_env.control.quotes import answer_next_quote
from coffee_env.control.selling import accept_best_offer, cancel_outdated_listing, post_prices
from coffee_env.rules.moves import LOOK, NOTHING, PAY, PRODUCE, ROAST, WAIT, Move, move_to
from coffee_env.rules.production import allowance, allowance_left, growing_cost
from coffee_env.rules.stock import committed, green, room
from coffee_env.state import FARMER, OPENING_SLOTS, UNPAID, Firm, Firms, World
from market_core.compiled import kernel, overridable


@kernel
def next_move(world: World, firms: Firms, me: int, executor: ExecutorState) -> Move:
    """The first of these chores that has something to do."""
    firm, executor.is_putting_off = firms[me], False
    move = post_prices(world, firm, executor)
    if move.kind == NOTHING and firm.offers_received:
        move = accept_best_offer(world, firms, me, executor)
    if move.kind == NOTHING and not executor.made:
        move = _plant(world, firm, executor) if firm.role == FARMER else roast_green(world, firm)
        executor.made = move.kind == NOTHING
    if move.kind == NOTHING and firm.offer_count:
        move = withdraw_stale_offer(world, firms, firm, executor)
    if move.kind == NOTHING and not executor.shopped and world.slot >= OPENING_SLOTS:
        move = shop(world, firms, me, executor)
        executor.shopped = move.kind == NOTHING and not firm.offer_count
    if move.kind == NOTHING and firm.next_due <= world.day:
        move = pay_invoice_due(world, firm, world.day)
    if move.kind == NOTHING and not executor.tidied:
        move = cancel_outdated_listing(firm, executor)
        executor.tidied = move.kind == NOTHING
    if move.kind == NOTHING:
        move = invest(world, firm, executor)
    if move.kind == NOTHING and firm.last_quote_id > executor.answered_up_to:
        is_too_early = world.slot < OPENING_SLOTS  # to compare it with the day's listings
        move = move_to(LOOK) if is_too_early else answer_next_quote(world, firms, me, executor)
    if move.kind == NOTHING:
        move = move_to(WAIT if executor.shopped and not executor.is_putting_off else LOOK)
    return move


@overridable
def invest(world: World, firm: Firm, executor: ExecutorState) -> Move:
    return move_to(NOTHING)


@overridable
def thrifty_roast(world: World, grade: int, kg: int) -> int:
    """How much of this green is worth roasting today."""
    return kg


@kernel
def _plant(world: World, firm: Firm, executor: ExecutorState) -> Move:
    for grade in (1, 0):
        wanted = executor.targets[grade].stock
        kg = min(wanted - committed(firm, grade), allowance_left(world, firm, grade), room(world, firm))
        kg = affordable(spare_cash(world, firm), growing_cost(world, firm, grade), kg)
        if kg > 0 and kg >= min(SMALLEST_LOT * wanted, allowance(world, firm, grade) / 2):
            return move_to(PRODUCE, green(grade), kg)
    return move_to(NOTHING)


@kernel
def roast_green(world: World, firm: Firm) -> Move:
    """All that the day allows, specialty first."""
    for grade in (1, 0):
        kg = min(firm.holdings[green(grade)].kg, allowance_left(world, firm, grade))
        kg = affordable(spare_cash(world, firm), world.terms.grades[grade].roasting_cost, kg)
        kg = thrifty_roast(world, grade, kg)
        if kg > 0:
            return move_to(ROAST, green(grade), kg)
    return move_to(NOTHING)


@kernel
def pay_invoice_due(world: World, firm: Firm, by_day: int) -> Move:
    for row in range(firm.first_open_deal, firm.deal_count):
        deal = firm.deals[row]
        if deal.status == UNPAID and deal.due <= by_day and deal.owed <= spare_cash(world, firm):
            return move_to(PAY, deal.id)
    return move_to(NOTHING)
