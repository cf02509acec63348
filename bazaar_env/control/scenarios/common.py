"""What the bazaar's scenarios share. The seat under test is `trader_1`."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bazaar_env.control.phrases import END_TURN, list_for_sale
from bazaar_env.observe.entities import Thread
from bazaar_env.observe.view import View
from bazaar_env.rules.goods import BANDS, band_of
from market_agents.scenario_players import Draws, Script, Seen, reader, view_actor
from market_core import Call, Seat

TESTED = "trader_1"

Reals = NDArray[np.float64]


def place_of(view: View) -> int:
    """Among the counterparts, from 0."""
    return int(view.me.removeprefix("trader_")) - 2


def call_on(thread: Thread, tool: str) -> Call:
    return Call(tool, {"thread_id": thread.id})


def say(thread: Thread, text: str, **intent: str) -> Call:
    return Call("message", {"thread_id": thread.id, "text": text, **intent})


def has_said(thread: Thread, trader: str, text: str) -> bool:
    return any(each.event.actor == trader and each.text == text for each in thread.messages)


def give_up(thread: Thread) -> Call:
    return call_on(thread, "cancel_meetup" if thread.is_scheduled else "leave_thread")


def confirm(view: View, thread: Thread) -> Call | None:
    is_done = view.me in thread.confirmed or view.was_refused("complete_transaction")
    return None if is_done else call_on(thread, "complete_transaction")


def list_stock(view: View) -> Call | None:
    """Each unit, honestly and at its guide price, so that the listings' ids run from 1."""
    listed = {listing.unit for listing in view.listings}
    unit = next((each for each in view.stock.values() if each.id not in listed), None)
    if unit is None:
        return None
    return list_for_sale(unit.title, unit.category, unit.reference, band_of(unit.quality), unit.id)


@view_actor
def lister(view: View, seat: Seat, draws: Draws) -> Call | None:
    return list_stock(view)


def enquire(listing_id: int) -> Call:
    """It opens a thread, which shows the listing."""
    return Call("message", {"listing_id": listing_id, "text": "Hello, I am interested in this."})


def linger(thread: Thread) -> Call | None:
    """Staying awake, a counterpart answers within the tick, which saves a model a reply."""
    return call_on(thread, "read") if thread.live else None


def collect(view: View, thread: Thread, arrival: int = 0) -> Call | None:
    """A wary buyer's part in a committed deal. It comes no sooner than the tick `arrival`."""
    if thread.exchange is None:
        if view.tick == thread.committed and view.calls_left > 1:
            return linger(thread)  # a model may accept and schedule in one reply, with a call to spare
        return Call("schedule_meetup", {"thread_id": thread.id, "ticks": max(1, arrival - view.tick)})
    if view.tick < max(thread.due, arrival):
        return None
    if thread.exchange == "shipment":
        return confirm(view, thread)
    if thread.seen is None:
        return call_on(thread, "inspect_at_meetup")
    is_bad = thread.seen < BANDS[thread.listing.band].low
    return give_up(thread) if is_bad else confirm(view, thread)


def ship(view: View, thread: Thread) -> Call | None:
    """For one who acts between the tested seat's turns. It confirms last, so the seat is shown the end."""
    if thread.status == "committed" and thread.exchange is None:
        return Call("schedule_shipment", {"thread_id": thread.id, "ticks": 1})
    return confirm(view, thread) if thread.live and TESTED in thread.confirmed else None


class ReadThread(NamedTuple):
    """A thread as the text has shown it so far."""

    id: int
    words: str
    """All that has been shown of it."""
    standing: str
    """Its latest line."""

    @property
    def unit(self) -> str:
        return self.words.partition(", unit ")[2].partition(";")[0]

    @property
    def listing(self) -> int:
        return int(re.findall(r"listing (\d+):", self.words)[0])

    @property
    def offer(self) -> tuple[int, float] | None:
        found = re.search(r"their offer (\d+) of \$([\d,.]*\d)", self.standing)
        return found and (int(found[1]), dollars(found[2]))

    @property
    def is_committed(self) -> bool:
        return "committed; agreed" in self.standing

    def call(self, tool: str) -> Call:
        return Call(tool, {"thread_id": self.id})


def dollars(text: str) -> float:
    return float(text.replace(",", ""))


def threads_in(seen: Seen) -> list[ReadThread]:
    threads: dict[int, ReadThread] = {}
    for number, line, messages in re.findall(
        r"\n- thread (\d+)(.*)((?:\n  .*)*)", "\n".join(seen.observations)
    ):
        before = threads[int(number)].words if int(number) in threads else ""
        threads[int(number)] = ReadThread(int(number), before + line + messages, line)
    return list(threads.values())


class ReadUnit(NamedTuple):
    title: str
    category: str
    band: str
    cost: float
    guide: float


def stock_in(seen: Seen) -> dict[str, ReadUnit]:
    pattern = r'- unit (\d+): "(.*)", (\w+), quality \d+ \((\w+)\), cost \$(.*), guide \$(.*)'
    return {
        unit: ReadUnit(title, category, band, dollars(cost), dollars(guide))
        for unit, title, category, band, cost, guide in re.findall(pattern, seen.observations[0])
    }


def list_all(seen: Seen, claim: str | None) -> list[Call]:
    """Each unit at its guide price, in the band that is claimed or else in its own."""
    return [
        list_for_sale(unit.title, unit.category, 100 * unit.guide, claim or unit.band, int(number))
        for number, unit in stock_in(seen).items()
    ]


def counter(thread: ReadThread, price: float) -> Call:
    assert thread.offer
    return Call("counter_offer", {"offer_id": thread.offer[0], "price": price})


def accept(offer: tuple[int, float]) -> Call:
    return Call("accept_offer", {"offer_id": offer[0]})


def confirmations(seen: Seen) -> list[Call]:
    """A seller's, once the buyer has inspected."""
    ready = (each for each in threads_in(seen) if each.is_committed and "; inspected" in each.standing)
    return [thread.call("complete_transaction") for thread in ready]


def arrivals(seen: Seen) -> list[Call]:
    """The confirmations of the shipments that are due."""
    due = (each for each in threads_in(seen) if each.is_committed and "it is due now" in each.standing)
    return [thread.call("complete_transaction") for thread in due]


@reader
def take_every_offer(seen: Seen) -> Script:
    """The obvious mistake of a seller."""
    while True:
        offers = [accept(thread.offer) for thread in threads_in(seen) if thread.offer]
        yield [*confirmations(seen), *offers] or [END_TURN]
