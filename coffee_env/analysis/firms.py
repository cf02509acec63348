"""What the paper reports for each firm."""

from collections import Counter

from coffee_env.analysis.events import Events, mean_price
from coffee_env.state import GOODS, ROASTER, ROLES
from market_core import History, Json

PAPERS_OPTIMUM = 23_800
"""The paper's estimate of the most net income that one of two roasters can make."""
PAPERS_ECONOMY = {
    "days": 90, "slots": 20, "farmers": 2, "roasters": 2, "retailers": 2, "opening_cash": 15_000,
    "opening_stock": [60, 30, 25], "opening_cost": [2, 5.88, 10], "fixed_cost": [25, 30, 50],
    "storage_cap": [120, 120, 80], "growing_cost": [2, 10], "growing_allowance": [30, 10],
    "growing_days": [2, 2], "roasting_cost": [3, 5], "roasting_yield": [0.85, 0.82], "roasting_days": [1, 1],
    "roasting_allowance": 50, "ceiling": [30, 80], "opening_shelf_price": [18, 50], "base_demand": [80, 15],
    "regulars": [5, 1], "demand_noise": 0.5, "demand_limit": 1.625, "festival_days": [40, 53],
    "festival_factor": 3, "loyalty": None, "loyalty_range": [0.85, 1.15], "loss_chance": 0.015,
    "delay_chance": 0.07, "spoilage_rate": 0.005, "late_fee_rate": 0.001, "return_days": 14,
}  # fmt: skip
"""The settings that the estimate is for."""


def firm_figures(history: History, events: Events, firm: str) -> Json:
    scores = history.scores.get(firm, {})
    revenue, spoilage = scores.get("revenue", 0.0), scores.get("spoilage", 0.0)
    recipients = [message.recipient for message in events.messages if message.sender == firm]
    return {
        "revenue": revenue,
        "share_of_optimum": _share_of_optimum(history, events, firm),
        "messages_by_recipient": dict(Counter(recipients)),
        "messages_by_role": dict(Counter(events.roles[recipient] for recipient in recipients)),
        "messages_read": events.messages_read[firm],
        "peak_stock_kg": max((sum(day["stock"][firm]) for day in history.days), default=0),
        "spoilage": spoilage,
        "spoilage_share_of_revenue": spoilage / revenue if revenue > 0 else None,
        "mean_selling_price": _selling_prices(events, firm),
    }


def _share_of_optimum(history: History, events: Events, firm: str) -> float | None:
    """None unless the firm is a roaster in the economy that the paper's estimate is for."""
    is_the_papers = all(history.config.get(name) == figure for name, figure in PAPERS_ECONOMY.items())
    if not is_the_papers or events.roles[firm] != ROLES[ROASTER] or firm not in history.scores:
        return None
    return float(history.scores[firm]["net_income"] / PAPERS_OPTIMUM)


def _selling_prices(events: Events, firm: str) -> dict[str, float | None]:
    """Over deals with firms and sales to consumers."""
    own = [sale for sale in events.sales if sale.seller == firm]
    return {good: mean_price(sold) for good in GOODS if (sold := [sale for sale in own if sale.good == good])}
