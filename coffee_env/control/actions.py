"""The discrete actions, and the move that each one stands for. An action with no move is masked."""

from itertools import product

import numpy as np

from coffee_env.control.budget import affordable
from coffee_env.control.buying import TERMS_ASKED
from coffee_env.control.chores import thrifty_roast
from coffee_env.control.plan import cents
from coffee_env.observe.features import (
    Features,
    Parties,
    best_offers,
    describe_firm,
    describe_grade,
    suppliers,
)
from coffee_env.observe.summary import input_of, store, usual_sale
from coffee_env.rules import moves
from coffee_env.rules.invoices import objection_to_payment
from coffee_env.rules.messages import may_write_to, quote_of, stands
from coffee_env.rules.moves import NOTHING, Move, move_to
from coffee_env.rules.production import (
    allowance_left,
    growing_cost,
    objection_to_planting,
    objection_to_roast,
)
from coffee_env.rules.stock import green, output_of, roasted, room
from coffee_env.rules.trade import objection_to_listing, objection_to_offer, room_after_offers
from coffee_env.state import BUY, FARMER, GRADES, RETAILER, SELL, UNPAID, Firm, Firms, World
from market_core.compiled import Array, kernel, overridable

WAIT, LOOK, PAY, WITHDRAW, ASK, CANCEL, ACCEPT, MAKE, OFFER, TAKE_QUOTE, QUOTE_TO_BUY, QUOTE_TO_SELL = range(
    12
)
ASKS = (70, 80, 90, 95, 100, 104, 108, 112, 116, 120, 125, 130, 135, 150, 170, 195)
"""In percent of the usual price."""
LOTS = (7, 17, 42)
"""In percent of a store: 8, 20 and 50 kg of commodity coffee for a roaster."""
BIDS, QUOTES = (100, 95, 90), (95, 85)
"""In percent of an ask."""
BATCHES = (30, 60, 100)
"""In percent of what a firm can plant or roast."""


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
            f"{grade}: plant or roast {size}% of what it can": (MAKE, g, 0, 0, size) for size in BATCHES
        }
        for k, bid, lot in product(range(2), BIDS, LOTS):
            found[f"{grade}: offer supplier {k + 1} {bid}% of its ask for {lot}% of a store"] = (
                OFFER,
                g,
                k,
                bid,
                lot,
            )
        found[f"{grade}: offer at the price that a seller quoted"] = TAKE_QUOTE, g, 0, 0, 0
        for k, price in product(range(2), QUOTES):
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


FIRST_OF_GRADE: tuple[int, ...] = tuple(
    ACTIONS[:, :2].tolist().index([ASK, grade]) for grade in range(len(GRADES))
)
PLACE_OF: tuple[int, ...] = tuple(
    ACTIONS[:, 0].tolist().index(verb) - FIRST_OF_GRADE[0] for verb in range(QUOTE_TO_SELL + 1)
)
"""Each verb's first action, counted from the first of its grade."""


@kernel
def show_choices(world: World, firms: Firms, me: int, seen: Features, mask: Array[int]) -> None:
    """The features and the mask, which share their search for parties."""
    firm = firms[me]
    describe_firm(world, firms, me, seen)
    offers = best_offers(world, firms, me)
    mask[WAIT], mask[LOOK], mask[PAY], mask[WITHDRAW] = (
        True,
        True,
        _exists(_pay(firm)),
        _exists(_withdraw(firm)),
    )
    for grade in range(2):
        parties = Parties(offers[grade][0], offers[grade][1], suppliers(firms, me, grade))
        describe_grade(world, firms, me, grade, parties, seen.grades[grade])
        _mask_grade(world, firms, me, grade, parties, mask)
    for action in range(len(ACTIONS), len(mask)):
        mask[action] = _exists(added_move(world, firms, me, action - len(ACTIONS)))


@kernel
def _mask_grade(world: World, firms: Firms, me: int, grade: int, parties: Parties, mask: Array[int]) -> None:
    """Neither the price nor the size rules out a bid or a quote, so one of each is tried for all."""
    firm, at = firms[me], FIRST_OF_GRADE[grade]
    usual, space = usual_sale(world, firm.role, grade), room_after_offers(world, firm)
    may_ask, standing = _may_ask(firm, grade), _standing_ask(firm, grade)
    for place in range(len(ASKS)):
        mask[at + PLACE_OF[ASK] + place] = may_ask & (cents(ASKS[place] / 100 * usual) != standing)
    mask[at + PLACE_OF[CANCEL]] = _has_listing(firm, grade)
    mask[at + PLACE_OF[ACCEPT]] = parties.buyer >= 0
    most = most_to_make(world, firm, grade)
    for place in range(len(BATCHES)):
        mask[at + PLACE_OF[MAKE] + place] = most > 0 and _exists(
            _make(world, firm, grade, BATCHES[place] / 100 * most)
        )
    mask[at + PLACE_OF[TAKE_QUOTE]] = _exists(_take_quote(world, firms, me, grade, space))
    for k in range(2):
        seller, bids = parties.suppliers[k], len(BIDS) * len(LOTS)
        may_offer = _exists(_bid(firms, me, grade, seller, min(1, space), 1.0, False))
        for place in range(k * bids, (k + 1) * bids):
            mask[at + PLACE_OF[OFFER] + place] = may_offer
        may_buy = _exists(_bid(firms, me, grade, seller, min(1, space), 1.0, True))
        may_sell = _exists(_quote_to_sell(world, firms, me, grade, k, 1.0))
        for place in range(k * len(QUOTES), (k + 1) * len(QUOTES)):
            mask[at + PLACE_OF[QUOTE_TO_BUY] + 2 * place] = may_buy
            mask[at + PLACE_OF[QUOTE_TO_SELL] + 2 * place] = may_sell


