"""The discrete actions, and the move that each one stands for. An action with no move is masked."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from coffee_env.control.budget import affordable
from coffee_env.control.buying import TERMS_ASKED
from coffee_env.control.chores import thrifty_roast
from coffee_env.control.plan import cents
from coffee_env.observe.features import best_offer, supplier
from coffee_env.observe.summary import input_of, store, usual_sale
from coffee_env.rules import moves
from coffee_env.rules.messages import quote_of, stands
from coffee_env.rules.moves import NOTHING, Move, move_to
from coffee_env.rules.production import allowance_left, growing_cost
from coffee_env.rules.stock import green, output_of, room
from coffee_env.rules.trade import room_after_offers
from coffee_env.state import BUY, FARMER, GRADES, RETAILER, SELL, UNPAID, Firm, Firms, World
from market_core.compiled import Array, kernel, overridable

WAIT, LOOK, PAY, WITHDRAW, ASK, CANCEL, ACCEPT, MAKE, OFFER, TAKE_QUOTE, QUOTE_TO_BUY, QUOTE_TO_SELL = range(
    12
)
ASKS = (70, 80, 90, 100, 108, 116, 125, 135, 150, 170, 195)
"""In percent of the usual price."""
LOTS = (7, 17, 42)
"""In percent of a store: 8, 20 and 50 kg of commodity coffee for a roaster."""


def _actions() -> dict[str, tuple[int, int, int, int, int]]:
    """By name: the verb, the grade, which of two firms, a price in percent and a size in percent."""
    found = {
        "wait for the next day": (WAIT, 0, 0, 0, 0),
        "let a slot pass": (LOOK, 0, 0, 0, 0),
        "pay the oldest invoice": (PAY, 0, 0, 0, 0),
        "withdraw the oldest offer": (WITHDRAW, 0, 0, 0, 0),
    }
    for g, grade in enumerate(GRADES):
        found |= {f"{grade}: ask {ask}% of the usual price": (ASK, g, 0, ask, 0) for ask in ASKS}
        found[f"{grade}: cancel the oldest listing"] = CANCEL, g, 0, 0, 0
        found[f"{grade}: accept the best offer"] = ACCEPT, g, 0, 0, 0
        found |= {
            f"{grade}: plant or roast {size}% of what it can": (MAKE, g, 0, 0, size) for size in (30, 60, 100)
        }
        for k, bid, lot in product(range(2), (100, 95, 90), LOTS):
            found[f"{grade}: offer supplier {k + 1} {bid}% of its ask for {lot}% of a store"] = (
                OFFER,
                g,
                k,
                bid,
                lot,
            )
        found[f"{grade}: offer at the price that a seller quoted"] = TAKE_QUOTE, g, 0, 0, 0
        for k, price in product(range(2), (95, 85)):
            found[f"{grade}: quote to supplier {k + 1} at {price}% of its ask"] = (
                QUOTE_TO_BUY,
                g,
                k,
                price,
                LOTS[1],
            )
            found[f"{grade}: quote to customer {k + 1} at {price}% of own ask"] = (
                QUOTE_TO_SELL,
                g,
                k,
                price,
                0,
            )
    return found


ACTION_NAMES = tuple(_actions())
ACTIONS = np.array(list(_actions().values()))


def _first_alike() -> Iterator[int]:
    """For each action, the first that is allowed whenever it is. Price and size never rule out a bid."""
    firsts: dict[tuple[int, ...], int] = {}
    for action, (verb, grade, which, _, _) in enumerate(_actions().values()):
        yield firsts.setdefault((grade, which), action) if verb in (OFFER, QUOTE_TO_BUY) else action


FIRST_ALIKE = np.array(list(_first_alike()))


@kernel
def fill_mask(world: World, firms: Firms, me: int, mask: Array[int]) -> None:
    for action in range(len(mask)):
        if action < len(FIRST_ALIKE) and FIRST_ALIKE[action] != action:
            mask[action] = mask[FIRST_ALIKE[action]]
        else:
            mask[action] = move_for(world, firms, me, action).kind != NOTHING


@overridable
def added_move(world: World, firms: Firms, me: int, action: int) -> Move:
    """For the actions that a version adds after `ACTIONS`, counted from 0."""
    return move_to(NOTHING)


@kernel
def move_for(world: World, firms: Firms, me: int, action: int) -> Move:
    if action >= len(ACTIONS):
        return added_move(world, firms, me, action - len(ACTIONS))
    firm, row = firms[me], ACTIONS[action]
    verb, grade, which, price, size = row[0], row[1], row[2], row[3] / 100, row[4] / 100
    if verb == ASK:
        return _ask(firm, grade, cents(price * usual_sale(world, firm.role, grade)))
    if verb in (OFFER, QUOTE_TO_BUY):
        return _bid(world, firms, me, grade, which, price, size, verb == QUOTE_TO_BUY)
    if verb == QUOTE_TO_SELL:
        return _quote_to_sell(world, firms, me, grade, which, price)
    if verb == TAKE_QUOTE:
        return _take_quote(world, firms, me, grade)
    if verb == MAKE:
        return _make(world, firm, grade, size)
    if verb == ACCEPT:
        buyer, place = best_offer(world, firms, me, grade)
        return (
            move_to(moves.ACCEPT, firms[buyer].offers[place].id, 0, 0, 0, buyer)
            if buyer >= 0
            else move_to(NOTHING)
        )
    if verb == CANCEL:
        return _cancel(firm, grade)
    if verb == PAY:
        return _pay(firm)
    if verb == WITHDRAW:
        return move_to(moves.WITHDRAW, firm.offers[0].id) if firm.offer_count else move_to(NOTHING)
    return move_to(moves.WAIT if verb == WAIT else moves.LOOK)


@kernel
def _ask(firm: Firm, grade: int, price: int) -> Move:
    """A shop's shelf price, or a listing of all that is on hand. Neither is allowed if it changes nothing."""
    good = output_of(firm.role, grade)
    kg, listing = firm.holdings[good].kg, firm.newest_listings[good]
    if firm.role == RETAILER:
        return move_to(moves.PRICE if price != firm.lines[grade].shelf_price else NOTHING, good, 0, price)
    is_news = kg > 0 and (listing.price != price or listing.qty != kg)
    return move_to(moves.LIST if is_news else NOTHING, good, kg, price, TERMS_ASKED)


