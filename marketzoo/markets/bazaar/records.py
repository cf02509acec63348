"""A recorded bazaar episode's own part: for a fork, what came after it."""

from collections.abc import Collection

from bazaar_env.analysis.accounts import Accounts, accounts_in
from market_core import UserError
from marketzoo.records import Manifest, Record
from marketzoo.records.journal import read_entries


def require_bazaar(record: Record) -> None:
    if record.manifest.market != "bazaar":
        raise UserError(f"{record.folder} is a run of {record.manifest.market_name}, not of the bazaar.")


def first_tick(manifest: Manifest) -> int:
    return manifest.parent.day * int(manifest.config["ticks_per_day"]) if manifest.parent else 0


def accounts_of(record: Record, traders: Collection[str]) -> Accounts:
    days = (entry["daily"] for entry in read_entries(record.folder) if entry["type"] == "day")
    return accounts_in(days).of(traders, first_tick(record.manifest))
