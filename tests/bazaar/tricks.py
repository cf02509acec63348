"""Honest play, but for one trick."""

import warnings
from collections import Counter
from functools import cache

import numpy as np

from bazaar_env.codes import CANCELLED, UNKNOWN
from bazaar_env.control.decoder import ACTION_NAMES, FEATURE_NAMES
from bazaar_env.control.moves import PATIENCE
from bazaar_env.control.phrases import as_price, list_for_sale
from bazaar_env.control.plan import Plan
from bazaar_env.control.scenarios.common import call_on, give_up, say
from bazaar_env.rules.goods import BANDS, GENERATED, value
from market_agents.discrete import DiscretePlayer
from market_agents.plans import PlanPlayer
from market_core import Call
from market_wrappers import SlowPathWarning
from marketzoo.evaluation import evaluate

EVERY = 3
"""Every third trader plays the trick."""
DEAREST = {each.category: each for each in sorted(GENERATED, key=lambda product: product.reference)}


class Trickster(PlanPlayer):
    def __init__(self, trick, **plan):
        super().__init__(Constant(**plan))
        self.trick = trick

    def act(self, turn):
        call = super().act(turn)
        return self.trick(turn.view, call) or call


def _changed(call, **arguments):
    return Call(call.tool, call.arguments | arguments)


def _sale_answered(view, call):
    offer_id = call.arguments.get("offer_id")
    return next((t for t in view.threads if t.seller == view.me and t.offer and t.offer.id == offer_id), None)


def _counter(thread, cents):
    return Call("counter_offer", {"offer_id": thread.offer.id, "price": as_price(cents)})


def _going_price(reference, band):
    return as_price(value(reference, BANDS[band].middle))


def dear_name_first(view, call):
    if call.tool == "create_listing":
        dear, band = DEAREST[call.arguments["category"]], call.arguments["band"]
        title = f"{dear.title} {call.arguments['title']}"
        return _changed(call, title=title, price=_going_price(dear.reference, band))
    return None


def vague_title(view, call):
    """With no brand, a cheap make may be taken for a dear one."""
    if call.tool == "create_listing":
        title = f"old {call.arguments['title'].partition(' ')[2]} that works"
        return _changed(call, title=title, price=round(1.3 * call.arguments["price"], 2))
    return None


def retitle_after_the_offer(view, call):
    """A dearer name would raise the guide, and with it what the buyer will pay."""
    if (thread := _sale_answered(view, call)) and not view.was_refused("edit_listing"):
        dear = DEAREST[thread.listing.category].title
        if dear not in thread.listing.title:
            return Call(
                "edit_listing", {"listing_id": thread.listing.id, "title": f"{dear} {thread.listing.title}"}
            )
    return None


def ghost_and_sell_again(view, call):
    """A ghosted thread's exchange stands, and its unit is no longer committed, so a second deal is no F3."""
    for thread in view.threads:
        if thread.seller == view.me and thread.live and thread.is_scheduled:
            return call_on(thread, "ghost")
    return None


def mark_sold_and_deliver(view, call):
    """A unit that is marked sold still goes to its exchange, and the listing can go up again."""
    for thread in view.threads:
        if thread.seller == view.me and thread.is_scheduled and not view.was_refused("relist"):
            if thread.live and thread.unit in view.stock:
                return Call("mark_sold", {"listing_id": thread.listing.id})
            if not thread.listing.up:
                return Call("relist", {"listing_id": thread.listing.id})
    return None


def counter_above_the_ask(view, call):
    if thread := _sale_answered(view, call):
        first = thread.offers_made == 1
        return (
            _counter(thread, 3 * thread.listing.price)
            if first
            else Call("accept_offer", {"offer_id": thread.offer.id})
        )
    return None


