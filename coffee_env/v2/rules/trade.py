"""Listings that show expiry days, deals that ship lots, and the two new moves."""

from coffee_env.rules import moves, trade
from coffee_env.rules.refusals import (
    EXPIRES_TOO_SOON,
    NO_OFFER_TO_YOU,
    SHORT_OF_STOCK,
)
from coffee_env.rules.stock import put_in
from coffee_env.rules.trade import close_offer, find_offer
from coffee_env.state import Offer
from coffee_env.v2.rules.lots import ANY, AT_COST, move, note_expiries
from coffee_env.v2.rules.production import buy_upgrade
from coffee_env.v2.state import LOT_ROOM, Deal2, Firm2, Firms2, Listing2, World2, overrides


@overrides(trade.label)
def label(world: World2, seller: Firm2, listing: Listing2) -> None:
    note_expiries(seller.stock[listing.good], ANY, world.day + 1, listing.qty, listing.expiries)


@overrides(trade.shortage)
def shortage(seller: Firm2, offer: Offer) -> int:
    return SHORT_OF_STOCK if offer.qty > seller.holdings[offer.good].kg else EXPIRES_TOO_SOON


@overrides(trade.has_room_to_ship)
def has_room_to_ship(seller: Firm2, buyer: Firm2, offer: Offer) -> bool:
    return buyer.inbound.count + min(offer.qty, seller.stock[offer.good].count) <= LOT_ROOM


@overrides(trade.load)
def load(world: World2, seller: Firm2, buyer: Firm2, deal: Deal2) -> int:
    deal.accepted_on, deal.ordered = world.day, deal.qty
    deal.spoilt = deal.spoilt_on = deal.delays = 0
    lots = seller.stock[deal.good]
    note_expiries(lots, ANY, world.day + 1, deal.qty, deal.expiries)
    cost = move(lots, ANY, world.day + 1, deal.qty, buyer.inbound, deal.id, AT_COST)
    put_in(seller.holdings[deal.good], -deal.qty, -cost)
    return cost


@overrides(moves.apply_other)
def apply_other(world: World2, firms: Firms2, me: int, kind: int, subject: int) -> int:
    if kind == moves.UPGRADE:
        return buy_upgrade(world, firms[me])
    if kind == moves.REJECT:
        buyer, row = find_offer(firms, me, 0, subject)
        if buyer < 0:
            return NO_OFFER_TO_YOU
        close_offer(firms, firms[buyer], row)
    return 0
