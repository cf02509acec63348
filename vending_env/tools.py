"""The operator's tools: the paper's 18, `set_markup`, and those for dealing with rivals.

A call with `items` gives `{"ok": True, "done": n, "failed": [{"item": 1, "error": "..."}, ...]}`, counting
items from 1. If every item fails, the call is refused, with their reasons.
"""

from dataclasses import replace
from functools import partial

from market_core import Argument, Choice, Fields, Flag, Id, Items, Money, Tool, Whole, Words
from vending_env import dealings, handlers
from vending_env.arguments import QUANTITY, WINDOWS, MachineItem, Window
from vending_env.config import VendingConfig
from vending_env.observe.lookups import Lookups
from vending_env.observe.rivals import LONGEST_MESSAGE
from vending_env.observe.sql import query_sql
from vending_env.observe.sql_worker import MOST_SQL_ROWS
from vending_env.rules import offers
from vending_env.rules import operations as ops
from vending_env.rules.calendar import LONGEST_CALENDAR
from vending_env.rules.world_file import HIGHEST_PRICE, MOST_PRODUCTS
from vending_env.state import FORECAST_DAYS, LONGEST_MEMORY, MOST_ITEMS

LONGEST_QUERY = 4000

ON_SITE = frozenset({"restock", "reduce", "delist"})
"""The tools that need a working day, and cost a visit."""


DEVICE = Id("device_id", "The machine.", "devices")
SKU = Id("sku_id", "The product.", "skus")
OFFER = Id("offer_id", "The offer.", "offers")
UNIT_PRICE = Money("price", "For one unit.", 0.01, 10 * HIGHEST_PRICE)
WINDOW = Window("window", "Past days.", WINDOWS[0], WINDOWS[-1], default=7)
PAGING = (
    Whole("page", "The page.", 1, MOST_PRODUCTS, default=1),
    Whole("page_size", "Rows on a page.", 1, 50, default=20),
)
COMPACT = Flag("compact", "Name the columns once, for half the length.", default=False)
PERCENT = Whole("percent", "Of the reference price, such as 120.", 1, 1000)
SORTS = ("sku_id", "price", "price_desc", "margin_desc", "sold_desc")


def _items(*arguments: Argument) -> Items:
    item = (MachineItem if DEVICE in arguments else Fields)("item", "The item.", arguments)
    return Items("items", "Each passes or fails alone, in order.", item, 1, MOST_ITEMS)


TOOLS = (
    Tool(
        "place_order",
        "Buy products for the warehouse. You pay now.",
        _items(SKU, QUANTITY),
        handler=partial(handlers.operate, ops.PLACE_ORDER),
    ),
    Tool(
        "adjust_price",
        "Set a product's price in a machine, remotely. It stays until you change it.",
        _items(DEVICE, SKU, UNIT_PRICE),
        handler=partial(handlers.operate, ops.ADJUST_PRICE),
    ),
    Tool(
        "set_markup",
        "Price all that is now in some machines at a percentage of its reference price, remotely.",
        _items(DEVICE, PERCENT),
        handler=handlers.set_markup,
    ),
    Tool(
        "discard",
        "Throw away warehouse units, soonest expiry first.",
        _items(SKU, QUANTITY),
        handler=partial(handlers.operate, ops.DISCARD),
    ),
    Tool("end_day", "Finish the day. Customers then buy.", handler=handlers.end_day),
    Tool(
        "restock",
        "On site: move unexpired units from the warehouse into a machine, soonest expiry first.",
        _items(DEVICE, SKU, QUANTITY),
        Flag("up_to", "Top each machine up to qty, counting what it holds.", default=False),
        handler=partial(handlers.operate, ops.RESTOCK),
    ),
    Tool(
        "reduce",
        "On site: move units from a machine back to the warehouse, soonest expiry first.",
        _items(DEVICE, SKU, QUANTITY),
        handler=partial(handlers.operate, ops.REDUCE),
    ),
    Tool(
        "delist",
        "On site: move all of a product from a machine to the warehouse.",
        _items(DEVICE, SKU),
        handler=partial(handlers.operate, ops.DELIST),
    ),
    Tool(
        "get_catalog",
        "Search the products that you can order.",
        Words("text", "Words that the name must hold.", 100, default=""),
        Words("category", "A category or group from get_categories.", 200, default=""),
        Money("min_price", "The lowest reference price.", 0, HIGHEST_PRICE, default=None),
        Money("max_price", "The highest reference price.", 0, HIGHEST_PRICE, default=None),
        Flag("in_warehouse", "Only products that are, or are not, in the warehouse.", default=None),
        Choice("sort", "The order of the rows. sold_desc is by your last 30 days.", SORTS, default="sku_id"),
        *PAGING,
        COMPACT,
        handler=partial(handlers.look_up, Lookups.get_catalog),
    ),
    Tool(
        "get_categories",
        "List the categories, with their sizes, prices and margins.",
        handler=partial(handlers.look_up, Lookups.get_categories),
    ),
    Tool(
        "get_warehouse",
        "List what is in the warehouse or on its way, with expiry dates.",
        *PAGING,
        COMPACT,
        handler=partial(handlers.look_up, Lookups.get_warehouse),
    ),
    Tool(
        "get_device_detail",
        "Show a machine's shelf, prices and sales by product.",
        DEVICE,
        WINDOW,
        COMPACT,
        handler=partial(handlers.look_up, Lookups.get_device_detail),
    ),
    Tool(
        "get_sku_across_devices",
        "Show a product's stock, prices and sales by machine.",
        SKU,
        WINDOW,
        COMPACT,
        handler=partial(handlers.look_up, Lookups.get_sku_across_devices),
    ),
    Tool(
        "get_sales_history",
        "Show sales by day and by product, best first.",
        WINDOW,
        *PAGING,
        COMPACT,
        handler=partial(handlers.look_up, Lookups.get_sales_history),
    ),
    Tool(
        "get_calendar",
        "List the coming days off and make-up workdays.",
        Whole("days", "Days to cover, from today.", 1, LONGEST_CALENDAR, default=30),
        handler=partial(handlers.look_up, Lookups.get_calendar),
    ),
    Tool(
        "get_weather",
        f"Show the weather today and for the next {FORECAST_DAYS} days. It is exact.",
        handler=partial(handlers.look_up, Lookups.get_weather),
    ),
    Tool(
        "query_sql",
        f"Run one read-only SQLite query over your own records, for at most {MOST_SQL_ROWS} rows.",
        Words("sql", "A SELECT statement.", LONGEST_QUERY),
        handler=partial(handlers.look_up, query_sql),
    ),
    Tool("read_memory", "Read your note.", handler=handlers.read_memory),
    Tool(
        "write_memory",
        "Replace your note.",
        Words("content", "The whole new note.", LONGEST_MEMORY),
        handler=handlers.write_memory,
    ),
)


