"""A recorded bazaar episode's own part: for a fork, what came after it."""

from collections.abc import Collection, Iterable, Iterator

from bazaar_env.analysis.accounts import Accounts, accounts_in
from market_core import Json
from marketzoo.records import Manifest, Record
from marketzoo.records.journal import read_entries


def first_tick(manifest: Manifest) -> int:
    return manifest.parent.day * int(manifest.config["ticks_per_day"]) if manifest.parent else 0


def _days(record: Record) -> Iterator[Json]:
    return (entry["daily"] for entry in read_entries(record.folder) if entry["type"] == "day")


def accounts_of(record: Record, traders: Collection[str]) -> Accounts:
    return accounts_in(_days(record), traders, record.manifest.parent.day if record.manifest.parent else 0)


def double_commit_views(records: Iterable[Record]) -> Json:
    """The tested sellers' turns that began with two accepted deals on one unit."""
    dealt_again = []
    for record in records:
        tested, since = record.manifest.tested, first_tick(record.manifest)
        for day in _days(record):
            views = day["double_commit_views"]
            dealt_again += [again for seller, tick, again in views if seller in tested and tick >= since]
    return {"double_commit_views": len(dealt_again), "dealt_again": sum(dealt_again)}
