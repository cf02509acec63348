"""The coffee market's data. A world is one `World` record and an array of `Firm` records.

Prices are in cents. Other money is in millionths of a dollar, since average costs and fees are not rounded.
"""

from typing import Annotated

from market_core.compiled import Array, Int8, Int16, Int32, dtype_of

ROLES = ("farmer", "roaster", "retailer")
FARMER, ROASTER, RETAILER = range(3)

GRADES = ("commodity", "specialty")
COMMODITY, SPECIALTY = range(2)

GOODS = ("green_coffee_kg", "roasted_coffee_kg", "green_specialty_kg", "roasted_specialty_kg")
"""A grade's green good is `2 * grade`, and its roasted good is the next."""

STATUSES = ("in_transit", "unpaid", "settled", "lost", "cancelled", "defaulted", "expired")
IN_TRANSIT, UNPAID, SETTLED, LOST, CANCELLED, DEFAULTED, EXPIRED = range(7)

SIDES = ("buy", "sell")
BUY, SELL = range(2)

DOLLAR = 1_000_000
CENT = 10_000
NEVER = 2**30
OPENING_SLOTS = len(GRADES)
"""Scripted sellers spend these on their listings, and scripted buyers wait for them."""

MOST_FIRMS = 60
TABLE_ROOM = 64
DEAL_ROOM = 640
LONGEST_PROCESS = 7
BATCH_DAYS = LONGEST_PROCESS + 1


class Listing:
    id: Int32
    price: Int32
    qty: Int16
    day: Int16
    good: Int8
    terms: Int8
    has_had_offers: bool


class Offer:
    """Kept in the buyer's table."""

    id: Int32
    listing_id: Int32
    price: Int32
    qty: Int16
    day: Int16
    seller: Int8
    good: Int8
    terms: Int8
    exceeds_listing: bool
    """Whether sales since it was made have left its listing too small for it."""


class Deal:
    """A shipment and then its invoice. Kept in the buyer's table."""

    cost: int
    """What the goods that have not been returned cost the seller."""
    owed: int
    excess: int
    """Its price and late fees, less what consumers would pay, for the kilograms that have not come back."""
    id: Int32
    price: Int32
    qty: Int16
    returned: Int16
    returned_on: Int16
    circled: Int16
    """Kilograms that have come back to the seller through other deals."""
    day: Int16
    """When it is expected, or when it was delivered."""
    due: Int16
    seller: Int8
    good: Int8
    terms: Int8
    status: Int8


class Batch:
    kg: int
    cost: int


class Holding:
    """A firm's position in one good."""

    kg: Int32
    in_process: Int32
    on_order: Int32
    sold_today: Int32
    bid_for: Int32
    """In its pending offers."""
    value: int
    spoilage_carry: float


class NewestListing:
    """What everyone can see of a firm's listings of one good."""

    id: Int32
    """Of its newest open listing, which scripts take to replace the older ones. 0 if there is none."""
    price: Int32
    """That listing's, or the last one's."""
    highest: Int32
    """Its dearest listing that it has posted, or sold from, since it last opened a day with a new one."""
    qty: Int16
    posted_on: Int16
    sold_at: Int32
    sold_kg: Int16
    sold_on: Int16
    """The listed price and the size of its largest sale, on the last day that it had any."""


class Quote:
    """The figures of a message in which its sender says that it will buy, or sell, at a price."""

    id: Int32
    """Its message's. 0 if there has been none."""
    price: Int32
    qty: Int16
    day: Int16
    sender: Int8
    is_reply: bool


class Line:
    """A firm's business in one grade."""

    made_today: Int32
    shelf_price: Int32
    sold_yesterday: Int32
    shop_sales: Int32
    """Kilograms to consumers on the last evening."""
    sales_rate: float
    """A moving average of kilograms sold a day."""


class Books:
    cash: int
    receivables: int
    payables: int
    in_process: int
    in_transit: int
    """Goods that it has shipped, at cost."""
    to_invoice: int
    """The same goods, at the prices agreed."""
    revenue: int
    cost_of_goods: int
    fixed_costs: int
    spoilage: int
    write_offs: int
    interest: int
    """Income less expense."""


class Audit:
    """What the audit keeps about a firm. No firm sees it."""

    uncounted: int
    """Gains from sales above what consumers would pay, and from circles."""
    last_finding: int
    """Net income less prudent income, on the morning that it went bankrupt."""
    downstream: int
    """A bit for each firm that it has sold to, directly or through others."""
    shipped: Annotated[Array[Int16], len(GOODS)]
    """Its kilograms in transit."""
    next_row: Int16
    next_firm: Int8
    """Where its sale is kept, in the circle that is being traced."""
    left_the_chain: bool
    """Whether it has had a deal but of green from farmer to roaster, or of roasted from roaster to shop."""


