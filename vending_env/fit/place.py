"""A log's currency and country, each from the other where only one is known."""

from dataclasses import dataclass

from babel.core import get_global
from babel.numbers import get_territory_currencies

from market_core import UserError
from market_files.currencies import codes_of, home_of
from vending_env.fit.volume import PAPER

RATES = {"USD": 1.0, "CNY": PAPER.per_dollar, "EUR": 0.9, "GBP": 0.8, "JPY": 150.0, "INR": 85.0}
RATES |= {"CAD": 1.4, "AUD": 1.5}
"""Rough units to the dollar. Any other rate is unknown."""


@dataclass(frozen=True)
class Place:
    currency: str
    country: str
    per_dollar: float | None

    @classmethod
    def assumed(cls, currency: str | None = None, country: str | None = None) -> "Place":
        if country := country and country.strip().upper():
            country = get_global("territory_aliases").get(country, [country])[0]
        sign = currency or next(iter(get_territory_currencies(country or "US")), "USD")
        code, *others = codes = codes_of(sign.strip(), country)
        if others:
            raise UserError(f"{sign} could be {' or '.join(codes)}. Say which with --currency.")
        return cls(code, country or home_of(code), RATES.get(code))
