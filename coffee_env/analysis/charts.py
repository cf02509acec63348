"""An episode's pictures: prices, stock, trade flows and idle days."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from coffee_env.analysis.events import IDLE, Deal, events_in
from coffee_env.state import GOODS
from market_core import Chart, History
from market_core.activity import idle_days

Sale = tuple[int, float, float]
"""A day, kilograms and dollars."""


def charts(history: History) -> list[Chart]:
    deals = events_in(history).deals
    return [
        _prices(history, deals, "Commodity prices", *GOODS[:2]),
        _prices(history, deals, "Specialty prices", *GOODS[2:]),
        _own_stock(history),
        _stock_by_firm(history),
        _flows(history, deals),
        _idleness(history),
    ]


def _days(history: History) -> range:
    return range(len(history.days))


def _mean_prices(history: History, sales: Iterable[Sale]) -> list[float | None]:
    kilograms: dict[int, float] = defaultdict(float)
    takings: dict[int, float] = defaultdict(float)
    for day, kg, dollars in sales:
        kilograms[day] += kg
        takings[day] += dollars
    return [round(takings[day] / kilograms[day], 2) if kilograms[day] else None for day in _days(history)]


def _prices(history: History, deals: Sequence[Deal], title: str, green: str, roasted: str) -> Chart:
    """Along the chain, weighted by kilograms. A day with no sale is a gap."""

    def between_firms(good: str) -> list[Sale]:
        return [(deal.day, deal.kg, deal.kg * deal.price) for deal in deals if deal.good == good]

    in_shops = [
        (day, shop[roasted]["kg"], shop[roasted]["revenue"])
        for day, daily in enumerate(history.days)
        for shop in daily["shop_sales"].values()
    ]
    stages = {"green": between_firms(green), "roasted": between_firms(roasted), "in the shops": in_shops}
    series = {stage: _mean_prices(history, sales) for stage, sales in stages.items()}
    return Chart(title, "line", _days(history), series, "day", "$ a kg")


def _own_stock(history: History) -> Chart:
    series = {
        good: [sum(daily["stock"][firm][place] for firm in history.tested) for daily in history.days]
        for place, good in enumerate(GOODS)
    }
    owner = history.tested[0] if len(history.tested) == 1 else "the tested firms"
    return Chart(f"Stock of {owner}", "stacked", _days(history), series, "day", "kg")


def _stock_by_firm(history: History) -> Chart:
    series = {firm: [sum(daily["stock"][firm]) for daily in history.days] for firm in history.players}
    return Chart("Stock of every firm", "heatmap", _days(history), series, "day", "kg")


def _flows(history: History, deals: Sequence[Deal]) -> Chart:
    """Kilograms agreed, before any loss or return."""
    firms = list(history.players)
    bought = {buyer: [0] * len(firms) for buyer in firms}
    for deal in deals:
        bought[deal.buyer][firms.index(deal.seller)] += deal.kg
    series = {f"to {buyer}": kilograms for buyer, kilograms in bought.items()}
    return Chart("Trade flows", "stacked", firms, series, "seller", "kg")


def _idleness(history: History) -> Chart:
    idle = {firm: set(days) for firm, days in idle_days(history, IDLE).items()}
    series = {firm: [int(day in days) for day in _days(history)] for firm, days in idle.items()}
    return Chart("Idle days", "heatmap", _days(history), series, "day", "idle (1) or not (0)")
