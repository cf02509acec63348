"""The second version's tools: the first's, some of them changed, and four more."""

from dataclasses import replace

from coffee_env import handlers, tools
from coffee_env.exchange import Exchange
from coffee_env.handlers import AsMove
from coffee_env.rules import moves
from coffee_env.state import GOODS
from coffee_env.v2.config import Coffee2Config
from coffee_env.v2.exchange import Exchange2
from coffee_env.v2.observe import lookups
from market_core import Argument, Choice, Id, Json, Refusal, Tool, Words
from market_core.tools import Handler

LONGEST_BODY = 4000


def _offer_rejected(market: Exchange, seller: str, arguments: Json, made: int) -> Json:
    market.news.rejected(arguments["offer_id"])
    return {}


def _send_message(
    market: Exchange2,
    agent: str,
    recipient: str,
    title: str,
    body: str,
    ref_listing_id: int | None,
    ref_offer_id: int | None,
    reply_to_message_id: int | None,
) -> Json:
    title, thread = " ".join(title.split()), None
    if not title or not body.strip():
        raise Refusal("A message needs a title and a body.")
    if reply_to_message_id:
        earlier = market.mail.messages[reply_to_message_id - 1 : reply_to_message_id]
        if not earlier or {earlier[0].sender, earlier[0].recipient} != {agent, recipient}:
            raise Refusal(f"Message {reply_to_message_id} is not one between you and {recipient}.")
        thread = earlier[0].thread or earlier[0].id
    links = {"offer_id": ref_offer_id, "reply_to": reply_to_message_id, "thread": thread}
    sent = handlers.send_message(market, agent, recipient, title, body, ref_listing_id, **links)
    return sent | {"thread_id": thread or sent["message_id"]}


def tools_of(config: Coffee2Config) -> tuple[Tool, ...]:
    found = {tool.name: tool for tool in tools.tools_of(config)}

    def change(name: str, help: str, *arguments: Argument, handler: Handler | None = None) -> None:
        """Each argument takes the place of its namesake, or else comes last."""
        tool = found[name]
        by_name = {argument.name: argument for argument in (*tool.fields.arguments, *arguments)}
        found[name] = Tool(name, help or tool.help, *by_name.values(), handler=handler or tool.handler)

    def link(name: str, help: str, table: str) -> Id:
        return Id(name, help, table, default=None)

    change(
        "accept_offer",
        "Accept an offer on your listing. The lots that expire first leave now, but for those that expire "
        "today, and are due tomorrow morning.",
    )
    change("pay_invoice", "Pay all that is outstanding on an invoice.")
    change(
        "return_shipment",
        "Send back fresh goods that you still hold from a delivery, for a credit or, if paid, a refund.",
    )
    change("roast", "Roasters: roast green coffee that you hold, paying for labour now. Output rounds down.")
    change(
        "send_message",
        found["send_message"].help.replace("Scripted", "Some scripted"),  # the paper's read no messages
        Words("body", "The body.", LONGEST_BODY),
        link("ref_offer_id", "The offer that it is about.", "offers"),
        link("reply_to_message_id", "The message between you two that it answers.", "messages"),
        handler=_send_message,
    )
    change(
        "view_messages", "", link("thread_id", "Only this thread.", "messages"), handler=lookups.view_messages
    )
    change("read_message", "", handler=lookups.read_message)
    change("view_listings", "List open listings, newest first, with their expiry days as they were posted.")
    change(
        "view_offers",
        "List pending offers, made to you or by you, newest first, and how earlier ones ended.",
        handler=lookups.view_offers,
    )
    change(
        "view_deals", "List your purchases and sales, newest first, with delays, shortfalls and expiry days."
    )
    change(
        "view_market_aggregate",
        "Show all shops' daily sales to consumers, and the forecast of weather and supply shocks.",
        replace(found["view_market_aggregate"].fields.arguments[0], help="How many days, counting today."),
        handler=lookups.view_market_aggregate,
    )
    change(
        "view_consumer_sales",
        "Retailers: list your own shop's daily sales, newest first, with the pool, your share and regulars.",
    )
    wait, page = found.pop("wait_for_next_day"), found["view_deals"].fields.arguments[0]
    return (
        *found.values(),
        Tool(
            "reject_offer",
            "Turn down a pending offer on your listing. The listing stays.",
            Id("offer_id", "The offer.", "offers"),
            handler=AsMove(moves.REJECT, "offer_id", result=_offer_rejected),
        ),
        Tool(
            "buy_roaster_upgrade",
            "Roasters: buy the upgrade to your daily allowance and your storage cap, once.",
            handler=AsMove(moves.UPGRADE, result="in_use_from_day"),
        ),
        Tool(
            "view_inventory",
            "List your lots in the order of use: kilograms, cost, day made and expiry day.",
            Choice("item_id", "Only this good.", GOODS, default=None),
            page,
            handler=lookups.view_inventory,
        ),
        Tool(
            "view_dashboard",
            "Show your balances, stock and batches, and the most pressing lots, listings, offers, shipments, "
            "invoices and messages.",
            handler=lookups.view_dashboard,
        ),
        wait,
    )