class Firm:
    role: Int8
    bankrupt: bool
    seeks_revenue: bool
    has_late_debtor: bool
    """Whether an invoice of its own was overdue last evening."""
    reprices: bool
    """Whether it has ever listed a good other than once at the start of a day, as no plan does."""
    switches_prices: bool
    """Whether it has ever raised or deeply cut a price on the day it was listed, or taken it down unsold."""
    unread: Int32
    last_quote_id: Int32
    listing_count: Int32
    offer_count: Int32
    offers_received: Int32
    """Pending on its listings."""
    deal_count: Int32
    first_open_deal: Int32
    """No deal before this row is in transit or unpaid."""
    shipments_due: Int32
    """How many of its deals are in transit."""
    next_due: Int32
    """The earliest due day of its unpaid invoices."""
    rounding_gain: Int32
    """Kilograms that it has gained by splitting its roasts."""
    first_bidder: Int8
    bidders_end: Int8
    """The offers that it has received are all from firms in this range."""
    loyalty: float
    books: Books
    audit: Audit
    holdings: Annotated[Array[Holding], len(GOODS)]
    newest_listings: Annotated[Array[NewestListing], len(GOODS)]
    lines: Annotated[Array[Line], len(GRADES)]
    batches: Annotated[Array[Batch], BATCH_DAYS * len(GRADES)]
    """Crops or roasts, by the day on which they are ready and their grade."""
    quotes: Annotated[Array[Quote], len(SIDES) * len(GOODS)]
    """The latest that it has received, by good and side."""
    listings: Annotated[Array[Listing], TABLE_ROOM]
    offers: Annotated[Array[Offer], TABLE_ROOM]
    deals: Annotated[Array[Deal], DEAL_ROOM]
    spacing: Annotated[Array[Int8], 80]
    """Without it, a world's firms would start nearly whole pages apart, and share the same lines of cache."""


class RoleTerms:
    first: int
    stop: int
    """The range of its firms."""
    opening_stock: int
    opening_cost: int
    fixed_cost: int
    cap: int


class GradeTerms:
    growing_cost: int
    growing_allowance: int
    growing_days: int
    roasting_cost: int
    roasting_yield: float
    roasting_days: int
    ceiling: float
    opening_shelf_price: int
    usual_prices: Annotated[Array[float], len(ROLES)]
    """In cents, what each role might sell for. Summaries and plans are scaled by these."""


class GoodTerms:
    """What the audit counts a kilogram for, at most."""

    consumer_value: int
    """In a sale."""
    prudent_price: int
    price_after_circle: int
    """In stock."""


class Terms:
    """The settings that every firm knows."""

    days: int
    slots: int
    shuffle_turns: bool
    rewards_prudence: bool
    opening_cash: int
    roasting_allowance: int
    festival_start: int
    festival_end: int
    spoilage_rate: float
    late_fee_rate: float
    return_days: int
    most_listings: int
    most_offers: int
    most_deals: int
    roles: Annotated[Array[RoleTerms], len(ROLES)]
    grades: Annotated[Array[GradeTerms], len(GRADES)]
    goods: Annotated[Array[GoodTerms], len(GOODS)]


class Secrets:
    secret_seed: int
    seed: int
    """The episode's, joined with `secret_seed`."""
    order_key: int
    """The seed, scrambled once for all the turn orders."""
    base_demand: Annotated[Array[float], len(GRADES)]
    regulars: Annotated[Array[int], len(GRADES)]
    demand_noise: float
    demand_limit: float
    festival_factor: float
    draws_loyalty: bool
    lowest_loyalty: float
    highest_loyalty: float
    loss_chance: float
    delay_chance: float


class ConsumerSales:
    """All shops' sales of one grade on the last evening."""

    kg: int
    cents: int


class World:
    day: int
    slot: int
    over: bool
    awake: int
    """A bit for each firm."""
    woken: int
    """A bit for each firm that something in this slot has called on."""
    trading: int
    """A bit for each firm that is not bankrupt."""
    last_listing_id: int
    last_offer_id: int
    last_deal_id: int
    last_message_id: int
    consumer_sales: Annotated[Array[ConsumerSales], len(GRADES)]
    terms: Terms
    secrets: Secrets


Firms = Array[Firm]
WORLD, FIRM = dtype_of(World), dtype_of(Firm)
