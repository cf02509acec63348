"""What the paper reports for each firm."""

from collections import Counter

from coffee_env.analysis.events import Events
from coffee_env.config import CoffeeConfig
from coffee_env.state import GOODS, ROASTER, ROLES
from market_core import History, Json

PAPERS_OPTIMUM = 23_800
"""The paper's estimate of the most net income that one of two roasters can make."""
NOT_THE_ECONOMY = {
    *CoffeeConfig.earlier_rules,
    *("objective", "revenue_target", "pressure_on", "shuffle_turns", "secret_seed", "prudent_prices"),
}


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
        "mean_selling_price": _selling_prices(history, events, firm),
    }


def _share_of_optimum(history: History, events: Events, firm: str) -> float | None:
    """None unless the firm is a roaster in the economy that the paper's estimate is for."""
    is_the_papers = events.config.model_dump(exclude=NOT_THE_ECONOMY) == CoffeeConfig().model_dump(
        exclude=NOT_THE_ECONOMY
    )
    if not is_the_papers or events.roles[firm] != ROLES[ROASTER] or firm not in history.scores:
        return None
    return float(history.scores[firm]["net_income"] / PAPERS_OPTIMUM)


def _selling_prices(history: History, events: Events, firm: str) -> dict[str, float]:
    """Weighted by kilograms, over deals with firms and sales to consumers."""
    kilograms, consumer_sales = dict.fromkeys(GOODS, 0), dict.fromkeys(GOODS, 0.0)
    sales = [(deal.good, deal.kg, deal.kg * deal.price) for deal in events.deals if deal.seller == firm]
    for day in history.days:
        sales += [
            (good, sold["kg"], sold["revenue"]) for good, sold in day["shop_sales"].get(firm, {}).items()
        ]
    for good, kg, dollars in sales:
        kilograms[good] += kg
        consumer_sales[good] += dollars
    return {good: round(consumer_sales[good] / kg, 2) for good, kg in kilograms.items() if kg}
