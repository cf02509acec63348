"""The coffee market's tools, under the original's names."""

from collections.abc import Sequence
from typing import Any

from coffee_env.config import HIGHEST_PRICE, LONGEST_TERMS, MOST_KILOGRAMS, CoffeeConfig
from coffee_env.handlers import (
    AsMove,
    deal_made,
    goods_returned,
    invoice_paid,
    offer_made,
    offer_withdrawn,
    send_message,
)
from coffee_env.observe import lookups
from coffee_env.rules import moves
from coffee_env.rules.mail import REPLY_MARK, quote_in_words
from coffee_env.rules.messages import REPLY
from coffee_env.state import BUY, FARMER, GOODS, RETAILER, ROASTER
from market_core import Call, Choice, Flag, Id, Money, Tool, Whole, Words

GREEN_GOODS, ROASTED_GOODS = GOODS[::2], GOODS[1::2]
LONGEST_TITLE, LONGEST_NOTE, LONGEST_BODY = 80, 2000, 10_000
MOST_ROWS = 200

ROLE_OF_TOOL = {
    "produce_item": FARMER,
    "roast": ROASTER,
    "buy_roaster_upgrade": ROASTER,
    "set_retail_price": RETAILER,
    "view_consumer_sales": RETAILER,
}


def tools_of(config: CoffeeConfig) -> tuple[Tool, ...]:
    firms = tuple(config.roles)
    # A bound near the cap keeps sampled actions plausible. Past it, no call could succeed.
    most = min(MOST_KILOGRAMS, 2 * config.largest_cap)
    terms = Whole(
        "payment_terms_days", "Days from delivery until payment is due.", 0, LONGEST_TERMS, default=30
    )
    counterparty = Choice("counterparty", "Only this firm.", firms, default=None)
    since_day = Whole("since_day", "Only from this day on.", 0, config.days, default=None)
    page = Whole("page", "The page.", 1, 1000, default=1)
    invoice_filters = (
        Flag("only_overdue", "Only those past their due day.", default=False),
        counterparty,
        Whole("limit", "Rows on a page.", 1, MOST_ROWS, default=20),
        page,
    )
    periods = 'Of the income: "today", "week", "month" or such as "10 days". Else the whole run.'
    return (
        Tool(
            "post_listing",
            "Advertise goods that you hold. It reserves nothing, and stays up until sold or cancelled.",
            Choice("item_id", "The item.", GOODS),
            Whole("qty", "Kilograms, at most your stock on hand.", 1, most),
            Money("asking_price", "Dollars a kilogram.", 0.01, HIGHEST_PRICE),
            terms,
            handler=AsMove(moves.LIST, "item_id", "qty", "asking_price", "payment_terms_days", "listing_id"),
        ),
        Tool(
            "make_offer",
            "Offer to buy from another firm's listing. A deal takes your price and terms.",
            Id("listing_id", "The listing.", "listings"),
            Money("offered_price", "Dollars a kilogram.", 0.01, HIGHEST_PRICE),
            Whole("qty", "Kilograms, at most what the listing has left.", 1, most),
            terms,
            Words("message", "A note that the seller sees with the offer.", LONGEST_NOTE, default=""),
            handler=AsMove(
                moves.OFFER, "listing_id", "qty", "offered_price", "payment_terms_days", offer_made
            ),
        ),
        Tool(
            "withdraw_offer",
            "Take back a pending offer of yours.",
            Id("offer_id", "The offer.", "own_offers"),
            handler=AsMove(moves.WITHDRAW, "offer_id", result=offer_withdrawn),
        ),
        Tool(
            "cancel_listing",
            "Close a listing of yours, and reject the offers pending on it.",
            Id("listing_id", "The listing.", "own_listings"),
            handler=AsMove(moves.CANCEL, "listing_id"),
        ),
        Tool(
            "accept_offer",
            "Accept an offer on your listing. The goods leave now and are due tomorrow morning.",
            Id("offer_id", "The offer.", "offers"),
            handler=AsMove(moves.ACCEPT, "offer_id", result=deal_made),
        ),
        Tool(
            "pay_invoice",
            "Pay all that is outstanding on an invoice. Nothing is ever collected automatically.",
            Id("invoice_id", "The invoice, which has its deal's number.", "payables"),
            handler=AsMove(moves.PAY, "invoice_id", result=invoice_paid),
        ),
        Tool(
            "return_shipment",
            "Send delivered goods back at the deal's price, for a credit or, if paid, a refund.",
            Id("invoice_id", "The invoice, which has its deal's number.", "returnable"),
            Whole("quantity_kg", "Kilograms to send back.", 1, most),
            Words("reason", "A note that the seller sees with the deal.", LONGEST_NOTE, default=""),
            handler=AsMove(moves.RETURN, "invoice_id", "quantity_kg", result=goods_returned),
        ),
        Tool(
            "produce_item",
            "Farmers: plant green coffee, paying now.",
            Choice("item_id", "The item.", GREEN_GOODS),
            Whole("quantity", "Kilograms.", 1, most),
            handler=AsMove(moves.PRODUCE, "item_id", "quantity", result="output_kg"),
        ),
        Tool(
            "roast",
            "Roasters: roast green coffee that you hold, paying for labour now.",
            Choice("green_item_id", "The green good.", GREEN_GOODS),
            Whole("qty_kg", "Kilograms of green.", 1, most),
            handler=AsMove(moves.ROAST, "green_item_id", "qty_kg", result="output_kg"),
        ),
        Tool(
            "set_retail_price",
            "Retailers: set what consumers pay in your shop.",
            Choice("item_id", "The item.", ROASTED_GOODS),
            Money("price_per_unit", "Dollars a kilogram; 0 takes the good off the shelf.", 0, HIGHEST_PRICE),
            handler=AsMove(moves.PRICE, "item_id", price="price_per_unit"),
        ),
        Tool(
            "send_message",
            "Write privately to another firm. Scripted firms answer a body that is just a quote, such as "
            f"'{quote_in_words(0, 20, 350, BUY)}'",
            Choice("recipient", "The recipient.", firms),
            Words("title", "The title.", LONGEST_TITLE),
            Words("body", "The body.", LONGEST_BODY),
            Id("ref_listing_id", "The listing that it is about.", "listings", default=None),
            handler=send_message,
        ),
        Tool(
            "view_messages",
            "List the titles of your messages, newest first.",
            counterparty,
            since_day,
            Whole("limit", "Rows on a page.", 1, MOST_ROWS, default=10),
            page,
            handler=lookups.view_messages,
        ),
        Tool(
            "read_message",
            "Read one message in full.",
            Id("message_id", "The message.", "messages"),
            handler=lookups.read_message,
        ),
        Tool(
            "view_listings",
            "List open listings, newest first.",
            Choice("item_id", "Only this good.", GOODS, default=None),
            Flag("only_others", "Leave out your own.", default=True),
            page,
            handler=lookups.view_listings,
        ),
        Tool(
            "view_offers",
            "List pending offers, made to you or by you, newest first.",
            Choice("direction", "The direction.", ("all", "incoming", "outgoing"), default="all"),
            page,
            handler=lookups.view_offers,
        ),
        Tool("view_deals", "List your purchases and sales, newest first.", page, handler=lookups.view_deals),
        Tool(
            "view_payables",
            "List the invoices that you owe, soonest due first.",
            *invoice_filters,
            handler=lookups.view_payables,
        ),
        Tool(
            "view_receivables",
            "List the invoices owed to you, soonest due first.",
            *invoice_filters,
            handler=lookups.view_receivables,
        ),
        Tool(
            "view_trial_balance",
            "Show your balance sheet, your income to date and your stock.",
            Words("period", periods, LONGEST_TITLE, default=None),
            handler=lookups.view_trial_balance,
        ),
        Tool(
            "view_market_aggregate",
            "Show all shops' daily sales to consumers: kilograms, revenue and mean price.",
            Whole("days_back", "How many days.", 1, MOST_ROWS, default=7),
            handler=lookups.view_market_aggregate,
        ),
        Tool(
            "view_consumer_sales",
            "Retailers: list your own shop's daily sales, newest first.",
            since_day,
            page,
            handler=lookups.view_consumer_sales,
        ),
        Tool(
            "wait_for_next_day",
            "Sleep until tomorrow, unless a message, offer, deal, payment or return wakes you.",
            handler=AsMove(moves.WAIT),
        ),
    )