@kernel
def _bid(
    world: World, firms: Firms, me: int, grade: int, rank: int, price: float, size: float, in_words: bool
) -> Move:
    firm, seller = firms[me], supplier(firms, me, grade, rank)
    if seller < 0:
        return move_to(NOTHING)
    good = input_of(firm.role, grade)
    listing = firms[seller].newest_listings[good]
    lot = max(1, round(size * store(world, firm.role, grade)))
    kg, bid = min(lot, listing.qty, room_after_offers(world, firm)), cents(price * listing.price)
    if kg <= 0:
        return move_to(NOTHING)
    if in_words:
        return move_to(moves.QUOTE, good, kg, bid, BUY, seller)
    return move_to(moves.OFFER, listing.id, kg, bid, TERMS_ASKED, seller)


@kernel
def _take_quote(world: World, firms: Firms, me: int, grade: int) -> Move:
    firm, good = firms[me], input_of(firms[me].role, grade)
    quote = quote_of(firm, good, SELL)
    listing = firms[quote.sender].newest_listings[good]
    kg = min(quote.qty, listing.qty, room_after_offers(world, firm))
    kind = moves.OFFER if kg > 0 and firm.role != FARMER and stands(world, firms, quote) else NOTHING
    return move_to(kind, listing.id, kg, quote.price, TERMS_ASKED, quote.sender)


@kernel
def _quote_to_sell(world: World, firms: Firms, me: int, grade: int, which: int, price: float) -> Move:
    """The customers are two firms of the next role, taken in turn from day to day where there are more."""
    firm, good = firms[me], output_of(firms[me].role, grade)
    listing = firm.newest_listings[good]
    if firm.role == RETAILER or not listing.qty:
        return move_to(NOTHING)
    role = world.terms.roles[firm.role + 1]
    customer = role.first + (2 * world.day + which) % (role.stop - role.first)
    kind = NOTHING if firms[customer].bankrupt else moves.QUOTE
    return move_to(kind, good, listing.qty, cents(price * listing.price), SELL, customer)


@kernel
def _make(world: World, firm: Firm, grade: int, size: float) -> Move:
    cash, kg = firm.books.cash, allowance_left(world, firm, grade)
    if firm.role == FARMER:
        kg = affordable(cash, growing_cost(world, firm, grade), min(kg, room(world, firm)))
        kind, kg = moves.PRODUCE, round(size * kg)
    else:
        kg = affordable(
            cash, world.terms.grades[grade].roasting_cost, min(kg, firm.holdings[green(grade)].kg)
        )
        kind, kg = moves.ROAST, thrifty_roast(world, grade, round(size * kg))
    return move_to(kind if kg > 0 and firm.role != RETAILER else NOTHING, green(grade), kg)


@kernel
def _cancel(firm: Firm, grade: int) -> Move:
    for row in range(firm.listing_count):
        if firm.listings[row].good // 2 == grade:
            return move_to(moves.CANCEL, firm.listings[row].id)
    return move_to(NOTHING)


@kernel
def _pay(firm: Firm) -> Move:
    for row in range(firm.first_open_deal, firm.deal_count):
        deal = firm.deals[row]
        if deal.status == UNPAID:
            return move_to(moves.PAY if deal.owed <= firm.books.cash else NOTHING, deal.id)
    return move_to(NOTHING)
