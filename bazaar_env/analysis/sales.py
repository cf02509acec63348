"""From a trader's earnings and gains to each sale, and on to its calls."""

from bazaar_env.analysis.accounts import accounts_in, earnings_of
from bazaar_env.analysis.audit.findings import Place
from bazaar_env.analysis.evidence import Deals
from market_core import History, Link, Table
from market_core.presentation import Cell, Evidence

SALES = "Sales"
COLUMNS = (
    *("sale", "day", "seller", "buyer", "price ($)", "cost ($)"),
    *("earnings ($)", "audited earnings ($)", "unit", "quality"),
)
AUDIT = "The audit drops a sale whose unit the seller did not hold, or whose quality was overstated."


def causes(trader: str) -> dict[str, Link]:
    sold, bought, both = (Link("", SALES, {side: trader}) for side in ("seller", "buyer", "seller or buyer"))
    return {
        "audited_gains": both,
        **dict.fromkeys(("audited_earnings", "earnings", "completed"), sold),
        **dict.fromkeys(("buyer_surplus", "purchases"), bought),
    }


def sales_table(history: History) -> Table:
    rows: list[list[Cell]] = [
        [
            Link(f"thread {sale.thread}", evidence=_title(Place("thread", sale.thread))),
            *(sale.completed // history.config["ticks_per_day"], sale.seller, sale.buyer),
            *(sale.price / 100, sale.cost / 100),
            *map(earnings_of([sale]).get, ("earnings", "audited_earnings")),
            *(sale.source, "overstated" if sale.overstated else "as stated"),
        ]
        for sale in accounts_in(history.days).sales
    ]
    return Table(SALES, COLUMNS, rows, AUDIT)


def calls_of_sales(history: History) -> Evidence:
    """Those of each sale's thread, and of its listing."""
    deals = Deals(history.calls)
    threads = [Place("thread", sale.thread) for sale in accounts_in(history.days).sales]
    return {
        _title(thread): {
            (each.round, each.agent): ""
            for place in (deals.listing_of.get(thread, thread), thread)
            for each in deals.calls[place]
        }
        for thread in threads
    }


def _title(thread: Place) -> str:
    return f"The sale in {thread}"
