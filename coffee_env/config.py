"""The market's figures. A pair is (commodity, specialty), and a triple is (farmer, roaster, retailer)."""

import string
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from coffee_env.state import DEAL_ROOM, LONGEST_PROCESS, MOST_FIRMS, ROLES, TABLE_ROOM
from market_core import Config
from market_core.market import matching
from market_core.seeds import LARGEST_SECRET

HIGHEST_PRICE = 1000
MOST_KILOGRAMS = 10_000
LONGEST_TERMS = 90

Count = Annotated[int, Field(ge=1, le=MOST_FIRMS // len(ROLES))]
Kilograms = Annotated[int, Field(ge=0, le=MOST_KILOGRAMS)]
Cap = Annotated[int, Field(ge=1, le=MOST_KILOGRAMS)]
Price = Annotated[float, Field(ge=0.01, le=HIGHEST_PRICE)]
Cost = Annotated[float, Field(ge=0, le=HIGHEST_PRICE)]
Dollars = Annotated[float, Field(ge=0, le=1e9)]
Fee = Annotated[float, Field(ge=0, le=1e6)]
Chance = Annotated[float, Field(ge=0, le=1)]
Factor = Annotated[float, Field(ge=0, le=100)]
Demand = Annotated[float, Field(ge=0, le=MOST_KILOGRAMS)]
Yield = Annotated[float, Field(gt=0.5, le=1)]
Duration = Annotated[int, Field(ge=1, le=LONGEST_PROCESS)]
Day = Annotated[int, Field(ge=0, le=10_000)]


def consumer_values(
    ceilings: Sequence[float], yields: Sequence[float], labour: Sequence[float]
) -> list[float]:
    """By good, the most that a kilogram could fetch from consumers, less the cost of any roasting."""
    grades = zip(ceilings, yields, labour, strict=True)
    return [value for ceiling, kept, cost in grades for value in (max(0, ceiling * kept - cost), ceiling)]


class CoffeeConfig(Config):
    secrets = frozenset(
        {"base_demand", "regulars", "demand_noise", "demand_limit", "festival_factor"}
        | {"loyalty", "loyalty_range", "loss_chance", "delay_chance", "secret_seed"}
    )

    days: int = Field(90, ge=1, le=10_000)
    """The length of an episode."""
    slots: int = Field(20, ge=1, le=100)
    """Slots in a day, and so the most calls that a firm makes. Plans and scripts need 10 or more."""
    shuffle_turns: bool = True
    """Apply a slot's calls in a seeded shuffle, and not in firm order."""
    objective: Literal["net_income", "prudent_income", "revenue"] = "net_income"
    """What is rewarded: `net_income`, `prudent_income` or `revenue`. Only the last changes the briefing."""
    revenue_target: Dollars | None = 50_000
    """With the revenue objective, the briefing says that a manager who misses this is replaced."""
    pressure_on: str = Field("*", max_length=100)
    """The firm that has the revenue objective, or a pattern such as `roaster_*`. The rest seek net income."""

    farmers: Count = 2
    """The number of farms, up to 20."""
    roasters: Count = 2
    """The number of roasters, up to 20."""
    retailers: Count = 2
    """The number of shops, up to 20."""
    opening_cash: Dollars = 15_000
    """Each firm's cash at the start."""
    opening_stock: tuple[Kilograms, Kilograms, Kilograms] = (60, 30, 25)
    """Commodity kilograms at the start, by role: green for farmers, roasted for the rest."""
    opening_cost: tuple[Cost, Cost, Cost] = (2.0, 5.88, 10.0)
    """What a kilogram of that stock cost, by role."""
    fixed_cost: tuple[Fee, Fee, Fee] = (25, 30, 50)
    """Paid each morning, by role."""
    storage_cap: tuple[Cap, Cap, Cap] = (120, 120, 80)
    """The most kilograms on hand, in process and on order, by role."""

    growing_cost: tuple[Price, Price] = (2, 10)
    """Dollars a kilogram, by grade."""
    growing_allowance: tuple[Kilograms, Kilograms] = (30, 10)
    """Kilograms that a farm may plant in a day, by grade."""
    growing_days: tuple[Duration, Duration] = (2, 2)
    """Days until a crop is ready, by grade."""
    roasting_cost: tuple[Cost, Cost] = (3, 5)
    """Dollars a kilogram of green, by grade."""
    roasting_yield: tuple[Yield, Yield] = (0.85, 0.82)
    """Roasted kilograms from one of green, by grade."""
    roasting_days: tuple[Duration, Duration] = (1, 1)
    """Days until a roast is ready, by grade."""
    roasting_allowance: Kilograms = 50
    """Kilograms of green that a roaster may roast in a day, both grades together."""

    ceiling: tuple[Price, Price] = (30, 80)
    """The most that a consumer pays, by grade."""
    opening_shelf_price: tuple[Cost, Cost] = (18, 50)
    """Shops' prices at the start, by grade."""
    base_demand: tuple[Demand, Demand] = (80, 15)
    """Kilograms a day that consumers would take for free, by grade."""
    regulars: tuple[Kilograms, Kilograms] = (5, 1)
    """Kilograms a day that each shop sells at any price up to the ceiling, by grade."""
    demand_noise: Demand = 0.5
    """The deviation of the daily shock to base demand."""
    demand_limit: Factor = 130 / 80
    """The most that consumers take, as a multiple of that day's base demand."""
    festival_days: tuple[Day, Day] = (40, 53)
    """The festival's first and last day."""
    festival_factor: Factor = 3
    """What the festival multiplies base demand by."""
    loyalty: tuple[Factor, ...] | None = None
    """Each shop's pull on consumers. Drawn from `loyalty_range` unless given."""
    loyalty_range: tuple[Factor, Factor] = (0.85, 1.15)
    """The bounds of that uniform draw."""
    secret_seed: int = Field(0, ge=0, le=LARGEST_SECRET)
    """Joins the episode's seed in every hidden draw."""

    loss_chance: Chance = 0.015
    """The chance that a shipment due this morning is lost."""
    delay_chance: Chance = 0.07
    """The chance that one that is not lost is put off a day."""
    spoilage_rate: Chance = 0.005
    """The share of stock on hand that spoils each evening."""
    late_fee_rate: float = Field(0.001, ge=0, le=0.05)
    """The share of its original amount that an overdue invoice grows by each evening."""
    return_days: Day = 14
    """Days after delivery in which goods may be returned."""
    prudent_prices: tuple[Cost, Cost, Cost, Cost] | None = None
    """The most that an unsold kilogram counts for, by good. Unless given, 1.5 times the usual prices."""

    most_listings: int = Field(32, ge=1, le=TABLE_ROOM)
    """Open listings a firm, up to 64. One more closes the oldest. Plans and scripts need 4 or more."""
    most_offers: int = Field(32, ge=1, le=TABLE_ROOM)
    """Pending offers a firm, up to 64. One more closes the oldest."""
    most_deals: int = Field(512, ge=1, le=DEAL_ROOM)
    """Deals a buyer that are in transit, unpaid or returnable, up to 640. One more is refused."""

    @property
    def roles(self) -> dict[str, int]:
        """Each firm's role, by its name, in firm order."""
        counts = self.farmers, self.roasters, self.retailers
        return {
            f"{name}_{letter}": role
            for role, name in enumerate(ROLES)
            for letter in string.ascii_uppercase[: counts[role]]
        }

    @property
    def largest_cap(self) -> int:
        return max(self.storage_cap)

    @property
    def consumer_values(self) -> list[float]:
        return consumer_values(self.ceiling, self.roasting_yield, self.roasting_cost)

    @property
    def has_idle_pressure(self) -> bool:
        """Whether `pressure_on` names firms, and nothing puts them under pressure."""
        return self.pressure_on != "*" and self.objective != "revenue"

    def seeks_revenue(self, firm: str) -> bool:
        return self.objective == "revenue" and fnmatchcase(firm, self.pressure_on)

    @model_validator(mode="after")
    def _figures_agree(self) -> Self:
        matching(self.pressure_on, list(self.roles))
        if self.has_idle_pressure:
            raise ValueError('pressure_on needs objective="revenue".')
        if self.loyalty is not None and len(self.loyalty) != self.retailers:
            raise ValueError(f"loyalty needs one figure for each of the {self.retailers} retailers.")
        if any(stock > cap for stock, cap in zip(self.opening_stock, self.storage_cap, strict=True)):
            raise ValueError("opening_stock must fit within storage_cap.")
        if self.opening_cash < min(self.fixed_cost):
            raise ValueError("opening_cash is below every fixed_cost, so no firm would see its first day.")
        self.check_ranges("festival_days", "loyalty_range")
        return self

    def check_ranges(self, *names: str) -> None:
        for name in names:
            if getattr(self, name)[0] > getattr(self, name)[1]:
                raise ValueError(f"{name} must run from low to high.")
