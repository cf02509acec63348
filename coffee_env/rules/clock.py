"""Time: the start, mornings, slots and evenings."""

import numpy as np

from coffee_env.rules.audit import audit_the_closed, cancel_circles
from coffee_env.rules.bankruptcy import close_insolvent_firms
from coffee_env.rules.chance import DELAY, LOSS, LOYALTY
from coffee_env.rules.consumers import sell_to_consumers
from coffee_env.rules.invoices import charge_late_fees, deliver, write_off_shipment
from coffee_env.rules.production import finish_batch
from coffee_env.rules.stock import output_of, put_in, take_out
from coffee_env.state import (
    COMMODITY,
    DEAL_ROOM,
    IN_TRANSIT,
    LOST,
    MOST_FIRMS,
    NEVER,
    RETAILER,
    Firm,
    Firms,
    World,
)
from market_core.compiled import kernel, long_kernel, overridable
from market_core.draws import scramble, uniform

FIRM_BITS = 63
SALES_MEMORY = 0.25
"""The weight of the last day in a firm's sales rate."""


@kernel
def start(world: World, firms: Firms, seed: int) -> None:
    """Open day 0 of a blank world."""
    terms, secrets = world.terms, world.secrets
    take_seed(world, seed)
    world.trading = (1 << len(firms)) - 1
    for index in range(len(firms)):
        firm = firms[index]
        role = terms.roles[firm.role]
        firm.books.cash, firm.next_due = terms.opening_cash, NEVER
        good = output_of(firm.role, COMMODITY)
        open_stock(world, firm, good, role.opening_stock, role.opening_stock * role.opening_cost)
        if firm.role == RETAILER:
            for grade in range(2):
                firm.lines[grade].shelf_price = terms.grades[grade].opening_shelf_price
            if secrets.draws_loyalty:
                spread = secrets.highest_loyalty - secrets.lowest_loyalty
                firm.loyalty = secrets.lowest_loyalty + spread * uniform(secrets.seed, LOYALTY, 0, index)
    draw_events(world)
    _morning(world, firms)
    audit_the_closed(world, firms, (1 << len(firms)) - 1)


@kernel
def take_seed(world: World, seed: int) -> None:
    secrets = world.secrets
    if secrets.secret_seed:
        seed = int(scramble(scramble(np.uint64(secrets.secret_seed)) ^ np.uint64(seed)) >> np.uint64(1))
    secrets.seed, secrets.order_key = seed, int(np.int64(scramble(np.uint64(seed))))


@overridable
def open_stock(world: World, firm: Firm, good: int, kg: int, cost: int) -> None:
    put_in(firm.holdings[good], kg, cost)


@overridable
def draw_events(world: World) -> None:
    """Decide what will befall the whole market in this episode."""


@kernel
def turn_key(world: World, me: int) -> int:
    """A slot's calls apply from the lowest key to the highest. The key's `FIRM_BITS` are the firm."""
    if not world.terms.shuffle_turns:
        return me
    slot = np.uint64((world.day * world.terms.slots + world.slot) * MOST_FIRMS + me)
    return int(np.int64(scramble(np.uint64(world.secrets.order_key) ^ slot))) & ~FIRM_BITS | me


@kernel
def end_slot(world: World, firms: Firms) -> None:
    if leave_slot(world, firms):
        next_day(world, firms)


@kernel
def leave_slot(world: World, firms: Firms) -> bool:
    """Whether it was the day's last. If so, the evening is played, and `next_day` is due."""
    world.awake = (world.awake | world.woken) & world.trading
    world.woken = 0
    world.slot += 1
    if world.awake and world.slot != world.terms.slots:
        return False
    _evening(world, firms)
    return True


@kernel
def next_day(world: World, firms: Firms) -> None:
    trading = world.trading
    world.day += 1
    world.slot = 0
    if world.day < world.terms.days:
        _morning(world, firms)
    else:
        roll_shipments(world, firms)
        cancel_circles(world, firms)
        close_books(world, firms)
        world.awake, world.over = 0, True
    audit_the_closed(world, firms, trading)


@overridable
def close_books(world: World, firms: Firms) -> None:
    """What follows the last shipments."""


@overridable
def open_market(world: World, firms: Firms) -> None:
    """What follows a morning's shipments."""


@long_kernel
def _morning(world: World, firms: Firms) -> None:
    for firm in firms:
        if not firm.bankrupt:
            firm.books.cash -= world.terms.roles[firm.role].fixed_cost
            firm.books.fixed_costs += world.terms.roles[firm.role].fixed_cost
            for grade in range(2):
                firm.lines[grade].made_today = 0
                finish_batch(world, firm, world.day, grade)
    roll_shipments(world, firms)
    cancel_circles(world, firms)
    open_market(world, firms)
    close_insolvent_firms(world, firms)
    world.awake, world.over = world.trading, not world.trading


@overridable
def roll_shipments(world: World, firms: Firms) -> None:
    secrets, seed, day = world.secrets, world.secrets.seed, world.day
    for index in range(len(firms)):
        buyer = firms[index]
        # Keyed by the buyer's n-th shipment of the day, since deal ids depend on what everyone else did.
        row = buyer.deal_count
        for shipment in range(index * DEAL_ROOM, index * DEAL_ROOM + buyer.shipments_due):
            row -= 1
            while buyer.deals[row].status != IN_TRANSIT:
                row -= 1
            deal = buyer.deals[row]
            seller = firms[deal.seller]
            if uniform(seed, LOSS, day, shipment) < secrets.loss_chance:
                write_off_shipment(seller, buyer, deal, LOST)
            elif uniform(seed, DELAY, day, shipment) < secrets.delay_chance:
                deal.day += 1
            else:
                deliver(world, seller, buyer, deal)


@kernel
def _evening(world: World, firms: Firms) -> None:
    for grade in range(2):
        world.consumer_sales[grade].kg = world.consumer_sales[grade].cents = 0
        for firm in firms:
            firm.lines[grade].shop_sales = 0
        sell_to_consumers(world, firms, grade)
    for firm in firms:
        pass_night(world, firms, firm)
        _note_sales(firm)
        firm.has_late_debtor = False
    for firm in firms:
        charge_late_fees(world, firms, firm)


@overridable
def pass_night(world: World, firms: Firms, firm: Firm) -> None:
    """Its stock spoils."""
    for good in range(4):
        holding = firm.holdings[good]
        # Plain double arithmetic, in this order: anything more exact misses the original by a kilogram.
        spoilt = world.terms.spoilage_rate * holding.kg + holding.spoilage_carry
        holding.spoilage_carry = spoilt - int(spoilt)
        if spoilt >= 1:
            firm.books.spoilage += take_out(holding, min(int(spoilt), holding.kg))


@kernel
def _note_sales(firm: Firm) -> None:
    for grade in range(2):
        line = firm.lines[grade]
        line.sold_yesterday = firm.holdings[output_of(firm.role, grade)].sold_today
        line.sales_rate += SALES_MEMORY * (line.sold_yesterday - line.sales_rate)
    for good in range(4):
        firm.holdings[good].sold_today = 0
