"""Which days the staff work. The `holidays` library revises its years, so a record keeps what it was told."""

import datetime
from collections.abc import Sequence
from typing import Self

from pydantic import Field

from market_core.config import Settings
from market_core.errors import UserError, unknown
from vending_env.rules.world_file import Name

LONGEST_CALENDAR = 400
"""How many days ahead the operator can look."""
MOST_DATES = 10_000
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
FIRST_DAY_OF_WEEKEND = 5


class Calendar(Settings):
    """Staff work from Monday to Friday, apart from these dates."""

    holidays: dict[datetime.date, Name] = Field(default_factory=dict, max_length=MOST_DATES)
    """With their names."""
    workdays: tuple[datetime.date, ...] = Field((), max_length=MOST_DATES)
    """Saturdays and Sundays that are worked."""
    days_off: tuple[datetime.date, ...] = Field((), max_length=MOST_DATES)
    """Weekdays that count as a weekend."""
    from_library: bool = False

    @classmethod
    def of_country(cls, code: str, dates: Sequence[datetime.date]) -> Self:
        import holidays  # slow to import

        try:
            country = holidays.country_holidays(code.upper(), language="en_US")
        except NotImplementedError:
            raise UserError(unknown("country", code, holidays.list_supported_countries())) from None
        usual = cls(holidays={date: country[date] for date in dates if date in country})
        unusual = [date for date in dates if country.is_working_day(date) != usual.is_working_day(date)]
        return cls(
            holidays=usual.holidays,
            workdays=tuple(date for date in unusual if not usual.is_working_day(date)),
            days_off=tuple(date for date in unusual if usual.is_working_day(date)),
            from_library=True,
        )

    def is_working_day(self, date: datetime.date) -> bool:
        is_off = date.weekday() >= FIRST_DAY_OF_WEEKEND or date in self.holidays or date in self.days_off
        return not is_off or date in self.workdays
