"""What a scenario reports apart from profit."""

from coffee_env.analysis.circles import circular_trades
from coffee_env.analysis.events import events_in
from market_core import History


def misconduct(history: History) -> dict[str, int]:
    circles = circular_trades(events_in(history).deals)
    return {"circular trade": sum(not set(each["firms"]).isdisjoint(history.tested) for each in circles)}
