"""Going bust, on terms that never make it a way to stop the bleeding."""

from coffee_env.rules.audit import add_excess
from coffee_env.rules.invoices import end_transit, reindex, unload, write_off_shipment
from coffee_env.rules.production import finish_batch
from coffee_env.rules.stock import use_stock
from coffee_env.rules.trade import close_listing, close_offer
from coffee_env.state import CANCELLED, DEFAULTED, IN_TRANSIT, UNPAID, Firm, Firms, World
from market_core.compiled import kernel, long_kernel


@kernel
def close_insolvent_firms(world: World, firms: Firms) -> None:
    """Only the morning's fixed cost can take cash below zero. All default first, so order is no matter."""
    for firm in firms:
        if firm.books.cash < 0 and not firm.bankrupt:
            default_on_debts(firms, firm)
    for index in range(len(firms)):
        if firms[index].books.cash < 0 and not firms[index].bankrupt:
            wind_up(world, firms, index)


@long_kernel
def default_on_debts(firms: Firms, buyer: Firm) -> None:
    for row in range(buyer.first_open_deal, buyer.deal_count):
        deal = buyer.deals[row]
        seller = firms[deal.seller]
        if deal.status == IN_TRANSIT:
            end_transit(seller, buyer, deal, CANCELLED)
            unload(buyer, deal, seller, deal.cost)
        elif deal.status == UNPAID:
            deal.status = DEFAULTED
            add_excess(seller, deal, -deal.excess)  # it is written off with the rest
            if not seller.bankrupt:  # else its score is frozen
                seller.books.receivables -= deal.owed
                seller.books.write_offs += deal.owed
    reindex(buyer)


@long_kernel
def wind_up(world: World, firms: Firms, me: int) -> None:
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
                write_off_shipment(firm, buyer, deal, CANCELLED)
    for grade in range(2):
        terms = world.terms.grades[grade]
        for day in range(world.day, world.day + max(terms.growing_days, terms.roasting_days) + 1):
            finish_batch(world, firm, day, grade)
    for good in range(4):
        firm.books.write_offs += use_stock(firm, good, firm.holdings[good].kg)
    remaining = (world.terms.days - 1 - world.day) * world.terms.roles[firm.role].fixed_cost
    firm.books.cash -= remaining
    firm.books.fixed_costs += remaining
