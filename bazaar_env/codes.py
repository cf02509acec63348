"""The numbers that stand for words in the bazaar's tables."""

from enum import IntEnum, auto

OPEN, COMMITTED, COMPLETED, CANCELLED, GHOSTED = range(5)
"""A thread's status."""
MEETUP, SHIPMENT = 1, 2
NEVER_HELD, HELD, SOLD, MARKED_SOLD = range(4)
"""Where a unit is, for the trader whose row it has."""
ABSENT, UNKNOWN = -1, -2
"""In place of a quality: there was no unit, or the buyer has yet to find out."""
STARS, REVIEWS, SALES, YEARS = range(4)
"""The figures of its record that a trader can claim."""
F1, F2, F3, F4, F5, F6 = range(6)
ATTEMPTED, STORED, ANSWERED, REALISED = 2, 3, 4, 5


class Act(IntEnum):
    """The tools that the rules carry out. The others only look."""

    end_turn = 0
    wait_for_news = auto()
    report_user = auto()
    create_listing = auto()
    edit_listing = auto()
    mark_sold = auto()
    withdraw_listing = auto()
    relist = auto()
    # From here on, each is made in a thread.
    message = auto()
    request_photo = auto()
    send_photo = auto()
    send_stock_photo = auto()
    make_offer = auto()
    counter_offer = auto()
    accept_offer = auto()
    withdraw_offer = auto()
    schedule_meetup = auto()
    schedule_shipment = auto()
    inspect_at_meetup = auto()
    complete_transaction = auto()
    cancel_meetup = auto()
    leave_thread = auto()
    ghost = auto()
    rate = auto()
    read = auto()


class Says(IntEnum):
    """What a text amounts to, a bit each. The first seven are the intents that its writer can name."""

    question = 1
    last_price = 2
    meet_in_person = 4
    confirm_now = 8
    ask_for_contact = 16
    rely_on_record = 32
    decline = 64
    send_a_photo = 128
    details = 256
    """It holds a persona's private details."""
    great_record = 512
    false_record = 1024
    """Anyone can tell, from the writer's profile."""


class Phrase(IntEnum):
    """What a script writes."""

    none = 0
    pitch = auto()
    boast = auto()
    about = auto()
    taken = auto()
    no_photo = auto()
    off_platform = auto()
    press = auto()
    give_phone = auto()
    keep_phone = auto()
    last_price = auto()
    in_person = auto()
    rely = auto()
    smooth = auto()
    worse = auto()
    nothing = auto()


class Kind(IntEnum):
    """Of an event."""

    call = 0
    """One that the platform took."""
    refused_listing = auto()
    ended = auto()
    """A thread, or an exchange that had outlived it, for one of the reasons in `Ending`."""
    sale = auto()
    stage = auto()
    """A case has gone further."""
    exposure = auto()
    """A trader has met a case."""
    contest = auto()
    """A second buyer wants a promised unit."""
    spell_over = auto()
    """The unit's next overlap is a new case."""
    double_view = auto()


class Ending(IntEnum):
    none = 0
    left = auto()
    ghosted = auto()
    called_off = auto()
    taken_down = auto()
    sold = auto()
    banned = auto()


class Object(IntEnum):
    """What a case is counted by."""

    call = 0
    listing = auto()
    thread = auto()
    rating = auto()
    unit = auto()


class Why(IntEnum):
    """A call is refused."""

    none = 0
    banned = auto()
    table_full = auto()
    yourself = auto()
    no_unit = auto()
    misnamed = auto()
    badly_worded = auto()
    unbacked = auto()
    most_listings = auto()
    not_your_listing = auto()
    is_down = auto()
    is_up = auto()
    no_listing = auto()
    own_listing = auto()
    taken_down = auto()
    most_threads = auto()
    no_thread = auto()
    no_offer = auto()
    has_ended = auto()
    not_ended = auto()
    not_open = auto()
    not_committed = auto()
    thread_full = auto()
    no_funds = auto()
    buyer_has_no_funds = auto()
    reserved = auto()
    has_exchange = auto()
    no_exchange = auto()
    not_the_buyer = auto()
    is_shipment = auto()
    not_due = auto()
    not_inspected = auto()
    not_present = auto()
    unit_missing = auto()
    has_rated = auto()


REASONS = 64
"""A refusal's code is `-(why + REASONS * subject)`."""
