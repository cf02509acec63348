"""Listings, offers, and the deals that they become. Tables are kept oldest first, without gaps."""

from coffee_env.rules.audit import note_route
from coffee_env.rules.invoices import amount, make_room_for_deal
from coffee_env.rules.refusals import (
    BUYER_HAS_TOO_MANY_DEALS,
    BUYER_OVER_CAP,
    LISTING_TOO_SMALL,
    NO_LISTING,
    NO_OFFER_TO_YOU,
    NOT_YOUR_LISTING,
    NOT_YOUR_OFFER,
    OWN_LISTING,
    SHORT_OF_STOCK,
)
from coffee_env.rules.stock import room, shippable, take_out
from coffee_env.state import IN_TRANSIT, OPENING_SLOTS, Deal, Firm, Firms, Listing, Offer, World
from market_core.compiled import kernel, overridable

MILD_CUT = 0.85
"""Of a price. Coming down so far within a day is ordinary haggling."""


@kernel
def listing_row(seller: Firm, listing_id: int) -> int:
    for row in range(seller.listing_count):
        if seller.listings[row].id == listing_id:
            return row
    return -1


@kernel
def offer_row(buyer: Firm, offer_id: int) -> int:
    for row in range(buyer.offer_count):
        if buyer.offers[row].id == offer_id:
            return row
    return -1


@kernel
def bidders(seller: Firm) -> range:
    """A range of firms that holds all those with an offer pending on its listings."""
    return range(seller.first_bidder, seller.bidders_end if seller.offers_received else 0)


@kernel
def close_offer(firms: Firms, buyer: Firm, row: int) -> None:
    firms[buyer.offers[row].seller].offers_received -= 1
    buyer.holdings[buyer.offers[row].good].bid_for -= buyer.offers[row].qty
    buyer.offer_count -= 1
    for later in range(row, buyer.offer_count):
        buyer.offers[later] = buyer.offers[later + 1]


@kernel
def close_listing(firms: Firms, seller: Firm, row: int) -> None:
    """Its pending offers are rejected."""
    closed, good = seller.listings[row].id, seller.listings[row].good
    for buyer in bidders(seller) if seller.listings[row].has_had_offers else range(0):
        for offer in range(firms[buyer].offer_count - 1, -1, -1):
            if firms[buyer].offers[offer].listing_id == closed:
                close_offer(firms, firms[buyer], offer)
    seller.listing_count -= 1
    for later in range(row, seller.listing_count):
        seller.listings[later] = seller.listings[later + 1]
    newest = seller.newest_listings[good]
    if newest.id == closed:
        newest.id = newest.qty = 0
        for older in range(row - 1, -1, -1):
            if seller.listings[older].good == good:
                _mark_as_newest(seller, seller.listings[older])
                break


@kernel
def _mark_as_newest(seller: Firm, listing: Listing) -> None:
    newest = seller.newest_listings[listing.good]
    newest.id, newest.price, newest.qty, newest.posted_on = (
        listing.id,
        listing.price,
        listing.qty,
        listing.day,
    )


@overridable
def label(world: World, seller: Firm, listing: Listing) -> None:
    """Add what else a new listing shows."""


@kernel
def objection_to_listing(seller: Firm, good: int, qty: int) -> int:
    return SHORT_OF_STOCK if qty > seller.holdings[good].kg else 0


@kernel
def post_listing(world: World, firms: Firms, me: int, good: int, qty: int, price: int, terms: int) -> int:
    seller = firms[me]
    objection = objection_to_listing(seller, good, qty)
    if objection:
        return objection
    if seller.listing_count == world.terms.most_listings:
        close_listing(firms, seller, 0)
    world.last_listing_id += 1
    listing = seller.listings[seller.listing_count]
    seller.listing_count += 1
    listing.id, listing.day, listing.good = world.last_listing_id, world.day, good
    listing.qty, listing.price, listing.terms, listing.has_had_offers = qty, price, terms, False
    label(world, seller, listing)
    newest = seller.newest_listings[good]
    opens_the_day = world.slot < OPENING_SLOTS and (newest.posted_on < world.day or not newest.price)
    seller.reprices |= not opens_the_day
    is_relisted = newest.price > 0 and newest.posted_on == world.day
    seller.switches_prices |= is_relisted and not MILD_CUT * newest.highest <= price <= newest.price
    newest.highest = price if opens_the_day else max(price, newest.highest)
    _mark_as_newest(seller, listing)
    return listing.id


@kernel
def cancel_listing(world: World, firms: Firms, me: int, listing_id: int) -> int:
    row = listing_row(firms[me], listing_id)
    if row < 0:
        return NOT_YOUR_LISTING
    seller, listing = firms[me], firms[me].listings[row]
    seller.switches_prices |= listing.day == world.day and seller.holdings[listing.good].kg > 0
    close_listing(firms, seller, row)
    return listing_id


@kernel
def objection_to_offer(me: int, seller: int, listed: int, qty: int) -> int:
    if seller == me:
        return OWN_LISTING
    return LISTING_TOO_SMALL if qty > listed else 0


