"""A machine's slots and lots."""

from market_core.compiled import Array, kernel, long_kernel
from vending_env.state import NONE, Lot, Machine, Slot


@kernel
def place_of(machine: Machine, slots: Array[Slot], product: int) -> int:
    """Where the product's slot is, or would go."""
    place, size = 0, machine.slots
    while size > 1:  # a search with no branch to mispredict
        place += size // 2 * (slots[place + size // 2 - 1].product < product)
        size -= size // 2
    return place + (size == 1 and slots[place].product < product)


@kernel
def units_of(machine: Machine, slots: Array[Slot], product: int) -> int:
    place = place_of(machine, slots, product)
    return slots[place].units if place < machine.slots and slots[place].product == product else 0


@kernel
def open_slot(machine: Machine, slots: Array[Slot], prices: Array[int], product: int) -> Slot:
    """The product's slot, made if it has none."""
    place = place_of(machine, slots, product)
    slot = slots[place]
    if place == machine.slots or slot.product != product:
        for later in range(machine.slots, place, -1):
            slots[later] = slots[later - 1]
        machine.slots += 1
        slot.product, slot.units, slot.price, slot.first_lot = product, 0, prices[product], NONE
    return slot


@kernel
def close_empty_slots(machine: Machine, slots: Array[Slot], prices: Array[int]) -> None:
    kept = 0
    for place in range(machine.slots):
        if slots[place].units:
            slots[kept] = slots[place]
            kept += 1
        else:
            prices[slots[place].product] = slots[place].price
    machine.slots = kept


@kernel
def put(machine: Machine, slot: Slot, lots: Array[Lot], units: int, expiry: int) -> None:
    machine.units += units
    machine.fresh_until = min(machine.fresh_until, expiry)
    slot.units += units
    earlier, later = NONE, slot.first_lot
    while later != NONE and lots[later].expiry < expiry:
        earlier, later = later, lots[later].next
    if later != NONE and lots[later].expiry == expiry:
        lots[later].units += units
        return
    if machine.free_lot == NONE:
        new = machine.lots_made
        machine.lots_made += 1
    else:
        new = machine.free_lot
        machine.free_lot = lots[new].next
    lot = lots[new]
    lot.product, lot.units, lot.expiry, lot.next = slot.product, units, expiry, later
    if earlier == NONE:
        slot.first_lot = new
    else:
        lots[earlier].next = new


@kernel
def take(machine: Machine, slot: Slot, lots: Array[Lot], most: int) -> tuple[int, int]:
    """Take from the lot that expires soonest, and return how many units that was, and their expiry."""
    first = slot.first_lot
    lot = lots[first]
    units = min(most, lot.units)
    lot.units -= units
    slot.units -= units
    machine.units -= units
    if lot.units == 0:
        slot.first_lot = lot.next
        lot.next = machine.free_lot
        machine.free_lot = first
    return units, lot.expiry


@long_kernel
def expired_by(machine: Machine, lots: Array[Lot], day: int) -> int:
    """The units in a machine that will be expired on that day."""
    units = 0
    for index in range(machine.lots_made if machine.fresh_until <= day else 0):
        units += lots[index].units * (lots[index].expiry <= day)
    return units


@kernel
def expiring_in_slot(slot: Slot, lots: Array[Lot], day: int) -> int:
    """The units of one product that will be expired on that day."""
    units, lot = 0, slot.first_lot
    while lot != NONE and lots[lot].expiry <= day:
        units += lots[lot].units
        lot = lots[lot].next
    return units
