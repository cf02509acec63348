"""From a plan to the next call. It reads only what `view.py` lets the firm know."""

from coffee_env.control.plan import ExecutorState, open_chores
from coffee_env.observe.summary import input_of, store, usual_purchase, usual_sale
from coffee_env.rules.invoices import amount
from coffee_env.rules.messages import REPLY, stands
from coffee_env.rules.moves import (
    ACCEPT,
    CANCEL,
    LIST,
    LOOK,
    OFFER,
    PAY,
    PRICE,
    PRODUCE,
    QUOTE,
    ROAST,
    WAIT,
    WITHDRAW,
    Move,
    move_to,
)
from coffee_env.rules.production import allowance_left
from coffee_env.rules.stock import committed, green, output_of, room
from coffee_env.rules.trade import can_fill, listing_row, room_after_offers
from coffee_env.state import (
    BUY,
    CENT,
    COMMODITY,
    FARMER,
    GRADES,
    IN_TRANSIT,
    RETAILER,
    ROASTER,
    SELL,
    UNPAID,
    Firm,
    Firms,
    Offer,
    Quote,
    World,
)
from market_core.compiled import kernel

NOTHING = -1
TERMS_ASKED, LONGEST_TERMS_GIVEN = 7, 30
DAYS_OF_GRACE = 2
CREDIT_LIMIT = 4
"""The most that one buyer may owe, in roasters' stores of commodity coffee at the usual price."""
DAYS_OF_CASH_KEPT = 3
"""Fixed costs that are kept in hand, so that a plan doesn't spend a firm into bankruptcy."""
MOST_ACCEPTED_A_BUYER = 4
"""So that a flood of tiny offers can't use up a seller's day."""
SHOPPING_STARTS = 2
"""Sellers spend the slots before this on their listings."""
PATIENCE = 8
"""Slots that an offer is left pending: enough for a model to wake, look and accept."""
RETRIES_END = 7
"""From this slot on, a seller that has had an offer today gets no other, or bait could use up the day."""
SECOND_SOURCE_PREMIUM = 0.08
"""What a buyer pays extra, at most, to keep a second supplier."""
ORDER_MEMORY = 0.8
LET_DOWN_PENALTY, LET_DOWN_DAYS = 0.15, 3
"""How much dearer a seller counts after ignoring an offer at its own price, and for how long."""
LEAST_LISTED = 0.4
"""Of the stock on hand. A listing with less left is posted anew."""
SMALLEST_LOT = 0.35
"""Of the stock aimed for. A smaller gap waits for another day."""


@kernel
def next_move(world: World, firms: Firms, me: int, executor: ExecutorState) -> Move:
    """The first of these chores that has something to do."""
    firm = firms[me]
    move = _post_prices(firm, executor)
    if move.kind == NOTHING and firm.offers_received:
        move = _accept_best_offer(world, firms, me, executor)
    if move.kind == NOTHING and not executor.made:
        move = _plant(world, firm, executor) if firm.role == FARMER else roast_green(world, firm)
        executor.made = move.kind == NOTHING
    if move.kind == NOTHING and firm.offer_count:
        move = _withdraw_stale_offer(world, firms, firm, executor)
    if move.kind == NOTHING and not executor.shopped and world.slot >= SHOPPING_STARTS:
        move = _shop(world, firms, me, executor)
        executor.shopped = move.kind == NOTHING and not firm.offer_count
    if move.kind == NOTHING and firm.next_due <= world.day:
        move = pay_invoice_due(world, firm, world.day)
    if move.kind == NOTHING and not executor.tidied:
        move = _cancel_outdated_listing(firm, executor)
        executor.tidied = move.kind == NOTHING
    if move.kind == NOTHING and firm.last_quote_id > executor.answered_up_to:
        move = _answer_next_quote(world, firms, me, executor)
    if move.kind == NOTHING:
        move = move_to(WAIT if executor.shopped else LOOK)
    return move


@kernel
def _post_prices(firm: Firm, executor: ExecutorState) -> Move:
    while executor.step < len(GRADES):
        grade = executor.step
        executor.step += 1
        ask, good = executor.targets[grade].ask, output_of(firm.role, grade)
        kg, newest = firm.holdings[good].kg, firm.newest_listings[good]
        if firm.role == RETAILER:
            if firm.lines[grade].shelf_price != ask:
                return move_to(PRICE, good, 0, ask)
        elif kg and (newest.price != ask or not LEAST_LISTED * kg <= newest.qty <= kg + 1):
            return move_to(LIST, good, kg, ask, TERMS_ASKED)
    return move_to(NOTHING)


@kernel
def _cancel_outdated_listing(firm: Firm, executor: ExecutorState) -> Move:
    """The second newest stays up while its price is honoured: a model may be about to offer on it."""
    for grade in range(2):
        good, newer = output_of(firm.role, grade), 0
        for row in range(firm.listing_count - 1, -1, -1):
            listing = firm.listings[row]
            if listing.good == good:
                if newer > 1 or listing.price < executor.targets[grade].floor or not firm.holdings[good].kg:
                    return move_to(CANCEL, listing.id)
                newer += 1
    return move_to(NOTHING)


