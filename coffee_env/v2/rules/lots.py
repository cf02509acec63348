"""Stock in lots. A firm's `holdings` keep the totals, and every change to a lot goes through here."""

from coffee_env.rules import clock, stock
from coffee_env.rules.stock import put_in, share_of
from coffee_env.v2.state import LOT_ROOM, Expiries, Firm2, Lot, Lots, World2, overrides
from market_core.compiled import kernel, long_kernel

ANY = -1
"""In place of a deal: lots from every deal and from none."""
AT_COST = -1
"""In place of a value: each lot keeps its own cost."""


@long_kernel
def add(lots: Lots, kg: int, cost: int, expiry: int, deal: int) -> None:
    row = lots.count
    while row and lots.rows[row - 1].expiry > expiry:
        row -= 1
    if lots.count == LOT_ROOM:  # it joins its neighbour, and the earlier expiry holds for both
        lot = lots.rows[max(row - 1, 0)]
        kg, cost, expiry, deal = kg + lot.kg, cost + lot.cost, min(expiry, lot.expiry), lot.deal
    else:
        for later in range(lots.count, row, -1):
            lots.rows[later] = lots.rows[later - 1]
        lots.count += 1
        lot = lots.rows[row]
    lot.kg, lot.cost, lot.expiry, lot.deal = kg, cost, expiry, deal


@long_kernel
def cut(lots: Lots, row: int, kg: int) -> int:
    """Take kilograms off one lot, and return their cost."""
    lot = lots.rows[row]
    if kg < lot.kg:
        cost = share_of(lot.cost, kg, lot.kg)
        lot.kg -= kg
        lot.cost -= cost
        return cost
    cost = lot.cost
    lots.count -= 1
    for later in range(row, lots.count):
        lots.rows[later] = lots.rows[later + 1]
    return cost


@kernel
def _is_among(lot: Lot, deal: int, since: int) -> bool:
    return lot.expiry >= since and (deal == ANY or deal == lot.deal)


@kernel
def held(lots: Lots, deal: int, since: int) -> int:
    """The kilograms of a deal that expire on the day `since` or later."""
    kg = 0
    for row in range(lots.count):
        kg += lots.rows[row].kg * _is_among(lots.rows[row], deal, since)
    return kg


@long_kernel
def take(lots: Lots, deal: int, kg: int) -> int:
    """Remove the earliest kilograms of a deal, and return their cost."""
    row = cost = 0
    while kg:
        if _is_among(lots.rows[row], deal, 0):
            part = min(kg, lots.rows[row].kg)
            cost += cut(lots, row, part)
            kg -= part
        else:
            row += 1
    return cost


@long_kernel
def move(lots: Lots, deal: int, since: int, kg: int, to: Lots, tag: int, value: int) -> int:
    """Move the earliest `kg` of those that `held` counts, at `value` in all. Returns what they had cost."""
    row = total = 0
    while kg:
        if _is_among(lots.rows[row], deal, since):
            part, expiry = min(kg, lots.rows[row].kg), lots.rows[row].expiry
            cost = cut(lots, row, part)
            total += cost
            if value != AT_COST:
                cost = share_of(value, part, kg)
                value -= cost
            add(to, part, cost, expiry, tag)
            kg -= part
        else:
            row += 1
    return total


@kernel
def note_expiries(lots: Lots, deal: int, since: int, kg: int, expiries: Expiries) -> None:
    """Of the kilograms that `move` would take."""
    expiries.earliest = expiries.latest = 0
    for row in range(lots.count):
        lot = lots.rows[row]
        if kg > 0 and _is_among(lot, deal, since):
            expiries.earliest, expiries.latest = expiries.earliest or lot.expiry, lot.expiry
            kg -= lot.kg


@kernel
def expiring(firm: Firm2, good: int, by_day: int) -> int:
    """The kilograms on hand whose last day is `by_day` or earlier."""
    kg = row = 0
    if firm.holdings[good].kg:  # else its lots need not be fetched
        lots = firm.stock[good]
        while row < lots.count and lots.rows[row].expiry <= by_day:
            kg += lots.rows[row].kg
            row += 1
    return kg


@overrides(clock.open_stock)
def open_stock(world: World2, firm: Firm2, good: int, kg: int, cost: int) -> None:
    firm.inbound.count = firm.making[0].count = firm.making[1].count = 0
    for each in range(4):
        firm.stock[each].count = 0
    if kg:
        add(firm.stock[good], kg, cost, world.terms.shelf_life[good], 0)
        put_in(firm.holdings[good], kg, cost)


@overrides(stock.use_stock)
def use_stock(firm: Firm2, good: int, kg: int) -> int:
    cost = take(firm.stock[good], ANY, kg)
    put_in(firm.holdings[good], -kg, -cost)
    return cost


@overrides(stock.shippable)
def shippable(world: World2, firm: Firm2, good: int) -> int:
    return firm.holdings[good].kg - expiring(firm, good, world.day)
