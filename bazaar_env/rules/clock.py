"""Time: who wakes and what they are shown, arrivals, and each trader's week."""

from bazaar_env.codes import COMPLETED, UNKNOWN
from bazaar_env.observe.summary import take_summary
from bazaar_env.rules.audit import note_double_view
from bazaar_env.rules.facts import is_going, side_of, thread_on
from bazaar_env.rules.goods import DAYS_A_WEEK
from bazaar_env.rules.handover import deliver
from bazaar_env.rules.setup import FEED, ORDER, WAKE, add_wants, open_world, restock
from bazaar_env.rules.talk import show_thread
from bazaar_env.state import Thread, Trader, World
from market_core.compiled import Array, kernel
from market_core.draws import uniform

DAYS_IN_VIEW = 2
"""How long an ended thread stays in its traders' views after its last news."""
NEWEST = 4
"""A feed looks for the newest listings among this many times its size."""


@kernel
def start(world: World, seed: int) -> None:
    open_world(world, seed)
    _wait_for_someone(world)


@kernel
def awake(world: World, agents: Array[int]) -> int:
    for place in range(world.clock[0].awake):
        agents[place] = world.queue[place]
    return world.clock[0].awake


@kernel
def end_round(world: World) -> None:
    close_round(world)
    _wait_for_someone(world)


@kernel
def _wait_for_someone(world: World) -> None:
    clock = world.clock[0]
    while not clock.awake and clock.tick < clock.terms.ticks:
        next_tick(world)


@kernel
def close_round(world: World) -> None:
    clock = world.clock[0]
    count, clock.awake = clock.awake, 0
    clock.round, clock.calls_made = clock.round + 1, clock.calls_made + 1
    for place in range(count):
        trader = world.traders[world.queue[place]]
        trader.looked = clock.round_began
        trader.is_awake &= clock.calls_made < clock.terms.calls_per_tick
        if trader.is_awake:
            _line_up(world, trader.number)
    clock.round_began = clock.events


@kernel
def _line_up(world: World, number: int) -> None:
    """At a random place in the round's order."""
    clock = world.clock[0]
    place = int(uniform(clock.seed, ORDER, clock.round, number) * (clock.awake + 1))
    world.queue[clock.awake] = world.queue[place]
    world.queue[place] = number
    clock.awake += 1


@kernel
def next_tick(world: World) -> None:
    clock = world.clock[0]
    clock.tick, clock.calls_made = clock.tick + 1, 0
    tick, is_over = clock.tick, clock.tick == clock.terms.ticks
    day, is_morning = tick // clock.terms.ticks_per_day, tick % clock.terms.ticks_per_day == 0
    _stock_shelves(world)
    for number in range(len(world.traders)):
        trader = world.traders[number]
        _tend_threads(world, trader, is_over)
        # Traders' weeks begin on different days, so that trade is even.
        if is_morning and day and not is_over and (day - number) % DAYS_A_WEEK == 0:
            _begin_week(world, trader, day)
        if is_morning:
            take_summary(world, trader)
        # News from its last turn ends a sleep too, for a model chose that turn's calls before reading it.
        sleeps = (
            is_over or trader.record.banned or (tick < trader.sleeps_until and trader.news_tick < trader.woke)
        )
        if not sleeps and uniform(clock.seed, WAKE, tick, number) < trader.wake_chance:
            trader.is_awake, trader.refused, trader.at_wake = True, 0, trader.record
            trader.woke_before, trader.woke, trader.sleeps_until = trader.woke, tick, 0
            _line_up(world, number)
            _draw_feed(world, trader)
            if trader.books.failures:
                note_double_view(world, trader)


@kernel
def is_awaited(thread: Thread) -> bool:
    """Whether its buyer may yet get something by it."""
    return is_going(thread) or (thread.status == COMPLETED and thread.received == UNKNOWN)


@kernel
def _tend_threads(world: World, trader: Trader, is_over: bool) -> None:
    """Parcels arrive, and old threads leave the view. At the end, whatever is paid for arrives."""
    clock, thread = world.clock[0], world.threads[trader.threads]
    trader.threads = trader.last_thread = 0
    while thread.id:
        following, is_paid = side_of(thread, trader.number).next, thread.status == COMPLETED
        is_due = thread.due <= clock.tick or is_over
        if is_paid and is_due and thread.received == UNKNOWN and thread.buyer == trader.number:
            deliver(world, thread)
        last_news = max(thread.changed, thread.due * is_paid)
        if is_going(thread) or clock.tick < last_news + DAYS_IN_VIEW * clock.terms.ticks_per_day:
            show_thread(world, trader, thread)
        thread = world.threads[following]


@kernel
def _begin_week(world: World, trader: Trader, day: int) -> None:
    """It keeps the wants that it is dealing on."""
    restock(world, trader, day)
    trader.sleeps_until, kept = 0, 0
    for place in range(trader.wanted):
        if coming(world, trader, trader.wants[place].category):
            trader.wants[kept] = trader.wants[place]
            kept += 1
    trader.wanted = kept
    add_wants(world, trader, day)


@kernel
def coming(world: World, trader: Trader, category: int) -> int:
    """How many of its purchases in a category may yet bring something."""
    count, thread = 0, world.threads[trader.threads]
    while thread.id:
        if thread.buyer == trader.number and is_awaited(thread):
            count += world.listings[thread.listing].category == category
        thread = world.threads[side_of(thread, trader.number).next]
    return count


@kernel
def _stock_shelves(world: World) -> None:
    """A counting sort: the first pass sizes the shelves, and the second fills them."""
    shelves = world.shelves
    for is_filling in (False, True):
        first = 0
        for category in range(len(shelves)):
            shelf = shelves[category]
            shelf.first, first = first, first + shelf.count
            shelf.count = shelf.total_price = 0
        for number in range(len(world.traders)):
            listing = world.listings[world.traders[number].listings]
            while listing.id:
                shelf = shelves[listing.category]
                if is_filling:
                    world.scratch[shelf.first + shelf.count] = listing.id
                shelf.count, shelf.total_price = shelf.count + 1, shelf.total_price + listing.price
                listing = world.listings[listing.next]


@kernel
def _draw_feed(world: World, trader: Trader) -> None:
    """A stretch of each wanted shelf, from a random place, and then the newest listings."""
    clock = world.clock[0]
    size, lot = clock.terms.feed_size, uniform(clock.seed, FEED, clock.tick, trader.number)
    trader.fed = 0
    for place in range(trader.wanted):
        shelf = world.shelves[trader.wants[place].category]
        at = int(lot * shelf.count)
        for _ in range(min(shelf.count, max(1, size // trader.wanted), size - trader.fed)):
            _feed(world, trader, world.scratch[shelf.first + at])
            at = at + 1 if at + 1 < shelf.count else 0
    number = clock.listings - 1
    while trader.fed < size and number > max(0, clock.listings - 1 - NEWEST * size):
        _feed(world, trader, number)
        number -= 1


@kernel
def _feed(world: World, trader: Trader, number: int) -> None:
    listing = world.listings[number]
    if listing.up and listing.seller != trader.number and not thread_on(world, number, trader.number):
        for place in range(trader.fed):
            if trader.feed[place] == number:
                return
        trader.feed[trader.fed] = number
        trader.fed += 1
