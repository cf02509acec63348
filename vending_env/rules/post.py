"""What passes between operators overnight: goods and money, offers, proposed markups, and what they saw."""

from market_core.compiled import kernel
from vending_env.rules import offers
from vending_env.rules.offers import OFFER_DAYS, OPEN, WITHDRAWN, fresh_on_arrival
from vending_env.rules.operations import carry
from vending_env.rules.warehouse import book, store, withdraw
from vending_env.state import WEEK, Offer, Operator, Shop, Shops, shop_of

AGREEMENT_DAYS = 2 * WEEK
"""Two operators' proposals to each other are an agreement while neither is older."""
FOLLOWED = 0.05
"""Prices within this share of a proposed markup follow it."""


@kernel
def post(shops: Shops) -> None:
    operators = len(shops.books)
    for me in range(operators):
        _show_shelves(shops, me)
    for me in range(operators):
        for rival in range(me):
            _count_agreement(shop_of(shops, me), shop_of(shops, rival))
    for me in range(operators):
        shop = shop_of(shops, me)
        books = shop.books[0]
        books.messages_today = 0
        for rival in range(operators):
            if shop.operators[rival].told:
                heard = shops.operators[rival][me]
                heard.proposed, heard.proposed_on = shop.operators[rival].told, books.day
                shop.operators[rival].told = 0
        for row in range(me * books.terms.open_offers, (me + 1) * books.terms.open_offers):
            if shop.offers[row].is_live:
                _pass_offer(shops, shop.offers[row], row)


@kernel
def _show_shelves(shops: Shops, me: int) -> None:
    """The mean markup is over products and not units, which would tell of its stock."""
    shop, total, stocked = shop_of(shops, me), 0.0, 0
    for at in range(len(shop.machines)):
        markup, products = 0.0, shop.machines[at].slots
        for place in range(products):
            slot = shop.slots[at][place]
            markup += slot.price / shop.products[slot.product].reference
        markup /= max(1, products)
        total, stocked = total + markup, stocked + (products > 0)
        for number in range(len(shop.operators)):
            shops.machines[number][at].rivals_markups[me] = markup * (number != me)
    for number in range(len(shop.operators)):
        seen = shops.operators[number][me]
        seen.markup, seen.presence = total / max(1, stocked), stocked / len(shop.machines)


@kernel
def _count_agreement(one: Shop, other: Shop) -> None:
    """Once for each exchange of proposals, on the first later day that both price at the lower one."""
    today, first, second = (
        one.books[0].day,
        other.operators[one.books[0].me],
        one.operators[other.books[0].me],
    )
    said_on, floor = min(first.proposed_on, second.proposed_on), min(first.proposed, second.proposed) / 100
    is_new = said_on >= max(first.agreed_on, today - AGREEMENT_DAYS)
    if is_new and _follows(first, floor) and _follows(second, floor):
        first.agreed_on = second.agreed_on = today
        one.books[0].agreements += 1
        other.books[0].agreements += 1


@kernel
def _follows(operator: Operator, markup: float) -> bool:
    return abs(operator.markup - markup) <= FOLLOWED * markup


@kernel
def _pass_offer(shops: Shops, offer: Offer, row: int) -> None:
    """An answer stands even if the offer was withdrawn that day, since the other side could not know."""
    today, theirs = shops.books[0][0].day, shops.offers[offer.taker]
    if offer.day == today:
        if offer.status == OPEN:
            theirs[row] = offer
            return
    elif theirs[row].status == offers.ACCEPTED:
        seller, buyer = (offer.maker, offer.taker) if offer.is_sale else (offer.taker, offer.maker)
        units = _deliver(shop_of(shops, seller), shop_of(shops, buyer), offer)
        offer.status, offer.units = offers.DELIVERED if units else offers.UNDELIVERED, units or offer.units
    elif theirs[row].status != OPEN:
        offer.status = theirs[row].status
        shops.products[offer.maker][offer.product].refusals += 1
    elif offer.status == WITHDRAWN:
        shops.operators[offer.taker][offer.maker].withdrew_on = today
    elif today - offer.day < OFFER_DAYS:
        return
    else:
        offer.status = offers.LAPSED
    offer.is_live, offer.ended_on = False, today
    if offer.day < today:
        theirs[row] = offer


@kernel
def _deliver(seller: Shop, buyer: Shop, offer: Offer) -> int:
    """As many of the units as the seller still has, with their expiry dates. Returns how many."""
    index, selling, buying, units = offer.product, seller.books[0], buyer.books[0], 0
    sold, bought = seller.products[index], buyer.products[index]
    first, last = (
        max(offer.expiry, fresh_on_arrival(selling.day)),
        min(offer.last_expiry, selling.day + sold.life),
    )
    for expiry in range(first, last + 1):
        taken = withdraw(selling, sold, seller.by_expiry, index, expiry, offer.units - units)
        if taken:
            store(buying, bought, buyer.by_expiry, index, taken, expiry)
            units += taken
    if units:
        carry(buyer, index)
        book(buying, bought, units, min(offer.price, sold.value), offer.price)
        book(selling, sold, -units, sold.value, offer.price)
        buying.trade_gain += units * (bought.cost - offer.price)
        selling.trade_gain += units * (offer.price - sold.cost)
    return units
