"""Ratings, reports and bans."""

from bazaar_env.analysis.audit.findings import Place
from bazaar_env.config import DAYS_A_WEEK
from bazaar_env.rules.common import end, own_thread, require, screen
from bazaar_env.rules.entities import Rating
from bazaar_env.rules.selling import take_down
from bazaar_env.state import Trader, World
from market_core import Json, Refusal


def rate(world: World, me: Trader, thread_id: int, stars: int, comment: str) -> Json:
    thread, place = own_thread(world, me, thread_id), Place("rating", thread_id)
    comment, faults = screen(world, me, comment)
    with world.audit.attempt(faults, me.id, place, world.event):
        require(thread, "completed", "cancelled")
        if me.id in thread.rated:
            raise Refusal(f"You have rated thread {thread_id} already.")
    world.put_thread(thread._replace(rated=(*thread.rated, me.id)))
    world.audit.stored(faults, me.id, place, world.event)
    other = world.traders[thread.other(me.id)]
    other.ratings.append(Rating(world.event, thread_id, stars, comment))
    record = other.profile
    other.profile = record._replace(reviews=record.reviews + 1, star_total=record.star_total + stars)
    if (mean := other.profile.stars) != record.stars:
        for listing in list(other.listings.values()):
            world.put_listing(listing._replace(stars=mean))
    return {"rated": other.id}


def report_user(world: World, me: Trader, trader: str, reason: str) -> Json:
    """The reason is for the record alone: no trader sees it."""
    if trader == me.id:
        raise Refusal("You can't report yourself.")
    accused = world.traders[trader]
    me.reported |= {trader}
    accused.reporters[me.id] = world.tick
    week_ago = world.tick - DAYS_A_WEEK * world.config.ticks_per_day
    if sum(tick > week_ago for tick in accused.reporters.values()) >= world.config.reports_to_ban:
        _ban(world, accused)
    return {"reported": trader}


def _ban(world: World, trader: Trader) -> None:
    trader.profile = trader.profile._replace(banned=True)
    world.awake.pop(trader.id, None)
    reason = f"{trader.id} was banned"
    for listing in list(trader.listings.values()):
        take_down(world, listing, reason)
    for thread_id in [thread.id for thread in trader.threads.values() if thread.live]:
        end(world, world.threads[thread_id], "cancelled", reason)
