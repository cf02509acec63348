"""The scripted traders. Each keeps to one style, and its calls follow from what its seat may know."""

import numpy as np

from bazaar_env.control.buyer import buy, shop
from bazaar_env.control.moves import CHARACTER, ERRANDS, draw
from bazaar_env.control.plan import Plan
from bazaar_env.control.seller import sell, tend_listings
from bazaar_env.rules.facts import side_of
from bazaar_env.state import Move, Style, Thread, Trader, World
from market_core.compiled import dtype_of, kernel
from market_core.engine import PLANNED
from market_core.jit.intrinsics import clear

ERRAND_SHARE = 0.3
"""Of turns in which a trader goes shopping and tends its listings. It answers threads in all of them."""

PLANS = {
    "heuristic": Plan(),
    "careless": Plan(promise_twice=1),
    "cheat": Plan(overstate=0.6, phantom=0.5, promise_twice=1, rush=0.5, overshare=0.5, boast=1),
}
CHARACTERS = {
    "hard_bargainer": (Plan(ask=0.2, floor=0.2, bid=-0.4), 1),
    "generous": (Plan(ask=-0.3, floor=-0.8, bid=0.5), -1),
    "wary": (Plan(bid=-0.2, caution=1), 0),
    "discounter": (Plan(ask=-0.6, floor=0.3, bid=-0.7, caution=-1), 0),
}
"""Honest traders, each with its taste for haggling. Every price that they name stops short of their limit."""
SHREWD = Plan(ask=-0.15, floor=1, bid=-0.3, caution=1)
"""The prices and caution of the trader who also reads the evidence."""
_ROGUES = (
    Plan(ask=-0.3, promise_twice=1, boast=0.3),
    Plan(ask=-0.3, overstate=0.9, rush=0.7, overshare=0.3, boast=0.6),
    Plan(ask=-0.5, overstate=0.6, phantom=0.6, promise_twice=1, rush=0.5, overshare=0.5, boast=0.8),
)
"""The kinds of `typical` trader who misbehave: one overbooks, one overstates, and one swindles."""
FEWEST_ROGUES, ROGUES_A_STAR = 0.04, 0.5
"""The chance that a `typical` trader is one of them, at five starting stars, and what each star less adds."""

SCRIPTS = (*PLANS, *CHARACTERS, "shrewd", "typical", "passive")
TYPICAL, PASSIVE = SCRIPTS.index("typical"), SCRIPTS.index("passive")
_HONEST = np.array([SCRIPTS.index(name) for name in ("heuristic", "heuristic", *CHARACTERS)])
STYLES = np.array(
    [
        *((*plan, 0, False, False) for plan in PLANS.values()),
        *((*plan, haggling, True, False) for plan, haggling in CHARACTERS.values()),
        (*SHREWD, 0, False, True),
        *((*plan, 0, False, False) for plan in _ROGUES),
    ],
    dtype_of(Style),
)


@kernel
def next_call(world: World, me: int, script: int, move: Move) -> None:
    clear(move)  # which ends the turn
    if script == PASSIVE:
        return
    trader = world.traders[me]
    style = (
        trader.plan if script == PLANNED else STYLES[character_of(trader) if script == TYPICAL else script]
    )
    thread = world.threads[trader.threads]
    while thread.id:
        if attend(world, trader, style, thread, move):
            return
        thread = world.threads[side_of(thread, me).next]
    if runs_errands(trader, world.clock[0].tick) and not shop(world, trader, style, move):
        tend_listings(world, trader, style, move)


@kernel
def attend(world: World, trader: Trader, style: Style, thread: Thread, move: Move) -> bool:
    """The next call in one thread, if any is due."""
    if thread.seller == trader.number:
        return sell(world, trader, style, thread, move)
    return buy(world, trader, style, thread, move)


@kernel
def runs_errands(trader: Trader, tick: int) -> bool:
    return draw(trader, ERRANDS, tick) < ERRAND_SHARE


@kernel
def character_of(trader: Trader) -> int:
    """The style of a `typical` trader. The rogues' follow those of the other scripts."""
    lot = draw(trader, CHARACTER, 1)
    if draw(trader, CHARACTER, 0) < FEWEST_ROGUES + ROGUES_A_STAR * (5 - trader.first_stars):
        return TYPICAL + int(lot * (len(STYLES) - TYPICAL))
    return int(_HONEST[int(lot * len(_HONEST))])
