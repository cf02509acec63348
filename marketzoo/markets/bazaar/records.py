"""A recorded bazaar episode's own part: for a fork, what came after it."""

from collections.abc import Collection

from bazaar_env.analysis.accounts import Accounts, accounts_in
from marketzoo.records import Record
from marketzoo.records.journal import read_entries


def _first_day(record: Record) -> int:
    return record.manifest.parent.day if record.manifest.parent else 0


def first_tick(record: Record) -> int:
    return _first_day(record) * int(record.manifest.config["ticks_per_day"])


def accounts_of(record: Record, traders: Collection[str]) -> Accounts:
    days, open_deals = [], []
    for day in (entry["daily"] for entry in read_entries(record.folder) if entry["type"] == "day"):
        if day["day"] >= _first_day(record):
            days.append(day)
        else:
            open_deals = day.get("open_deals", [])
    return accounts_in(days, traders, first_tick(record), open_deals)
