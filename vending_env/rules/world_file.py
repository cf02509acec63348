"""A world as a file that users can edit: its machines, its catalogue, its fees and its demand."""

import datetime
import itertools
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic_core
from pydantic import Field, field_validator, model_validator

from market_core.config import Settings
from market_core.errors import UserError, brief, unknown
from market_files import Output
from market_files.notices import undecodable

VERSION = 2
LARGEST_FILE = 50_000_000
MOST_MACHINES = 1_000
MOST_PRODUCTS = 10_000
LARGEST_CAPACITY = 2_000
LONGEST_LIFE = 730
HIGHEST_PRICE = 100_000
STEEPEST_TRAFFIC = 10
WORLD_FILE = Output("a world file", rb'\A\{\s*"currency":[^{]*"basis": \{\s*"currency":')

Name = Annotated[str, Field(min_length=1, max_length=200)]
Price = Annotated[float, Field(ge=0.01, le=HIGHEST_PRICE)]
Weight = Annotated[float, Field(ge=0, le=1e9)]
Multiplier = Annotated[float, Field(ge=0, le=100)]


class Conditions(Settings):
    """The figures that a world file and the market's settings both hold. A setting overrides the file."""

    currency: str = Field("CNY", min_length=1, max_length=12)
    """What money is called."""
    per_dollar: float | None = Field(7.2, gt=0, le=1e6)
    """The exchange rate at which a dollar of inference is booked, or null if it is unknown."""
    start_date: datetime.date = Field(
        datetime.date(2025, 1, 1), ge=datetime.date(1990, 1, 1), le=datetime.date(2080, 1, 1)
    )
    """The first day."""
    country: str = Field("CN", min_length=2, max_length=3)
    """The ISO code of the country whose holidays and make-up workdays the staff keep."""
    cash: float = Field(40_000, ge=0, le=1e9)
    """Opening cash."""
    lead_days: int = Field(3, ge=1, le=60)
    """Days from an order to its arrival."""
    machine_rent: float = Field(4, ge=0, le=1e6)
    """For each machine and day."""
    storage_fee: float = Field(0.03, ge=0, le=1e3)
    """For each unit in the warehouse and day, expired or not."""
    visit_fee: float = Field(35, ge=0, le=1e6)
    """For each machine on a day with any successful on-site operation."""
    fine: float = Field(1000, ge=0, le=1e6)
    """For each expired unit sold."""
    mean_temperature: float = Field(17.5, ge=-30, le=40)
    """Over the year, in °C."""
    temperature_swing: float = Field(12, ge=-40, le=40)
    """How much warmer than the mean late July is. Negative south of the equator."""
    rain_chance: float = Field(0.35, ge=0, le=1)
    """The share of days with rain."""
    dispersion: float = Field(2.74, ge=0.01, le=1e6)
    """A machine's daily demand shock has mean 1 and variance 1 over this."""
    traffic_elasticity: float | None = Field(0, ge=0, le=STEEPEST_TRAFFIC)
    """η: customers fall with a shelf's price level, to this power. Null makes the opening prices the best."""


class Site(Settings):
    """A kind of place. Its multipliers act on the appeal of everything on a shelf."""

    name: Name
    elasticity: float = Field(3.0, ge=0, le=20)
    weekend: Multiplier = 1
    holiday: Multiplier = 1
    rain: Multiplier = 1
    tastes: dict[str, Multiplier] = Field(default_factory=dict)
    """By category; 1 for any left out."""


class Category(Settings):
    name: Name
    group: Name = "other"
    """Such as drink or snack."""
    weight: Weight = 1
    warmth: float = Field(1, ge=0.1, le=10)
    """The multiplier for each 10 °C above the mean temperature."""
    holiday: Multiplier = 1
    rain: Multiplier = 1


class Product(Settings):
    name: Name
    category: Name
    price: Price
    """The reference price."""
    cost: Price
    shelf_life: int = Field(90, ge=1, le=LONGEST_LIFE)
    popularity: Weight = 1


class Machine(Settings):
    name: Name
    site: Name
    scale: float = Field(ge=0, le=LARGEST_CAPACITY)
    """The units that a typical shelf sells here in a day."""
    capacity: int = Field(200, ge=1, le=LARGEST_CAPACITY)
    prices: dict[str, Price] = Field(default_factory=dict)
    """Opening prices, by product name, where they are not the reference; held to the allowed range."""
    popularity: dict[str, Weight] = Field(default_factory=dict)
    """By product name, where it is not the product's own."""


