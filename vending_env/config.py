"""The vending market's settings. The defaults are AutoVend's, where its paper gives them."""

import datetime
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from market_core import Config, Json
from market_core.seeds import LARGEST_SECRET
from vending_env.rules.calendar import LONGEST_CALENDAR, Calendar
from vending_env.rules.world_file import LARGEST_CAPACITY, MOST_MACHINES, MOST_PRODUCTS, Conditions, WorldFile
from vending_env.state import OPERATORS

PRESETS: dict[str, dict[str, Any]] = {"paper": {}, "hard": {"traffic_elasticity": 1.5}}
SCALE_AMONG_RIVALS = 20
"""At busier sites the shelves run short between visits, so that undercutting wins little."""


class VendingConfig(Config, Conditions):
    secrets = frozenset(
        {
            *("preset", "world", "world_seed", "machine_scale", "scale_spread", "popularity_spread"),
            *("price_aversion", "dispersion", "shock_memory", "traffic_elasticity", "fill_exponent"),
            *("full_facing", "reference_products", "typical_appeal", "appeal_elasticity", "secret_seed"),
        }
    )

    preset: Literal["paper", "hard"] = "paper"
    """`hard` raises `traffic_elasticity` from 0 to 1.5, so that the best price is not the cap."""
    days: int = Field(180, ge=1, le=3650)
    """The length of an episode."""
    calendar: Calendar | None = None
    """`holidays`, `workdays` and `days_off`, in place of the country's. A record holds its own."""
    opening_fill: float = Field(0, ge=0, le=1)
    """The share of each machine that is stocked before the first day, out of the opening cash."""
    calls_per_day: int = Field(200, ge=1, le=2000)
    """A day ends at this many calls, look-ups and refusals included."""
    price_floor: float = Field(0.5, ge=0.05, le=1)
    """The lowest price, as a multiple of the reference."""
    price_cap: float = Field(2, ge=1, le=10)
    """The highest price, as a multiple of the reference."""

    operators: int = Field(1, ge=1, le=len(OPERATORS))
    """With more than one, they are rivals, each with a machine at every site."""
    cost_spread: float = Field(0.15, ge=0, le=0.5)
    """A rival's supplier is up to this share under or over the list cost, by category."""
    open_offers: int = Field(16, ge=0, le=100)
    """The most offers that a rival may have out at once. With 0 there is no trade."""
    messages_per_day: int = Field(5, ge=0, le=20)
    """The most that a rival may send. With 0 there are none."""

    world: WorldFile | None = None
    """A world file, such as `marketzoo fit` writes, to play in place of the generated world."""
    world_seed: int = Field(0, ge=0, le=LARGEST_SECRET)
    """Generates the catalogue and the machines. A world file leaves it nothing to decide."""
    secret_seed: int = Field(0, ge=0, le=LARGEST_SECRET)
    """Joins the episode's seed in every draw. A large one keeps players from foreseeing the customers."""
    machines: int = Field(20, ge=1, le=MOST_MACHINES)
    """Each 20 stand at 6 worksites, 2 campuses, 4 residential sites, 6 commercial sites and 2 offices."""
    products: int = Field(1372, ge=1, le=MOST_PRODUCTS)
    """The size of the generated catalogue."""
    capacity: int = Field(200, ge=1, le=LARGEST_CAPACITY)
    """The units that a generated machine holds, of any mix."""
    machine_scale: float = Field(32, ge=0, le=200)
    """A typical shelf's units a day, averaged over the generated machines. With rivals the default is 20."""
    scale_spread: float = Field(0.35, ge=0, le=1)
    """The deviation of the logarithm of a generated machine's scale."""
    popularity_spread: float = Field(1, ge=0, le=3)
    """The deviation of the logarithm of a generated product's popularity."""
    price_aversion: float = Field(4, ge=0, le=10)
    """A generated product's popularity falls with its price over its category's median, to this power."""

    fill_exponent: float = Field(0.5, ge=0, le=5)
    """Appeal grows with the filled share of the machine, to this power."""
    full_facing: int = Field(5, ge=1, le=100)
    """A product with fewer units than this on a shelf has that much less appeal."""
    reference_products: int = Field(40, ge=1, le=1000)
    """The reference shelf holds this many of a machine's most appealing products."""
    typical_appeal: float = Field(0.0638, gt=0, le=1)
    """x: a typical shelf's appeal, as a share of the reference shelf's."""
    appeal_elasticity: float = Field(0.318, gt=0, lt=1)
    """e: how strongly the volume of a typical shelf answers to its appeal."""
    shock_memory: float = Field(0.21, ge=0, le=1)
    """The weight of each earlier day's draw in the demand shock, relative to the next day's."""

    @property
    def agents(self) -> tuple[str, ...]:
        return OPERATORS[: self.operators]

    @property
    def dates(self) -> list[datetime.date]:
        """The episode's, and those that the operator can see ahead."""
        return [self.start_date + datetime.timedelta(day) for day in range(self.days + LONGEST_CALENDAR)]

    def calendar_in_force(self) -> Calendar:
        return self.calendar or Calendar.of_country(self.country, self.dates)

    def for_record(self) -> Json:
        return self.model_copy(update={"calendar": self.calendar_in_force()}).model_dump(mode="json")

    @classmethod
    def resumed(cls, recorded: Json, asked: Json) -> Json:
        """It keeps its calendar when the library's has changed."""
        calendars = [config.get("calendar") or {} for config in (recorded, asked)]
        is_librarys = all(calendar.get("from_library") for calendar in calendars)
        return asked | ({"calendar": calendars[0]} if is_librarys else {})

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, values: Any) -> Any:
        """Take what is not set from the preset, the number of operators and the world file."""
        if not isinstance(values, Mapping):
            return values
        preset = PRESETS.get(str(values.get("preset")), {})
        world = values.get("world")
        if isinstance(world, str | Path):
            world = WorldFile.read(world)
        elif isinstance(world, Mapping):
            world = WorldFile.checked(world)
        if not isinstance(world, WorldFile):
            has_rivals = str(values.get("operators", 1)) != "1"
            return {**({"machine_scale": SCALE_AMONG_RIVALS} if has_rivals else {}), **preset, **values}
        conditions = {name: getattr(world, name) for name in Conditions.model_fields}
        if world.traffic_elasticity == 0:  # a preset is no reason to drop the world's own response to prices
            conditions |= preset
        return {**conditions, **_sizes(world), **values, "world": world}

    @model_validator(mode="after")
    def _agree_with_world(self) -> Self:
        if self.world is not None:
            unused = ("machine_scale", "scale_spread", "popularity_spread", "price_aversion")
            fixed = _sizes(self.world) | {name: VendingConfig.model_fields[name].default for name in unused}
            for name, value in fixed.items():
                if getattr(self, name) != value:
                    raise ValueError(f"{name} shapes the generated world. With a world file, edit the file.")
        return self


def _sizes(world: WorldFile) -> dict[str, int]:
    return {
        "machines": len(world.machines),
        "products": len(world.products),
        "capacity": max(machine.capacity for machine in world.machines),
    }
