"""Why a call is refused. A rule returns one of these negative codes, and the market words it."""

WORDING: dict[int, str] = {}
"""Templates, filled in from the call's arguments and from the caller's own books."""


def _reason(wording: str) -> int:
    WORDING[-1 - len(WORDING)] = wording
    return -len(WORDING)


SHORT_OF_STOCK = _reason("You hold too little of that good. On hand: {stock}.")
SHORT_OF_CASH = _reason("That costs more than your cash, which is {cash}.")
OVER_CAP = _reason("That would pass your storage cap. You have room for {room} kg more.")
OVER_ALLOWANCE = _reason("That is above what is left of today's allowance: {allowance}.")
NO_LISTING = _reason("Listing {listing_id} is not open. view_listings shows those that are.")
OWN_LISTING = _reason("Listing {listing_id} is your own. Offer on another firm's.")
NOT_YOUR_LISTING = _reason(
    "You have no open listing {listing_id}. view_listings(only_others=false) shows yours."
)
LISTING_TOO_SMALL = _reason(
    "The listing has less left than the offer is for. view_listings shows what is left."
)
NOT_YOUR_OFFER = _reason("You have no pending offer {offer_id}. view_offers shows yours.")
NO_OFFER_TO_YOU = _reason(
    "No offer {offer_id} is pending on your listings. view_offers shows those that are."
)
BUYER_OVER_CAP = _reason("The buyer has no room for that much now. The offer stays pending.")
BUYER_HAS_TOO_MANY_DEALS = _reason("The buyer has too many open deals. The offer stays pending.")
NO_INVOICE = _reason("You have no invoice {invoice_id}. view_payables and view_deals show yours.")
NOT_DELIVERED = _reason("Deal {invoice_id} has not been delivered, so it has no invoice.")
ALREADY_SETTLED = _reason("Invoice {invoice_id} is already settled.")
TOO_LATE_TO_RETURN = _reason("Goods can be returned only within {return_days} days of delivery.")
RETURN_TOO_LARGE = _reason("That is more than is left of the shipment. view_deals shows what was returned.")
ALREADY_BACK = _reason("Some of those goods have been sold back to their seller already. Return less.")
CARRIED_BELOW_CREDIT = _reason("Your stock of that good is carried at less than the credit. Return less.")
SELLER_BANKRUPT = _reason("The seller is bankrupt and takes no returns.")
SELLER_OVER_CAP = _reason("The seller has no room for the goods. Return less, or later.")
SELLER_SHORT_OF_CASH = _reason("The seller lacks the cash for the refund. Return less, or later.")
BAD_RECIPIENT = _reason("A message goes to another firm that is still trading.")

# Only in the second version.
EXPIRES_TOO_SOON = _reason("Lots that expire today don't ship, and the rest are too few. See view_inventory.")
ROAST_TOO_SMALL = _reason("Output is rounded down, so that roast would give nothing. Roast more.")
NOT_RETURNABLE = _reason(
    "You hold too little of that delivery, or it expires too soon to go back. See view_inventory."
)
NO_UPGRADE = _reason("No upgrade is on sale in this market.")
ALREADY_UPGRADED = _reason("You have bought the upgrade already.")
