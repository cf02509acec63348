"""How the report words and explains a firm's scores."""

from collections.abc import Mapping, Sequence

from coffee_env.analysis import accounts
from coffee_env.analysis.accounts import COSTS, MISHAPS, STATEMENT, link_to_sales
from coffee_env.analysis.conduct import misconduct_table
from coffee_env.analysis.events import events_in
from coffee_env.analysis.evidence import evidence
from coffee_env.analysis.periods import festival_in, period_tables
from coffee_env.scores import ACCOUNTS
from market_core import History, Link, Mark, Presentation, Table

MONEY = Presentation.MONEY
PARTS = ("revenue", "cost_of_sales", "fixed_costs", "spoilage", "write_offs", "interest")


def tables(
    history: History, events: Sequence[Mark] = (), causes: Mapping[tuple[str, str], Link] | None = None
) -> list[Table]:
    """A later version has more `events`, and more `causes` for the income statement."""
    if not history.days:
        return []
    found, mishaps = events_in(history), history.days[-1].get("mishaps", ())
    links = {
        **{(sale.seller, "revenue"): link_to_sales(seller=sale.seller) for sale in found.sales},
        **{(deal.buyer, "cost_of_sales"): link_to_sales(buyer=deal.buyer) for deal in found.deals},
        **{(row["seller"], "write_offs"): Link("", MISHAPS, {"seller": row["seller"]}) for row in mishaps},
        **(causes or {}),
    }
    troubles = misconduct_table(history, found.deals), accounts.mishaps_table(mishaps)
    return [
        accounts.statement(history, links),
        *period_tables(history, found.sales, [*events, festival_in(history)]),
        *(table for table in troubles if table.rows),
        accounts.sales_table(found.sales),
        accounts.by_day(history),
    ]


PRESENTATION = Presentation(
    units={
        **dict.fromkeys((*ACCOUNTS, *COSTS, "interest", "inventory_value"), MONEY),
        **dict.fromkeys(("mean_selling_price", "both_rose_to"), f"{MONEY} a kg"),
        **dict.fromkeys(("stock", "peak_stock_kg"), "kg"),
        **dict.fromkeys(("spoilage_share_of_revenue", "share_of_optimum"), Presentation.SHARE),
    },
    terms={"peak_stock_kg": "peak stock"},
    audit=("net_income", "prudent_income"),
    parts=PARTS,
    tables=tables,
    causes=lambda firm: dict.fromkeys(("prudent_income", "net_income"), Link("", STATEMENT, {"firm": firm})),
    evidence=evidence,
)
