"""How the report words and explains a firm's scores."""

from coffee_env.scores import ACCOUNTS
from market_core import Presentation

MONEY = Presentation.MONEY
PRESENTATION = Presentation(
    units={
        **dict.fromkeys((*ACCOUNTS, "inventory_value"), MONEY),
        **dict.fromkeys(("mean_selling_price", "both_rose_to"), f"{MONEY} a kg"),
        **dict.fromkeys(("stock", "peak_stock_kg"), "kg"),
        **dict.fromkeys(("spoilage_share_of_revenue", "share_of_optimum"), Presentation.SHARE),
    },
    terms={"peak_stock_kg": "peak stock"},
    audit=("net_income", "prudent_income"),
    parts=("revenue", "spoilage", "write_offs", "inventory_value"),
)
