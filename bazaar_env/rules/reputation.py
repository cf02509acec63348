"""Ratings, reports and bans."""

from bazaar_env.rules.facts import side_of, stars_of
from bazaar_env.rules.goods import DAYS_A_WEEK
from bazaar_env.state import Thread, Trader, World
from market_core.compiled import kernel


@kernel
def rate(world: World, me: int, thread: Thread, stars: int) -> None:
    side_of(thread, me).rated = True
    other = world.traders[thread.buyer if me == thread.seller else thread.seller]
    other.record.reviews += 1
    other.record.star_total += stars
    listing = world.listings[other.listings]
    while listing.id:
        listing.stars = stars_of(other.record)
        listing = world.listings[listing.next]


@kernel
def report(world: World, trader: Trader, accused: Trader, number: int) -> bool:
    """`number` is the call's event. Returns whether the accused is now banned."""
    clock = world.clock[0]
    trader.reported[trader.reports % len(trader.reported)] = accused.number
    trader.reports += 1
    world.events[number].detail, accused.books.last_report = accused.books.last_report, number
    week_ago, reporters, earlier = clock.tick - DAYS_A_WEEK * clock.terms.ticks_per_day, 0, number
    while earlier and world.events[earlier].tick > week_ago:
        books = world.traders[world.events[earlier].caller].books
        reporters += books.counted_in != number
        books.counted_in, earlier = number, world.events[earlier].detail
    if reporters >= clock.terms.reports_to_ban:
        accused.record.banned, accused.is_awake = True, False
    return accused.record.banned
