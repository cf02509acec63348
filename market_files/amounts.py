"""Numbers and money, as people and spreadsheets spell them."""

import re
import unicodedata
from decimal import Decimal

from babel.numbers import is_currency

DECIMAL_MARKS = (".", ",")

_CURRENCY = (
    r"(?:[A-Z]{1,3} ?)?[$£¥\u20a0-\u20c0฿֏]|[A-Z]{3}|[元円원]|RM|R"
    r"|(?i:usd|eur|gbp|(?:kr|rs|rp|fr|ft|zł|kč|lei|грн|руб|лв)\.?)"  # noqa: RUF001
)
_AMOUNT = re.compile(
    rf"(?P<lead>[-+(]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>[-(]?) ?"
    r"(?P<digits>[.,]?[0-9][0-9.,' ]{0,30}?)(?P<exponent>[eE][-+]?[0-9]{1,2})?"
    rf"(?:(?<=[0-9])(?P<cents>[p¢])| ?(?P<after>{_CURRENCY})?)(?P<trail>[-)]?)"
    r"(?i: ?\(?(?:o\.?[bn]\.?o|vh?b|firm|neg(?:otiable)?|/? ?(?:each|ea))\.?\)?)?"
)
_NO_CENTS = re.compile(r"(?<=[0-9][.,])[-–—]{1,2}|(?<=[0-9])/-")
"""As in 12,- or 500/-, where the dash is no minus."""
_DIGITS = {
    mark: re.compile(
        rf"([0-9]*|[1-9][0-9]{{0,2}}([{group}' ][0-9]{{2,3}})*[{group}' ][0-9]{{3}})([{mark}][0-9]*)?"
    )
    for mark, group in (".,", ",.")
}


class Number(str):
    """A workbook's numeric cell, whose point is never a thousands separator."""


def readings(text: str, marks: tuple[str, ...]) -> dict[str, Decimal]:
    """The text's value under each decimal mark with which it is well formed."""
    amount = _amount(text)
    if amount is None:
        return {}
    sign = "-" if (amount["lead"] + amount["inner"] + amount["trail"]).strip("+") else ""
    return {
        mark: Decimal(
            sign
            + re.sub(f"[^0-9{mark}]", "", amount["digits"]).replace(mark, ".")
            + (amount["exponent"] or ("e-2" if amount["cents"] else ""))
        )
        for mark in marks
        if _DIGITS[mark].fullmatch(amount["digits"])
    }


def currency_sign(text: str) -> str | None:
    """The sign or code in an amount. Three letters that are no currency, such as OBO, are none."""
    amount = _amount(text)
    sign = ((amount and (amount["before"] or amount["after"])) or "").replace(" ", "")
    if re.fullmatch("[A-Za-z]{3}", sign) and sign.upper() not in ("RMB", "LEI"):
        return sign.upper() if is_currency(sign.upper()) else None
    return sign or None


def _amount(text: str) -> re.Match[str] | None:
    plain = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")
    return _AMOUNT.fullmatch(_NO_CENTS.sub("", plain))