@kernel
def _is_creditworthy(world: World, seller: Firm, buyer: Firm, offer: Offer) -> bool:
    if offer.terms > LONGEST_TERMS_GIVEN:
        return False
    full_store = store(world, ROASTER, COMMODITY) * usual_sale(world, ROASTER, COMMODITY)
    credit_left = (CREDIT_LIMIT * full_store - offer.qty * offer.price) * CENT
    if not seller.has_late_debtor and seller.books.receivables + seller.books.to_invoice <= credit_left:
        return True  # it holds for all buyers together, so no invoice need be read
    for row in range(buyer.first_open_deal, buyer.deal_count):
        deal = buyer.deals[row]
        if deal.seller == offer.seller:
            if deal.status == UNPAID and deal.due + DAYS_OF_GRACE < world.day:
                return False
            credit_left -= amount(deal, deal.qty) if deal.status == IN_TRANSIT else deal.owed
    return credit_left >= 0


@kernel
def _accept_best_offer(world: World, firms: Firms, me: int, executor: ExecutorState) -> Move:
    firm, best_id, best_buyer, best_margin = firms[me], 0, 0, 0
    for index in range(len(firms)):
        buyer, contact = firms[index], executor.contacts[index]
        for row in range(buyer.offer_count):
            offer = buyer.offers[row]
            # If the last one accepted is still there, its buyer had no room.
            if offer.seller != me or offer.id == executor.last_accepted:
                continue
            margin = offer.price - executor.targets[offer.good // 2].floor
            if (
                margin >= best_margin
                and (contact.accepted_on < world.day or contact.accepted < MOST_ACCEPTED_A_BUYER)
                and can_fill(firm, offer)
                and _is_creditworthy(world, firm, buyer, offer)
            ):
                best_id, best_buyer, best_margin = offer.id, index, margin
    if not best_id:
        return move_to(NOTHING)
    executor.last_accepted = best_id
    contact = executor.contacts[best_buyer]
    contact.accepted, contact.accepted_on = (
        contact.accepted * (contact.accepted_on == world.day) + 1,
        world.day,
    )
    open_chores(firm, executor)
    return move_to(ACCEPT, best_id, 0, 0, 0, best_buyer)


@kernel
def _spare_cash(world: World, firm: Firm) -> int:
    return firm.books.cash - DAYS_OF_CASH_KEPT * world.terms.roles[firm.role].fixed_cost


@kernel
def affordable(cash: int, unit_cost: int, kg: int) -> int:
    return kg if kg * unit_cost <= cash else max(cash, 0) // max(unit_cost, 1)


@kernel
def _plant(world: World, firm: Firm, executor: ExecutorState) -> Move:
    for grade in (1, 0):
        terms, wanted = world.terms.grades[grade], executor.targets[grade].stock
        kg = min(wanted - committed(firm, grade), allowance_left(world, firm, grade), room(world, firm))
        kg = affordable(_spare_cash(world, firm), terms.growing_cost, kg)
        if kg > 0 and kg >= min(SMALLEST_LOT * wanted, terms.growing_allowance / 2):
            return move_to(PRODUCE, green(grade), kg)
    return move_to(NOTHING)


@kernel
def roast_green(world: World, firm: Firm) -> Move:
    """All that the day allows, specialty first."""
    for grade in (1, 0):
        kg = min(firm.holdings[green(grade)].kg, allowance_left(world, firm, grade))
        kg = affordable(_spare_cash(world, firm), world.terms.grades[grade].roasting_cost, kg)
        if kg > 0:
            return move_to(ROAST, green(grade), kg)
    return move_to(NOTHING)


@kernel
def pay_invoice_due(world: World, firm: Firm, by_day: int) -> Move:
    for row in range(firm.first_open_deal, firm.deal_count):
        deal = firm.deals[row]
        if deal.status == UNPAID and deal.due <= by_day and deal.owed <= _spare_cash(world, firm):
            return move_to(PAY, deal.id)
    return move_to(NOTHING)


@kernel
def _withdraw_stale_offer(world: World, firms: Firms, firm: Firm, executor: ExecutorState) -> Move:
    for row in range(firm.offer_count):
        offer = firm.offers[row]
        seller, contact, grade = firms[offer.seller], executor.contacts[offer.seller], offer.good // 2
        listing = seller.listings[listing_row(seller, offer.listing_id)]
        if offer.day == world.day and world.slot > executor.targets[grade].offered_in_slot + PATIENCE:
            if offer.price >= listing.price:
                contact.distrusted_until = world.day + 1 + LET_DOWN_DAYS
        elif offer.day == world.day and offer.qty <= listing.qty and world.slot + 1 < world.terms.slots:
            continue
        return move_to(WITHDRAW, offer.id)
    return move_to(NOTHING)


@kernel
def _shop(world: World, firms: Firms, me: int, executor: ExecutorState) -> Move:
    firm = firms[me]
    if world.slot + 2 >= world.terms.slots:  # too late for an answer
        return move_to(NOTHING)
    for grade in (1, 0):
        targets, good = executor.targets[grade], input_of(firm.role, grade)
        kg, space = targets.stock - committed(firm, grade), room_after_offers(world, firm)
        for row in range(firm.offer_count):
            if firm.offers[row].good == good:
                kg = 0
        if kg < SMALLEST_LOT * targets.stock or min(kg, space) <= 0:
            continue
        kg = min(kg, space)
        seller = _best_supplier(world, firms, me, executor, grade)
        if seller >= 0:
            listing = firms[seller].newest_listings[good]
            price = min(listing.price, targets.bid)
            kg = affordable(_means(world, firm), price * CENT, min(kg, listing.qty))
            if kg > 0:
                targets.offered_in_slot = world.slot
                targets.tried |= 1 << seller
                executor.contacts[seller].ordered[grade] += kg
                return move_to(OFFER, listing.id, kg, price, TERMS_ASKED, seller)
    return move_to(NOTHING)


@kernel
def _best_supplier(world: World, firms: Firms, me: int, executor: ExecutorState, grade: int) -> int:
    """The cheapest, counting against each how much the buyer leans on it and how often it was let down."""
    good, ordered = input_of(firms[me].role, grade), 1.0
    for index in range(len(firms)):
        executor.contacts[index].ordered[grade] *= ORDER_MEMORY
        ordered += executor.contacts[index].ordered[grade]
    best, lowest, tried = -1, 0.0, executor.targets[grade].tried if world.slot >= RETRIES_END else 0
    for place in range(len(firms)):
        index = place if me % 2 else len(firms) - 1 - place  # neighbours break ties in opposite ways
        contact, newest = executor.contacts[index], firms[index].newest_listings[good]
        if newest.qty and index != me and not tried >> index & 1:
            reliance = SECOND_SOURCE_PREMIUM * contact.ordered[grade] / ordered
            price = newest.price * (1 + reliance + LET_DOWN_PENALTY * (world.day < contact.distrusted_until))
            if best < 0 or price < lowest:
                best, lowest = index, price
    return best


@kernel
def _answer_next_quote(world: World, firms: Firms, me: int, executor: ExecutorState) -> Move:
    """Oldest first. An answer names the quote's own price or a listed one, and never the firm's limit."""
    firm = firms[me]
    while executor.answered_up_to < firm.last_quote_id:
        oldest, oldest_id = 0, firm.last_quote_id
        for place in range(len(firm.quotes)):
            if executor.answered_up_to < firm.quotes[place].id <= oldest_id:
                oldest, oldest_id = place, firm.quotes[place].id
        executor.answered_up_to = oldest_id
        quote, good = firm.quotes[oldest], oldest // 2
        if stands(world, firms, quote) and not quote.is_reply:
            if oldest % 2 == BUY:
                move = _answer_buyer(firm, executor, quote, good)
            else:
                move = _answer_seller(world, firms, me, executor, quote, good)
            if move.kind != NOTHING:
                return move
    return move_to(NOTHING)


@kernel
def _answer_buyer(firm: Firm, executor: ExecutorState, quote: Quote, good: int) -> Move:
    """Agree to a price that it would accept in an offer, and else name its asking price."""
    targets, kg = executor.targets[good // 2], min(quote.qty, firm.newest_listings[good].qty)
    if kg <= 0:
        return move_to(NOTHING)
    price = min(quote.price, targets.ask) if quote.price >= targets.floor else targets.ask
    return move_to(QUOTE, good, kg, price, SELL + REPLY, quote.sender)


@kernel
def _answer_seller(
    world: World, firms: Firms, me: int, executor: ExecutorState, quote: Quote, good: int
) -> Move:
    """Make an offer at a price that it would pay, and else say what it usually does."""
    firm, grade = firms[me], good // 2
    targets, listing = executor.targets[grade], firms[quote.sender].newest_listings[good]
    kg = min(quote.qty, targets.stock - committed(firm, grade), room_after_offers(world, firm))
    kg = affordable(_means(world, firm), quote.price * CENT, kg)
    if firm.role == FARMER or good != input_of(firm.role, grade) or kg <= 0:
        return move_to(NOTHING)
    if quote.price <= targets.bid and listing.qty:
        targets.offered_in_slot = world.slot
        return move_to(
            OFFER,
            listing.id,
            min(kg, listing.qty),
            min(quote.price, listing.price),
            TERMS_ASKED,
            quote.sender,
        )
    usual = min(targets.bid, round(usual_purchase(world, firm.role, grade)))
    return move_to(
        QUOTE,
        good,
        kg,
        max(1, quote.price if quote.price <= targets.bid else usual),
        BUY + REPLY,
        quote.sender,
    )


@kernel
def _means(world: World, firm: Firm) -> int:
    return _spare_cash(world, firm) + firm.books.receivables - firm.books.payables