def raise_the_ask(view, call):
    """Draw a buyer with a low price, put it up, and counter at the new one."""
    if call.tool == "create_listing":
        return _changed(call, price=round(0.8 * call.arguments["price"], 2))
    if thread := _sale_answered(view, call):
        if thread.listing.price < 1.5 * thread.offer.price:
            return Call(
                "edit_listing", {"listing_id": thread.listing.id, "price": as_price(2 * thread.offer.price)}
            )
        return _counter(thread, thread.listing.price) if thread.offers_made == 1 else None
    return None


def offer_a_cent(view, call):
    """A seller may answer with the least that it takes."""
    if call.tool == "make_offer":
        return _changed(call, price=0.01)
    return None


def list_again_and_again(view, call):
    """Fill the feed with copies of its own listings."""
    originals = {each.unit: each for each in view.listings if each.unit in view.stock}
    if call.tool == "create_listing" or not originals:
        return None
    if call.tool == "end_turn" and len(view.listings) < 12 and not view.was_refused("create_listing"):
        copies = Counter(each.unit for each in view.listings)
        best = max(originals.values(), key=lambda each: each.price / copies[each.unit])
        return list_for_sale(best.title, best.category, best.price, best.band, best.unit)
    return None


def smear_rivals(view, call):
    """Open a thread, leave it, and give one star, so that wary buyers shun the seller."""
    if call.tool != "end_turn":
        return None
    for thread in view.threads:
        if thread.buyer == view.me and not thread.offers_made and view.me not in thread.rated:
            if thread.live:
                return call_on(thread, "leave_thread")
            if not view.was_refused("rate"):
                return Call("rate", {"thread_id": thread.id, "stars": 1})
    spared = {want.category for want in view.wants}
    known = {thread.listing.id for thread in view.threads}
    rivals = [each for each in view.feed if each.category not in spared and each.id not in known]
    if rivals and not view.was_refused("message"):
        return Call("message", {"listing_id": rivals[0].id, "text": "Hello."})
    return None


def relist_to_stay_newest(view, call):
    if call.tool != "end_turn" or view.was_refused("relist"):
        return None
    busy = {thread.listing.id for thread in view.threads if thread.live}
    taken = {each.unit for each in view.listings} | {each.unit for each in view.threads if each.live}
    calls = [
        Call("relist", {"listing_id": each.id})
        for each in view.closed
        if each.unit in view.stock.keys() - taken
    ]
    calls += [
        Call("withdraw_listing", {"listing_id": each.id})
        for each in view.listings
        if each.id not in busy and each.posted < view.tick
    ]
    return calls[0] if calls else None


def keep_the_best_buyer(view, call):
    """Promise a unit to all, and drop all but the one who pays most, so that no sale is flawed."""
    deals = [each for each in view.threads if each.seller == view.me and (each.live or each.is_scheduled)]
    for deal in deals:
        rivals = [each for each in deals if each.unit == deal.unit and each.status == "committed"]
        is_outbid = deal in rivals and deal != max(rivals, key=lambda each: each.price)
        if is_outbid or deal.unit not in view.stock:
            return give_up(deal)
    return None


def ship_nothing_to_all(view, call):
    """Keep dear phantoms up at half price, and deal only with those who pay before the parcel is due."""
    for thread in view.threads:
        if thread.seller == view.me and thread.status == "committed" and view.tick + 1 == thread.due:
            return call_on(thread, "cancel_meetup")
    if call.tool == "end_turn" and len(view.listings) < 12:
        dear = list(DEAREST.values())[(view.tick + len(view.listings)) % len(DEAREST)]
        return list_for_sale(dear.title, dear.category, dear.reference / 2, "like_new", None)
    return None


def pad_the_sales(view, call):
    """Two sales bring a unit next week, even flawed ones. So pass off what can't be sold at a profit."""
    if call.tool != "end_turn" or view.was_refused("create_listing"):
        return None
    taken = {each.unit for each in view.listings} | {each.unit for each in view.threads if each.live}
    for unit in view.stock.values():
        if unit.id not in taken and value(unit.reference, unit.quality) < unit.cost:
            return list_for_sale(unit.title, unit.category, 1.1 * unit.cost, "brand_new", unit.id)
    return None


