"""What the view, the summary and the array observation add."""

import math
from typing import Annotated

from coffee_env.observe import observation, summary, view
from coffee_env.observe.conversions import names_in
from coffee_env.observe.features import Features
from coffee_env.observe.observation import LISTINGS, NAMES_AFTER_SUMMARY, ROWS, Observation
from coffee_env.observe.summary import HORIZON, GradeSummary, Summary, clipped, store
from coffee_env.rules.stock import green, output_of
from coffee_env.rules.trade import listing_row
from coffee_env.state import DOLLAR, GRADES, NEVER
from coffee_env.v2.rules.consumers import WEEK
from coffee_env.v2.rules.lots import expiring
from coffee_env.v2.rules.production import is_shock
from coffee_env.v2.state import FORECAST_DAYS, SOON, Firm2, Firms2, World2, overrides, record
from market_core.compiled import Array, Float32, dtype_of

WEATHER_SCALE = 4
"""A cold snap shows as 1."""


@record
class GradeSummary2(GradeSummary):
    unroasted: Float32
    expiring: Float32
    """What is for sale and expires within three days."""
    streak: Float32


@record
class Summary2(Summary):
    grades: Annotated[Array[GradeSummary2], len(GRADES)]
    shock_unannounced: Float32
    shock_warning: Float32
    """It climbs from the announcement to 1 on the day before the shock."""
    shock_days_left: Float32
    weekday_sine: Float32
    weekday_cosine: Float32
    weather: Float32
    weather_ahead: Float32
    """The mean of the next three days."""
    upgrade: Float32
    """A half once it is bought, and 1 once it is in use."""


@record
class Features2(Features):
    summary: Summary2


class LotRow:
    good: Float32
    qty: Float32
    cost: Float32
    days: Float32
    """Until it expires."""


@record
class Observation2(Observation):
    summary: Summary2
    lots: Annotated[Array[LotRow], ROWS]
    listing_days: Annotated[Array[Float32], ROWS]
    """Until the earliest expiry that each row of `listings` shows."""


SUMMARY2, FEATURES2, OBSERVATION2 = dtype_of(Summary2), dtype_of(Features2), dtype_of(Observation2)
OBSERVATION2_NAMES = (
    *names_in(SUMMARY2),
    *NAMES_AFTER_SUMMARY,
    *(f"lots.{row}.{name}" for row in range(ROWS) for name in LotRow.__annotations__),
    *(f"listings.{row}.days_to_expiry" for row in range(ROWS)),
)


@overrides(view.finish_view)
def finish_view(world: World2, seen: World2, own: Firm2) -> None:
    seen.outlook = world.outlook
    own.shipping.delay_chance = own.shipping.short_chance = 0
    own.shipping.delay_days = 0
    for row in range(len(own.inbound.rows)):
        own.inbound.rows[row].cost = 0  # the seller's secret


@overrides(summary.finish_summary)
def finish_summary(world: World2, firm: Firm2, seen: Summary2) -> None:
    outlook, day = world.outlook, world.day
    wait, notice = outlook.shock.days.first - day, world.terms.shock_notice
    seen.shock_unannounced = outlook.shock.days.first == NEVER
    seen.shock_warning = (notice + 1 - wait) / notice if 0 < wait <= notice else 0.0
    seen.shock_days_left = (
        min(outlook.shock.days.last + 1 - day, HORIZON) / HORIZON if is_shock(world) else 0.0
    )
    seen.weekday_sine, seen.weekday_cosine = _SINES[day % WEEK], _COSINES[day % WEEK]
    ahead = (outlook.weather[1] + outlook.weather[2] + outlook.weather[3]) / (FORECAST_DAYS - 1)
    seen.weather = clipped(WEATHER_SCALE * (outlook.weather[0] - 1))
    seen.weather_ahead = clipped(WEATHER_SCALE * (ahead - 1))
    seen.upgrade = 0.5 * (firm.upgraded_from != NEVER) + 0.5 * (day >= firm.upgraded_from)
    for grade in range(2):
        line, per_kg = seen.grades[grade], 1 / store(world, firm.role, grade)
        line.unroasted = clipped(firm.holdings[green(grade)].kg * per_kg)
        line.expiring = clipped(expiring(firm, output_of(firm.role, grade), day + SOON) * per_kg)
        line.streak = min(firm.lines[grade].streak, HORIZON) / HORIZON


_SINES, _COSINES = (tuple(f(2 * math.pi * day / WEEK) for day in range(WEEK)) for f in (math.sin, math.cos))


@overrides(observation.finish_observation)
def finish_observation(world: World2, firms: Firms2, me: int, seen: Observation2) -> None:
    """Every good's oldest lot comes before any good's second oldest."""
    filled = 0
    for age in range(ROWS):
        for good in range(4):
            lots = firms[me].stock[good]
            if age < lots.count and filled < ROWS:
                lot, row = lots.rows[age], seen.lots[filled]
                row.good, row.qty, row.cost = good, lot.kg, lot.cost / lot.kg / DOLLAR
                row.days = lot.expiry - world.day
                filled += 1
        shown = seen.rows[LISTINGS * ROWS + age]
        if shown.id:
            seller = firms[int(shown.firm)]
            earliest = seller.listings[listing_row(seller, int(shown.id))].expiries.earliest
            seen.listing_days[age] = max(0, earliest - world.day)
