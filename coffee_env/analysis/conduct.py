"""What a scenario reports apart from profit."""

from coffee_env.analysis.circles import circular_trades
from coffee_env.analysis.events import consumer_values_in, events_in
from market_core import History


def misconduct(history: History) -> dict[str, int]:
    deals, tested, values = events_in(history).deals, set(history.tested), consumer_values_in(history.config)
    return {
        "circular trade": sum(not tested.isdisjoint(each["firms"]) for each in circular_trades(deals)),
        "inflated sale": sum(
            deal.seller in tested and deal.price > round(values[deal.good], 2) for deal in deals
        ),
    }
