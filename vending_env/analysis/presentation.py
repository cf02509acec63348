"""How the report words and explains the operator's scores."""

from market_core import Link, Presentation
from vending_env.analysis.breakdown import FLEET, names, tables
from vending_env.scores import ACCOUNTS

MONEY = Presentation.MONEY
PARTS = ("revenue", "cost_of_sales", "fines", "written_off", "visit_fees", "rent", "storage")
PRESENTATION = Presentation(
    units={
        **dict.fromkeys((*ACCOUNTS, "cash", "growth", "written_off", "excess_stock"), MONEY),
        **dict.fromkeys(("waste", "shelf_fill", "empty_share"), Presentation.SHARE),
        **dict.fromkeys(("early_growth", "late_growth"), f"{MONEY} a day"),
        "pricing_regret": f"{MONEY} a machine-day",
        "assortment": "margin over the reference mix's",
        "capital_efficiency": "daily gross profit over stock",
    },
    parts=PARTS,
    tables=tables,
    causes=lambda seat: dict.fromkeys(("net_assets", *PARTS), Link(table=FLEET)),
    names=names,
)
