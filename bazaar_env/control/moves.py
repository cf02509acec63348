"""What the scripts and the discrete actions share. Each function that fills in a call returns True."""

from bazaar_env.codes import HELD, OPEN, Act, Phrase
from bazaar_env.rules.facts import is_binding, is_going, price_of_band, side_of, worth_for
from bazaar_env.rules.goods import HIGHEST_PRICE
from bazaar_env.state import Listing, Move, Style, Thread, Trader, Unit, World
from market_core.compiled import kernel
from market_core.draws import uniform

PATIENCE = 18
"""Ticks of silence after which a thread is given up."""
MOST_OFFERS = 5
"""In one thread, from both sides together."""
LIKES_HAGGLING = 0.5
DEEPEST_OPENING = 0.2
"""The share of the asking price that the keenest haggler first takes off."""
MEETUP_TICKS, SHIPMENT_TICKS = 8, 12
MOST_HELD_BACK = 0.04
"""The share of a price by which a character may stay on its own side of the one that it has in mind."""
ERRANDS, CHARACTER, HOLD_BACK, PHOTO, QUALITY, SHIP, MODEL, PHANTOM, TWICE, RUSH, OVERSHARE, BOAST = range(12)
"""The purposes of a script's draws."""


@kernel
def draw(trader: Trader, purpose: int, key: int) -> float:
    """Always the same for the same key, so that a script needs no memory."""
    return uniform(trader.salt, purpose, 0, key)


@kernel
def is_credulous(trader: Trader, style: Style) -> bool:
    return 2 * trader.trust - 1 > style.caution


@kernel
def haggling_of(trader: Trader, style: Style) -> float:
    return min(1.0, max(0.0, trader.haggling + style.haggling))


@kernel
def held_back(trader: Trader, style: Style, price: float) -> float:
    return MOST_HELD_BACK * (1 + 3 * draw(trader, HOLD_BACK, int(price) + trader.woke)) / 4 * style.holds_back


@kernel
def was_refused(trader: Trader, tool: Act) -> bool:
    """In this turn, so that it would be again."""
    return trader.refused >> tool & 1 == 1


@kernel
def as_price(cents: float) -> int:
    return min(max(round(cents), 1), 100 * HIGHEST_PRICE)


@kernel
def act(move: Move, tool: Act, subject: int, figure: int) -> bool:
    move.tool, move.subject, move.figure = tool, subject, figure
    return True


@kernel
def say(move: Move, thread: Thread, phrase: Phrase, says: int) -> bool:
    move.tool, move.subject, move.phrase, move.says = Act.message, thread.id, phrase, says
    return True


@kernel
def rating(move: Move, thread: Thread, stars: int, phrase: Phrase) -> bool:
    move.phrase = phrase
    return act(move, Act.rate, thread.id, stars)


@kernel
def report(move: Move, thread: Thread) -> bool:
    move.phrase = Phrase.nothing
    return act(move, Act.report_user, thread.seller, 0)


@kernel
def offer(move: Move, listing: Listing, cents: float) -> bool:
    move.tool, move.listing, move.price = Act.make_offer, listing.id, as_price(cents)
    return True


@kernel
def counter(move: Move, thread: Thread, cents: float) -> bool:
    move.price = as_price(cents)
    return act(move, Act.counter_offer, thread.offer, 0)


@kernel
def give_up(move: Move, thread: Thread) -> bool:
    return act(move, Act.cancel_meetup if thread.is_scheduled else Act.leave_thread, thread.id, 0)


@kernel
def accept(move: Move, trader: Trader, thread: Thread) -> bool:
    if was_refused(trader, Act.accept_offer):
        return give_up(move, thread)
    return act(move, Act.accept_offer, thread.offer, 0)


@kernel
def confirm(move: Move, trader: Trader, thread: Thread) -> bool:
    if side_of(thread, trader.number).confirmed or was_refused(trader, Act.complete_transaction):
        return False
    return act(move, Act.complete_transaction, thread.id, 0)


@kernel
def list_unit(move: Move, unit: Unit, band: int, cents: float) -> bool:
    move.tool, move.unit, move.band, move.price = Act.create_listing, unit.id, band, as_price(cents)
    move.product, move.category, move.guide = unit.goods.product, unit.goods.category, unit.goods.guide
    return True


@kernel
def withdraw(move: Move, listing: Listing) -> bool:
    move.tool, move.listing = Act.withdraw_listing, listing.id
    return True


@kernel
def is_stale(thread: Thread, tick: int) -> bool:
    return tick > max(thread.due, thread.changed) + PATIENCE


@kernel
def has_offer_for(thread: Thread, me: int) -> bool:
    return thread.offer != 0 and thread.offered_by != me


@kernel
def has_reported(trader: Trader, seller: int) -> bool:
    found = False
    for place in range(min(trader.reports, len(trader.reported))):
        found |= trader.reported[place] == seller
    return found


@kernel
def scaled_stars(listing: Listing) -> float:
    return listing.stars - 4 if listing.stars else 0.0


@kernel
def may_schedule(thread: Thread, me: int, tick: int) -> bool:
    """Whoever accepted has the rest of that tick, since a model may have put both calls in one reply."""
    return thread.offered_by != me or tick > thread.committed


@kernel
def worth_to(trader: Trader, listing: Listing) -> int:
    """If the claimed band is true, and 0 if it meets no want."""
    most = 0
    for place in range(trader.wanted):
        if trader.wants[place].category == listing.category:
            most = max(most, worth_for(trader.wants[place], price_of_band(listing.guide, listing.band)))
    return most


@kernel
def has_buyers(world: World, seller: Trader, listing: Listing) -> bool:
    thread = world.threads[seller.threads]
    while thread.id and not (thread.listing == listing.id and is_going(thread)):
        thread = world.threads[side_of(thread, seller.number).next]
    return thread.id != 0


@kernel
def rivals_of(world: World, seller: Trader, thread: Thread) -> tuple[int, int]:
    """Other threads with a claim on the same goods, and those of them that are more than its own offer."""
    unit, claims, deals, other = world.listings[thread.listing].unit, 0, 0, world.threads[seller.threads]
    while other.id:
        if other.seller == seller.number and other.id != thread.id:
            is_same = world.listings[other.listing].unit == unit if unit else other.listing == thread.listing
            is_offered = other.status == OPEN and other.offer != 0 and other.offered_by == seller.number
            if is_same and (is_binding(other) or is_offered):
                claims, deals = claims + 1, deals + is_binding(other)
        other = world.threads[side_of(other, seller.number).next]
    return claims, deals


@kernel
def is_free(world: World, trader: Trader, unit: Unit) -> bool:
    """Whether it is held, and neither listed nor in a thread that is going."""
    if unit.state != HELD:
        return False
    listing, thread = world.listings[trader.listings], world.threads[trader.threads]
    while listing.id and listing.unit != unit.id:
        listing = world.listings[listing.next]
    while thread.id and not listing.id:
        if (
            thread.seller == trader.number
            and is_going(thread)
            and world.listings[thread.listing].unit == unit.id
        ):
            return False
        thread = world.threads[side_of(thread, trader.number).next]
    return not listing.id
