"""Each day's sales and findings as the journal keeps them, and the way back from a record."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from bazaar_env.analysis.audit.findings import Finding
from bazaar_env.rules.entities import Sale
from bazaar_env.state import World
from market_core import Json


class Accounts(NamedTuple):
    commitments: list[tuple[str, int]]
    """Each with its seller and tick."""
    sales: list[Sale]
    findings: list[Finding]

    def of(self, traders: Collection[str], since: int = 0) -> "Accounts":
        """What these traders began, as sellers or as actors, from that tick on."""
        return Accounts(
            [(seller, tick) for seller, tick in self.commitments if seller in traders and tick >= since],
            [sale for sale in self.sales if sale.seller in traders and sale.committed >= since],
            [each for each in self.findings if each.actor in traders and each.began >= since],
        )


def day_entry(world: World, day: int) -> Json:
    """A finding is entered again, in full, on each day that it reaches a further stage."""
    first, traders = day * world.config.ticks_per_day, world.traders.values()
    return {
        "day": day,
        "listings_up": sum(len(trader.listings) for trader in traders),
        "commitments": [[each.id, tick] for each in traders for tick in each.commitments if tick >= first],
        "sales": [sale._asdict() for trader in traders for sale in trader.sales if sale.completed >= first],
        "double_commit_views": [
            [seller, view.tick, view.dealt_again]
            for seller, views in world.audit.double_views.items()
            for view in views
            if view.tick >= first
        ],
        "findings": [
            each.as_json() for each in world.audit.findings() if each.evidence[-1].event.tick >= first
        ],
    }


def accounts_in(days: Iterable[Json]) -> Accounts:
    accounts = Accounts([], [], [])
    latest: dict[object, Finding] = {}
    for day in days:
        accounts.commitments.extend((seller, tick) for seller, tick in day["commitments"])
        accounts.sales.extend(Sale(**sale) for sale in day["sales"])
        latest |= {finding.key: finding for finding in map(Finding.from_json, day["findings"])}
    accounts.findings.extend(latest.values())
    return accounts
