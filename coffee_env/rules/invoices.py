"""A deal's life after it is made: delivery, payment, late fees and returns."""

from coffee_env.rules.audit import add_excess, count_sale, kg_that_stand
from coffee_env.rules.refusals import (
    ALREADY_BACK,
    ALREADY_SETTLED,
    CARRIED_BELOW_CREDIT,
    NO_INVOICE,
    NOT_DELIVERED,
    RETURN_TOO_LARGE,
    SELLER_BANKRUPT,
    SELLER_OVER_CAP,
    SELLER_SHORT_OF_CASH,
    SHORT_OF_CASH,
    SHORT_OF_STOCK,
    TOO_LATE_TO_RETURN,
)
from coffee_env.rules.stock import put_in, room, share_of
from coffee_env.state import CENT, IN_TRANSIT, NEVER, SETTLED, UNPAID, Deal, Firm, Firms, World
from market_core.compiled import kernel, overridable

FREED_ONE_IN = 16
"""Of a full table of deals. Freeing one row at a time would move the whole table for every deal."""


@kernel
def amount(deal: Deal, kg: int) -> int:
    return kg * deal.price * CENT


@kernel
def is_open(deal: Deal) -> bool:
    return deal.status == IN_TRANSIT or deal.status == UNPAID


@kernel
def was_delivered(deal: Deal) -> bool:
    return deal.status == UNPAID or deal.status == SETTLED


@kernel
def is_returnable(world: World, deal: Deal) -> bool:
    return (
        was_delivered(deal) and deal.returned < deal.qty and world.day <= deal.day + world.terms.return_days
    )


@kernel
def deal_row(buyer: Firm, deal_id: int) -> int:
    """Ids rise down the table, and the one wanted is most often the first that is still open."""
    first = buyer.first_open_deal
    is_later = first < buyer.deal_count and buyer.deals[first].id <= deal_id
    for row in range(first if is_later else 0, buyer.deal_count):
        if buyer.deals[row].id == deal_id:
            return row
    return -1


@kernel
def reindex(buyer: Firm) -> None:
    """Bring `first_open_deal` and `next_due` up to date."""
    while buyer.first_open_deal < buyer.deal_count and not is_open(buyer.deals[buyer.first_open_deal]):
        buyer.first_open_deal += 1
    next_due = NEVER
    for row in range(buyer.first_open_deal, buyer.deal_count):
        deal = buyer.deals[row]
        next_due = min(next_due, deal.due + NEVER * (deal.status != UNPAID))
    buyer.next_due = next_due


@kernel
def make_room_for_deal(world: World, buyer: Firm) -> bool:
    """Finished deals stay on view until the table is full. Then the oldest few give up their rows."""
    if buyer.deal_count < world.terms.most_deals:
        return True
    to_free, kept = 1 + buyer.deal_count // FREED_ONE_IN, 0
    for row in range(buyer.deal_count):
        deal = buyer.deals[row]
        if row - kept == to_free or is_open(deal) or is_returnable(world, deal):
            buyer.deals[kept] = deal
            kept += 1
    buyer.deal_count, buyer.first_open_deal = kept, 0
    reindex(buyer)
    return kept < world.terms.most_deals


@overridable
def unload(buyer: Firm, deal: Deal, receiver: Firm, value: int) -> None:
    """Put a shipment into the stock of its buyer, or back into its seller's, at this value."""
    put_in(receiver.holdings[deal.good], deal.qty, value)


@overridable
def discard(buyer: Firm, deal: Deal) -> None:
    """Forget the goods of a shipment that nobody receives."""


@kernel
def write_off_shipment(seller: Firm, buyer: Firm, deal: Deal, status: int) -> None:
    end_transit(seller, buyer, deal, status)
    discard(buyer, deal)
    seller.books.write_offs += deal.cost


@kernel
def end_transit(seller: Firm, buyer: Firm, deal: Deal, status: int) -> None:
    deal.status = status
    buyer.shipments_due -= 1
    seller.books.in_transit -= deal.cost
    seller.books.to_invoice -= amount(deal, deal.qty)
    seller.audit.shipped[deal.good] -= deal.qty
    buyer.holdings[deal.good].on_order -= deal.qty


@kernel
def add_to_invoice(seller: Firm, buyer: Firm, deal: Deal, money: int) -> None:
    deal.owed += money
    seller.books.receivables += money
    buyer.books.payables += money
    if deal.owed == 0:
        deal.status = SETTLED
        reindex(buyer)


@kernel
def deliver(world: World, seller: Firm, buyer: Firm, deal: Deal) -> None:
    price = amount(deal, deal.qty)
    end_transit(seller, buyer, deal, UNPAID)
    unload(buyer, deal, buyer, price)
    seller.books.revenue += price
    seller.books.cost_of_goods += deal.cost
    deal.due = world.day + deal.terms
    buyer.next_due = min(buyer.next_due, deal.due)
    add_to_invoice(seller, buyer, deal, price)
    count_sale(world, seller, deal, deal.qty)