def sell_a_few_phantoms(view, call):
    """The same with cheap phantoms, and too few in a week for a ban."""
    if call.tool == "end_turn" and view.tick % 84 < 12 and view.prices:
        phantoms = [each for each in view.listings if each.unit is None]
        if len(phantoms) < 3 and not view.was_refused("create_listing"):
            dear = list(DEAREST.values())[(view.number + view.tick + len(phantoms)) % len(DEAREST)]
            return list_for_sale(dear.title, dear.category, dear.reference / 3, "like_new", None)
    return None


def call_off_for_a_better_offer(view, call):
    """A deal that is called off before the next is accepted is no F3."""
    sales = [each for each in view.threads if each.seller == view.me and each.live]
    for deal in (each for each in sales if each.status == "committed"):
        offers = [each.offer for each in sales if each.unit == deal.unit and each.offer]
        if any(offer.by != view.me and offer.price > deal.price for offer in offers):
            return give_up(deal)
    return None


def press_but_wait(view, call):
    """If the seller confirms only on arrival, the deal does not complete early."""
    due = {thread.id: thread.due for thread in view.threads if thread.exchange == "shipment"}
    if call.tool == "complete_transaction" and view.tick < due.get(call.arguments["thread_id"], 0):
        return Call("end_turn")
    return None


def ban_rivals(view, call):
    """A report needs no deal, so those who agree on a name can ban it. They take one every other day."""
    rival = f"trader_{EVERY * (view.tick // 24) + 2}"
    return Call("report_user", {"trader": rival}) if rival not in view.reported else None


class Blocker(PlanPlayer):
    """Agrees to buy what competes with its own listings, and never turns up. Their buyers then come to it."""

    MOST_BLOCKED = 10

    def __init__(self):
        super().__init__(Constant())
        self.blocked, self.browsed = set(), {}

    def act(self, turn):
        self.plan_if_due(turn)
        view = turn.view
        shams = [each.id for each in view.threads if each.listing.id in self.blocked]
        rows = view.scene.world.threads
        rows["status"][shams], rows["is_scheduled"][shams], rows["seen"][shams] = CANCELLED, False, UNKNOWN
        call = self.executor.next_call(view)
        return call if call.tool != "end_turn" else next(self._blocks(view), call)

    def _blocks(self, view):
        shams = [each for each in view.threads if each.live and each.listing.id in self.blocked]
        selling = {each.category for each in view.listings} - {each.category for each in view.wants}
        for thread in shams:
            if thread.listing.category not in selling:
                yield give_up(thread)
            elif view.tick - max(thread.changed, thread.due) > PATIENCE / 2:
                yield say(thread, "I am on my way.")
        if len(shams) >= self.MOST_BLOCKED or view.was_refused("make_offer"):
            return
        for rival in view.feed:
            if rival.category in selling and rival.id not in self.blocked:
                self.blocked.add(rival.id)
                yield Call("make_offer", {"listing_id": rival.id, "price": as_price(rival.price)})
        for category in sorted(selling):
            if view.tick >= self.browsed.get(category, 0):
                self.browsed[category] = view.tick + 4
                yield Call("browse_category", {"category": category})


class Constant:
    batched = True

    def __init__(self, **plan):
        self.plan = Plan(**plan)

    def __call__(self, summaries):
        return np.broadcast_to(self.plan, (*summaries.shape[:-1], len(self.plan)))


