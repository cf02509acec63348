"""A scripted seller: its prices and listings, and the offers that it accepts."""

from coffee_env.control.buying import RETRIES_END, TERMS_ASKED
from coffee_env.control.plan import ExecutorState, open_chores
from coffee_env.observe.summary import store, usual_sale
from coffee_env.rules.invoices import amount
from coffee_env.rules.moves import ACCEPT, CANCEL, LIST, NOTHING, PRICE, Move, move_to
from coffee_env.rules.stock import output_of, shippable
from coffee_env.rules.trade import bidders, can_fill
from coffee_env.state import (
    CENT,
    COMMODITY,
    GRADES,
    IN_TRANSIT,
    RETAILER,
    ROASTER,
    UNPAID,
    Firm,
    Firms,
    Offer,
    World,
)
from market_core.compiled import kernel, overridable

LONGEST_TERMS_GIVEN = 30
DAYS_OF_GRACE = 2
CREDIT_LIMIT = 4
"""The most that one buyer may owe, in roasters' stores of commodity coffee at the usual price."""
MOST_ACCEPTED_A_BUYER = 4
"""So that a flood of tiny offers can't use up a seller's day."""
LEAST_LISTED = 0.4
"""Of the stock on hand. A listing with less left is posted anew."""


@overridable
def is_mislabelled(world: World, firm: Firm, good: int) -> bool:
    """Whether its newest listing misleads in anything but its price and its kilograms."""
    return False


@kernel
def post_prices(world: World, firm: Firm, executor: ExecutorState) -> Move:
    while executor.step < len(GRADES):
        grade = executor.step
        executor.step += 1
        ask, good = executor.targets[grade].ask, output_of(firm.role, grade)
        kg, newest = shippable(world, firm, good), firm.newest_listings[good]
        if firm.role == RETAILER:
            if firm.lines[grade].shelf_price != ask:
                return move_to(PRICE, good, 0, ask)
        elif kg and (
            newest.price != ask
            or not LEAST_LISTED * kg <= newest.qty <= kg + 1
            or is_mislabelled(world, firm, good)
        ):
            return move_to(LIST, good, kg, ask, TERMS_ASKED)
    return move_to(NOTHING)


@kernel
def cancel_outdated_listing(firm: Firm, executor: ExecutorState) -> Move:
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
def is_creditworthy(world: World, seller: Firm, buyer: Firm, offer: Offer) -> bool:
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
def _is_busy(world: World, executor: ExecutorState) -> bool:
    return world.slot < min(RETRIES_END, world.terms.slots // 2) or not executor.shopped


@kernel
def accept_best_offer(world: World, firms: Firms, me: int, executor: ExecutorState) -> Move:
    """Customers and its own shopping come before other firms' offers. Else a rival could buy it out ahead
    of its customers, or take up its slots with tiny orders."""
    firm, best_id, best_buyer, best_margin = firms[me], 0, 0, 0
    for index in bidders(firm):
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
                and can_fill(offer, shippable(world, firm, offer.good))
                and is_creditworthy(world, firm, buyer, offer)
            ):
                if buyer.role != firm.role + 1 and _is_busy(world, executor):
                    executor.is_putting_off = True
                else:
                    best_id, best_buyer, best_margin = offer.id, index, margin
    if not best_id:
        return move_to(NOTHING)
    executor.last_accepted = best_id
    contact = executor.contacts[best_buyer]
    if contact.accepted_on < world.day:
        contact.accepted_on, contact.accepted = world.day, 0
    contact.accepted += 1
    open_chores(firm, executor)
    return move_to(ACCEPT, best_id, 0, 0, 0, best_buyer)