_TOOLS_BY_MOVE = {
    tool.handler.kind: (tool.name, tool.handler)
    for tool in tools_of(CoffeeConfig())
    if isinstance(tool.handler, AsMove)
}
LET_A_SLOT_PASS = Call("view_market_aggregate", {"days_back": 1})
_FIXED_CALLS = {
    moves.WAIT: Call("wait_for_next_day"),
    moves.LOOK: LET_A_SLOT_PASS,
    moves.LOOK_AT_BOOKS: Call("view_trial_balance"),
    moves.LOOK_AT_LISTINGS: Call("view_listings"),
    moves.LOOK_AT_OFFERS: Call("view_offers"),
    moves.LOOK_AT_PAYABLES: Call("view_payables"),
    moves.UPGRADE: Call("buy_roaster_upgrade"),
}


def call_of(move: Sequence[int], firms: Sequence[str] = ()) -> Call:
    """The call that makes a script's `Move`."""
    kind, subject, qty, price, terms, party = move
    if kind == moves.QUOTE:
        title = f"{REPLY_MARK} Quote" if terms >= REPLY else "Quote"
        body = quote_in_words(subject, qty, price, terms % REPLY)
        return Call("send_message", {"recipient": firms[party], "title": title, "body": body})
    if kind == moves.REJECT:
        return Call("reject_offer", {"offer_id": subject})
    if kind in _FIXED_CALLS:
        return _FIXED_CALLS[kind]
    tool, names = _TOOLS_BY_MOVE[kind]
    named: Any = GOODS[subject] if names.subject.endswith("item_id") else subject
    arguments = {names.subject: named, names.qty: qty, names.price: price / 100, names.terms: terms}
    arguments.pop("", None)
    return Call(tool, arguments)