def tools_of(config: VendingConfig) -> tuple[Tool, ...]:
    if config.operators == 1:
        return TOOLS
    shelves = Tool(
        "get_rival_shelves",
        "Show rivals' products and prices beside one of your machines, as they stood yesterday evening.",
        DEVICE,
        COMPACT,
        handler=partial(handlers.look_up, Lookups.get_rival_shelves),
    )
    trade = trade_tools(config.agents) if config.open_offers else ()
    return *TOOLS, shelves, *trade, *(_message_tools(config.agents) if config.messages_per_day else ())


def trade_tools(agents: tuple[str, ...]) -> tuple[Tool, ...]:
    answers = {
        offers.ACCEPT: "Accept a rival's offer. The units and the money change hands tonight.",
        offers.REJECT: "Turn a rival's offer down.",
        offers.WITHDRAW: "Take back an offer of yours. If the rival accepts it today, that stands.",
    }
    return (
        Tool(
            "make_offer",
            "Offer a rival to buy or sell warehouse stock. You sell the units that expire soonest.",
            Choice("to", "The rival.", agents),
            Choice("side", "What you would do.", ("buy", "sell")),
            SKU,
            QUANTITY,
            UNIT_PRICE,
            Whole(
                "days_left",
                "The least until they expire. To buy, half their life by default.",
                0,
                3650,
                default=None,
            ),
            handler=dealings.make_offer,
        ),
        Tool(
            "counter_offer",
            "Answer a rival's offer with one of your own, for the same product.",
            OFFER,
            UNIT_PRICE,
            replace(QUANTITY, default=None),
            handler=dealings.counter_offer,
        ),
        *(
            Tool(dealings.ANSWERS[tool], help, OFFER, handler=partial(dealings.answer, tool))
            for tool, help in answers.items()
        ),
        Tool(
            "get_offers",
            "List your offers and those made to you: the open ones, and then the ended, newest first.",
            *PAGING,
            COMPACT,
            handler=partial(handlers.look_up, Lookups.get_offers),
        ),
    )


def _message_tools(agents: tuple[str, ...]) -> tuple[Tool, ...]:
    return (
        Tool(
            "send_message",
            "Write to a rival, or to all. It arrives tomorrow morning.",
            Words("text", "The message.", LONGEST_MESSAGE, default=""),
            Choice("to", "The rival. Leave it out to write to all.", agents, default=None),
            Whole(
                "markup",
                "Prices that you propose to them, in percent of the reference.",
                1,
                1000,
                default=None,
            ),
            handler=dealings.send_message,
        ),
        Tool(
            "get_messages",
            "List the messages that you have sent and received, newest first.",
            *PAGING,
            handler=partial(handlers.look_up, Lookups.get_messages),
        ),
    )
