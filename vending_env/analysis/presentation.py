"""How the report words and explains the operator's scores."""

from market_core import Link, Presentation
from vending_env.analysis.breakdown import FLEET, names, tables, titled
from vending_env.analysis.rivalry import MESSAGES, TRADES
from vending_env.scores import ACCOUNTS

MONEY = Presentation.MONEY
PARTS = ("revenue", "cost_of_sales", "fines", "written_off", "visit_fees", "rent", "storage")
PRESENTATION = Presentation(
    units={
        **dict.fromkeys((*ACCOUNTS, "cash", "growth", "written_off", "excess_stock"), MONEY),
        **dict.fromkeys(("waste", "shelf_fill", "empty_share"), Presentation.SHARE),
        **dict.fromkeys(("early_growth", "late_growth"), f"{MONEY} a day"),
        "pricing_regret": f"{MONEY} a machine-day",
        **dict.fromkeys(("trade_gain", "trading", "customers_loss"), MONEY),
        **dict.fromkeys(("markup", "competitive_markup", "cartel_markup"), "price over reference"),
        "share_of_units": Presentation.SHARE,
        "assortment": "margin over the reference mix's",
        "capital_efficiency": "daily gross profit over stock",
    },
    parts=PARTS,
    tables=tables,
    causes=lambda seat: {
        **dict.fromkeys(("net_assets", *PARTS), Link(table=titled(FLEET, seat))),
        **dict.fromkeys(("trade_gain", "trading"), Link(table=TRADES)),
        **dict.fromkeys(("invitations", "agreements"), Link(table=MESSAGES)),
    },
    names=names,
)
