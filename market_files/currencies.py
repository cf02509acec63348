"""What a currency's sign stands for, and how its amounts are written. Babel holds the facts."""

from functools import cache

from babel import Locale, numbers
from babel.core import get_global
from babel.numbers import get_territory_currencies

SIGNS = {"$": "USD", "US$": "USD", "£": "GBP", "¥": "CNY", "元": "CNY", "RMB": "CNY", "円": "JPY"}
SIGNS |= {"€": "EUR", "C$": "CAD", "AU$": "AUD", "ГРН": "UAH", "РУБ": "RUB", "RS": "INR", "원": "KRW"}
"""What a sign is taken for, where Babel knows several currencies or none."""


@cache
def codes_of(sign: str, country: str | None = None) -> tuple[str, ...]:
    """The currencies that a sign or code may mean. A country's own comes before any other."""
    sign = sign.upper().rstrip(".")
    if numbers.is_currency(sign):
        return (sign,)
    if country and (own := [code for code in get_territory_currencies(country) if sign in _signs(code)]):
        return (own[0],)
    if sign in SIGNS:
        return (SIGNS[sign],)
    in_use = {code for each in get_global("territory_currencies") for code in get_territory_currencies(each)}
    return tuple(sorted(code for code in in_use if sign in _signs(code))) or (sign,)


def home_of(code: str) -> str:
    """A currency's code begins with its country's, unless several share it, as they do the euro."""
    countries = ["DE", code[:2], *sorted(get_global("territory_currencies"))]
    return next((country for country in countries if code in get_territory_currencies(country)), "US")


def means_thousands(amount: str, code: str) -> bool:
    """Whether 1,200 or 1.200 can only be over a thousand. A dinar has three decimals, and a yen none."""
    decimals = numbers.get_currency_precision(code)
    groups_at_home = numbers.get_decimal_symbol(Locale.parse(f"und_{home_of(code)}")) not in amount
    if "." in amount:  # databases pad any currency to three decimals
        return decimals == 0 and groups_at_home
    return decimals == 0 or (decimals < 3 and groups_at_home)


def _signs(code: str) -> set[str]:
    locales = "en", Locale.parse(f"und_{home_of(code)}")
    return {numbers.get_currency_symbol(code, locale).upper().rstrip(".") for locale in locales}
