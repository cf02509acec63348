"""A plan's day of work."""

from market_core.compiled import kernel
from vending_env.control.assortment import rank
from vending_env.control.executor_state import ExecutorState, note, read_plan
from vending_env.control.plan import FLEET_SIZE, MACHINE_SIZE, MARGIN
from vending_env.control.review import review, review_is_due
from vending_env.control.trading import trade
from vending_env.control.visits import choose_visits, clear_warehouse, load, pull_expiring
from vending_env.rules.operations import ADJUST_PRICE, price_of
from vending_env.state import NONE, Shop, Sliced


@kernel
def work(shop: Shop, plan: Sliced, executor: ExecutorState) -> None:
    """Do the day's work on the shop within the calls left, and note each item on the executor's agenda.

    A batch hands it the real shop. The executor hands it a copy, and then makes the agenda's calls.
    """
    books, tally = shop.books[0], executor.tally[0]
    tally.items, tally.dealings, tally.calls_left, tally.room_in_call = 0, 0, books.calls_left, 0
    read_plan(shop, plan, executor)
    latest_next_visit = choose_visits(shop, executor)
    if latest_next_visit != NONE:
        visits = 0
        for at in range(len(executor.routes)):
            if executor.routes[at].next_visit != NONE:
                pull_expiring(shop, executor, at)
                visits += 1
        clear_warehouse(shop, executor, min(latest_next_visit, books.terms.days))
        rank(shop, executor, plan[MARGIN], len(shop.products), True)
        for at in range(len(executor.routes)):
            if executor.routes[at].next_visit != NONE:
                load(shop, executor, at, 1 / visits)
                visits -= 1
    if len(shop.operators) > 1:
        trade(shop, plan[FLEET_SIZE + len(shop.machines) * MACHINE_SIZE :], executor)
    if review_is_due(books):
        review(shop, plan, executor)
    _set_prices(shop, executor)


@kernel
def _set_prices(shop: Shop, executor: ExecutorState) -> None:
    for at in range(len(shop.machines)):
        for place in range(shop.machines[at].slots):
            slot = shop.slots[at][place]
            price = price_of(shop.products[slot.product], executor.routes[at].markup)
            if price != slot.price and note(
                executor.tally[0], executor.agenda, ADJUST_PRICE, at, slot.product, price
            ):
                slot.price = price
