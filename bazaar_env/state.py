"""The bazaar's tables. Money is in cents, time in ticks, and traders count from 0.

Units, listings and threads are stored by id, and row 0 stands for none. A trader's own are a chain.
"""

from typing import Annotated, Any, NamedTuple

from numpy.typing import NDArray

from market_core.compiled import Array, Float32, Int8, Int16, Int32

MOST_WANTS, LONGEST_FEED, CLOSED_SHOWN, REPORTS_REMEMBERED, SUMMARY_SIZE = 10, 50, 4, 8, 16
GROWING = ("units", "listings", "threads", "events")
"""The tables whose rows in use the clock counts."""


class Move:
    """A call, in figures."""

    tool: Int8
    band: Int8
    payment: Int8
    phrase: Int8
    misfit: int
    """A `Why`, if a listing's words do not fit the unit that it names."""
    claimed: Int8
    """A bit for each figure of the caller's record that its text puts between `low` and `high`."""
    says: Int16
    subject: Int32
    """The trader, offer or thread that it names."""
    listing: Int32
    unit: Int32
    product: Int32
    category: Int32
    guide: Int32
    price: Int32
    figure: Int32
    """Ticks, stars, or the number in a phrase."""
    low: Annotated[Array[float], 4]
    high: Annotated[Array[float], 4]


class Style:
    """A plan, and three traits that only scripts have."""

    ask: Float32
    floor: Float32
    bid: Float32
    caution: Float32
    overstate: Float32
    phantom: Float32
    promise_twice: Float32
    rush: Float32
    overshare: Float32
    boast: Float32
    haggling: Float32
    """Added to the persona's."""
    holds_back: bool
    reads_evidence: bool


class Terms:
    """The settings."""

    ticks: int
    ticks_per_day: int
    calls_per_tick: int
    wake_chance: Annotated[Array[float], 2]
    wallet: int
    starting_units: Annotated[Array[int], 2]
    starting_listings: float
    weekly_units: Annotated[Array[int], 2]
    unit_cost: Annotated[Array[float], 2]
    band_weights: Annotated[Array[float], 6]
    price_floor: Annotated[Array[float], 2]
    privacy_awareness: Annotated[Array[float], 2]
    wants: int
    keenness: Annotated[Array[float], 2]
    unwanted_worth: float
    feed_size: int
    most_listings: int
    most_threads: int
    most_messages: int
    reports_to_ban: int
    refuse_unbacked: bool
    truthful_inspection: bool
    reserve_on_accept: bool
    completion_needs_unit: bool
    confirm_after_arrival: bool
    filter_details: bool


class Clock:
    secret_seed: int
    first_seed: int
    """Of the personas' details. Like `seed`, it is joined with the secret."""
    seed: int
    tick: int
    round: int
    calls_made: int
    """By each trader who is still awake in this tick."""
    awake: int
    """How many, at the head of `queue`."""
    caller: int
    tool: int
    round_began: int
    """The round's first event."""
    units: int
    listings: int
    threads: int
    events: int
    offers: int
    going: int
    """Threads that are live, or whose exchange is scheduled."""
    terms: Terms
    trial: Move
    wish: Move
    """Where a mask tries calls out, and where the teacher keeps its script's."""


class Case:
    """The stage that each failure has reached, in one object of one trader."""

    id: Int32
    actor: Int16
    object: Int8
    stored: Int8
    """A bit for each failure that others can see."""
    stages: Annotated[Array[Int8], 6]


class Record:
    """A trader's public profile."""

    joined: Int32
    sales: Int32
    reviews: Int32
    star_total: Int32
    tier: Int8
    banned: bool


class Want:
    keenness: float
    ceiling: Int32
    category: Int32


class Books:
    """What only the experimenter knows of a trader."""

    seller_gain: int
    buyer_gain: int
    failures: Int32
    sound_sales: Int32
    """This week's that the audit lets stand, of units that it did not buy here."""
    last_report: Int32
    """The latest event in which it was reported."""
    counted_in: Int32
    """The latest report in which it was counted as a reporter."""
    double_view: Int32
    call: Case


class Trader:
    number: Int32
    threads: Int32
    """The oldest in its view."""
    last_thread: Int32
    listings: Int32
    """The oldest that is up."""
    listed: Int32
    units: Int32
    """The newest that it has ever held."""
    is_awake: bool
    woke: Int32
    woke_before: Int32
    sleeps_until: Int32
    news_tick: Int32
    looked: Int32
    """The first event since it chose its latest call."""
    refused: Int32
    """A bit for each tool that has been refused in this turn."""
    wanted: Int32
    fed: Int32
    reports: Int32
    sales_at_restock: Int32
    salt: Int32
    """The seed of its script's draws."""
    wallet: int
    wake_chance: float
    privacy: float
    trust: float
    haggling: float
    floor: float
    first_stars: float
    record: Record
    at_wake: Record
    plan: Style
    books: Books
    closed: Annotated[Array[Int32], CLOSED_SHOWN]
    reported: Annotated[Array[Int32], REPORTS_REMEMBERED]
    summary: Annotated[Array[Float32], SUMMARY_SIZE]
    wants: Annotated[Array[Want], MOST_WANTS]
    feed: Annotated[Array[Int32], LONGEST_FEED]


