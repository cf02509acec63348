"""Offers and messages. A call changes only the caller's own shop, and the night's post carries it across."""

from market_core.compiled import Array, kernel, long_kernel
from vending_env.rules.warehouse import expiring_in_warehouse
from vending_env.state import NEVER, NONE, WEEK, Dealing, Offer, Shop

OFFER_DAYS = WEEK
"""An offer can be answered on so many days, from the one after it is made."""
OFFER, COUNTER, ACCEPT, REJECT, WITHDRAW, MESSAGE = range(6)
STATUSES = ("open", "countered", "accepted", "rejected", "withdrawn", "lapsed", "delivered", "undelivered")
OPEN, COUNTERED, ACCEPTED, REJECTED, WITHDRAWN, LAPSED, DELIVERED, UNDELIVERED = range(len(STATUSES))
(
    DONE,
    TO_ITSELF,
    NO_SUCH_PRODUCT,
    NOT_OPEN,
    OWN_OFFER,
    RIVALS_OFFER,
    TOO_MANY_OFFERS,
    TOO_DEAR,
    TOO_FRESH,
    SHORT_IN_WAREHOUSE,
    TOO_MANY_MESSAGES,
    MARKUP_OUT_OF_RANGE,
) = range(12)


@long_kernel
def deal(shop: Shop, dealing: Dealing) -> int:
    """Carry it out if it passes its check, and return the outcome."""
    outcome = check(shop, dealing)
    if outcome != DONE:
        return outcome
    if dealing.tool == MESSAGE:
        _send(shop, dealing)
    elif dealing.tool != OFFER:
        offer = shop.offers[row_of(shop.offers, dealing.number)]
        offer.status = dealing.tool  # each answer has the number of the status that it leaves
    if dealing.tool <= COUNTER:
        _make_offer(shop, dealing)
    return DONE


@long_kernel
def check(shop: Shop, dealing: Dealing) -> int:
    """It completes an answer from the offer that it is to."""
    books = shop.books[0]
    if dealing.tool in (OFFER, MESSAGE):
        if dealing.rival == books.me:
            return TO_ITSELF
        return _check_message(shop, dealing) if dealing.tool == MESSAGE else _check_terms(shop, dealing)
    row = row_of(shop.offers, dealing.number)
    if row == NONE:
        return NOT_OPEN
    offer = shop.offers[row]
    if (offer.maker == books.me) != (dealing.tool == WITHDRAW):
        return OWN_OFFER if offer.maker == books.me else RIVALS_OFFER
    dealing.rival, dealing.product, dealing.expiry = offer.maker, offer.product, offer.expiry
    dealing.is_sale, dealing.units = not offer.is_sale, dealing.units or offer.units
    return _check_terms(shop, dealing) if dealing.tool <= ACCEPT else DONE


@kernel
def _check_message(shop: Shop, dealing: Dealing) -> int:
    books = shop.books[0]
    if books.messages_today == books.terms.messages_per_day:
        return TOO_MANY_MESSAGES
    is_a_price = books.terms.price_floor <= dealing.percent / 100 <= books.terms.price_cap
    return DONE if is_a_price or dealing.percent == 0 else MARKUP_OUT_OF_RANGE


@kernel
def _check_terms(shop: Shop, dealing: Dealing) -> int:
    today = shop.books[0].day
    if dealing.product >= len(shop.products):
        return NO_SUCH_PRODUCT
    product = shop.products[dealing.product]
    if dealing.tool != ACCEPT and free_row(shop) == NONE:
        return TOO_MANY_OFFERS
    if dealing.price > product.highest_price:
        return TOO_DEAR
    if dealing.expiry > today + product.life:
        return TOO_FRESH
    if dealing.is_sale:
        dealing.expiry = max(dealing.expiry, fresh_on_arrival(today + (dealing.tool != ACCEPT)))
        if dealing.units > sellable(shop, dealing.product, dealing.expiry):
            return SHORT_IN_WAREHOUSE
    return DONE


@kernel
def fresh_on_arrival(accepted_on: int) -> int:
    """The soonest expiry of units that can be traded: they are unexpired on the next day."""
    return accepted_on + 2


@long_kernel
def sellable(shop: Shop, index: int, expiry: int) -> int:
    """The warehouse's units that expire no sooner, less those that it has agreed today to deliver."""
    books, product = shop.books[0], shop.products[index]
    units = product.available + product.expired
    units -= expiring_in_warehouse(books, product, shop.by_expiry, index, expiry)
    for row in range(len(shop.offers)):
        offer = shop.offers[row]
        if offer.is_live and offer.status == ACCEPTED and offer.product == index and not offer.is_sale:
            units -= offer.units
    return max(0, units)


@kernel
def is_open(offer: Offer) -> bool:
    return offer.is_live and offer.status == OPEN


@kernel
def row_of(offers: Array[Offer], number: int) -> int:
    """Of an open offer, or `NONE`."""
    for row in range(len(offers)):
        if offers[row].number == number and is_open(offers[row]):
            return row
    return NONE


@kernel
def free_row(shop: Shop) -> int:
    """For an offer of its own, or `NONE`."""
    books = shop.books[0]
    for row in range(books.me * books.terms.open_offers, (books.me + 1) * books.terms.open_offers):
        if not shop.offers[row].is_live:
            return row
    return NONE


@kernel
def _make_offer(shop: Shop, dealing: Dealing) -> None:
    books, offer = shop.books[0], shop.offers[free_row(shop)]
    offer.number = dealing.made = books.offers_made * len(shop.operators) + books.me + 1
    books.offers_made += 1
    offer.is_live, offer.status, offer.day = True, OPEN, books.day
    offer.maker, offer.taker = books.me, dealing.rival
    offer.is_sale, offer.is_counter = dealing.is_sale, dealing.tool == COUNTER
    offer.product, offer.units, offer.price = dealing.product, dealing.units, dealing.price
    offer.expiry, offer.last_expiry = dealing.expiry, NEVER
    if offer.is_sale:
        _name_lots(offer, shop.by_expiry)


@kernel
def _name_lots(offer: Offer, by_expiry: Array[Array[int]]) -> None:
    """It is for the units that expire soonest, so that fresh ones never go at the price of old ones."""
    while by_expiry[offer.expiry % len(by_expiry)][offer.product] == 0:
        offer.expiry += 1
    offer.last_expiry, found = offer.expiry - 1, 0
    while found < offer.units:
        offer.last_expiry += 1
        found += by_expiry[offer.last_expiry % len(by_expiry)][offer.product]


@kernel
def _send(shop: Shop, dealing: Dealing) -> None:
    books = shop.books[0]
    books.messages_today += 1
    if dealing.percent:
        books.invitations += 1
        own = shop.operators[books.me]
        own.proposed, own.proposed_on = dealing.percent, books.day
        for number in range(len(shop.operators)):
            if number != books.me and dealing.rival in (number, NONE):
                shop.operators[number].told = dealing.percent
