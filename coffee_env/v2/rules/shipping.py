"""Shipments, which may be lost, late or short as their seller's traits have it."""

from coffee_env.rules import clock, invoices
from coffee_env.rules.chance import LOSS, SHORTFALL
from coffee_env.rules.invoices import amount, deliver, end_transit, write_off_shipment
from coffee_env.rules.stock import put_in
from coffee_env.state import CANCELLED, DEAL_ROOM, EXPIRED, IN_TRANSIT, LOST
from coffee_env.v2.rules.lots import AT_COST, cut, held, move, note_expiries, take
from coffee_env.v2.state import Deal2, Firm2, Firms2, World2, overrides
from market_core.compiled import kernel
from market_core.draws import uniform


@overrides(clock.roll_shipments)
def roll_shipments(world: World2, firms: Firms2) -> None:
    """Oldest first. Draws are keyed by the buyer's n-th of the day, since ids depend on what others did."""
    secrets = world.secrets
    for index in range(len(firms)):
        buyer = firms[index]
        oldest, shipment = buyer.deal_count, index * DEAL_ROOM
        for _ in range(buyer.shipments_due):
            oldest -= 1
            while buyer.deals[oldest].status != IN_TRANSIT:
                oldest -= 1
        for row in range(oldest, buyer.deal_count):
            deal = buyer.deals[row]
            if deal.status != IN_TRANSIT or deal.day != world.day:
                continue
            seller, luck = firms[deal.seller], uniform(secrets.seed, LOSS, world.day, shipment)
            if luck < secrets.loss_chance:
                write_off_shipment(seller, buyer, deal, LOST)
            elif luck < secrets.loss_chance + seller.shipping.delay_chance:
                _put_off(world, seller, buyer, deal)
            else:
                if uniform(secrets.seed, SHORTFALL, world.day, shipment) < seller.shipping.short_chance:
                    _fall_short(world, seller, buyer, deal)
                deliver(world, seller, buyer, deal)
            shipment += 1


@kernel
def _shrink(seller: Firm2, buyer: Firm2, deal: Deal2, kg: int, cost: int) -> None:
    """For pieces that have been taken out of the shipment."""
    deal.qty -= kg
    deal.cost -= cost
    seller.books.in_transit -= cost
    seller.books.to_invoice -= amount(deal, kg)
    seller.audit.shipped[deal.good] -= kg
    buyer.holdings[deal.good].on_order -= kg
    note_expiries(buyer.inbound, deal.id, 0, deal.qty, deal.expiries)


@kernel
def _put_off(world: World2, seller: Firm2, buyer: Firm2, deal: Deal2) -> None:
    deal.day += seller.shipping.delay_days
    deal.delays += 1
    kg = deal.qty - held(buyer.inbound, deal.id, deal.day)
    if kg:
        cost = take(buyer.inbound, deal.id, kg)
        seller.books.spoilage += cost
        deal.spoilt, deal.spoilt_on = deal.spoilt + kg, world.day
        _shrink(seller, buyer, deal, kg, cost)
        if not deal.qty:
            end_transit(seller, buyer, deal, EXPIRED)


@kernel
def _fall_short(world: World2, seller: Firm2, buyer: Firm2, deal: Deal2) -> None:
    """The freshest kilograms fail to come."""
    missing = left = deal.qty - max(1, int(world.secrets.short_share * deal.qty))
    cost = 0
    for row in range(buyer.inbound.count - 1, -1, -1):
        if left and buyer.inbound.rows[row].deal == deal.id:
            kg = min(left, buyer.inbound.rows[row].kg)
            cost += cut(buyer.inbound, row, kg)
            left -= kg
    seller.books.write_offs += cost
    _shrink(seller, buyer, deal, missing, cost)


@overrides(invoices.unload)
def unload(buyer: Firm2, deal: Deal2, receiver: Firm2, value: int) -> None:
    tag, worth = deal.id, value
    if deal.status == CANCELLED:  # it goes back
        tag, worth = 0, AT_COST
    move(buyer.inbound, deal.id, 0, deal.qty, receiver.stock[deal.good], tag, worth)
    put_in(receiver.holdings[deal.good], deal.qty, value)


@overrides(invoices.discard)
def discard(buyer: Firm2, deal: Deal2) -> None:
    take(buyer.inbound, deal.id, deal.qty)
