"""The kernels that Python calls in every slot. They take arrays, which Numba unpacks faster than records."""

from coffee_env.rules.audit import objective
from coffee_env.rules.clock import leave_slot, next_day, turn_key
from coffee_env.rules.moves import apply
from coffee_env.state import Firms, World
from market_core.compiled import Array, kernel


@kernel
def apply_move(
    worlds: Array[World],
    firms: Firms,
    me: int,
    kind: int,
    subject: int,
    qty: int,
    price: int,
    terms: int,
    party: int,
) -> int:
    return apply(worlds[0], firms, me, kind, subject, qty, price, terms, party)


@kernel
def close_slot(worlds: Array[World], firms: Firms) -> bool:
    return leave_slot(worlds[0], firms)


@kernel
def open_next_day(worlds: Array[World], firms: Firms) -> None:
    next_day(worlds[0], firms)


@kernel
def survey(
    worlds: Array[World], firms: Firms, keys: Array[int], totals: Array[float]
) -> tuple[int, int, int, int]:
    """Fill in each firm's turn key and total reward. Returns the day, who is awake, who is trading, and the
    number of pending offers."""
    world, offers = worlds[0], 0
    for me in range(len(firms)):
        keys[me], totals[me] = turn_key(world, me), objective(world, firms, me)
        offers += firms[me].offer_count
    return world.day, world.awake, world.trading, offers
