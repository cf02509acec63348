"""What the rules, the audit and the scripts all ask of the tables, and how an event is written down."""

import numpy as np

from bazaar_env.codes import COMMITTED, HELD, MARKED_SOLD, SHIPMENT, Kind
from bazaar_env.rules.goods import BANDS, value
from bazaar_env.state import Event, Record, Side, Thread, Trader, Unit, Want, World
from market_core.compiled import kernel
from market_core.jit.intrinsics import clear

LOWEST, HIGHEST = np.array(list(zip(*BANDS.values(), strict=True)))
"""The qualities of each band, from the best."""

going_price = kernel(value)


@kernel
def band_for(quality: int) -> int:
    band = 0
    while quality < LOWEST[band]:
        band += 1
    return band


@kernel
def price_of_band(reference: int, band: int) -> int:
    return going_price(reference, (LOWEST[band] + HIGHEST[band]) / 2)


@kernel
def worth_for(want: Want, price: int) -> int:
    return min(want.ceiling, round(want.keenness * price))


@kernel
def stars_of(record: Record) -> float:
    """To the hundredth, as a profile shows them, or 0."""
    return round(100 * record.star_total / record.reviews) / 100 if record.reviews else 0.0


@kernel
def side_of(thread: Thread, me: int) -> Side:
    return thread.selling if thread.seller == me else thread.buying


@kernel
def other_side(thread: Thread, me: int) -> Side:
    return thread.buying if thread.seller == me else thread.selling


@kernel
def is_live(thread: Thread) -> bool:
    return thread.status <= COMMITTED


@kernel
def is_going(thread: Thread) -> bool:
    """An exchange outlives its thread."""
    return thread.status <= COMMITTED or thread.is_scheduled


@kernel
def is_binding(thread: Thread) -> bool:
    return thread.status == COMMITTED or thread.is_scheduled


@kernel
def is_early(thread: Thread, tick: int) -> bool:
    """Whether a confirmation now would come before inspection or arrival."""
    return tick < thread.due if thread.exchange == SHIPMENT else not thread.inspected


@kernel
def unit_of(world: World, thread: Thread) -> Unit:
    return world.units[world.listings[thread.listing].unit]


@kernel
def can_hand_over(unit: Unit, thread: Thread) -> bool:
    return unit.state == HELD or (unit.state == MARKED_SOLD and thread.truth.is_owed)


@kernel
def purchases_of(world: World, trader: Trader) -> tuple[int, int]:
    """How many are going, and the money that they leave it to spend."""
    count, funds, thread = 0, trader.wallet, world.threads[trader.threads]
    while thread.id:
        if thread.buyer == trader.number:
            count += is_going(thread)
            funds -= thread.price * is_binding(thread)
        thread = world.threads[side_of(thread, trader.number).next]
    return count, funds


@kernel
def thread_on(world: World, listing: int, buyer: int) -> int:
    """There is one for each buyer and listing, or none yet."""
    thread = world.threads[world.listings[listing].last_thread]
    while thread.id and thread.buyer != buyer:
        thread = world.threads[thread.truth.earlier]
    return thread.id


@kernel
def log(world: World, kind: Kind, trader: int, subject: int) -> Event:
    """A call is refused unless all its events fit, so only a double view can find the table full."""
    clock = world.clock[0]
    event = world.events[clock.events]
    clock.events += clock.events + 1 < len(world.events)
    clear(event)
    event.round, event.tick, event.caller, event.tool = clock.round, clock.tick, clock.caller, clock.tool
    event.kind, event.trader, event.subject = kind, trader, subject
    return event
