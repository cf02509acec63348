"""A day's plan: its entries, and how far each reaches."""

from vending_env.observe.summary import entry_names

FLEET_ENTRIES = ("service", "range", "markup", "visits", "trials", "margin")
MACHINE_ENTRIES = FLEET_ENTRIES[:4]
"""A machine's entry is added to the fleet's."""
SERVICE, RANGE, MARKUP, VISITS, TRIALS, MARGIN = range(len(FLEET_ENTRIES))
FLEET_SIZE, MACHINE_SIZE = len(FLEET_ENTRIES), len(MACHINE_ENTRIES)

# An entry of 0 is the rule baseline's figure. At 1 it is multiplied by the reach, and at -1 divided.
SERVICE_REACH = 16.0
UNITS_PER_PRODUCT, RANGE_REACH = 7.0, 2.0
VISITS_REACH = 3.0
WEEKLY_TRIALS, TRIALS_REACH = 8, 4.0
MARGIN_REACH = 3.0


def plan_names(machines: int) -> tuple[str, ...]:
    return entry_names(FLEET_ENTRIES, MACHINE_ENTRIES, machines)
