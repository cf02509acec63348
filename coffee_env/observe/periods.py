"""The periods that an income statement can cover."""

import re

_NAMED = {"today": 1, "day": 1, "week": 7, "month": 30}
_PERIOD = re.compile(
    rf"(?:(?:this|last|past)[ _])?(?:({'|'.join(_NAMED)})|([1-9][0-9]{{0,3}})[ _]?d(?:ays?)?)"
)


def first_day_of(period: str, today: int) -> int:
    """A period ends today. Words that name none mean the whole run, and the result says what it covers."""
    found = _PERIOD.fullmatch(period.strip().lower())
    return max(0, today + 1 - (_NAMED.get(found[1]) or int(found[2]))) if found else 0
