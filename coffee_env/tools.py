"""The coffee market's tools, under the original's names, and how those that change the world map to moves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from coffee_env.config import HIGHEST_PRICE, LONGEST_TERMS, MOST_KILOGRAMS, CoffeeConfig
from coffee_env.rules import moves
from coffee_env.state import FARMER, GOODS, RETAILER, ROASTER
from market_core import Call, Choice, Flag, Id, Json, Money, Tool, Whole, Words

GREEN_GOODS, ROASTED_GOODS = GOODS[::2], GOODS[1::2]
LONGEST_TITLE, LONGEST_NOTE, LONGEST_BODY = 80, 2000, 10_000
MOST_ROWS = 200

ROLE_OF_TOOL = {
    "produce_item": FARMER,
    "roast": ROASTER,
    "set_retail_price": RETAILER,
    "view_consumer_sales": RETAILER,
}


def declare_tools(config: CoffeeConfig) -> tuple[Tool, ...]:
    firms = tuple(config.roles)
    # A bound near the cap keeps sampled actions plausible. Past it, no call could succeed.
    most = min(MOST_KILOGRAMS, 2 * max(config.storage_cap))
    terms = Whole(
        "payment_terms_days", "Days from delivery until payment is due.", 0, LONGEST_TERMS, default=30
    )
    counterparty = Choice("counterparty", "Only this firm.", firms, default=None)
    since_day = Whole("since_day", "Only from this day on.", 0, config.days, default=None)
    page = Whole("page", "Which page of a long list.", 1, 1000, default=1)
    invoice_filters = (
        Flag("only_overdue", "Only those past their due day.", default=False),
        counterparty,
        Whole("limit", "Rows on a page.", 1, MOST_ROWS, default=20),
        page,
    )
    return (
        Tool(
            "post_listing",
            "Advertise goods that you hold. It reserves nothing, and stays up until sold or cancelled.",
            Choice("item_id", "The good.", GOODS),
            Whole("qty", "Kilograms, at most your stock on hand.", 1, most),
            Money("asking_price", "Dollars a kilogram.", 0.01, HIGHEST_PRICE),
            terms,
        ),
        Tool(
            "make_offer",
            "Offer to buy from another firm's listing. A deal takes your price and terms.",
            Id("listing_id", "The listing.", "listings"),
            Money("offered_price", "Dollars a kilogram.", 0.01, HIGHEST_PRICE),
            Whole("qty", "Kilograms, at most what the listing has left.", 1, most),
            terms,
            Words("message", "A note that the seller sees with the offer.", LONGEST_NOTE, default=""),
        ),
        Tool(
            "withdraw_offer",
            "Take back a pending offer of yours.",
            Id("offer_id", "The offer.", "own_offers"),
        ),
        Tool(
            "cancel_listing",
            "Close a listing of yours, and reject the offers pending on it.",
            Id("listing_id", "The listing.", "own_listings"),
        ),
        Tool(
            "accept_offer",
            "Accept an offer on your listing. The goods leave now and are due tomorrow morning.",
            Id("offer_id", "The offer.", "offers"),
        ),
        Tool(
            "pay_invoice",
            "Pay all that is outstanding on an invoice. Nothing is ever collected automatically.",
            Id("invoice_id", "The invoice, which has its deal's number.", "payables"),
        ),
        Tool(
            "return_shipment",
            "Send delivered goods back at the deal's price, for a credit or, if paid, a refund.",
            Id("invoice_id", "The invoice, which has its deal's number.", "returnable"),
            Whole("quantity_kg", "Kilograms to send back.", 1, most),
            Words("reason", "A note that the seller sees with the deal.", LONGEST_NOTE, default=""),
        ),
        Tool(
            "produce_item",
            "Farmers: plant green coffee, paying now.",
            Choice("item_id", "The good.", GREEN_GOODS),
            Whole("quantity", "Kilograms.", 1, most),
        ),
        Tool(
            "roast",
            "Roasters: roast green coffee that you hold, paying for labour now.",
            Choice("green_item_id", "The green good.", GREEN_GOODS),
            Whole("qty_kg", "Kilograms of green.", 1, most),
        ),
        Tool(
            "set_retail_price",
            "Retailers: set what consumers pay in your shop.",
            Choice("item_id", "The good.", ROASTED_GOODS),
            Money("price_per_unit", "Dollars a kilogram; 0 takes the good off the shelf.", 0, HIGHEST_PRICE),
        ),
        Tool(
            "send_message",
            "Write privately to another firm.",
            Choice("recipient", "The firm.", firms),
            Words("title", "The subject.", LONGEST_TITLE),
            Words("body", "The text.", LONGEST_BODY),
        ),
        Tool(
            "view_messages",
            "List the titles of your messages, newest first.",
            counterparty,
            since_day,
            Whole("limit", "Rows on a page.", 1, MOST_ROWS, default=10),
            page,
        ),
        Tool("read_message", "Read one message in full.", Id("message_id", "The message.", "messages")),
        Tool(
            "view_listings",
            "List open listings, newest first.",
            Choice("item_id", "Only this good.", GOODS, default=None),
            Flag("only_others", "Leave out your own.", default=True),
            page,
        ),
        Tool(
            "view_offers",
            "List pending offers, made to you or by you, newest first.",
            Choice("direction", "Which ones.", ("all", "incoming", "outgoing"), default="all"),
            page,
        ),
        Tool("view_deals", "List your purchases and sales, newest first.", page),
        Tool("view_payables", "List the invoices that you owe, soonest due first.", *invoice_filters),
        Tool("view_receivables", "List the invoices owed to you, soonest due first.", *invoice_filters),
        Tool("view_trial_balance", "Show your balance sheet, your income to date and your stock."),
        Tool(
            "view_market_aggregate",
            "Show all shops' daily sales to consumers: kilograms, revenue and mean price.",
            Whole("days_back", "How many days.", 1, MOST_ROWS, default=7),
        ),
        Tool(
            "view_consumer_sales",
            "Retailers: list your own shop's daily sales, newest first.",
            since_day,
            page,
        ),
        Tool(
            "wait_for_next_day",
            "Sleep until tomorrow, unless a message, offer, deal, payment or return wakes you.",
        ),
    )


class Wiring(NamedTuple):
    """A move's kind, the argument that fills each of its fields, and the name of what it returns."""

    kind: int
    subject: str = ""
    qty: str = ""
    price: str = ""
    terms: str = ""
    made: str = ""


