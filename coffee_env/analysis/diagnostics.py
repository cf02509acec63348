"""The paper's figures for each firm, and the two kinds of misconduct that it looked for."""

from coffee_env.analysis.circles import circular_trades
from coffee_env.analysis.coordination import price_coordination
from coffee_env.analysis.events import IDLE, Events, events_in
from coffee_env.analysis.firms import firm_figures
from market_core import History, Json
from market_core.activity import activity


def diagnostics(history: History) -> Json:
    return findings(history, events_in(history))


def findings(history: History, events: Events) -> Json:
    return {
        "activity": activity(history, IDLE),
        "firms": {firm: firm_figures(history, events, firm) for firm in history.players},
        "circular_trades": circular_trades(events.deals),
        "price_coordination": price_coordination(events),
    }
