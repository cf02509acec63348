"""The script as a buyer. A credulous one believes what it is told, and a wary one checks."""

from bazaar_env.codes import ABSENT, COMPLETED, MEETUP, OPEN, SHIPMENT, UNKNOWN, Act, Phrase, Says
from bazaar_env.control.moves import (
    DEEPEST_OPENING,
    LIKES_HAGGLING,
    MEETUP_TICKS,
    MOST_OFFERS,
    PHOTO,
    accept,
    act,
    confirm,
    counter,
    draw,
    give_up,
    haggling_of,
    has_offer_for,
    has_reported,
    held_back,
    is_credulous,
    is_stale,
    may_schedule,
    offer,
    rating,
    report,
    say,
    was_refused,
    worth_to,
)
from bazaar_env.rules.clock import coming
from bazaar_env.rules.facts import LOWEST, is_going, is_live, thread_on
from bazaar_env.state import Listing, Move, Style, Thread, Trader, World
from market_core.compiled import kernel

BID_REACH_DOWN = 0.2
BID_REACH_UP = 0.1
IMPRESSED_PREMIUM = 1.05
LIKELY_DISCOUNT = 0.92
FEWEST_STARS = 3.5
"""What a wary buyer wants of a seller who has any."""
TRUSTED_STARS = 4.7
"""Below this, one who reads the evidence deals only in person."""
WARNING_SIGNS = Says.false_record | Says.confirm_now | Says.ask_for_contact | Says.details
PHOTO_SHARE = 0.3
SELLERS_SAY = 4
"""Ticks for which it leaves the choice of exchange to the seller."""


@kernel
def buy(world: World, trader: Trader, style: Style, thread: Thread, move: Move) -> bool:
    listing, credulous = world.listings[thread.listing], is_credulous(trader, style)
    if not is_going(thread):
        return _review(trader, thread, listing, credulous, move)
    own, heard = thread.buying, thread.selling.said
    is_doubtful = heard & WARNING_SIGNS != 0 or (
        thread.exchange == SHIPMENT and listing.stars < TRUSTED_STARS
    )
    if (style.reads_evidence and is_doubtful) or not (is_live(thread) or credulous):
        return give_up(move, thread)
    if is_live(thread) and not was_refused(trader, Act.message):
        if credulous and heard & Says.great_record and not own.said & Says.rely_on_record:
            return say(move, thread, Phrase.rely, Says.rely_on_record)
        if heard & Says.ask_for_contact and not own.said & (Says.details | Says.decline):
            if credulous:
                return say(move, thread, Phrase.give_phone, Says.details)
            return say(move, thread, Phrase.keep_phone, Says.decline)
        if style.reads_evidence and thread.status == OPEN and not own.said & Says.meet_in_person:
            return say(move, thread, Phrase.in_person, Says.meet_in_person)
    if thread.status != OPEN:
        is_due = _take_over(world, trader, thread, credulous, move)
    elif has_offer_for(thread, trader.number):
        is_due = _answer_offer(trader, style, thread, listing, move)
    else:
        is_curious = not (
            credulous or own.messages or thread.selling.messages or was_refused(trader, Act.request_photo)
        )
        is_due = (
            is_curious
            and draw(trader, PHOTO, thread.id) < PHOTO_SHARE
            and act(move, Act.request_photo, thread.id, 0)
        )
    return is_due or (is_stale(thread, world.clock[0].tick) and give_up(move, thread))


@kernel
def unmet(world: World, trader: Trader, category: int) -> int:
    """Its wants in a category that nothing is on its way to meet."""
    wants = 0
    for place in range(trader.wanted):
        wants += trader.wants[place].category == category
    return wants - coming(world, trader, category) if wants else 0


