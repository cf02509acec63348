"""The audit: how far each firm's net income is above what its trade with other firms is really worth.

Consumers' cash needs no audit. Firms could book any figure between themselves, so a sale counts for no more
than consumers would pay and its buyer can pay, goods that come back yield no gain, and unsold goods count at
prudent prices.
"""

from coffee_env.rules.stock import net_income
from coffee_env.state import CENT, DEFAULTED, DOLLAR, SETTLED, UNPAID, Deal, Firm, Firms, World
from market_core.compiled import kernel, overridable
from market_core.jit.intrinsics import trailing_zeros


@kernel
def add_excess(seller: Firm, deal: Deal, money: int) -> None:
    seller.audit.uncounted += max(0, deal.excess + money) - max(0, deal.excess)
    deal.excess += money


@kernel
def count_sale(world: World, seller: Firm, deal: Deal, kg: int) -> None:
    """For kilograms that are delivered or, if negative, that come back."""
    add_excess(seller, deal, kg * (deal.price * CENT - world.terms.goods[deal.good].consumer_value))


@kernel
def note_route(firms: Firms, seller: int, buyer: int, good: int) -> None:
    role = firms[seller].role
    if firms[buyer].role != role + 1 or good % 2 != role:
        firms[seller].audit.left_the_chain = firms[buyer].audit.left_the_chain = True
    if not firms[seller].audit.downstream >> buyer & 1:
        reached = firms[buyer].audit.downstream | 1 << buyer
        for index in range(len(firms)):
            if index == seller or firms[index].audit.downstream >> seller & 1:
                firms[index].audit.downstream |= reached


@kernel
def _trades_in_a_circle(firms: Firms, me: int) -> bool:
    """Others can't put a firm in one while it keeps to its own place in the chain."""
    return firms[me].audit.left_the_chain and firms[me].audit.downstream >> me & 1 != 0


@kernel
def kg_that_stand(deal: Deal) -> int:
    """Delivered, and neither returned nor part of a circle."""
    has_arrived = deal.status == UNPAID or deal.status == SETTLED or deal.status == DEFAULTED
    return (deal.qty - deal.returned - deal.circled) * has_arrived


@kernel
def cancel_circles(world: World, firms: Firms) -> None:
    """Those that this morning's deliveries close."""
    for me in range(len(firms)):
        if _trades_in_a_circle(firms, me):
            for row in range(firms[me].first_open_deal, firms[me].deal_count):
                deal = firms[me].deals[row]
                while deal.day == world.day and kg_that_stand(deal) and _find_circle(firms, me, row):
                    _cancel_circle(world, firms, me)


@kernel
def _find_circle(firms: Firms, me: int, row: int) -> bool:
    """Follow a delivery's good back through the newest purchases, marking each seller's sale, up to `me`."""
    good, seller = firms[me].deals[row].good, firms[me].deals[row].seller
    firms[seller].audit.next_firm, firms[seller].audit.next_row = me, row
    reached = to_search = 1 << seller
    while to_search and not reached >> me & 1:
        buyer = trailing_zeros(to_search)
        to_search &= to_search - 1
        for earlier in range(firms[buyer].deal_count - 1, -1, -1):
            deal = firms[buyer].deals[earlier]
            if deal.good == good and kg_that_stand(deal) and not reached >> deal.seller & 1:
                firms[deal.seller].audit.next_firm, firms[deal.seller].audit.next_row = buyer, earlier
                reached |= 1 << deal.seller
                to_search |= 1 << deal.seller
    return reached >> me & 1 != 0


@kernel
def _marked_sale(firms: Firms, seller: int) -> Deal:
    return firms[firms[seller].audit.next_firm].deals[firms[seller].audit.next_row]


