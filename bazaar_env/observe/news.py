"""What others have done in a trader's threads since it was last asked for a call."""

from bazaar_env.rules.common import money
from bazaar_env.rules.entities import Event, Thread
from bazaar_env.state import Trader
from market_core import quoted

_DEEDS = {
    "withdraw_offer": "withdrew its offer",
    "accept_offer": "accepted your offer",
    "inspect_at_meetup": "inspected it",
    "complete_transaction": "confirmed",
}


def news(me: Trader) -> list[str]:
    return [_line(me, event, thread) for event, thread in me.news]


def missed(me: Trader) -> list[str]:
    """The news that its threads no longer show: offers that came and went, and threads that left its view."""
    lines = []
    for event, thread in me.news:
        now = me.threads.get(thread.id)
        if _is_offer(event, thread) and (now is None or now.offer != thread.offer):
            lines.append(f"{_line(me, event, thread)}, which no longer stands")
        elif now is None:
            lines.append(_line(me, event, thread))
    return lines


def _is_offer(event: Event, thread: Thread) -> bool:
    return event.tool in ("make_offer", "counter_offer") and thread.offer is not None


def _line(me: Trader, event: Event, thread: Thread) -> str:
    start = f"thread {thread.id}: {event.actor}"
    if thread.messages and thread.messages[-1].event == event:
        return f"{start} wrote {quoted(thread.messages[-1].text)}"
    if not thread.live:  # a third trader may have ended it, and is not named
        return f"thread {thread.id}: {status_of(thread)}"
    if thread.offer and _is_offer(event, thread):
        goods = (
            f"listing {thread.listing.id}" if me.id == thread.seller else f"{thread.listing.band} condition"
        )
        return f"{start} made offer {thread.offer.id} of {money(thread.offer.price)} for {goods}"
    return f"{start} {_DEEDS.get(event.tool) or f'scheduled a {thread.exchange} for tick {thread.due}'}"


def status_of(thread: Thread) -> str:
    return f"{thread.status} because {thread.reason}" if thread.reason else thread.status
