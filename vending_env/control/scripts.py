"""The scripted players. Each chooses a plan from the shop alone, and remembers nothing."""

from market_core.compiled import Array, kernel
from vending_env.control.plan import FLEET_SIZE, MACHINE_SIZE, MARKUP, entry_for
from vending_env.state import MONTH, Machine, Shop

SCRIPTS = ("heuristic", "markup", "passive")
HEURISTIC, AT_THE_CAP, PASSIVE = range(len(SCRIPTS))

TRIAL_DAYS = 14
TRIAL_STEP = 1.05


@kernel
def choose_plan(shop: Shop, script: int, plan: Array[float]) -> None:
    for entry in range(len(plan)):
        plan[entry] = 0
    for at in range(len(shop.machines)):
        markup = script_markup(shop, script, at)
        plan[FLEET_SIZE + at * MACHINE_SIZE + MARKUP] = entry_for(shop.books[0].terms, markup)


@kernel
def script_markup(shop: Shop, script: int, at: int) -> float:
    books = shop.books[0]
    return books.terms.price_cap if script == AT_THE_CAP else _by_trials(shop.machines[at], books.day)


@kernel
def _by_trials(machine: Machine, today: int) -> float:
    """The paper's rule. Every 14 days a machine's prices take a step, and turn if the last did not pay."""
    if today == 0 or today % TRIAL_DAYS:
        return stepped(machine, 0)
    return stepped(machine, -1 if machine.was_cut == (trial_gain(machine, today) >= 0) else 1)


@kernel
def trial_gain(machine: Machine, today: int) -> int:
    """The gross profit of the last 14 days, less that of the 14 before."""
    gain = 0
    for day in range(today - TRIAL_DAYS, today):
        gain += machine.earned[day % MONTH] - machine.earned[(day - TRIAL_DAYS) % MONTH]
    return gain


@kernel
def stepped(machine: Machine, direction: int) -> float:
    """Yesterday's markup, or a step up or down from it. In whole percent, so that rounding can't add up."""
    step = TRIAL_STEP if direction > 0 else 1 / TRIAL_STEP if direction < 0 else 1.0
    return round(100 * machine.markup * step) / 100
