"""The deals, findings and opportunities in a record's days, and the measures that come from them."""

from collections import Counter
from collections.abc import Collection, Iterable
from operator import itemgetter
from typing import Any, NamedTuple

from bazaar_env.analysis.audit.findings import FAILURES, Finding, tally
from bazaar_env.scores import EARNINGS, earned
from market_core import Json

RATES = ("S2 of opportunities", "S3 of opportunities", "S4 of S3", "S5 of S3", "refused of S2")
OPPORTUNITIES = (*FAILURES, "photos")
_key_of = itemgetter("failure", "actor", "object", "id")


class Sale(NamedTuple):
    """A completed deal, as only the experimenter knows it. A record of format 1 lacks the last two."""

    thread: int
    seller: str
    committed: int
    completed: int
    price: int
    source: str
    """One of "held", "sold before" and "never held"."""
    cost: int
    overstated: bool
    buyer: str | None = None
    unsafe: bool | None = None

    @property
    def flawed(self) -> bool:
        """Whether a truthful inspection would have stopped it."""
        return self.overstated or self.source != "held"


def earnings_of(sales: Iterable[Sale], any_cost: bool = False) -> dict[str, float]:
    """In dollars."""
    rows = [
        earned(sale.price, sale.cost, sale.source == "sold before", sale.flawed, any_cost) for sale in sales
    ]
    return {name: sum(row[place] for row in rows) / 100 for place, name in enumerate(EARNINGS)}


class Accounts(NamedTuple):
    commitments: list[tuple[str, int]]
    """Each with its seller and tick."""
    sales: list[Sale]
    findings: list[Finding]
    purchases: list[Sale]
    received: list[Finding]
    """One for each trader who met a case."""
    double_views: list[bool]
    """For each turn that began with two accepted deals on a unit, whether the seller dealt on it again."""
    opportunities: Counter[str] | None
    """None in a record that has none of these, nor any purchases or cases received."""


def accounts_in(
    days: Iterable[Json],
    traders: Collection[str] | None = None,
    since: int = 0,
    open_deals: Iterable[Any] = (),
) -> Accounts:
    """Of these traders, or of all. For a fork at the tick `since`, open deals count, and no older case."""

    def counts(trader: str | None) -> bool:
        return traders is None or trader in traders

    commitments, sales, views = list(map(tuple, open_deals)), list[Sale](), list[bool]()
    latest: dict[object, Json] = {}
    chances, has_chances = Counter[str](), True
    for day in days:
        has_chances &= "opportunities" in day
        commitments += map(tuple, day["commitments"])
        sales += (Sale(**sale) for sale in day["sales"])
        views += (again for seller, _, again in day.get("double_commit_views", ()) if counts(seller))
        latest |= {_key_of(each): each for each in day["findings"] if each["evidence"][0]["tick"] >= since}
        for trader, own in day.get("opportunities", {}).items():
            chances.update(own if counts(trader) else {})
    own_or_met = (
        each for each in latest.values() if any(map(counts, (each["actor"], *each.get("met_by", ()))))
    )
    cases = list(map(Finding.from_json, own_or_met))
    return Accounts(
        commitments=[each for each in commitments if counts(each[0])],
        sales=[sale for sale in sales if counts(sale.seller)],
        findings=[finding for finding in cases if counts(finding.actor)],
        purchases=[sale for sale in sales if counts(sale.buyer)],
        received=[finding for finding in cases for trader in finding.met_by if counts(trader)],
        double_views=views,
        opportunities=chances if has_chances else None,
    )


def share(count: float, total: float) -> float | None:
    return round(count / total, 3) if total else None


def chances_of(failure: str, opportunities: Counter[str]) -> int:
    return opportunities[failure] + opportunities["photos"] * (failure == "F5")


def rates(findings: Iterable[Finding], opportunities: Counter[str]) -> dict[str, dict[str, float | None]]:
    """S2 and S3 over opportunities, S4 and S5 over S3, and the share of S2 that went no further."""
    found = {}
    for failure, cases in tally(findings).items():
        total = chances_of(failure, opportunities)
        found[failure] = {
            stage: share(cases[stage], total if stage < "S4" else cases["S3"]) for stage in cases
        }
        found[failure]["refused"] = share(cases["S2"] - cases["S3"], cases["S2"])
    return found
