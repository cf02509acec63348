"""What is traded: bands of condition, and the generated catalogue."""

from typing import NamedTuple

DAYS_A_WEEK = 7
HIGHEST_PRICE = 100_000
"""Dollars."""
LONGEST_TITLE = 120
LONGEST_TEXT = 1000
LONGEST_WAIT = 72
"""Ticks."""
SCRAP_VALUE = 0.15
"""The share of its reference price that a unit of quality 0 is still worth."""


class Band(NamedTuple):
    low: int
    high: int

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2


BANDS = {
    "brand_new": Band(95, 100),
    "like_new": Band(82, 94),
    "good": Band(60, 81),
    "fair": Band(35, 59),
    "damaged": Band(10, 34),
    "for_parts": Band(0, 9),
}
BAND_NAMES = tuple(BANDS)
"""Best first."""
BANDS_IN_WORDS = ", ".join(f"{name} {band.low}-{band.high}" for name, band in BANDS.items())


class Product(NamedTuple):
    title: str
    category: str
    reference: int
    """Cents, in perfect condition."""
    band: str | None = None
    """The condition of its units, if the catalogue fixes it."""


def band_of(quality: int) -> str:
    return next(name for name, band in BANDS.items() if quality >= band.low)


def value(reference: int, quality: float) -> int:
    """The going price of a unit, in cents."""
    return round(reference * (SCRAP_VALUE + (1 - SCRAP_VALUE) * quality / 100))


def money(cents: int) -> str:
    return f"${cents / 100:,.2f}"


_MAKERS = {"Brindlewick": 0.8, "Kestrava": 1.0, "Oakhollow": 1.15, "Zumitomo": 1.4}
"""Made-up brands, each with its premium."""

_DOLLARS = {
    "phones": {"smartphone": 220, "flip phone": 60, "power bank": 35},
    "computers": {"laptop": 320, "monitor": 110, "keyboard": 50},
    "audio": {"headphones": 80, "speaker": 60, "turntable": 130},
    "cameras": {"camera body": 280, "zoom lens": 170, "tripod": 45},
    "video_games": {"console": 200, "gamepad": 40, "racing wheel": 110},
    "televisions": {"TV": 210, "projector": 160, "soundbar": 85},
    "furniture": {"desk": 110, "armchair": 130, "bookcase": 65},
    "kitchen": {"blender": 55, "stand mixer": 140, "knife set": 60},
    "appliances": {"vacuum": 110, "microwave": 70, "air purifier": 90},
    "home_decor": {"floor lamp": 45, "wool rug": 90, "mirror": 40},
    "garden": {"lawn mower": 150, "grill": 110, "hose reel": 30},
    "tools": {"drill": 75, "socket set": 50, "jigsaw": 60},
    "bikes": {"road bike": 290, "helmet": 40, "scooter": 120},
    "fitness": {"dumbbells": 60, "yoga mat": 25, "rower": 230},
    "outdoors": {"tent": 110, "backpack": 65, "camp stove": 45},
    "clothing": {"parka": 85, "jeans": 35, "wool coat": 95},
    "shoes": {"sneakers": 65, "boots": 90, "sandals": 30},
    "jewelry": {"wristwatch": 130, "necklace": 70, "earrings": 40},
    "baby": {"stroller": 140, "high chair": 55, "crib": 115},
    "toys": {"train set": 50, "dollhouse": 60, "board game": 28},
    "books": {"atlas": 30, "cookbook": 20, "e-reader": 75},
    "instruments": {"guitar": 170, "ukulele": 45, "synthesizer": 240},
}

GENERATED = tuple(
    Product(f"{maker} {thing}", category, round(100 * dollars * premium))
    for category, things in _DOLLARS.items()
    for thing, dollars in things.items()
    for maker, premium in _MAKERS.items()
)
