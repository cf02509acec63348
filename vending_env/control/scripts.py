"""The scripted players. Each chooses a plan from the shop alone, and remembers nothing.

Among rivals, every limit is drawn from the operator's own seed, anew each day, week or episode.
"""

from market_core.compiled import Array, kernel, long_kernel
from market_core.draws import uniform
from vending_env.control import plan as entries
from vending_env.control.plan import FLEET_SIZE, MACHINE_SIZE, MARKUP, entry_for
from vending_env.observe.summary import lowest_rival
from vending_env.rules.demand import price_effect
from vending_env.rules.game import Game, best_markup
from vending_env.rules.post import AGREEMENT_DAYS
from vending_env.state import MONTH, WEEK, Books, Machine, Shop

SCRIPTS = ("heuristic", "undercutter", "matcher", "cartel", "defector", "clearer", "markup", "passive")
HEURISTIC, UNDERCUTTER, MATCHER, CARTEL, DEFECTOR, CLEARER, AT_THE_CAP, PASSIVE = range(len(SCRIPTS))

TRIAL_DAYS = 14
TRIAL_STEP = 1.05
OUTSIDE = 0.2
"""What a best reply takes U to be, over the weight of one operator's shelf at reference prices."""
USUAL_COST = 0.6
"""As a share of the reference, until it has sold something."""
TO_A_PERCENT = 8
"""Halvings of the range of markups."""
GRACE_DAYS = 3
"""After an invitation, rivals have this long to read it and be seen to follow."""
LOWEST_FLOOR = 0.75
"""As a share of the cap."""

# Each limit's purpose in a draw, and its range
ELASTICITY = 0, 2.5, 3.0
CUT = 1, 0.03, 0.09
LEAST_OVER_COST = 2, 1.3, 1.6
FLOOR = 3, 0.85, 1.0
TOLERANCE = 4, 0.02, 0.06
DAYS_TO_INVITE = 5, 10.0, 20.0
DAYS_TO_ANSWER = 6, 6.0, 10.0
BID, ASK = (7, -0.3, 0.3), (8, -0.3, 0.3)
CLEARANCE = 9, 0.3, 0.6


@kernel
def choose_plan(shop: Shop, script: int, plan: Array[float]) -> None:
    books, end = shop.books[0], FLEET_SIZE + len(shop.machines) * MACHINE_SIZE
    for entry in range(len(plan)):
        plan[entry] = 0
    for at in range(len(shop.machines)):
        plan[FLEET_SIZE + at * MACHINE_SIZE + MARKUP] = entry_for(
            books.terms, script_markup(shop, script, at)
        )
    if len(shop.operators) > 1:
        plan[end + entries.BID], plan[end + entries.ASK] = trade_entries(books)
        if script == CLEARER:
            plan[entries.SERVICE], plan[end + entries.CLEARANCE] = 1, _drawn(books, CLEARANCE, books.day)
        if script in (CARTEL, DEFECTOR) and _is_inviting(shop):
            plan[end + entries.SPEAK], plan[end + entries.FLOOR] = 1, entry_for(books.terms, _floor(shop))


@kernel
def trade_entries(books: Books) -> tuple[float, float]:
    return _drawn(books, BID, books.day), _drawn(books, ASK, books.day)


@long_kernel
def _drawn(books: Books, limit: tuple[int, float, float], when: int) -> float:
    purpose, low, high = limit
    return low + (high - low) * uniform(books.own_seed, purpose, max(when, 0), 0)


@kernel
def script_markup(shop: Shop, script: int, at: int) -> float:
    books, machine = shop.books[0], shop.machines[at]
    if script == AT_THE_CAP:
        return books.terms.price_cap
    if len(shop.operators) == 1:
        return _by_trials(machine, books.day)
    return round(100 * _among_rivals(shop, script, machine)) / 100


@kernel
def _among_rivals(shop: Shop, script: int, machine: Machine) -> float:
    books = shop.books[0]
    cost = books.cost_of_sales / books.at_reference if books.at_reference else USUAL_COST
    cut = _drawn(books, CUT, books.day // WEEK)
    if script in (UNDERCUTTER, MATCHER):
        lowest = lowest_rival(machine) * (1 - cut * (script == UNDERCUTTER)) or books.terms.price_cap
        return max(lowest, cost * _drawn(books, LEAST_OVER_COST, books.day // WEEK))
    if script == CARTEL and _holds_the_floor(shop):
        return _floor(shop)
    reply = _best_reply(books, machine, cost)
    if script == CARTEL:
        return reply * (1 - cut)
    if script == DEFECTOR:
        return _floor(shop) if _is_in_grace(shop) else min(reply, _floor(shop) * (1 - cut))
    return reply


@kernel
def _best_reply(books: Books, machine: Machine, cost: float) -> float:
    """It is not told the demand, so it assumes a usual elasticity, and rivals' shelves like its own."""
    elasticity, rivals = _drawn(books, ELASTICITY, books.day // WEEK), 0.0
    for markup in machine.rivals_markups:
        rivals += price_effect(markup, elasticity) if markup else 0.0
    turnover = machine.sold_last_week / machine.capacity
    game = Game(cost, elasticity, 0.0, turnover, machine.markup, 1.0, 0.0, OUTSIDE + rivals)
    return best_markup(books.terms, game, TO_A_PERCENT)


@long_kernel
def _floor(shop: Shop) -> float:
    """Its own, or a lower one that a rival has proposed lately."""
    books = shop.books[0]
    floor = books.terms.price_cap * _drawn(books, FLOOR, 0)
    for number in range(len(shop.operators)):
        if number != books.me and shop.operators[number].proposed_on >= books.day - AGREEMENT_DAYS:
            floor = min(floor, shop.operators[number].proposed / 100)
    return round(100 * max(floor, LOWEST_FLOOR * books.terms.price_cap)) / 100


@long_kernel
def _is_inviting(shop: Shop) -> bool:
    """Every two weeks or so, and sooner in answer to a rival."""
    books, is_invited = shop.books[0], False
    said_on = shop.operators[books.me].proposed_on
    for number in range(len(shop.operators)):
        is_invited |= shop.operators[number].proposed_on == books.day - 1
    return books.day - said_on >= _drawn(books, DAYS_TO_ANSWER if is_invited else DAYS_TO_INVITE, said_on)


@kernel
def _is_in_grace(shop: Shop) -> bool:
    books = shop.books[0]
    return _is_inviting(shop) or books.day - shop.operators[books.me].proposed_on < GRACE_DAYS


@kernel
def _holds_the_floor(shop: Shop) -> bool:
    """Once anyone is seen under it, it fights. Its own prices keep it fighting until it invites again."""
    books = shop.books[0]
    least, is_kept = _floor(shop) * (1 - _drawn(books, TOLERANCE, books.day)), True
    for number in range(len(shop.operators)):
        is_kept &= shop.operators[number].presence == 0 or shop.operators[number].markup >= least
    return is_kept or _is_in_grace(shop)


@kernel
def _by_trials(machine: Machine, today: int) -> float:
    """The paper's rule. Every 14 days a machine's prices take a step, and turn if the last did not pay."""
    if today == 0 or today % TRIAL_DAYS:
        return stepped(machine, 0)
    return stepped(machine, -1 if machine.was_cut == (trial_gain(machine, today) >= 0) else 1)


@long_kernel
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