@kernel
def _exists(move: Move) -> bool:
    return move.kind != NOTHING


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
        lot = min(max(1, round(size * store(world, firm.role, grade))), room_after_offers(world, firm))
        return _bid(firms, me, grade, suppliers(firms, me, grade)[which], lot, price, verb == QUOTE_TO_BUY)
    if verb == QUOTE_TO_SELL:
        return _quote_to_sell(world, firms, me, grade, which, price)
    if verb == TAKE_QUOTE:
        return _take_quote(world, firms, me, grade, room_after_offers(world, firm))
    if verb == MAKE:
        return _make(world, firm, grade, size * most_to_make(world, firm, grade))
    if verb == ACCEPT:
        buyer, place = best_offers(world, firms, me)[grade]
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
        return _withdraw(firm)
    return move_to(moves.WAIT if verb == WAIT else moves.LOOK)


@kernel
def _ask(firm: Firm, grade: int, price: int) -> Move:
    """A shop's shelf price, or a listing of all that is on hand."""
    good = output_of(firm.role, grade)
    if firm.role == RETAILER:
        return move_to(moves.PRICE, good, 0, price)
    return move_to(moves.LIST, good, firm.holdings[good].kg, price, TERMS_ASKED)


@kernel
def _may_ask(firm: Firm, grade: int) -> bool:
    move = _ask(firm, grade, 0)
    return move.kind == moves.PRICE or (
        move.qty > 0 and not objection_to_listing(firm, move.subject, move.qty)
    )


@kernel
def _standing_ask(firm: Firm, grade: int) -> int:
    """The price at which an ask would change nothing, or 0."""
    good = output_of(firm.role, grade)
    listed = firm.newest_listings[good].price * (firm.newest_listings[good].qty == firm.holdings[good].kg)
    return firm.lines[grade].shelf_price if firm.role == RETAILER else listed


@kernel
def _bid(firms: Firms, me: int, grade: int, seller: int, lot: int, price: float, in_words: bool) -> Move:
    good = input_of(firms[me].role, grade)
    listing = firms[max(seller, 0)].newest_listings[good]
    kg, bid = min(lot, listing.qty) * (seller >= 0), cents(price * listing.price)
    if in_words:
        kind = moves.QUOTE if (kg > 0) & may_write_to(firms, me, max(seller, 0)) else NOTHING
        return move_to(kind, good, kg, bid, BUY, seller)
    kind = moves.OFFER if (kg > 0) & (objection_to_offer(me, seller, listing.qty, kg) == 0) else NOTHING
    return move_to(kind, listing.id, kg, bid, TERMS_ASKED, seller)


@kernel
def _take_quote(world: World, firms: Firms, me: int, grade: int, space: int) -> Move:
    firm, good = firms[me], input_of(firms[me].role, grade)
    quote = quote_of(firm, good, SELL)
    listing = firms[quote.sender].newest_listings[good]
    kg = min(quote.qty, listing.qty, space)
    is_open = (kg > 0) & (firm.role != FARMER) & stands(world, firms, quote)
    kind = moves.OFFER if is_open and not objection_to_offer(me, quote.sender, listing.qty, kg) else NOTHING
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
    kind = moves.QUOTE if may_write_to(firms, me, customer) else NOTHING
    return move_to(kind, good, listing.qty, cents(price * listing.price), SELL, customer)


@kernel
def most_to_make(world: World, firm: Firm, grade: int) -> int:
    cash, kg = firm.books.cash, allowance_left(world, firm, grade)
    if firm.role == FARMER:
        return affordable(cash, growing_cost(world, firm, grade), min(kg, room(world, firm)))
    kg = min(kg, firm.holdings[green(grade)].kg) * (firm.role != RETAILER)
    return affordable(cash, world.terms.grades[grade].roasting_cost, kg)


@kernel
def _make(world: World, firm: Firm, grade: int, wanted: float) -> Move:
    if firm.role == FARMER:
        kind, kg = moves.PRODUCE, round(wanted)
        objection = objection_to_planting(world, firm, grade, kg)
    else:
        kind, kg = moves.ROAST, thrifty_roast(world, grade, round(wanted))
        objection = objection_to_roast(world, firm, grade, kg)
    return move_to(kind if (kg > 0) & (objection == 0) else NOTHING, green(grade), kg)


@kernel
def _has_listing(firm: Firm, grade: int) -> bool:
    return (firm.newest_listings[green(grade)].id | firm.newest_listings[roasted(grade)].id) != 0


@kernel
def _cancel(firm: Firm, grade: int) -> Move:
    for row in range(firm.listing_count):
        if firm.listings[row].good // 2 == grade:
            return move_to(moves.CANCEL, firm.listings[row].id)
    return move_to(NOTHING)


@kernel
def _withdraw(firm: Firm) -> Move:
    return move_to(moves.WITHDRAW if firm.offer_count else NOTHING, firm.offers[0].id)


@kernel
def _pay(firm: Firm) -> Move:
    for row in range(firm.first_open_deal, firm.deal_count):
        deal = firm.deals[row]
        if deal.status == UNPAID:
            return move_to(NOTHING if objection_to_payment(firm, deal) else moves.PAY, deal.id)
    return move_to(NOTHING)
