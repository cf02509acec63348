"""A day's plan, and how it is read into prices and kilograms."""

from typing import Annotated

from coffee_env.config import HIGHEST_PRICE
from coffee_env.observe.conversions import names_in
from coffee_env.observe.summary import price_at, store, usual_purchase, usual_sale
from coffee_env.state import FARMER, GRADES, MOST_FIRMS, RETAILER, Firm, Firms, World
from market_core.compiled import Array, Float32, Int16, Int32, dtype_of, kernel, overridable

DEEPEST_DISCOUNT = 0.3


class GradePlan:
    ask: Float32
    """The listing or shelf price, as a price level."""
    floor: Float32
    """The lowest offer taken: the ask itself from 0 up, and down to 30% off at -1."""
    bid: Float32
    """The most that is paid, as a price level."""
    stock: Float32
    """Kilograms to have on hand, in process and on order: from none to a full store."""


class Plan:
    grades: Annotated[Array[GradePlan], len(GRADES)]


class Targets:
    """One grade's plan in cents and kilograms, and how far it has got today."""

    ask: Int32
    floor: Int32
    bid: Int32
    stock: Int32
    offered_in_slot: Int32
    tried: int
    """A bit for each seller that has had an offer today."""


class Contact:
    """What a firm remembers of another."""

    ordered: Annotated[Array[Float32], len(GRADES)]
    """Kilograms ordered from it, fading with each order."""
    distrusted_until: Int16
    """The day on which an offer at its own price that it left unanswered is forgotten."""
    accepted_on: Int16
    accepted: Int16
    """How many of its offers were accepted on that day."""


class ExecutorState:
    """An executor's memory."""

    targets: Annotated[Array[Targets], len(GRADES)]
    last_accepted: Int32
    answered_up_to: Int32
    """The latest quote that it has dealt with."""
    step: Int32
    """How far the day's fixed steps have got."""
    made: bool
    shopped: bool
    tidied: bool
    """These three chores are done, until a sale changes the firm's position."""
    is_putting_off: bool
    """Whether an offer is waiting for the firm's other business to be done."""
    contacts: Annotated[Array[Contact], MOST_FIRMS]


PLAN, EXECUTOR_STATE = dtype_of(Plan), dtype_of(ExecutorState)
PLAN_NAMES = names_in(PLAN)


@kernel
def cents(price: float) -> int:
    return max(1, min(int(price + 0.5), HIGHEST_PRICE * 100))


@kernel
def open_chores(firm: Firm, executor: ExecutorState) -> None:
    executor.made = executor.tidied = firm.role == RETAILER
    executor.shopped = firm.role == FARMER


@kernel
def follow(world: World, firms: Firms, me: int, plan: Plan, executor: ExecutorState) -> None:
    """Start a day on a new plan."""
    role = firms[me].role
    for grade in range(2):
        wish, targets = plan.grades[grade], executor.targets[grade]
        targets.ask = cents(price_at(wish.ask, usual_sale(world, role, grade)))
        targets.floor = cents(targets.ask * (1 + DEEPEST_DISCOUNT * min(wish.floor, 0.0)))
        targets.bid = cents(price_at(wish.bid, usual_purchase(world, role, grade)))
        targets.stock = int((wish.stock + 1) / 2 * store(world, role, grade) + 0.5)
        targets.tried = 0
    executor.last_accepted = executor.step = 0
    open_chores(firms[me], executor)
    finish_following(world, firms[me], plan, executor)


@overridable
def finish_following(world: World, firm: Firm, plan: Plan, executor: ExecutorState) -> None:
    """Read what else a version's plan means."""
