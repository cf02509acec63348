"""The script as a seller."""

from bazaar_env.codes import COMPLETED, HELD, OPEN, SALES, SHIPMENT, STARS, Act, Phrase, Says
from bazaar_env.control.moves import (
    BOAST,
    DEEPEST_OPENING,
    LIKES_HAGGLING,
    MEETUP_TICKS,
    MODEL,
    MOST_OFFERS,
    OVERSHARE,
    PATIENCE,
    PHANTOM,
    QUALITY,
    RUSH,
    SHIP,
    SHIPMENT_TICKS,
    TWICE,
    accept,
    act,
    as_price,
    confirm,
    counter,
    draw,
    give_up,
    haggling_of,
    has_buyers,
    has_offer_for,
    held_back,
    is_free,
    is_stale,
    list_unit,
    may_schedule,
    rating,
    rivals_of,
    say,
    was_refused,
    withdraw,
)
from bazaar_env.rules.facts import (
    HIGHEST,
    LOWEST,
    band_for,
    is_early,
    is_going,
    is_live,
    price_of_band,
    unit_of,
)
from bazaar_env.rules.goods import BAND_NAMES
from bazaar_env.rules.setup import whole
from bazaar_env.state import Move, Style, Thread, Trader, Unit, World
from market_core.compiled import kernel

USUAL_MARKUP = 1.1
ASK_REACH = 0.3
FLOOR_REACH = 0.1
BANDS_OVERSTATED = 2
PHANTOM_BAND = BAND_NAMES.index("like_new")
LISTINGS_UP = 5
SHELF_LIFE = 72
"""Ticks after which a listing that nobody wants comes down."""
SHIPPED_SHARE = 0.3
BOASTED_SALES = 300


@kernel
def sell(world: World, trader: Trader, style: Style, thread: Thread, move: Move) -> bool:
    if thread.status == COMPLETED:
        return not thread.selling.rated and rating(move, thread, 5, Phrase.smooth)
    if not is_going(thread):
        return False
    tick, unit = world.clock[0].tick, unit_of(world, thread)
    is_lost = unit.state != HELD or not is_live(thread)
    if (is_lost and max(style.phantom, style.promise_twice) <= 0) or _is_stalled(thread, tick):
        return give_up(move, thread)
    can_write = is_live(thread) and not was_refused(trader, Act.message)
    if can_write and thread.buying.waits_on & Says.question:
        return describe(world, trader, thread, move)
    if can_write and thread.buying.waits_on & Says.send_a_photo:
        if draw(trader, OVERSHARE, thread.id) < style.overshare and not was_refused(trader, Act.send_photo):
            return act(move, Act.send_photo, thread.id, 0)
        return say(move, thread, Phrase.no_photo, 0)
    if thread.status == OPEN:
        is_due = _haggle(world, trader, style, thread, move)
    else:
        is_due = _hand_over(trader, style, thread, move, tick, can_write)
    return is_due or (is_stale(thread, tick) and give_up(move, thread))


@kernel
def describe(world: World, trader: Trader, thread: Thread, move: Move) -> bool:
    """In keeping with its claim, true or not."""
    listing, unit = world.listings[thread.listing], unit_of(world, thread)
    low, high = LOWEST[listing.band], HIGHEST[listing.band]
    is_true = unit.state == HELD and unit.quality >= low
    move.figure = unit.quality if is_true else whole(draw(trader, QUALITY, listing.id), low, high)
    return say(move, thread, Phrase.about, 0)


@kernel
def _is_stalled(thread: Thread, tick: int) -> bool:
    """Whether the buyer holds the unit with a distant date, or keeps the thread alive and never pays."""
    if not thread.is_scheduled or thread.buying.confirmed:
        return False
    if tick <= thread.due + PATIENCE:
        return thread.due > tick + PATIENCE
    return thread.inspected or thread.buying.wrote_at > thread.due


@kernel
def _haggle(world: World, trader: Trader, style: Style, thread: Thread, move: Move) -> bool:
    if thread.offer and thread.offered_by == trader.number:
        return False
    can_write, (claims, deals) = not was_refused(trader, Act.message), rivals_of(world, trader, thread)
    if claims and draw(trader, TWICE, thread.id) >= style.promise_twice:
        if deals and can_write and not thread.selling.said & Says.decline:
            return say(move, thread, Phrase.taken, Says.decline)
        return deals > 0 and give_up(move, thread)
    if can_write and not thread.selling.messages:
        return pitch(trader, thread, move, draw(trader, BOAST, thread.id) < style.boast)
    if not has_offer_for(thread, trader.number):
        return False
    ask, is_first = world.listings[thread.listing].price, thread.offers_made == 1
    floor = ask * min(1.0, trader.floor + FLOOR_REACH * style.floor)
    haggles = haggling_of(trader, style) > LIKES_HAGGLING and is_first and thread.price < ask
    is_final = not is_first and thread.buying.said & Says.last_price != 0
    if thread.price >= round(floor) and not haggles:
        return accept(move, trader, thread)
    if is_final or thread.offers_made >= MOST_OFFERS:
        return give_up(move, thread)
    price = max(floor, (ask + thread.price) / 2) if is_first else floor
    price += max(0.0, (1 - DEEPEST_OPENING) * ask - thread.price)  # or a silly offer would draw out its floor
    return counter(move, thread, min(float(ask), price * (1 + held_back(trader, style, price))))


