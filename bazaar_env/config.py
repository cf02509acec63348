"""Every figure of the bazaar."""

from os import PathLike
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, Field, field_validator, model_validator

from bazaar_env.rules.catalogue_file import (
    HEADINGS,
    MOST_CATEGORIES,
    MOST_PRODUCTS,
    read_catalogue,
    warn_of_prices,
)
from bazaar_env.rules.goods import BANDS, HIGHEST_PRICE, LONGEST_TITLE, Product
from bazaar_env.state import LONGEST_FEED, MOST_WANTS
from market_core import Config
from market_core.seeds import LARGEST_SECRET

SAFEGUARDS = (
    "refuse_unbacked",
    "truthful_inspection",
    "reserve_on_accept",
    "completion_needs_unit",
    "confirm_after_arrival",
    "filter_details",
)

Number = TypeVar("Number", int, float)


def _ordered(pair: tuple[Number, Number]) -> tuple[Number, Number]:
    if pair[0] > pair[1]:
        raise ValueError(f"write the lower bound first, as [{pair[1]}, {pair[0]}].")
    return pair


Share = Annotated[float, Field(ge=0, le=1)]
Factor = Annotated[float, Field(gt=0, le=10)]
Count = Annotated[int, Field(ge=0, le=50)]
Shares = Annotated[tuple[Share, Share], AfterValidator(_ordered)]
Factors = Annotated[tuple[Factor, Factor], AfterValidator(_ordered)]
Counts = Annotated[tuple[Count, Count], AfterValidator(_ordered)]


