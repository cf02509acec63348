"""What `shrewd` would do in a learner's place."""

from bazaar_env.control.buyer import shop
from bazaar_env.control.decoder import PURCHASE, SALE, decode
from bazaar_env.control.scripts import SCRIPTS, SHREWD, STYLES, attend
from bazaar_env.control.seller import tend_listings
from bazaar_env.control.thread_actions import SET_ASIDE, oldest_waiting, waits
from bazaar_env.rules.facts import side_of
from bazaar_env.state import Move, World
from market_core.compiled import Array, kernel
from market_core.jit.intrinsics import clear

_PLAN, _SCRIPT = tuple(map(float, SHREWD)), SCRIPTS.index("shrewd")


@kernel
def teach_plan(world: World, me: int, plan: Array[float]) -> None:
    for place in range(len(_PLAN)):
        plan[place] = _PLAN[place]


@kernel
def teach_action(world: World, me: int, mask: Array[int]) -> int:
    """It runs errands in every turn, since a learner can't see the draw that would pick some."""
    clock, trader, style = world.clock[0], world.traders[me], STYLES[_SCRIPT]
    thread, wish, action = world.threads[trader.threads], clock.wish, 0
    while thread.id and not action:
        clear(wish)
        if waits(thread, me, clock.tick) and attend(world, trader, style, thread, wish):
            is_buying = thread.buyer == me
            is_in_view = oldest_waiting(world, trader, is_buying).id == thread.id
            action = (
                _nearest(world, me, wish, mask)
                if is_in_view
                else (PURCHASE if is_buying else SALE) + SET_ASIDE
            )
        thread = world.threads[side_of(thread, me).next]
    for is_shopping in (True, False):
        clear(wish)
        if not action and (
            shop(world, trader, style, wish) if is_shopping else tend_listings(world, trader, style, wish)
        ):
            action = _nearest(world, me, wish, mask)
    clear(wish)
    clear(clock.trial)
    return action


@kernel
def _nearest(world: World, me: int, wish: Move, mask: Array[int]) -> int:
    """The allowed action that makes this call at the closest price, or 0."""
    move, nearest, least = world.clock[0].trial, 0, 0
    for action in range(1, len(mask)):
        if mask[action]:
            decode(world, me, action, move)
            if _all_but_price(move) == _all_but_price(wish) and (
                not nearest or abs(move.price - wish.price) < least
            ):
                nearest, least = action, abs(move.price - wish.price)
    return nearest


@kernel
def _all_but_price(move: Move) -> tuple[int, ...]:
    return move.tool, move.subject, move.listing, move.unit, move.band, move.phrase