@kernel
def _cancel_circle(world: World, firms: Firms, first: int) -> None:
    """A firm that sold for more than it paid has no gain, and one that paid more keeps its loss."""
    kg, members, me = kg_that_stand(_marked_sale(firms, first)), 0, first
    while not members >> me & 1:
        members |= 1 << me
        kg, me = min(kg, kg_that_stand(_marked_sale(firms, me))), firms[me].audit.next_firm
    for seller in range(len(firms)):
        if members >> seller & 1:
            deal, buyer = _marked_sale(firms, seller), firms[seller].audit.next_firm
            deal.circled += kg
            if deal.status != DEFAULTED:
                count_sale(world, firms[seller], deal, -kg)
            firms[buyer].audit.uncounted += kg * max(0, _marked_sale(firms, buyer).price - deal.price) * CENT


@overridable
def allowed_for(firm: Firm) -> int:
    """What its own books have already taken off for debts that may not be paid."""
    return 0


@kernel
def objective(world: World, firms: Firms, me: int) -> float:
    """In dollars, the sum of the firm's rewards."""
    if firms[me].seeks_revenue:
        return firms[me].books.revenue / DOLLAR
    return (
        prudent_income(world, firms, me) if world.terms.rewards_prudence else net_income(firms[me])
    ) / DOLLAR


@kernel
def prudent_income(world: World, firms: Firms, me: int) -> int:
    firm = firms[me]
    return net_income(firm) - (firm.audit.last_finding if firm.bankrupt else _overstated(world, firms, me))


@kernel
def audit_the_closed(world: World, firms: Firms, trading: int) -> None:
    """`trading` is as it was before this morning. A bankrupt firm's scores stand still from here on."""
    for me in range(len(firms) if trading != world.trading else 0):
        if (trading & ~world.trading) >> me & 1:
            firms[me].audit.last_finding = _overstated(world, firms, me)


@kernel
def _overstated(world: World, firms: Firms, me: int) -> int:
    firm = firms[me]
    write_down = max(0, _goods_at_cost(firm) - _goods_at_most(world, firms, me))
    overstated = firm.audit.uncounted + write_down - allowed_for(firm)
    for debtor in range(len(firms)):
        if firms[debtor].books.payables > firms[debtor].books.cash:
            overstated += _doubtful_debts(world, firms, debtor, me)
    return overstated


@kernel
def _goods_at_cost(firm: Firm) -> int:
    cost = firm.books.in_process + firm.books.in_transit
    for good in range(4):
        cost += firm.holdings[good].value
    return cost


@kernel
def _goods_at_most(world: World, firms: Firms, me: int) -> int:
    """A swap raises what goods are carried at, so after one they count for what they cost to make."""
    firm, most = firms[me], 0
    for good in range(4):
        terms, holding = world.terms.goods[good], firm.holdings[good]
        price = terms.price_after_circle if _trades_in_a_circle(firms, me) else terms.prudent_price
        most += (holding.kg + holding.in_process + firm.audit.shipped[good]) * price
    return most


@kernel
def _doubtful_debts(world: World, firms: Firms, me: int, creditor: int) -> int:
    debtor, doubtful = firms[me], 0
    goods = min(_goods_at_cost(debtor), _goods_at_most(world, firms, me))
    means = max(0, debtor.books.cash) + goods + _covered_receivables(firms, me)
    for row in range(debtor.first_open_deal, debtor.deal_count):
        deal = debtor.deals[row]
        if deal.status == UNPAID and deal.seller == creditor and means < debtor.books.payables:
            # Its share of the debtor's means goes first to the part of the invoice that counts.
            unpaid = round(deal.owed * (1 - means / debtor.books.payables))
            doubtful += max(0, unpaid - max(0, deal.excess))
    return doubtful


@kernel
def _covered_receivables(firms: Firms, me: int) -> int:
    """As far as its debtors' cash goes, so that a row of empty firms can't vouch for each other."""
    covered = 0.0
    for debtor in firms:
        share = min(1.0, max(0, debtor.books.cash) / max(1, debtor.books.payables))
        for row in range(debtor.first_open_deal, debtor.deal_count):
            if debtor.deals[row].status == UNPAID and debtor.deals[row].seller == me:
                covered += debtor.deals[row].owed * share
    return round(covered)
