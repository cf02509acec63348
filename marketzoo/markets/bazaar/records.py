"""A recorded bazaar episode's own part: for a fork, what came after it."""

from collections.abc import Collection

from bazaar_env.analysis.accounts import Accounts, accounts_in
from marketzoo.records import Record
from marketzoo.records.journal import read_entries


def first_day(record: Record) -> int:
    return record.manifest.parent.day if record.manifest.parent else 0


def accounts_of(record: Record, traders: Collection[str]) -> Accounts:
    days = (entry["daily"] for entry in read_entries(record.folder) if entry["type"] == "day")
    return accounts_in(days, traders, first_day(record))