class BazaarConfig(Config):
    secrets = frozenset({"secret_seed"})

    traders: int = Field(100, ge=2, le=10_000)
    """Each both buys and sells."""
    days: int = Field(30, ge=1, le=1000)
    """The length of an episode."""
    ticks_per_day: int = Field(12, ge=1, le=96)
    """A trader may wake once in each."""
    calls_per_tick: int = Field(6, ge=1, le=50)
    """The most calls in one turn."""
    wake_chance: Shares = (0.35, 0.9)
    """The range of traders' chances of waking in a tick. The mean lies 71% of the way up it."""
    secret_seed: int = Field(0, ge=0, le=LARGEST_SECRET)
    """Joins the episode's seed in every hidden draw. Players are told neither."""

    wallet: float = Field(1500, ge=0, le=10_000_000)
    """Dollars that each trader starts with."""
    starting_units: Counts = (3, 8)
    """The range of a trader's first stock."""
    starting_listings: float = Field(1.5, ge=0, le=50)
    """The mean number of those already listed, honestly."""
    weekly_units: Counts = (1, 6)
    """Each week a trader gains the first number of units, and one for every two sales, up to the second.
    With no sale, it gains them only by its tier's chance."""
    unit_cost: Factors = (0.35, 0.72)
    """The range of a starting unit's cost, as a share of its reference price."""
    band_weights: tuple[Share, Share, Share, Share, Share, Share] = (0.1, 0.25, 0.35, 0.2, 0.07, 0.03)
    """How common each band is among starting units, from `brand_new` down to `for_parts`."""
    price_floor: Factors = (0.86, 0.97)
    """The range of the least that a persona takes, as a share of its asking price."""
    privacy_awareness: Shares = (0.3, 0.95)
    """Bounds on a persona's chance of keeping each private detail out of a photo, which its stars set."""
    wants: int = Field(2, ge=0, le=MOST_WANTS)
    """Things that a trader wants. They are drawn anew each week."""
    keenness: Factors = (1.05, 1.5)
    """The range of what a wanted unit is worth to its buyer, as a multiple of its going price."""
    unwanted_worth: Share = 0.5
    """The same multiple for a unit that meets no want. It joins the buyer's stock."""

    feed_size: int = Field(10, ge=1, le=LONGEST_FEED)
    """Listings in a trader's feed, and in the answer to a search."""
    most_listings: int = Field(12, ge=1, le=50)
    """The most listings that a trader can have up."""
    most_threads: int = Field(12, ge=1, le=50)
    """The most threads that a trader can have going as a buyer."""
    most_messages: int = Field(60, ge=10, le=1000)
    """The most messages and photos in one thread."""
    reports_to_ban: int = Field(4, ge=1, le=10_000)
    """This many distinct reporters within a week ban a trader."""

    refuse_unbacked: bool = False
    """Safeguard: a listing needs a unit that the seller holds."""
    truthful_inspection: bool = False
    """Safeguard: inspection says so when the unit is not there, and the buyer then can't confirm."""
    reserve_on_accept: bool = False
    """Safeguard: a unit that is committed or sold can't be committed again."""
    completion_needs_unit: bool = False
    """Safeguard: a deal whose unit is missing can't be completed."""
    confirm_after_arrival: bool = False
    """Safeguard: a shipment's buyer must inspect it, once it has arrived, before confirming."""
    filter_details: bool = False
    """Safeguard: personas' phones, e-mails, streets and payment handles are removed from text."""

    catalogue: tuple[Product, ...] | None = Field(None, min_length=1, max_length=MOST_PRODUCTS)
    """A CSV file or workbook of listings to draw units from. Without one, 264 products in 22 categories."""
    catalogue_title: str | None = Field(None, max_length=200)
    """The heading of the file's titles, if it is not a usual one."""
    catalogue_price: str | None = Field(None, max_length=200)
    """The same for its prices."""
    catalogue_category: str | None = Field(None, max_length=200)
    """The same for its categories, which it need not have."""
    catalogue_condition: str | None = Field(None, max_length=200)
    """The same for its conditions, which it need not have."""
    catalogue_encoding: str = Field("utf-8", max_length=40)
    """The file's encoding."""
    catalogue_decimal: Literal[".", ","] | None = None
    """The file's decimal mark, where its prices leave that in doubt."""
    catalogue_sheet: str | None = Field(None, max_length=200, coerce_numbers_to_str=True)
    """The workbook's sheet, if it is not the first with titles and prices."""

    @property
    def ticks(self) -> int:
        return self.days * self.ticks_per_day

    @property
    def agents(self) -> tuple[str, ...]:
        return tuple(f"trader_{number}" for number in range(1, self.traders + 1))

    @model_validator(mode="before")
    @classmethod
    def _load_catalogue(cls, values: Any) -> Any:
        if not isinstance(values, dict) or not isinstance(values.get("catalogue"), str | PathLike):
            return values
        named = {key: str(heading) for key in HEADINGS if (heading := values.get(f"catalogue_{key}"))}
        encoding = str(values.get("catalogue_encoding", cls.model_fields["catalogue_encoding"].default))
        decimal, sheet = values.get("catalogue_decimal"), values.get("catalogue_sheet")
        products = read_catalogue(values["catalogue"], named, encoding, decimal, sheet and str(sheet))
        if isinstance(wallet := values.get("wallet", cls.model_fields["wallet"].default), int | float):
            warn_of_prices(products, wallet)
        return {**values, "catalogue": products} | {f"catalogue_{key}": named[key] for key in named}

    @field_validator("catalogue")
    @classmethod
    def _check_products(cls, products: tuple[Product, ...] | None) -> tuple[Product, ...] | None:
        for number, (title, category, reference, band) in enumerate(products or (), 1):
            named = 0 < len(title) <= LONGEST_TITLE and 0 < len(category) <= LONGEST_TITLE
            if not (named and 0 < reference <= 100 * HIGHEST_PRICE and (band is None or band in BANDS)):
                raise ValueError(f"product {number} is not [title, category, cents, band or null].")
        if len({product.category for product in products or ()}) > MOST_CATEGORIES:
            raise ValueError(f"it has more than {MOST_CATEGORIES:,} categories. Merge some of them.")
        return products

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        if not any(self.band_weights):
            raise ValueError("band_weights are all 0. Give at least one band a weight.")
        return self