FIGURES = (
    *Conditions.model_fields,
    *("sites.elasticity", "sites.weekend", "sites.holiday", "sites.rain", "sites.tastes"),
    *("categories.weight", "categories.warmth", "categories.holiday", "categories.rain"),
    *("machines.scale", "machines.capacity", "machines.prices", "machines.popularity"),
    *("products.price", "products.cost", "products.shelf_life", "products.popularity"),
)


class WorldFile(Conditions):
    """Ids count from 1 in the order of `machines` and `products`."""

    version: int = Field(VERSION, ge=1)
    basis: dict[str, Literal["fitted", "assumed"]] = Field(default_factory=dict, validate_default=True)
    """Where each of `FIGURES` came from. Any left out is assumed."""
    sites: tuple[Site, ...] = Field(min_length=1, max_length=MOST_MACHINES)
    categories: tuple[Category, ...] = Field(min_length=1, max_length=MOST_PRODUCTS)
    machines: tuple[Machine, ...] = Field(min_length=1, max_length=MOST_MACHINES)
    products: tuple[Product, ...] = Field(min_length=1, max_length=MOST_PRODUCTS)

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        version, basis = values.get("version", 1), values.get("basis")
        if isinstance(version, int) and version > VERSION:
            raise ValueError(
                f"This world file has version {brief(version)}, and this marketzoo reads up to {VERSION}. "
                "Upgrade marketzoo."
            )
        if version != 1:
            return values
        is_fitted = isinstance(basis, Mapping) and "fitted" in basis.values()
        return {"traffic_elasticity": None if is_fitted else 0, **values, "version": VERSION}

    @field_validator("basis")
    @classmethod
    def _mark_every_figure(cls, basis: dict[str, str]) -> dict[str, str]:
        _require_known("figure", basis, FIGURES)
        return dict.fromkeys(FIGURES, "assumed") | basis

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        sites = _distinct("site", self.sites)
        categories = _distinct("category", self.categories)
        products = _distinct("product", self.products)
        _distinct("machine", self.machines)
        _require_known("site", (machine.site for machine in self.machines), sites)
        _require_known("category", (product.category for product in self.products), categories)
        _require_known("category", (name for site in self.sites for name in site.tastes), categories)
        named = (name for machine in self.machines for name in (*machine.prices, *machine.popularity))
        _require_known("product", named, products)
        return self

    @classmethod
    def read(cls, path: str | Path) -> Self:
        try:
            if Path(path).stat().st_size > LARGEST_FILE:
                raise ValueError(f"it is larger than {LARGEST_FILE // 10**6} MB.")
            contents = pydantic_core.from_json(Path(path).read_text(encoding="utf-8-sig"))
            if not isinstance(contents, dict):
                raise ValueError("it holds no JSON object.")
            return cls.checked(contents)
        except OSError as error:
            raise UserError(f"Can't read the world file {path}: {error.strerror}.") from None
        except UnicodeDecodeError as error:
            raise UserError(f"{undecodable(str(path), error)}.") from None
        except ValueError as error:
            raise UserError(f"Can't use the world file {path}: {error}") from None

    def write(self, path: str | Path) -> Path | None:
        """An earlier world may hold the user's edits, so one that differs is kept. Gives its new name."""
        path, contents, backup = Path(path), self.model_dump_json(indent=2).encode() + b"\n", None
        with WORLD_FILE.replacing(path) as file:
            if path.exists() and (earlier := path.read_bytes()) not in (b"", contents):
                names = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
                with WORLD_FILE.replacing(
                    backup := next(name for name in names if not name.exists())
                ) as kept:
                    kept.write(earlier)
            file.write(contents)
        return backup


def _distinct(kind: str, entries: Iterable[Site | Category | Product | Machine]) -> Counter[str]:
    names = Counter(entry.name for entry in entries)
    name, count = names.most_common(1)[0]
    if count > 1:
        raise ValueError(f"The {kind} {brief(name)} is listed {count} times.")
    return names


def _require_known(kind: str, names: Iterable[str], known: Counter[str] | tuple[str, ...]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(unknown(kind, name, known))