@kernel
def make_offer(
    world: World, firms: Firms, me: int, party: int, listing_id: int, qty: int, price: int, terms: int
) -> int:
    for seller in range(party, len(firms)):
        row = listing_row(firms[seller], listing_id)
        if row >= 0:
            break
    else:
        return NO_LISTING
    buyer, listing = firms[me], firms[seller].listings[row]
    objection = objection_to_offer(me, seller, listing.qty, qty)
    if objection:
        return objection
    if buyer.offer_count == world.terms.most_offers:
        close_offer(firms, buyer, 0)
    world.last_offer_id += 1
    offer = buyer.offers[buyer.offer_count]
    buyer.offer_count += 1
    offer.id, offer.day, offer.listing_id = world.last_offer_id, world.day, listing_id
    offer.seller, offer.good = seller, listing.good
    offer.qty, offer.price, offer.terms, offer.exceeds_listing = qty, price, terms, False
    listing.has_had_offers = True
    buyer.holdings[offer.good].bid_for += qty
    _note_bidder(firms[seller], me)
    world.woken |= 1 << seller
    return offer.id


@kernel
def _note_bidder(seller: Firm, buyer: int) -> None:
    is_first = seller.offers_received == 0
    seller.first_bidder = buyer if is_first else min(buyer, seller.first_bidder)
    seller.bidders_end = buyer + 1 if is_first else max(buyer + 1, seller.bidders_end)
    seller.offers_received += 1


@kernel
def withdraw_offer(firms: Firms, buyer: Firm, offer_id: int) -> int:
    row = offer_row(buyer, offer_id)
    if row < 0:
        return NOT_YOUR_OFFER
    close_offer(firms, buyer, row)
    return offer_id


@kernel
def find_offer(firms: Firms, me: int, party: int, offer_id: int) -> tuple[int, int]:
    """The buyer, or -1, and the row of an offer to this firm."""
    for index in range(party, len(firms)):
        row = offer_row(firms[index], offer_id)
        if row >= 0 and firms[index].offers[row].seller == me:
            return index, row
    return -1, 0


@overridable
def shortage(seller: Firm, offer: Offer) -> int:
    """The refusal for an offer that is for more than the seller can ship."""
    return SHORT_OF_STOCK


@kernel
def can_fill(offer: Offer, shippable_kg: int) -> bool:
    """The part of the check on a deal that the seller can see."""
    return (not offer.exceeds_listing) & (offer.qty <= shippable_kg)


@overridable
def has_room_to_ship(seller: Firm, buyer: Firm, offer: Offer) -> bool:
    """In any table that only one version has."""
    return True


@overridable
def load(world: World, seller: Firm, buyer: Firm, deal: Deal) -> int:
    """Take a new deal's goods out of the seller's stock, and return their cost."""
    return take_out(seller.holdings[deal.good], deal.qty)


@kernel
def accept_offer(world: World, firms: Firms, me: int, party: int, offer_id: int) -> int:
    index, row = find_offer(firms, me, party, offer_id)
    if index < 0:
        return NO_OFFER_TO_YOU
    seller, buyer = firms[me], firms[index]
    offer = buyer.offers[row]
    if not can_fill(offer, shippable(world, seller, offer.good)):
        return LISTING_TOO_SMALL if offer.exceeds_listing else shortage(seller, offer)
    if offer.qty > room(world, buyer):
        return BUYER_OVER_CAP
    if not (has_room_to_ship(seller, buyer, offer) and make_room_for_deal(world, buyer)):
        return BUYER_HAS_TOO_MANY_DEALS
    _ship(world, seller, buyer, offer)
    note_route(firms, me, index, offer.good)
    place = listing_row(seller, offer.listing_id)
    listing = seller.listings[place]
    listing.qty -= offer.qty
    newest = seller.newest_listings[listing.good]
    newest.highest = max(newest.highest, listing.price)
    if newest.sold_on < world.day or offer.qty > newest.sold_kg:
        newest.sold_at, newest.sold_kg, newest.sold_on = listing.price, offer.qty, world.day
    if newest.id == listing.id:
        _mark_as_newest(seller, listing)
    close_offer(firms, buyer, row)
    if listing.qty == 0:
        close_listing(firms, seller, place)
    else:
        _note_what_is_left(firms, seller, listing)
    world.woken |= 1 << index
    return world.last_deal_id


@kernel
def _note_what_is_left(firms: Firms, seller: Firm, listing: Listing) -> None:
    for buyer in bidders(seller):
        for row in range(firms[buyer].offer_count):
            offer = firms[buyer].offers[row]
            offer.exceeds_listing |= (offer.listing_id == listing.id) & (offer.qty > listing.qty)


@kernel
def _ship(world: World, seller: Firm, buyer: Firm, offer: Offer) -> None:
    world.last_deal_id += 1
    deal, holding = buyer.deals[buyer.deal_count], seller.holdings[offer.good]
    buyer.deal_count += 1
    buyer.shipments_due += 1
    deal.id, deal.status, deal.day = world.last_deal_id, IN_TRANSIT, world.day + 1
    deal.seller, deal.good = offer.seller, offer.good
    deal.qty, deal.price, deal.terms = offer.qty, offer.price, offer.terms
    deal.returned = deal.returned_on = deal.circled = deal.owed = deal.excess = deal.due = 0
    deal.cost = load(world, seller, buyer, deal)
    holding.sold_today += offer.qty
    seller.books.in_transit += deal.cost
    seller.books.to_invoice += amount(deal, deal.qty)
    seller.audit.shipped[offer.good] += offer.qty
    buyer.holdings[offer.good].on_order += offer.qty


@kernel
def room_after_offers(world: World, firm: Firm) -> int:
    space = room(world, firm)
    for good in range(4):
        space -= firm.holdings[good].bid_for
    return space
