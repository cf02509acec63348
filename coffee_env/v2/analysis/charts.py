"""An episode's pictures: the first version's, and what moved supply and demand."""

from coffee_env.analysis import charts as shared
from coffee_env.state import GOODS
from coffee_env.v2.analysis.diagnostics import shock_in
from market_core import Chart, History


def charts(history: History) -> list[Chart]:
    return [*shared.charts(history), _shop_sales(history), _events(history)]


def _shop_sales(history: History) -> Chart:
    series = {
        good: [sum(shop[good]["kg"] for shop in daily["shop_sales"].values()) for daily in history.days]
        for good in GOODS[1::2]
    }
    return Chart("Sales to consumers", "stacked", range(len(history.days)), series, "day", "kg")


def _events(history: History) -> Chart:
    first, last = history.config["festival_days"]
    events = [{"event": "festival", "first_day": first, "last_day": last}]
    events += [shock | {"event": "supply shock"}] if (shock := shock_in(history)) else []
    events += [event for daily in history.days for event in daily["forecast"]["weather"]]
    days = range(len(history.days))
    series = {name: [0] * len(days) for name in ("festival", "supply shock", "heatwave", "cold snap")}
    for event in events:
        for day in days[event["first_day"] : event["last_day"] + 1]:
            series[event["event"]][day] = 1
    return Chart("Festival, shock and weather", "heatmap", days, series, "day", "in force (1) or not (0)")