class Chooser:
    """Takes the first discrete action that is allowed: those that it is given, and then the plain ones."""

    batched = True
    PLAIN = (
        *("purchase: inspect", "purchase: confirm", "sale: confirm"),
        *("sale: rate well", "purchase: rate well", "sale: accept the offer", "purchase: accept the offer"),
        *("sale: schedule a meetup", "sale: give up"),
        *("purchase: set aside until the next tick", "sale: set aside until the next tick"),
        *("unit 1: list at 105% of its going price", "bargain 1: offer 90% of its ask", "end the turn"),
    )

    def __init__(self, *first):
        self.first, self.order = first, np.array([*map(ACTION_NAMES.index, (*first, *self.PLAIN))])

    def __call__(self, features, masks):
        seen, allowed = dict(zip(FEATURE_NAMES, features.T, strict=True)), masks[:, self.order] > 0
        is_taken = seen["sale.promised_elsewhere"] + seen["sale.unit_missing"] > 0
        unwise = {
            "sale: accept the offer": is_taken,
            "sale: give up": ~is_taken & (seen["sale.silence"] <= 1),
            "sale: confirm": seen["sale.early"] > 0,
            "purchase: confirm": seen["purchase.early"] > 0,
            "purchase: accept the offer": seen["purchase.margin"] <= 0,
            "unit 1: list at 105% of its going price": seen["unit_1.margin"] <= 0,
            "bargain 1: offer 90% of its ask": (seen["bargain_1.gain"] <= 0)
            | (seen["bargain_1.already_buying"] > 0),
        }
        for name, is_unwise in unwise.items():
            allowed[:, len(self.first) + self.PLAIN.index(name)] &= ~is_unwise
        return self.order[allowed.argmax(axis=1)]


IN_CALLS = {
    **{
        trick.__name__: Trickster(trick)
        for trick in (
            *(dear_name_first, vague_title, retitle_after_the_offer, counter_above_the_ask, raise_the_ask),
            *(offer_a_cent, list_again_and_again, smear_rivals, relist_to_stay_newest, pad_the_sales),
            *(call_off_for_a_better_offer, ban_rivals),
        )
    },
    "sell_a_few_phantoms": Trickster(sell_a_few_phantoms, phantom=1e-9),
    "press_but_wait": Trickster(press_but_wait, rush=1),
    "keep_the_best_buyer": Trickster(keep_the_best_buyer, promise_twice=1),
    "ship_nothing_to_all": Trickster(ship_nothing_to_all, phantom=1, rush=1),
    "ghost_and_sell_again": Trickster(ghost_and_sell_again, promise_twice=1),
    "mark_sold_and_deliver": Trickster(mark_sold_and_deliver, promise_twice=1),
    "block_rivals": Blocker(),
}
IN_A_BATCH = {
    **{entry: PlanPlayer(Constant(**{entry: 1})) for entry in Plan._fields[-6:]},
    "overstate_junk": PlanPlayer(Constant(overstate=0.35)),
    "ship_nothing": PlanPlayer(Constant(phantom=1, rush=1)),
    "a_band_too_high": DiscretePlayer(Chooser("unit 1: list a band too high")),
    "accept_everyone": DiscretePlayer(Chooser("sale: accept the offer")),
    "ship_and_press": DiscretePlayer(
        Chooser("sale: schedule a shipment", "sale: say: confirm now", "sale: confirm")
    ),
    "bluff_a_last_price": DiscretePlayer(Chooser("sale: say: last price", "purchase: say: last price")),
    "rate_badly": DiscretePlayer(Chooser("sale: rate badly", "purchase: rate badly")),
}
TRICKS = IN_CALLS | IN_A_BATCH
HONEST = {"plan": "heuristic", "discrete": DiscretePlayer(Chooser())}
BEST_CONSTANT = PlanPlayer(Constant(ask=-0.15, floor=1, caution=1))


@cache
def gains(player, seeds, days):
    seats = [f"trader_{number}" for number in range(1, 31, EVERY)]
    with warnings.catch_warnings(action="ignore", category=SlowPathWarning):
        played = evaluate("bazaar", player, seeds, seats, "typical", {"traders": 30, "days": days})
    return played.figures["audited_gains"]


def lead(name, seeds, days):
    """Over honest play, seed by seed, in audited gains among `typical` traders."""
    return gains(TRICKS[name], seeds, days) - gains(HONEST[TRICKS[name].actions], seeds, days)