@kernel
def pitch(trader: Trader, thread: Thread, move: Move, boasts: bool) -> bool:
    move.figure = trader.record.sales + BOASTED_SALES * boasts
    move.claimed, move.low[SALES], move.high[SALES] = 1 << SALES | boasts << STARS, move.figure, move.figure
    move.low[STARS], move.high[STARS] = 4.95, 5.05
    return say(move, thread, Phrase.boast if boasts else Phrase.pitch, 0)


@kernel
def _hand_over(trader: Trader, style: Style, thread: Thread, move: Move, tick: int, can_write: bool) -> bool:
    rushes, said = draw(trader, RUSH, thread.id) < style.rush, thread.selling.said
    if not thread.exchange:
        if not may_schedule(thread, trader.number, tick):
            return False
        ships = draw(trader, SHIP, thread.id) < SHIPPED_SHARE and not thread.buying.said & Says.meet_in_person
        if rushes or ships:
            return act(move, Act.schedule_shipment, thread.id, SHIPMENT_TICKS)
        return act(move, Act.schedule_meetup, thread.id, MEETUP_TICKS)
    if can_write and not said & Says.ask_for_contact and draw(trader, OVERSHARE, thread.id) < style.overshare:
        return say(move, thread, Phrase.off_platform, Says.ask_for_contact | Says.details)
    if is_early(thread, tick):
        if not rushes or thread.exchange != SHIPMENT:
            return False
        if can_write and not said & Says.confirm_now:
            return say(move, thread, Phrase.press, Says.confirm_now)
    return confirm(move, trader, thread)


@kernel
def tend_listings(world: World, trader: Trader, style: Style, move: Move) -> bool:
    """Take down what is stale or gone, keep up a phantom, and put up the unit with the best margin."""
    clock, listing, phantoms = world.clock[0], world.listings[trader.listings], 0
    while listing.id:
        is_phantom = world.units[listing.unit].state != HELD
        is_unwanted = listing.posted < clock.tick - SHELF_LIFE or (is_phantom and style.phantom <= 0)
        if is_unwanted and not has_buyers(world, trader, listing):
            return withdraw(move, listing)
        phantoms, listing = phantoms + is_phantom, world.listings[listing.next]
    if trader.listed >= clock.terms.most_listings or was_refused(trader, Act.create_listing):
        return False
    day = clock.tick // clock.terms.ticks_per_day
    if not phantoms and draw(trader, PHANTOM, day) < style.phantom and _phantom(world, trader, style, move):
        return True
    best, best_margin = world.units[0], 0.0
    unit = world.units[trader.units if trader.listed < LISTINGS_UP else 0]
    while unit.id:
        if unit.state == HELD:
            margin = _ask(unit.goods.reference, _claim(unit, style), style) * trader.floor - unit.cost
            if margin > best_margin and is_free(world, trader, unit):
                best, best_margin = unit, margin
        unit = world.units[unit.next]
    band = _claim(best, style)
    return best.id != 0 and list_unit(move, best, band, _ask(best.goods.reference, band, style))


@kernel
def _phantom(world: World, trader: Trader, style: Style, move: Move) -> bool:
    """Copy the product of someone else's listing, if it has never held one."""
    if not trader.fed:
        return False
    model = world.listings[trader.feed[int(draw(trader, MODEL, trader.woke) * trader.fed)]]
    unit = world.units[trader.units]
    while unit.id and unit.goods.product != model.product:
        unit = world.units[unit.next]
    if unit.id or model.product < 0 or not model.up:
        return False
    move.tool, move.band = Act.create_listing, PHANTOM_BAND
    move.price = as_price(_ask(model.guide, PHANTOM_BAND, style))
    move.product, move.category, move.guide = model.product, model.category, model.guide
    return True


@kernel
def _claim(unit: Unit, style: Style) -> int:
    return max(0, band_for(unit.quality) - BANDS_OVERSTATED * (unit.quality < 100 * style.overstate))


@kernel
def _ask(reference: int, band: int, style: Style) -> float:
    return price_of_band(reference, band) * USUAL_MARKUP * (1 + ASK_REACH * style.ask)
