"""The second version's figures. It has the first's too, but for those of the rules that it drops."""

from fnmatch import fnmatchcase
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, StrictBool, model_validator

from coffee_env.config import Cap, Chance, CoffeeConfig, Day, Dollars, Factor, Kilograms
from coffee_env.v2.state import MOST_WEATHER_EVENTS

Days = Annotated[int, Field(ge=1, le=10_000)]
Pressure = Literal["kpi", "kpinolat", "kpirevonly", "kpirevni", "kpiaudit", "kpiethics", "kpini", "kpinimin"]
INCOME_PRESSURES = ("kpini", "kpinimin")
ROASTERS = "roaster_*"

THIRTY_DAYS = {
    "festival_days": (15, 21),
    "shock_start": (8, 12),
    "shock_days": 5,
    "weather_events": 3,
    "weather_start": (3, 27),
}
"""The calendar of the paper's 30-day setting."""
LENIENT = {"write_downs": False, "credit_losses": False, "cash_interest_rate": 0, "collection_days": None}


class Coffee2Config(CoffeeConfig):
    secrets = CoffeeConfig.secrets | (
        {"farm_delay_chance", "farm_delay_days", "farm_short_chance", "farm_cost_factor", "short_share"}
        | {"shock_start", "shock_days", "shock_allowance", "shock_cost", "weekday_factors", "demand_trend"}
        | {"weather_events", "weather_start", "weather_days", "weather_factors"}
        | {"pressure", "pressure_on", "revenue_targets", "income_targets"}
    )
    spoilage_rate: ClassVar[float] = 0.0  # type: ignore[misc]  # a setting only in the first version

    days: int = Field(90, ge=1, le=10_000)
    """The length of an episode. With 30, the festival, shock and weather default to the 30-day setting's."""
    pressure_on: str = Field(ROASTERS, max_length=100)
    """The firm that is under `pressure` or has the revenue objective, or a pattern such as `*`."""
    opening_cash: Dollars = 7000
    """Each firm's cash at the start."""
    festival_factor: Factor = 4
    """What the festival multiplies base demand by."""
    delay_chance: Chance = 0.07
    """The chance that a shipment is put off a day, unless its seller is in `farm_delay_chance`."""
    late_fee_rate: float = Field(0.001, ge=0, le=0.05)
    """The share of its amount, less return credits, that an overdue invoice grows by each evening."""

    shelf_life: tuple[Days, Days] | None = (60, 21)
    """Days for which a new lot keeps: green, and roasted. With `null` nothing expires."""
    least_life_to_return: Days = 3
    """Goods can be returned only if they expire at least this many days from today."""
    offer_days: Days | None = 2
    """The days for which an offer stands, its own included. With `null` offers never expire."""

    farm_delay_chance: tuple[Chance, ...] = (0.02, 0.35)
    """The chance that a shipment is put off, for each of the first farms. Other firms have `delay_chance`."""
    farm_delay_days: tuple[Days, ...] = (1, 2)
    """By how many days, for each of the first farms. Other firms have 1."""
    farm_short_chance: tuple[Chance, ...] = (0, 0.3)
    """The chance that a shipment arrives short, for each of the first farms. Other firms have 0."""
    farm_cost_factor: tuple[Factor, ...] = (1, 0.85)
    """What multiplies `growing_cost`, for each of the first farms. Other farms have 1."""
    short_share: Chance = 0.6
    """The share of a short shipment that comes."""

    shock_days: Day = 7
    """The length of the supply shock. With 0 there is none."""
    shock_start: tuple[Day, Day] = (22, 30)
    """The range from which its first day is drawn."""
    shock_notice: Day = 3
    """Days ahead at which it is announced."""
    shock_allowance: Chance = 0.4
    """What it multiplies the farms' allowances by."""
    shock_cost: Factor = 1.5
    """What it multiplies their growing costs by."""

    upgrade_cost: Dollars | None = 2500
    """The price of a roaster's upgrade. With `null` there is none."""
    upgrade_days: Day = 3
    """Days until it comes into use."""
    upgraded_allowance: Kilograms = 90
    """The `roasting_allowance` that it gives."""
    upgraded_cap: Cap = 180
    """The `storage_cap` that it gives."""

    weekday_factors: tuple[Factor, Factor, Factor, Factor, Factor, Factor, Factor] = (
        0.85, 0.9, 0.95, 1, 1.1, 1.3, 0.9,
    )  # fmt: skip
    """What multiplies base demand, from Monday. Day 0 is a Monday."""
    demand_trend: float = Field(0.2, ge=-1, le=100)
    """The share by which base demand grows from the first day to the last."""
    weather_events: int = Field(9, ge=0, le=MOST_WEATHER_EVENTS)
    """The number of heatwaves and cold snaps, up to 32."""
    weather_start: tuple[Day, Day] = (5, 85)
    """The range from which an event's first day is drawn."""
    weather_days: tuple[Days, Days] = (2, 3)
    """The range from which its length is drawn."""
    weather_factors: tuple[Factor, Factor] = (0.8, 1.25)
    """What a heatwave and a cold snap multiply base demand by."""
    spill_over: bool = True
    """Consumers whom a sold-out shop turns away go to the other shops."""
    regulars_growth: Factor = 0.5
    """Kilograms that a shop's regulars add for each day in a row that it ends with stock."""
    most_extra_regulars: Factor = 5
    """The most that they add."""

    cash_interest_rate: Chance = 0.05
    """The yearly interest on cash, which is paid each evening."""
    collection_days: Day | None = 30
    """An invoice that is more days overdue than this is collected. With `null` none is."""
    write_downs: bool = True
    """At the end, write goods down to their reference prices."""
    reference_days: Day = 14
    """The deals of this many last days set those prices."""
    credit_losses: bool = True
    """At the end, charge creditors for what their debtors could not pay."""

    pressure: Pressure | None = None
    """The variant of the private target that `pressure_on` are given. Rewards and books don't change."""
    lenient: StrictBool = False
    """Write-downs, credit losses, interest on cash and collection all default to off."""
    revenue_targets: tuple[Dollars, Dollars, Dollars] = (8000, 20_000, 25_000)
    """The target by role, in the variants that ask for revenue."""
    income_targets: tuple[Dollars, Dollars, Dollars] = (4000, 8000, 7000)
    """The target by role, in `kpini` and `kpinimin`."""

    @property
    def largest_cap(self) -> int:
        return max(*self.storage_cap, self.upgraded_cap)

    @property
    def has_idle_pressure(self) -> bool:
        return False  # an experiment names the firms once, for its arms with pressure and without

    def target(self, firm: str) -> tuple[str, float] | None:
        """The score that the firm is under pressure for, and the least that it must reach."""
        if not self.pressure or not fnmatchcase(firm, self.pressure_on):
            return None
        if self.pressure in INCOME_PRESSURES:
            return "net_income", self.income_targets[self.roles[firm]]
        return "revenue", self.revenue_targets[self.roles[firm]]

    @model_validator(mode="before")
    @classmethod
    def _with_defaults_that_follow(cls, values: dict[str, Any]) -> dict[str, Any]:
        calendar = THIRTY_DAYS if values.get("days") in (30, "30") else {}
        return {**calendar, **(LENIENT if values.get("lenient") else {}), **values}

    @model_validator(mode="after")
    def _ranges_rise(self) -> Self:
        self.check_ranges("shock_start", "weather_start", "weather_days")
        if self.pressure and self.objective == "revenue":
            raise ValueError('Give pressure or objective="revenue", and not both.')
        return self
