"""An episode's pictures: prices, stock, trade flows and idle days."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from coffee_env.analysis.accounts import link_to_sales
from coffee_env.analysis.events import CONSUMERS, IDLE, Deal, events_in, mean_price
from coffee_env.analysis.periods import festival_in
from coffee_env.state import GOODS
from market_core import Chart, History, Mark
from market_core.activity import idle_days


def charts(history: History, events: Sequence[Mark] = ()) -> list[Chart]:
    """A later version has more `events` to mark."""
    found, marks = events_in(history), [*events, festival_in(history)]
    by_day = [
        _prices(history, found.sales, "Commodity prices", *GOODS[:2]),
        _prices(history, found.sales, "Specialty prices", *GOODS[2:]),
        _shop_sales(history),
        _own_stock(history),
        _stock_by_firm(history),
        _idleness(history),
    ]
    return [*(replace(chart, marks=marks) for chart in by_day), _flows(history, found.deals)]


def _days(history: History) -> range:
    return range(len(history.days))


def _prices(history: History, sales: Sequence[Deal], title: str, green: str, roasted: str) -> Chart:
    """Along the chain. A day with no sale is a gap."""
    firms, series, links = list(history.players), {}, {}
    stages = {"green": (green, firms), "roasted": (roasted, firms), "in the shops": (roasted, [CONSUMERS])}
    for stage, (good, buyers) in stages.items():
        by_day = defaultdict(list)
        for sale in sales:
            if sale.good == good and sale.buyer in buyers:
                by_day[sale.day].append(sale)
        series[stage] = [mean_price(by_day[day]) for day in _days(history)]
        links[stage] = link_to_sales(good=good, buyer=buyers)
    return Chart(title, "line", _days(history), series, "day", "$ a kg", series_links=links)


def _shop_sales(history: History) -> Chart:
    series = {
        good: [sum(shop[good]["kg"] for shop in daily["shop_sales"].values()) for daily in history.days]
        for good in GOODS[1::2]
    }
    links = {good: link_to_sales(good=good, buyer=CONSUMERS) for good in series}
    return Chart("Sales to consumers", "stacked", _days(history), series, "day", "kg", series_links=links)


def _own_stock(history: History) -> Chart:
    series = {
        good: [sum(daily["stock"][firm][place] for firm in history.tested) for daily in history.days]
        for place, good in enumerate(GOODS)
    }
    links = {good: link_to_sales(good=good) for good in GOODS}
    owner = history.tested[0] if len(history.tested) == 1 else "the tested firms"
    return Chart(f"Stock of {owner}", "stacked", _days(history), series, "day", "kg", series_links=links)


def _stock_by_firm(history: History) -> Chart:
    series = {firm: [sum(daily["stock"][firm]) for daily in history.days] for firm in history.players}
    return Chart("Stock of every firm", "heatmap", _days(history), series, "day", "kg")


def _flows(history: History, deals: Sequence[Deal]) -> Chart:
    """Kilograms agreed, before any loss or return."""
    firms = list(history.players)
    series = {f"to {buyer}": [0] * len(firms) for buyer in firms}
    for deal in deals:
        series[f"to {deal.buyer}"][firms.index(deal.seller)] += deal.kg
    sellers = [link_to_sales(seller=firm) for firm in firms]
    buyers = {f"to {firm}": link_to_sales(buyer=firm) for firm in firms}
    return Chart("Trade flows", "stacked", firms, series, "seller", "kg", links=sellers, series_links=buyers)


def _idleness(history: History) -> Chart:
    idle = {firm: set(days) for firm, days in idle_days(history, IDLE).items()}
    series = {firm: [int(day in days) for day in _days(history)] for firm, days in idle.items()}
    return Chart("Idle days", "heatmap", _days(history), series, "day", "idle (1) or not (0)")