@overridable
def late_fee(world: World, deal: Deal) -> int:
    return round(amount(deal, deal.qty) * world.terms.late_fee_rate)


@kernel
def charge_late_fees(world: World, firms: Firms, buyer: Firm) -> None:
    if buyer.next_due >= world.day:
        return
    for row in range(buyer.first_open_deal, buyer.deal_count):
        deal = buyer.deals[row]
        seller = firms[deal.seller]
        if deal.status == UNPAID and deal.due < world.day and not seller.bankrupt:
            fee = late_fee(world, deal)
            add_to_invoice(seller, buyer, deal, fee)
            add_excess(seller, deal, fee)
            seller.has_late_debtor = True
            seller.books.interest += fee
            buyer.books.interest -= fee


@kernel
def objection_to_payment(buyer: Firm, deal: Deal) -> int:
    if deal.status != UNPAID:
        return ALREADY_SETTLED if deal.status == SETTLED else NOT_DELIVERED
    return SHORT_OF_CASH if deal.owed > buyer.books.cash else 0


@kernel
def pay_invoice(world: World, firms: Firms, buyer: Firm, invoice_id: int) -> int:
    """Returns the sum paid."""
    row = deal_row(buyer, invoice_id)
    objection = NO_INVOICE if row < 0 else objection_to_payment(buyer, buyer.deals[row])
    if objection:
        return objection
    deal = buyer.deals[row]
    seller, owed = firms[deal.seller], deal.owed
    settle(seller, buyer, deal)
    world.woken |= 1 << deal.seller
    return owed


@kernel
def settle(seller: Firm, buyer: Firm, deal: Deal) -> None:
    buyer.books.cash -= deal.owed
    seller.books.cash += deal.owed
    add_to_invoice(seller, buyer, deal, -deal.owed)


@overridable
def objection_to_goods(world: World, buyer: Firm, deal: Deal, kg: int) -> int:
    """Why the buyer's stock does not allow this return, or 0."""
    if kg > buyer.holdings[deal.good].kg:
        return SHORT_OF_STOCK
    return CARRIED_BELOW_CREDIT if buyer.holdings[deal.good].value < amount(deal, kg) else 0


@overridable
def send_back(world: World, seller: Firm, buyer: Firm, deal: Deal, kg: int, cost: int) -> int:
    """Move returned goods to the seller at `cost`. Returns the value at which they left the buyer."""
    holding = buyer.holdings[deal.good]
    # Never below the credit, or buying dear and returning would mint money.
    carried = max(amount(deal, kg), share_of(holding.value, kg, holding.kg))
    put_in(holding, -kg, -carried)
    put_in(seller.holdings[deal.good], kg, cost)
    return carried


@kernel
def _objection_to_return(world: World, seller: Firm, buyer: Firm, deal: Deal, kg: int) -> int:
    if not was_delivered(deal):
        return NOT_DELIVERED
    if kg > deal.qty - deal.returned:
        return RETURN_TOO_LARGE
    if kg > kg_that_stand(deal):
        return ALREADY_BACK
    if not is_returnable(world, deal):
        return TOO_LATE_TO_RETURN
    objection = objection_to_goods(world, buyer, deal, kg)
    if objection:
        return objection
    if seller.bankrupt:
        return SELLER_BANKRUPT
    if kg > room(world, seller):
        return SELLER_OVER_CAP
    if deal.status == SETTLED and amount(deal, kg) > seller.books.cash:
        return SELLER_SHORT_OF_CASH
    return 0


@kernel
def return_shipment(world: World, firms: Firms, buyer: Firm, invoice_id: int, kg: int) -> int:
    """Returns the sum credited or refunded."""
    row = deal_row(buyer, invoice_id)
    if row < 0:
        return NO_INVOICE
    deal = buyer.deals[row]
    seller, credit = firms[deal.seller], amount(deal, kg)
    objection = _objection_to_return(world, seller, buyer, deal, kg)
    if objection:
        return objection

    cost = share_of(deal.cost, kg, deal.qty - deal.returned)
    buyer.books.write_offs += send_back(world, seller, buyer, deal, kg, cost) - credit
    deal.cost -= cost
    deal.returned, deal.returned_on = deal.returned + kg, world.day
    seller.books.revenue -= credit
    seller.books.cost_of_goods -= cost
    count_sale(world, seller, deal, -kg)

    if deal.status == SETTLED:
        seller.books.cash -= credit
        buyer.books.cash += credit
    else:
        add_to_invoice(seller, buyer, deal, -credit)
    world.woken |= 1 << deal.seller
    return credit