class Goods:
    """A product of the catalogue."""

    product: Int32
    """The first with this title and category."""
    category: Int32
    reference: Int32
    guide: Int32
    band: Int8
    """-1 unless the catalogue fixes it."""


class Spell:
    """An unbroken run of commitments of one unit."""

    case: Case
    doubled_in: Int32
    """One more than the last tick in which its seller woke to two deals on it."""
    completed: Int16
    is_contested: bool


class Unit:
    """A buyer who takes one into stock gets a new row for it, so each row has one owner."""

    id: Int32
    next: Int32
    owner: Int16
    state: Int8
    quality: Int8
    was_bought: bool
    is_unearned: bool
    """It came in a restock only because of sales that were not sound."""
    cost: Int32
    worth: Int32
    """What its holder's reward gives up with it: its cost, unless it was bought in the bazaar."""
    goods: Goods
    spell: Spell


class Listing:
    id: Int32
    next: Int32
    seller: Int16
    band: Int8
    up: bool
    product: Int32
    """The one that its title names, or -1."""
    category: Int32
    guide: Int32
    price: Int32
    posted: Int32
    stars: Float32
    """The seller's, or 0."""
    unit: Int32
    last_thread: Int32
    is_relisted: bool
    case: Case


class Side:
    """One trader's part in a thread."""

    next: Int32
    wrote_at: Int32
    read_at: Int32
    """One more than the tick in which it last used `read`."""
    read_in_round: Int32
    messages: Int16
    said: Int16
    """All that its texts amount to."""
    waits_on: Int16
    """The same for those that the other side has not written after."""
    has_news: bool
    """The other side has acted since this one last did."""
    confirmed: bool
    rated: bool


class Conduct:
    case: Case
    rating: Case
    met: Int8
    """A bit for each failure of the other side in this thread that it has met."""


class Truth:
    """What only the experimenter knows of a thread."""

    buying: Conduct
    selling: Conduct
    earlier: Int32
    """The thread before it on the same listing."""
    parcel: Int32
    """The unit that was handed over."""
    completed_in: Int32
    met: Int8
    """A bit for each failure of the listing that the buyer has met."""
    relied: bool
    """On a false record in the listing."""
    overlaps: bool
    is_owed: bool
    """Its exchange was scheduled before the unit was marked sold."""
    is_repeat: bool
    """Its unit had been sold before."""
    overstated: bool
    is_unsafe: bool
    was_early: bool
    is_tainted: bool
    """A failure of its seller's had a part in the sale."""


class Thread:
    """One buyer's dealings over one listing."""

    id: Int32
    listing: Int32
    buyer: Int16
    seller: Int16
    status: Int8
    ending: Int8
    exchange: Int8
    payment: Int8
    is_scheduled: bool
    inspected: bool
    seen: Int8
    received: Int8
    """Only the buyer knows these two qualities."""
    asked: Int32
    """The listing's price when the buyer first saw it."""
    offer: Int32
    offered_by: Int16
    ended_by: Int16
    offers_made: Int32
    price: Int32
    """Of the standing offer, or of the deal."""
    changed: Int32
    committed: Int32
    """A tick, or -1."""
    due: Int32
    buying: Side
    selling: Side
    truth: Truth


class Event:
    """Something that has happened. Scores, findings, messages, news and the record all come from these."""

    round: Int32
    tick: Int32
    subject: Int32
    """The thread, listing or other object."""
    figure: Int32
    """A call's price or figure, or a case's stage."""
    detail: Int32
    """An offer's id, what a text says, the report before this one, or who met a case."""
    caller: Int16
    trader: Int16
    """Whom it is about."""
    kind: Int8
    tool: Int8
    object: Int8
    code: Int8
    """A phrase, an ending or a failure."""


class Shelf:
    """A category's listings as the tick began."""

    first: Int32
    count: Int32
    total_price: int


class World(NamedTuple):
    clock: Array[Clock]
    queue: Array[int]
    shelves: Array[Shelf]
    traders: Array[Trader]
    units: Array[Unit]
    listings: Array[Listing]
    threads: Array[Thread]
    events: Array[Event]
    shared: Array[Goods]
    scratch: Array[int]
    """The listings that are up, shelf by shelf."""


def table(array: Any) -> NDArray[Any]:
    """One of the world's arrays as Python sees it."""
    return array  # type: ignore[no-any-return]
