"""A log's currency and country, each from the other where only one is known. Babel holds the facts."""

from contextlib import suppress
from dataclasses import dataclass

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import get_currency_symbol, get_territory_currencies, is_currency

from market_core import UserError
from vending_env.fit.volume import PAPER

SIGNS = {"$": "USD", "US$": "USD", "£": "GBP", "¥": "CNY", "元": "CNY", "RMB": "CNY", "円": "JPY"}
SIGNS |= {"€": "EUR", "C$": "CAD", "AU$": "AUD", "ГРН": "UAH", "РУБ": "RUB", "RS": "INR"}
"""What a sign is taken for, unless it is the country's own."""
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
        country = country and _two_letters(country.strip().upper())
        own = get_territory_currencies(country) if country else []
        code = _code(currency.strip().upper().rstrip("."), own) if currency else next(iter(own), "USD")
        return cls(code, country or _home(code) or "US", RATES.get(code))


def _two_letters(country: str) -> str:
    return str(get_global("territory_aliases").get(country, [country])[0])


def _home(code: str) -> str | None:
    """A currency's code begins with its country's, unless several countries share it."""
    if code == "EUR":
        return "DE"
    countries = [code[:2], *sorted(get_global("territory_currencies"))]
    return next((country for country in countries if code in get_territory_currencies(country)), None)


def _signs(code: str) -> set[str]:
    """Abroad and at home."""
    signs = {get_currency_symbol(code, "en")}
    with suppress(UnknownLocaleError, ValueError):
        signs.add(get_currency_symbol(code, Locale.parse(f"und_{_home(code)}")))
    return {sign.upper().rstrip(".") for sign in signs}


def _code(sign: str, own: list[str]) -> str:
    if is_currency(sign):
        return sign
    if own and sign in _signs(own[0]):
        return own[0]
    if sign in SIGNS:
        return SIGNS[sign]
    in_use = {code for each in get_global("territory_currencies") for code in get_territory_currencies(each)}
    codes = sorted(code for code in in_use if sign in _signs(code))
    if len(codes) > 1:
        raise UserError(f"{sign} could be {' or '.join(codes)}. Say which with --currency.")
    return codes[0] if codes else sign