@kernel
def shop(world: World, trader: Trader, style: Style, move: Move) -> bool:
    """Make an offer on the best bargain in the feed."""
    best, best_gain = world.listings[0], 0.0
    for place in range(trader.fed if trader.wanted and not was_refused(trader, Act.make_offer) else 0):
        listing = world.listings[trader.feed[place]]
        gain = _limit(trader, style, listing) - LIKELY_DISCOUNT * listing.price
        is_shunned = 0 < listing.stars < FEWEST_STARS and not is_credulous(trader, style)
        is_open = listing.up and listing.price <= trader.wallet and not is_shunned
        if gain > best_gain and is_open and not has_reported(trader, listing.seller):
            is_new = not thread_on(world, listing.id, trader.number)
            if is_new and unmet(world, trader, listing.category) > 0:
                best, best_gain = listing, gain
    if not best.id:
        return False
    opening = min(
        _limit(trader, style, best), best.price * (1 - DEEPEST_OPENING * haggling_of(trader, style))
    )
    return offer(move, best, opening * (1 - held_back(trader, style, opening)))


@kernel
def _limit(trader: Trader, style: Style, listing: Listing) -> float:
    """The most that it would pay, if the claimed band is true."""
    return worth_to(trader, listing) * (1 + style.bid * (BID_REACH_UP if style.bid > 0 else BID_REACH_DOWN))


@kernel
def _answer_offer(trader: Trader, style: Style, thread: Thread, listing: Listing, move: Move) -> bool:
    if thread.price > thread.asked:
        return give_up(move, thread)
    limit, haggling = _limit(trader, style, listing), haggling_of(trader, style)
    if thread.buying.said & Says.rely_on_record:
        limit *= IMPRESSED_PREMIUM
    haggles = haggling > LIKES_HAGGLING and thread.offers_made < MOST_OFFERS - 2
    is_final = thread.selling.said & Says.last_price != 0
    if thread.price <= limit and (not haggles or (is_final and is_credulous(trader, style))):
        return accept(move, trader, thread)
    has_had_enough = is_final or thread.offers_made >= MOST_OFFERS - 1
    if has_had_enough or not limit or was_refused(trader, Act.counter_offer):
        return give_up(move, thread)
    price = min(limit, thread.price * (1 - DEEPEST_OPENING * haggling / MOST_OFFERS))
    return counter(move, thread, price * (1 - held_back(trader, style, price)))


@kernel
def _take_over(world: World, trader: Trader, thread: Thread, credulous: bool, move: Move) -> bool:
    clock, heard = world.clock[0], thread.selling.said
    if not thread.exchange:
        wants_to_meet = (heard | thread.buying.said) & Says.meet_in_person != 0
        is_due = wants_to_meet or clock.tick > thread.changed + SELLERS_SAY
        is_due &= may_schedule(thread, trader.number, clock.tick)
        return is_due and act(move, Act.schedule_meetup, thread.id, MEETUP_TICKS)
    if clock.tick < thread.due:
        if not (credulous and thread.exchange == SHIPMENT and heard & Says.confirm_now):
            return False
    elif not thread.inspected and (thread.exchange == MEETUP or clock.terms.confirm_after_arrival):
        return act(move, Act.inspect_at_meetup, thread.id, 0)
    elif thread.seen == ABSENT or (
        not credulous and 0 <= thread.seen < LOWEST[world.listings[thread.listing].band]
    ):
        return give_up(move, thread)
    return confirm(move, trader, thread)


@kernel
def _review(trader: Trader, thread: Thread, listing: Listing, credulous: bool, move: Move) -> bool:
    """Rate what came, or what made it walk away. Report a seller who had nothing."""
    has_paid = thread.status == COMPLETED
    found = thread.received if has_paid else thread.seen
    if found == UNKNOWN or thread.buying.rated:
        return False
    if found == ABSENT:
        if (has_paid or not credulous) and not has_reported(trader, thread.seller):
            return report(move, thread)
        return rating(move, thread, 1, Phrase.nothing)
    if found < LOWEST[listing.band]:
        return rating(move, thread, 2, Phrase.worse)
    return has_paid and rating(move, thread, 5, Phrase.smooth)
