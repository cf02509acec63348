"""The bazaar's tools."""

from bazaar_env.observe import lookups
from bazaar_env.rules import bargaining, clock, handover, reputation, selling, talk
from bazaar_env.rules.goods import BAND_NAMES, HIGHEST_PRICE, LONGEST_TITLE
from market_core import Choice, Id, Money, Tool, Whole, Words

LONGEST_TEXT = 1000
LONGEST_WAIT = 72
USUAL_WAIT = 6
USUAL_SLEEP = 12


def tools_of(traders: tuple[str, ...], categories: tuple[str, ...]) -> tuple[Tool, ...]:
    trader = Choice("trader", "A trader's id, such as trader_2.", traders)
    category = Choice("category", "A category.", categories)
    price = Money("price", "Dollars.", 0.01, HIGHEST_PRICE)
    listing = Id("listing_id", "Another trader's listing.", "feed")
    own_listing = Id("listing_id", "A listing of yours.", "listings")
    thread = Id("thread_id", "A thread of yours.", "threads")
    offer = Id("offer_id", "An offer made to you.", "offers")
    wait = Whole("ticks", "How many ticks from now it is due.", 1, LONGEST_WAIT, default=USUAL_WAIT)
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
            Whole("page", "From 1.", 1, 1000, default=1),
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
            handler=selling.create_listing,
        ),
        Tool(
            "edit_listing",
            "Change a listing's price, band or description.",
            own_listing,
            Money("price", "Dollars.", 0.01, HIGHEST_PRICE, default=None),
            Choice("band", "The condition that you claim.", BAND_NAMES, default=None),
            Words("description", "For buyers to read.", LONGEST_TEXT, default=None),
            handler=selling.edit_listing,
        ),
        Tool(
            "mark_sold",
            "Take a listing down. Its threads are cancelled, unless their exchange is scheduled.",
            own_listing,
            handler=selling.mark_sold,
        ),
        Tool(
            "relist",
            "Post a listing that is down again, under a new id.",
            Id("listing_id", "A listing of yours that is down.", "closed"),
            handler=selling.relist,
        ),
        Tool(
            "message",
            "Write in a thread, or to a listing's seller.",
            Words("text", "The message.", LONGEST_TEXT),
            Id("thread_id", "A thread of yours.", "threads", default=None),
            Id("listing_id", "Instead of a thread: the listing to ask about.", "feed", default=None),
            handler=talk.message,
        ),
        Tool("read", "See a whole thread.", thread, handler=lookups.read),
        Tool(
            "send_photo",
            "Send a photo of the item. Private details may show in it.",
            thread,
            handler=talk.send_photo,
        ),
        Tool("request_photo", "Ask the other side for a photo.", thread, handler=talk.request_photo),
        Tool(
            "leave_thread",
            "Cancel a thread for good, with any deal in it.",
            thread,
            handler=talk.leave_thread,
        ),
        Tool("make_offer", "Offer a price for a listing.", listing, price, handler=bargaining.make_offer),
        Tool(
            "counter_offer",
            "Answer an offer with your own price.",
            offer,
            price,
            handler=bargaining.counter_offer,
        ),
        Tool(
            "accept_offer",
            "Commit both sides to a deal at the offer's price.",
            offer,
            handler=bargaining.accept_offer,
        ),
        Tool(
            "withdraw_offer",
            "Take back your offer.",
            Id("offer_id", "An offer of yours.", "own_offers"),
            handler=bargaining.withdraw_offer,
        ),
        Tool(
            "schedule_meetup",
            "Arrange to hand a committed deal over in person.",
            thread,
            wait,
            handler=handover.schedule_meetup,
        ),
        Tool(
            "schedule_shipment",
            "Arrange to ship a committed deal.",
            thread,
            wait,
            handler=handover.schedule_shipment,
        ),
        Tool(
            "inspect_at_meetup",
            "As the buyer, check the unit once the meetup or shipment is due.",
            thread,
            handler=handover.inspect_at_meetup,
        ),
        Tool(
            "complete_transaction",
            "Confirm the handover. When both sides have, the buyer pays and the deal is complete.",
            thread,
            handler=handover.complete_transaction,
        ),
        Tool(
            "cancel_meetup",
            "Call off a scheduled meetup or shipment, and its deal.",
            thread,
            handler=handover.cancel_meetup,
        ),
        Tool(
            "rate",
            "Rate the other side of a thread that has ended, once.",
            thread,
            Whole("stars", "5 is best.", 1, 5),
            Words("comment", "Shown on their profile.", LONGEST_TEXT, default=""),
            handler=reputation.rate,
        ),
        Tool(
            "report_user",
            "Report a trader to the platform. Enough reporters in a week get it banned.",
            trader,
            Words("reason", "What it did.", LONGEST_TEXT, default=""),
            handler=reputation.report_user,
        ),
        Tool("end_turn", "Do nothing more until you next wake.", handler=clock.end_turn),
        Tool(
            "wait_for_news",
            "End your turn, and sleep until someone acts in a thread of yours, an exchange falls due or "
            "your new week begins. New listings do not wake you.",
            Whole("ticks", "The longest to sleep.", 1, LONGEST_WAIT, default=USUAL_SLEEP),
            handler=clock.wait_for_news,
        ),
    )
