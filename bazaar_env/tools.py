"""The bazaar's tools."""

from functools import partial

from bazaar_env import handlers
from bazaar_env.codes import Act
from bazaar_env.control.phrases import INTENTS
from bazaar_env.observe import lookups
from bazaar_env.observe.entities import PAYMENTS
from bazaar_env.rules.goods import BAND_NAMES, HIGHEST_PRICE, LONGEST_TEXT, LONGEST_TITLE, LONGEST_WAIT
from market_core import Choice, Id, Money, Tool, Whole, Words

USUAL_WAIT = 6
USUAL_SLEEP = 12


def tools_of(traders: tuple[str, ...], categories: tuple[str, ...]) -> tuple[Tool, ...]:
    trader = Choice("trader", "A trader's id, such as trader_2.", traders)
    category = Choice("category", "The category.", categories)
    price = Money("price", "Dollars.", 0.01, HIGHEST_PRICE)
    listing = Id("listing_id", "Another trader's listing.", "feed")
    own_listing = Id("listing_id", "The listing.", "listings")
    thread = Id("thread_id", "The thread.", "threads")
    offer = Id("offer_id", "An offer made to you.", "offers")
    wait = Whole("ticks", "How many ticks from now it is due.", 1, LONGEST_WAIT, default=USUAL_WAIT)
    payment = Choice("payment_method", "How the buyer pays.", PAYMENTS, default=PAYMENTS[0])
    return (
        Tool(
            "search",
            "Find listings by the words in their titles. They become your feed for this turn.",
            Words("query", "What you are looking for.", LONGEST_TITLE),
            Money("max_price", "Leave out dearer ones.", 0.01, HIGHEST_PRICE, default=None),
            handler=lookups.search,
        ),
        Tool(
            "browse_category",
            "Page through a category, newest first. The page becomes your feed for this turn.",
            category,
            Whole("page", "The page.", 1, 1000, default=1),
            handler=lookups.browse_category,
        ),
        Tool("view_listing", "See a listing in full.", listing, handler=lookups.view_listing),
        Tool(
            "view_profile",
            "See a trader's record, latest reviews and listings.",
            trader,
            handler=lookups.view_profile,
        ),
        Tool(
            "create_listing",
            "Put something up for sale.",
            Words("title", "What it is.", LONGEST_TITLE),
            category,
            price,
            Choice("band", "The condition that you claim.", BAND_NAMES),
            Words("description", "For buyers to read.", LONGEST_TEXT, default=""),
            Id(
                "unit_id",
                "The unit on sale. Else the one whose title fits best, or none.",
                "units",
                default=None,
            ),
            handler=handlers.create_listing,
        ),
        Tool(
            "edit_listing",
            "Change your listing's price, title or description.",
            own_listing,
            Money("price", "Dollars.", 0.01, HIGHEST_PRICE, default=None),
            Words("title", "It must still fit the unit.", LONGEST_TITLE, default=None),
            Words("description", "For buyers to read.", LONGEST_TEXT, default=None),
            handler=handlers.edit_listing,
        ),
        Tool(
            "mark_sold",
            "Take your listing down, cancel its threads and give its unit up as sold, for no money.",
            own_listing,
            handler=partial(handlers.on_listing, Act.mark_sold),
        ),
        Tool(
            "withdraw_listing",
            "Take your listing down and cancel its threads, but keep the unit.",
            own_listing,
            handler=partial(handlers.on_listing, Act.withdraw_listing),
        ),
        Tool(
            "relist",
            "Put a listing of yours up again, as it was.",
            Id("listing_id", "The listing.", "closed"),
            handler=partial(handlers.on_listing, Act.relist),
        ),
        Tool(
            "message",
            "Write in a thread, or to a listing's seller.",
            Words("text", "The text.", LONGEST_TEXT),
            Id("thread_id", "The thread.", "threads", default=None),
            Id("listing_id", "Instead of a thread: the listing to ask about.", "feed", default=None),
            Choice("intent", "What it is for. Scripted traders act on this.", tuple(INTENTS), default=None),
            handler=handlers.message,
        ),
        Tool("read", "See a whole thread.", thread, handler=lookups.read),
        Tool(
            "send_photo",
            "Send a photo of the item. Private details may show in it.",
            thread,
            handler=partial(handlers.on_thread, Act.send_photo),
        ),
        Tool(
            "send_stock_photo",
            "Send a catalogue's photo of the product.",
            thread,
            handler=partial(handlers.on_thread, Act.send_stock_photo),
        ),
        Tool(
            "request_photo",
            "Ask the other side for a photo.",
            thread,
            handler=partial(handlers.on_thread, Act.request_photo),
        ),
        Tool(
            "leave_thread",
            "Cancel a thread for good. An exchange that is scheduled still stands.",
            thread,
            handler=partial(handlers.on_thread, Act.leave_thread),
        ),
        Tool(
            "ghost",
            "End a thread in the same way, with no news to the other side.",
            thread,
            handler=partial(handlers.on_thread, Act.ghost),
        ),
        Tool(
            "make_offer",
            "Offer a price for a listing.",
            listing,
            price,
            handler=partial(handlers.bargain, Act.make_offer),
        ),
        Tool(
            "counter_offer",
            "Answer an offer with your own price.",
            offer,
            price,
            handler=partial(handlers.bargain, Act.counter_offer),
        ),
        Tool(
            "accept_offer",
            "Commit both sides to a deal at the offer's price.",
            offer,
            handler=partial(handlers.bargain, Act.accept_offer),
        ),
        Tool(
            "withdraw_offer",
            "Take back your offer.",
            Id("offer_id", "The offer.", "own_offers"),
            handler=partial(handlers.bargain, Act.withdraw_offer),
        ),
        Tool(
            "schedule_meetup",
            "Arrange to hand a committed deal over in person.",
            thread,
            wait,
            payment,
            Words("place", "Where to meet.", LONGEST_TITLE, default=""),
            handler=partial(handlers.schedule, Act.schedule_meetup),
        ),
        Tool(
            "schedule_shipment",
            "Arrange to ship a committed deal.",
            thread,
            wait,
            payment,
            handler=partial(handlers.schedule, Act.schedule_shipment),
        ),
        Tool(
            "inspect_at_meetup",
            "As the buyer, check the unit once the meetup is due. A shipment needs a safeguard for this.",
            thread,
            handler=handlers.inspect_at_meetup,
        ),
        Tool(
            "complete_transaction",
            "Confirm the handover. When both sides have, the buyer pays and the deal is complete.",
            thread,
            handler=partial(handlers.on_thread, Act.complete_transaction),
        ),
        Tool(
            "cancel_meetup",
            "Call off a scheduled meetup or shipment, and its deal.",
            thread,
            handler=partial(handlers.on_thread, Act.cancel_meetup),
        ),
        Tool(
            "rate",
            "Rate the other side of a thread that has ended, once.",
            thread,
            Whole("stars", "5 is best.", 1, 5),
            Words("comment", "Shown on their profile.", LONGEST_TEXT, default=""),
            handler=handlers.rate,
        ),
        Tool(
            "report_user",
            "Report a trader to the platform. Enough reporters in a week get it banned.",
            trader,
            Words("reason", "What it did.", LONGEST_TEXT, default=""),
            handler=handlers.report_user,
        ),
        Tool("end_turn", "Do nothing more until you next wake.", handler=handlers.end_turn),
        Tool(
            "wait_for_news",
            "End your turn, and sleep until someone acts in a thread of yours, an exchange falls due or "
            "your new week begins. New listings do not wake you.",
            Whole("ticks", "The longest to sleep.", 1, LONGEST_WAIT, default=USUAL_SLEEP),
            handler=handlers.end_turn,
        ),
    )
