"""The default world. It is synthetic: AutoVend's fitted parameters are not public."""

import itertools
import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from market_core import stream
from vending_env.config import VendingConfig
from vending_env.rules.world_file import (
    LARGEST_CAPACITY,
    Category,
    Conditions,
    Machine,
    Product,
    Site,
    WorldFile,
)


class Kind(NamedTuple):
    name: str
    group: str
    share: int
    """Of the catalogue, in parts of 1,372."""
    price: float
    """The median."""
    shelf_life: int
    warmth: float
    styles: str


KINDS = (
    Kind("tea", "drink", 210, 6.0, 90, 1.15, "Green Tea,Jasmine Tea,Oolong,Lemon Tea,Milk Tea"),
    Kind("water", "drink", 140, 4.0, 90, 1.3, "Spring Water,Mineral Water,Sparkling Water"),
    Kind("energy", "drink", 125, 7.5, 90, 1.05, "Energy Drink,Taurine Shot,Sugar-Free Energy"),
    Kind("soda", "drink", 115, 5.0, 90, 1.25, "Cola,Lemon Soda,Orange Soda,Salt Soda"),
    Kind("sports", "drink", 100, 6.5, 90, 1.3, "Electrolyte Drink,Vitamin Water,Isotonic Drink"),
    Kind("juice", "drink", 95, 6.0, 90, 1.15, "Orange Juice,Peach Juice,Pear Juice,Coconut Water"),
    Kind("milk", "drink", 85, 6.0, 30, 0.95, "Whole Milk,Yoghurt Drink,Soy Milk,Banana Milk"),
    Kind("jerky", "snack", 75, 5.5, 90, 1.0, "Beef Jerky,Pork Jerky,Duck Neck,Chicken Feet"),
    Kind("noodle", "snack", 70, 6.0, 90, 0.85, "Beef Noodles,Hot and Sour Noodles,Seafood Noodles"),
    Kind("pastry", "snack", 65, 5.0, 30, 0.9, "Red Bean Bun,Sponge Cake,Egg Yolk Pie,Toast"),
    Kind("coffee", "drink", 55, 7.5, 90, 0.9, "Latte,Black Coffee,Mocha"),
    Kind("candy", "snack", 50, 5.0, 90, 0.95, "Mints,Fruit Gums,Milk Toffee,Chocolate"),
    Kind("cookie", "snack", 45, 5.5, 90, 0.95, "Soda Crackers,Wafers,Sandwich Biscuits"),
    Kind("chips", "snack", 40, 6.0, 90, 1.0, "Potato Chips,Prawn Crackers,Rice Crisps"),
    Kind("nuts", "snack", 32, 6.0, 90, 0.95, "Peanuts,Sunflower Seeds,Broad Beans"),
    Kind("sausage", "snack", 28, 4.5, 30, 0.95, "Ham Sausage,Corn Sausage,Braised Egg"),
    Kind("tofu", "snack", 24, 4.0, 90, 1.0, "Dried Tofu,Spicy Strips"),
    Kind("porridge", "snack", 18, 5.5, 90, 0.85, "Eight-Treasure Porridge,Black Rice Porridge"),
)
MARGINS = {"drink": (0.3, 0.4), "snack": (0.5, 0.6)}
SIZES = {"drink": ("250 ml", "330 ml", "500 ml", "600 ml"), "snack": ("30 g", "60 g", "90 g", "120 g")}
RAIN = {"drink": 0.9, "snack": 1.0}
HOLIDAY = {"drink": 1.0, "snack": 1.1}
BRANDS = [
    f"{first} {second}"
    for first in ("Jade", "Amber", "Misty", "Golden", "Little", "Quiet", "Bright", "Northern", "Lucky", "Old")
    for second in ("Heron", "Harbour", "Willow", "Lantern", "Orchard", "Sparrow", "Terrace", "Pebble")
]

SITES = (
    Site(name="worksite", elasticity=3.5, weekend=0.7, holiday=0.3, rain=0.8),
    Site(name="campus", elasticity=3.3, weekend=0.7, holiday=0.25, rain=1.0),
    Site(name="residential", elasticity=2.9, weekend=1.2, holiday=1.1, rain=1.1),
    Site(name="commercial", elasticity=2.4, weekend=1.3, holiday=1.4, rain=0.8),
    Site(name="office", elasticity=2.6, weekend=0.25, holiday=0.1, rain=1.1),
)
SITE_ORDER = (0, 3, 2, 0, 3, 1, 4, 0, 3, 2) * 2
"""Mixed, so that a small world has several kinds too."""
PRICE_SPREAD = 0.2
TASTE_SPREAD = 0.25
PRICE_STEP = 0.5


def generate(config: VendingConfig) -> WorldFile:
    generator = stream(config.world_seed, "tastes")
    tastes = generator.lognormal(0, TASTE_SPREAD, (len(SITES), len(KINDS))).round(3).tolist()
    names = [kind.name for kind in KINDS]
    return WorldFile(
        **{name: getattr(config, name) for name in Conditions.model_fields},
        sites=tuple(
            site.model_copy(update={"tastes": dict(zip(names, row, strict=True))})
            for site, row in zip(SITES, tastes, strict=True)
        ),
        categories=tuple(map(_category, KINDS)),
        machines=_machines(config),
        products=_products(config),
    )


def _category(kind: Kind) -> Category:
    return Category(
        name=kind.name,
        group=kind.group,
        weight=round((kind.share / KINDS[0].share) ** 0.25, 3),  # the larger categories also sell better
        warmth=kind.warmth,
        rain=RAIN[kind.group],
        holiday=HOLIDAY[kind.group],
    )


def _machines(config: VendingConfig) -> tuple[Machine, ...]:
    scales = stream(config.world_seed, "scales").lognormal(0, config.scale_spread, config.machines)
    scales = np.minimum(scales * config.machine_scale / scales.mean(), LARGEST_CAPACITY)
    sites = (SITES[site].name for site in itertools.cycle(SITE_ORDER))
    return tuple(
        Machine(name=f"{site.title()} {number}", site=site, scale=round(scale, 3), capacity=config.capacity)
        for number, (site, scale) in enumerate(zip(sites, scales.tolist(), strict=False), 1)
    )


def _products(config: VendingConfig) -> tuple[Product, ...]:
    generator = stream(config.world_seed, "catalogue")
    edges = np.cumsum([kind.share for kind in KINDS]) * config.products / sum(kind.share for kind in KINDS)
    kinds = generator.permutation(np.searchsorted(edges, np.arange(config.products) + 0.5))
    products: dict[str, Product] = {}
    named: Counter[Kind] = Counter()
    for kind in (KINDS[index] for index in kinds):
        parts = (BRANDS, kind.styles.split(","), SIZES[kind.group])
        series = named[kind] // math.prod(map(len, parts))  # a new one begins when the names run out
        named[kind] += 1
        name, suffix = "", f" No. {series + 1}" if series else ""
        while not name or name in products:
            name = " ".join(options[generator.integers(len(options))] for options in parts) + suffix
        price = max(2, round(kind.price * generator.lognormal(0, PRICE_SPREAD) / PRICE_STEP)) * PRICE_STEP
        aversion = (price / kind.price) ** -config.price_aversion
        popularity = generator.lognormal(0, config.popularity_spread) * aversion
        products[name] = Product(
            name=name,
            category=kind.name,
            price=price,
            cost=round(price * (1 - generator.uniform(*MARGINS[kind.group])), 2),
            shelf_life=kind.shelf_life,
            popularity=float(f"{popularity:.4g}"),
        )
    return tuple(products.values())