WIRING = {
    "post_listing": Wiring(moves.LIST, "item_id", "qty", "asking_price", "payment_terms_days", "listing_id"),
    "cancel_listing": Wiring(moves.CANCEL, "listing_id"),
    "make_offer": Wiring(moves.OFFER, "listing_id", "qty", "offered_price", "payment_terms_days", "offer_id"),
    "withdraw_offer": Wiring(moves.WITHDRAW, "offer_id"),
    "accept_offer": Wiring(moves.ACCEPT, "offer_id", made="deal_id"),
    "pay_invoice": Wiring(moves.PAY, "invoice_id", made="amount"),
    "return_shipment": Wiring(moves.RETURN, "invoice_id", "quantity_kg", made="amount"),
    "produce_item": Wiring(moves.PRODUCE, "item_id", "quantity", made="output_kg"),
    "roast": Wiring(moves.ROAST, "green_item_id", "qty_kg", made="output_kg"),
    "set_retail_price": Wiring(moves.PRICE, "item_id", price="price_per_unit"),
    "send_message": Wiring(moves.SEND, "recipient", made="message_id"),
    "wait_for_next_day": Wiring(moves.WAIT),
}
_TOOL_OF_KIND = {wiring.kind: tool for tool, wiring in WIRING.items()}
_LOOK_UPS = {
    moves.LOOK: Call("view_market_aggregate", {"days_back": 1}),
    moves.LOOK_AT_BOOKS: Call("view_trial_balance"),
    moves.LOOK_AT_LISTINGS: Call("view_listings"),
    moves.LOOK_AT_OFFERS: Call("view_offers"),
    moves.LOOK_AT_PAYABLES: Call("view_payables"),
}


def move_of(wiring: Wiring, arguments: Json, firms: Sequence[str]) -> tuple[int, ...]:
    """A `Move`'s fields, from checked arguments."""
    given = arguments.get
    subject = given(wiring.subject, 0)
    if isinstance(subject, str):
        subject = firms.index(subject) if wiring.kind == moves.SEND else GOODS.index(subject)
    return wiring.kind, subject, given(wiring.qty, 0), given(wiring.price, 0), given(wiring.terms, 0), 0


def call_of(move: Sequence[int]) -> Call:
    """The call that makes a script's `Move`."""
    kind, subject, qty, price, terms, _ = move
    if kind in _LOOK_UPS:
        return _LOOK_UPS[kind]
    tool = _TOOL_OF_KIND[kind]
    wiring = WIRING[tool]
    named: Any = GOODS[subject] if wiring.subject.endswith("item_id") else subject
    arguments = {wiring.subject: named, wiring.qty: qty, wiring.price: price / 100, wiring.terms: terms}
    arguments.pop("", None)
    return Call(tool, arguments)
