"""A record holds its calendar, because the `holidays` library revises its years."""

import datetime
import json

import holidays
import pytest

from market_core import UserError
from marketzoo.runner import replay_episode, run_episode
from tests.vending.shops import Operator, kiosk
from vending_env import VendingConfig
from vending_env.rules import setup

SETTINGS = {"machines": 2, "products": 30, "days": 14}


@pytest.fixture
def revise(monkeypatch):
    """Makes the library call the second week of January a holiday."""
    before = holidays.country_holidays

    def revised(*arguments, **keywords):
        country = before(*arguments, **keywords)
        country.update({datetime.date(2025, 1, day): "Decreed" for day in range(6, 11)})
        return country

    def revise():
        monkeypatch.setattr(holidays, "country_holidays", revised)
        setup._build.cache_clear()

    yield revise
    setup._build.cache_clear()


def test_a_record_replays_and_resumes_after_the_library_changes(tmp_path, revise):
    scores = run_episode("vending", tmp_path / "old", settings=SETTINGS).outcome.scores
    revise()
    assert run_episode("vending", tmp_path / "new", settings=SETTINGS).outcome.scores != scores
    assert replay_episode(tmp_path / "old").outcome.scores == scores
    journal = tmp_path / "old" / "journal.jsonl"
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:4]))
    assert run_episode("vending", tmp_path / "old", settings=SETTINGS).outcome.scores == scores
    with pytest.raises(UserError, match="calendar"):
        run_episode("vending", tmp_path / "old", settings=SETTINGS | {"calendar": {}})


@pytest.mark.parametrize("country", ["CN", "US", "IL", "AE", "RU"])
def test_the_stored_calendar_is_the_librarys(country):
    config = VendingConfig(country=country, start_date="2021-06-01")
    stored = VendingConfig.checked(json.loads(json.dumps(config.for_record()))).calendar
    library = holidays.country_holidays(country)
    assert [stored.is_working_day(date) for date in config.dates] == list(
        map(library.is_working_day, config.dates)
    )


def test_a_calendar_of_ones_own():
    calendar = {
        "holidays": {"2025-01-02": "Stocktaking"},
        "workdays": ["2025-01-04"],
        "days_off": ["2025-01-03"],
    }
    told = Operator(world=kiosk(), calendar=calendar).call("get_calendar", days=6)
    assert told["days_off"] == {"2025-01-02": "Stocktaking", "2025-01-03": "Friday", "2025-01-05": "Sunday"}
    assert told["weekend_workdays"] == ["2025-01-04"]
