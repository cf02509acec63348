"""A day's plan, and the desk at which it is read into prices and kilograms."""

from typing import Annotated

from coffee_env.config import HIGHEST_PRICE
from coffee_env.observe.summary import price_at, store, usual_purchase, usual_sale
from coffee_env.state import FARMER, GRADES, MOST_FIRMS, RETAILER, Firm, Firms, World
from market_core.compiled import Array, Float32, Int16, Int32, dtype_of, kernel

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


class Aims:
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


class Desk:
    """An executor's memory."""

    aims: Annotated[Array[Aims], len(GRADES)]
    last_accepted: Int32
    step: Int32
    """How far the day's fixed steps have got."""
    made: bool
    shopped: bool
    tidied: bool
    """These three chores are done, until a sale changes the firm's position."""
    contacts: Annotated[Array[Contact], MOST_FIRMS]


PLAN, DESK = dtype_of(Plan), dtype_of(Desk)
PLAN_NAMES = tuple(f"{grade}.{name}" for grade in GRADES for name in GradePlan.__annotations__)


@kernel
def _cents(price: float) -> int:
    return max(1, min(int(price + 0.5), HIGHEST_PRICE * 100))


@kernel
def open_chores(firm: Firm, desk: Desk) -> None:
    desk.made = desk.tidied = firm.role == RETAILER
    desk.shopped = firm.role == FARMER


@kernel
def follow(world: World, firms: Firms, me: int, plan: Plan, desk: Desk) -> None:
    """Start a day on a new plan."""
    role = firms[me].role
    for grade in range(2):
        wish, aims = plan.grades[grade], desk.aims[grade]
        aims.ask = _cents(price_at(wish.ask, usual_sale(world, role, grade)))
        aims.floor = _cents(aims.ask * (1 + DEEPEST_DISCOUNT * min(wish.floor, 0.0)))
        aims.bid = _cents(price_at(wish.bid, usual_purchase(world, role, grade)))
        aims.stock = int((wish.stock + 1) / 2 * store(world, role, grade) + 0.5)
        aims.tried = 0
    desk.last_accepted = desk.step = 0
    open_chores(firms[me], desk)
