"""The parts of a firm's position that its text observation and its look-ups both give."""

from collections.abc import Iterator
from typing import Any

from coffee_env.observe.conversions import dollars, fields_of, rounded_dollars
from coffee_env.observe.lookups import own_rows
from coffee_env.rules.stock import output_of
from coffee_env.state import CENT, GOODS, GRADES, NEVER, UNPAID
from coffee_env.v2.exchange import Exchange2
from coffee_env.v2.state import FOR_EVER, FORECAST_DAYS, SOON
from market_core import Json


def lots_in(lots: Any) -> Iterator[Any]:
    return map(fields_of, lots["rows"][: lots["count"]])


def expiry_day(day: int) -> int | None:
    return day if 0 < day < FOR_EVER else None


def _lot_row(market: Exchange2, good: int, lot: Any, made: str) -> Json:
    return {
        "item_id": GOODS[good],
        "kg": lot.kg,
        "unit_cost": round(dollars(lot.cost) / lot.kg, 4),
        made: lot.expiry - int(market.world_record["terms"]["shelf_life"][good]),
        "expiry_day": expiry_day(lot.expiry),
        **({"deal_id": lot.deal} if lot.deal else {}),
    }


def lots(market: Exchange2, agent: str, by_day: int = NEVER) -> list[Json]:
    """Good by good, in the order of use."""
    return [
        _lot_row(market, good, lot, "day_made")
        for good, table in enumerate(market.firm(agent)["stock"])
        for lot in lots_in(table)
        if lot.expiry <= by_day
    ]


def expiring_lots(market: Exchange2, agent: str) -> list[Json]:
    return sorted(lots(market, agent, market.day + SOON), key=lambda row: row["expiry_day"])


def batches(market: Exchange2, agent: str) -> list[Json]:
    return [
        _lot_row(market, output_of(market.roles[agent], grade), lot, "ready_day")
        for grade in range(len(GRADES))
        for lot in lots_in(market.firm(agent)["making"][grade])
    ]


def invoices(market: Exchange2, agent: str, owing: bool) -> Json:
    unpaid = [
        deal
        for buyer, _, deal in own_rows(market, agent, "open_deal")
        if deal.status == UNPAID and (buyer == agent) == owing
    ]
    fees = sum(deal.owed - (deal.qty - deal.returned) * deal.price * CENT for deal in unpaid)
    return {
        "total": rounded_dollars(market.firm(agent)["books"]["payables" if owing else "receivables"]),
        "open": len(unpaid),
        "overdue": sum(deal.due < market.day for deal in unpaid),
        "late_fees": rounded_dollars(fees),
    }


def upgrade_day(market: Exchange2, agent: str) -> int | None:
    day = int(market.firm(agent)["upgraded_from"])
    return None if day == NEVER else day


def forecast(market: Exchange2) -> Json:
    """The shock, from its announcement to its end, and the weather that touches today or the next days."""
    today, secrets = market.day, market.world_record["secrets"]
    (first, last), allowance, cost = market.world_record["outlook"]["shock"].item()
    shock = {"first_day": first, "last_day": last, "allowance_factor": allowance, "cost_factor": cost}
    return {
        "supply_shock": shock if today <= last < NEVER else None,
        "weather": [
            {
                "event": "heatwave" if factor < 1 else "cold snap",
                "first_day": first,
                "last_day": last,
                "demand_change_percent": round(100 * (factor - 1), 2),
            }
            for (first, last), factor in sorted(secrets["weather"][: secrets["weather_events"]].tolist())
            if first < today + FORECAST_DAYS and today <= last
        ],
    }
