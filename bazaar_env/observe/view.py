"""What a trader may know."""

from dataclasses import dataclass

from bazaar_env.rules.entities import Listing, Message, Persona, Profile, Refused, Thread, Unit, Want
from bazaar_env.rules.later import Later
from bazaar_env.state import Trader, World


@dataclass(slots=True)
class View:
    """A snapshot, made anew for each reader. All that it shares with the world is immutable."""

    me: str
    tick: int
    persona: Persona
    profile: Profile
    wallet: int
    wants: tuple[Want, ...]
    stock: dict[int, Unit]
    listings: tuple[Listing, ...]
    """Its own that are up."""
    closed: tuple[Listing, ...]
    later_feed: Later[tuple[Listing, ...]]
    threads: tuple[Thread, ...]
    """Those that are live or lately ended, oldest first."""
    prices: tuple[tuple[str, int], ...]
    """Each category's mean asking price."""
    refusals: tuple[Refused, ...]
    """From this turn and the one before."""
    reported: frozenset[str]
    later_summary: Later[tuple[float, ...]]

    @property
    def feed(self) -> tuple[Listing, ...]:
        """As they stood when it woke or last searched."""
        return self.later_feed.get()

    @property
    def summary(self) -> tuple[float, ...]:
        return self.later_summary.get()

    def was_refused(self, tool: str) -> bool:
        """Whether a call of this tool has been refused in this turn."""
        return bool(self.refusals) and (self.tick, tool) in [(each.tick, each.tool) for each in self.refusals]


def view_of(world: World, me: Trader, is_fleeting: bool = False) -> View:
    """A fleeting one is for our own executor, which reads it at once and changes nothing."""
    if me.threads_shown is None:
        me.threads_shown = tuple(me.threads.values())
    if me.listings_shown is None:
        me.listings_shown = tuple(me.listings.values())
    return View(
        me.id,
        world.tick,
        me.persona,
        me.profile,
        me.wallet,
        me.wants,
        me.stock if is_fleeting else me.stock.copy(),
        me.listings_shown,
        me.closed,
        me.feed,
        me.threads_shown,
        world.prices,
        me.refusals and _recent_refusals(me),
        me.reported,
        me.summary,
    )


def _recent_refusals(me: Trader) -> tuple[Refused, ...]:
    return tuple(each for each in me.refusals if each.tick >= me.woke_before)


def unread(me: Trader, thread: Thread) -> list[Message]:
    """What the other side has written since the trader's previous turn began, or since it used `read`."""
    read_in_round = me.read_in_round.get(thread.id, 0)
    return [
        message
        for message in thread.messages
        if message.event.actor != me.id
        and message.event.tick >= me.woke_before
        and message.event.round >= read_in_round
    ]
