"""The end of the run: reference prices, write-downs, and the allowance for credit losses."""

import numpy as np

from coffee_env.rules import audit, clock, stock
from coffee_env.rules.invoices import deal_row
from coffee_env.rules.stock import green, output_of, roasted
from coffee_env.state import CANCELLED, CENT, FARMER, NEVER, RETAILER, UNPAID
from coffee_env.v2.state import Firm2, Firms2, Lot, Lots, World2, overrides
from market_core.compiled import kernel


@overrides(stock.other_expenses)
def other_expenses(firm: Firm2) -> int:
    return firm.books.upgrades + firm.books.write_downs + firm.books.credit_losses


@overrides(audit.allowed_for)
def allowed_for(firm: Firm2) -> int:
    return firm.books.credit_losses


@overrides(clock.close_books)
def close_books(world: World2, firms: Firms2) -> None:
    if world.terms.write_downs:
        _set_references(world, firms)
        for firm in firms:  # a bankrupt has no goods
            _write_down(world, firms, firm)
    if world.terms.credit_losses:
        for firm in firms:
            if not firm.bankrupt:
                _allow_for_debts_of(firms, firm)


@kernel
def _first_recent_deal(world: World2, buyer: Firm2) -> int:
    row = buyer.deal_count
    while row and buyer.deals[row - 1].accepted_on >= world.terms.days - world.terms.reference_days:
        row -= 1
    return row


@kernel
def _set_references(world: World2, firms: Firms2) -> None:
    for index in range(len(firms)):
        buyer = firms[index]
        for row in range(_first_recent_deal(world, buyer), buyer.deal_count):
            if buyer.deals[row].status != CANCELLED:
                firms[buyer.deals[row].seller].sold_to |= 1 << index
    for good in range(3, -1, -1):  # each roast before its green
        grade, limit = good // 2, world.terms.goods[good].consumer_value
        terms, price = world.terms.grades[grade], _median_price(world, firms, good)
        if not price and good == green(grade):
            price = max(
                0, round(world.references[roasted(grade)] * terms.roasting_yield) - terms.roasting_cost
            )
        elif not price:
            price = limit
        world.references[good] = min(price, limit)


@kernel
def _votes_above(world: World2, firms: Firms2, good: int, price: int) -> tuple[int, int]:
    """Of the deals that count for a good's reference: how many are above a price, and the lowest of those."""
    votes, lowest = 0, NEVER
    for index in range(len(firms)):
        buyer = firms[index]
        for row in range(_first_recent_deal(world, buyer), buyer.deal_count):
            deal = buyer.deals[row]
            if deal.good == good and deal.price > price and deal.status != CANCELLED:
                is_along_the_chain = buyer.role == RETAILER if good % 2 else firms[deal.seller].role == FARMER
                if is_along_the_chain and not buyer.sold_to >> deal.seller & 1:
                    votes, lowest = votes + 1, min(lowest, deal.price)
    return votes, lowest


@kernel
def _median_price(world: World2, firms: Firms2, good: int) -> int:
    """0 if no deal counts. It climbs from price to price, since a kernel has no array to sort."""
    total = price = lower = 0
    while True:
        above, following = _votes_above(world, firms, good, price)
        total = total or above
        if not lower and 2 * above <= total:
            lower = price
        if 2 * above < total or not total:
            return (lower + price) * CENT // 2
        price = following


@kernel
def _to_the_cent(money: float) -> int:
    return int(np.rint(money / CENT)) * CENT


@kernel
def _write_down_lot(owner: Firm2, lot: Lot, reference: int) -> int:
    loss = min(lot.cost, _to_the_cent(max(0, lot.cost - lot.kg * reference)))
    lot.cost -= loss
    owner.books.write_downs += loss
    return loss


@kernel
def _write_down_lots(owner: Firm2, lots: Lots, reference: int) -> int:
    loss = 0
    for row in range(lots.count):
        loss += _write_down_lot(owner, lots.rows[row], reference)
    return loss


@kernel
def _write_down(world: World2, firms: Firms2, firm: Firm2) -> None:
    """Its lots and batches, and the pieces that others are shipping to it."""
    for good in range(4):
        firm.holdings[good].value -= _write_down_lots(firm, firm.stock[good], world.references[good])
    for grade in range(2):
        reference = world.references[output_of(firm.role, grade)]
        firm.books.in_process -= _write_down_lots(firm, firm.making[grade], reference)
    for row in range(firm.inbound.count):
        deal = firm.deals[deal_row(firm, firm.inbound.rows[row].deal)]
        loss = _write_down_lot(firms[deal.seller], firm.inbound.rows[row], world.references[deal.good])
        deal.cost -= loss
        firms[deal.seller].books.in_transit -= loss


@kernel
def _allow_for_debts_of(firms: Firms2, debtor: Firm2) -> None:
    books = debtor.books
    assets = books.cash + books.receivables + books.in_process + books.in_transit
    for good in range(4):
        assets += debtor.holdings[good].value
    if assets >= books.payables:
        return
    for row in range(debtor.first_open_deal, debtor.deal_count):
        deal = debtor.deals[row]
        creditor = firms[deal.seller]
        if deal.status == UNPAID and not creditor.bankrupt:
            loss = _to_the_cent(deal.owed * (1 - assets / books.payables))
            creditor.books.credit_losses += loss
            creditor.books.receivables -= loss
