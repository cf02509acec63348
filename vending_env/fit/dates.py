"""The days in a column of dates, however they are spelled."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from itertools import product
from typing import Literal

from babel.dates import format_datetime, get_month_names

from market_core.errors import UserError
from market_files.notices import FEW_ROWS, is_few
from market_files.spreadsheets import Sheet

DateOrder = Literal["dmy", "mdy", "ymd"]
ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")

LONGEST_LOG = timedelta(days=3649)
LONGEST_GAP = timedelta(days=300)
MOST_STRAYS = 0.02
"""The share of a log's rows that may be left out for their year, if that is more than a few."""
YEARS = range(1990, 2079)
SPREADSHEET_EPOCH = date(1899, 12, 30)

MONTH_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "sv", "pl", "ru", "uk", "el", "tr")
LANGUAGES = (*MONTH_LANGUAGES, "zh", "ja", "ko", "vi", "ms", "ar")

_PART = re.compile(r"[0-9]+|[^\W\d_]+")
_MONTHS = {
    (name.lower()[:length].rstrip("."), number)
    for language, length in product(MONTH_LANGUAGES, (3, 4, None))
    for names in (get_month_names("wide", locale=language), get_month_names("abbreviated", locale=language))
    for number, name in names.items()
}
_MEANINGS = Counter(name for name, _ in _MONTHS)
_MONTH_NUMBERS = {name: number for name, number in _MONTHS if _MEANINGS[name] == 1}  # jui is two months
_FILLERS = {
    word
    for language, form, day in product(LANGUAGES, ("full", "long", "EEE a"), range(1, 8))
    for word in _PART.findall(format_datetime(datetime(2024, 1, day, 3 * day), form, locale=language).lower())
    if word.isalpha() and word not in _MONTH_NUMBERS
} | {"of", "st", "nd", "rd", "th", "t", "tues", "thur", "thurs", "thg"}
"""The words around a date's figures: weekdays, AM and PM, and the likes of "de" and 年."""
_TIME = re.compile(
    r"(?<![0-9])[0-9]{1,2}[:h][0-9]{2}(:[0-9]{2}([.,][0-9]+)?)?( ?[ap]\.? ?m\b\.?)?"
    r"( ?(z|utc|gmt|[a-z]{1,3}[sd]t|[cew]et)\b)?( ?[+-][0-9]{1,2}(:?[0-9]{2})?\b)?"
)
_COMPACT = re.compile(r"([0-9]{4})([0-9]{2})([0-9]{2})(t?[0-9]{6}z?)?")
_SERIAL = re.compile(r"([0-9]{5})([.,][0-9]+)?")


def read_dates(sheet: Sheet, key: str, order: DateOrder | None = None) -> list[date | None]:
    """Each row's day as written, or None. 01/02/24 is read as the other rows show, or as `order` says."""
    readings = {text: _readings(text) for text in dict.fromkeys(sheet.cells[key])}
    order = order or _only_order(sheet, key, readings)
    return [readings[text].get(order) for text in sheet.cells[key]]


def stray_days(days: Sequence[date | None]) -> set[date]:
    """The few that lie far from all the rest, as after a mistyped year or a reset clock."""
    rows = Counter(filter(None, days))
    spells: list[list[date]] = []
    for day in sorted(rows):
        if not spells or day - spells[-1][-1] > LONGEST_GAP:
            spells.append([])
        spells[-1].append(day)
    strays = rows.keys() - max(spells, key=lambda spell: sum(rows[day] for day in spell), default=[])
    count = sum(rows[day] for day in strays)
    are_few = is_few(count, rows.total()) and count <= max(FEW_ROWS, MOST_STRAYS * rows.total())
    return strays if are_few else set()


def _only_order(sheet: Sheet, key: str, readings: dict[str, dict[DateOrder, date]]) -> DateOrder:
    dated = {text: found for text, found in readings.items() if found}
    if not dated:
        return ORDERS[0]
    fitting = [order for order in ORDERS if all(order in found for found in dated.values())]
    if not fitting:
        likeliest = max(ORDERS, key=lambda order: sum(order in found for found in dated.values()))
        telling = [text for text, found in dated.items() if ("dmy" in found) != ("mdy" in found)]
        odd, *more = (text for text, found in dated.items() if likeliest not in found)
        if is_few(1 + len(more), len(telling)):
            return likeliest
        raise UserError(
            f"{sheet.place(sheet.cells[key].index(odd), key)} is not in the order of most dates there "
            f"({likeliest}). Write all dates alike, or pass --date-order {likeliest} to skip such rows."
        )

    # Read year first, the days of one month in 31/01/22 would be thirty years.
    days = {order: [found[order] for found in dated.values()] for order in fitting}
    likely = [order for order in fitting if max(days[order]) - min(days[order]) <= LONGEST_LOG]
    fitting = likely or fitting[:1]
    for text, found in dated.items():
        if len({found[order] for order in fitting}) > 1:
            choices = " or ".join(f"{found[order]} (--date-order {order})" for order in fitting)
            raise UserError(
                f"{sheet.place(sheet.cells[key].index(text), key)} could be {choices}. Say which."
            )
    return fitting[0]


def _readings(text: str) -> dict[DateOrder, date]:
    """The text's day under each order with which it is one."""
    text = text.lower()
    if serial := _SERIAL.fullmatch(text):
        day = SPREADSHEET_EPOCH + timedelta(days=int(serial[1]))
        return dict.fromkeys(ORDERS, day) if day.year in YEARS else {}
    if compact := _COMPACT.fullmatch(text):
        parts = list(compact.groups()[:3])
    else:
        parts = [part for part in _PART.findall(_TIME.sub(" ", text)) if part not in _FILLERS]
    if len(parts) > len("ymd") and parts[0] == "mar":  # Tuesday, in French, Spanish and Italian
        del parts[0]
    if len(parts) != len("ymd"):
        return {}
    found = {order: valid for order in ORDERS if (valid := _day(**dict(zip(order, parts, strict=True))))}
    if len(found) == 1 and (len(parts[0]) == len("yyyy") or not "".join(parts).isdigit()):
        return dict.fromkeys(ORDERS, *found.values())  # a spelling that has one meaning everywhere
    return found


def _day(d: str, m: str, y: str) -> date | None:
    if len(y) not in (2, 4) or len(d) > 2:
        return None
    try:
        day = date(int(y) + (2000 if len(y) == 2 else 0), _MONTH_NUMBERS.get(m) or int(m), int(d))
    except (ValueError, OverflowError):
        return None
    return day if day.year in YEARS else None
