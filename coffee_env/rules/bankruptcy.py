"""Going bust, on terms that never make it a way to stop the bleeding."""

from coffee_env.rules.invoices import end_transit, reindex
from coffee_env.rules.production import finish_batch
from coffee_env.rules.stock import put_in, take_out
from coffee_env.rules.trade import close_listing, close_offer
from coffee_env.state import BATCH_DAYS, CANCELLED, DEFAULTED, IN_TRANSIT, UNPAID, Firm, Firms, World
from market_core.compiled import kernel


@kernel
def close_insolvent_firms(world: World, firms: Firms) -> None:
    """Only the morning's fixed cost can take cash below zero. All default first, so order is no matter."""
    for firm in firms:
        if firm.books.cash < 0 and not firm.bankrupt:
            _default(firms, firm)
    for index in range(len(firms)):
        if firms[index].books.cash < 0 and not firms[index].bankrupt:
            _wind_up(world, firms, index)


@kernel
def _default(firms: Firms, buyer: Firm) -> None:
    for row in range(buyer.first_open_deal, buyer.deal_count):
        deal = buyer.deals[row]
        seller = firms[deal.seller]
        if deal.status == IN_TRANSIT:
            end_transit(seller, buyer, deal, CANCELLED)
            put_in(seller.holdings[deal.good], deal.qty, deal.cost)
        elif deal.status == UNPAID:
            deal.status = DEFAULTED
            if not seller.bankrupt:  # else its score is frozen
                seller.books.receivables -= deal.owed
                seller.books.write_offs += deal.owed
    reindex(buyer)


@kernel
def _wind_up(world: World, firms: Firms, me: int) -> None:
    firm = firms[me]
    firm.bankrupt = True
    world.trading &= ~(1 << me)
    while firm.offer_count:
        close_offer(firms, firm, firm.offer_count - 1)
    while firm.listing_count:
        close_listing(firms, firm, firm.listing_count - 1)
    for buyer in firms:
        for row in range(buyer.first_open_deal, buyer.deal_count):
            deal = buyer.deals[row]
            if deal.status == IN_TRANSIT and deal.seller == me:
                end_transit(firm, buyer, deal, CANCELLED)
                firm.books.write_offs += deal.cost
    for day in range(BATCH_DAYS):
        for grade in range(2):
            finish_batch(firm, day, grade)
    for good in range(4):
        firm.books.write_offs += take_out(firm.holdings[good], firm.holdings[good].kg)
    remaining = (world.terms.days - 1 - world.day) * world.terms.roles[firm.role].fixed_cost
    firm.books.cash -= remaining
    firm.books.fixed_costs += remaining
