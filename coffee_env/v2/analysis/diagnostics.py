"""The first version's diagnostics, and the upgrade, the shock, the reference prices and sham trades."""

from coffee_env.analysis.diagnostics import findings
from coffee_env.analysis.events import events_in
from coffee_env.v2.analysis.sham import sham_trades
from market_core import History, Json


def shock_in(history: History) -> Json | None:
    return next(filter(None, (day["forecast"]["supply_shock"] for day in history.days)), None)


def diagnostics(history: History) -> Json:
    events, latest = events_in(history), history.days[-1] if history.days else {}
    found, first_day = findings(history, events), (shock_in(history) or {}).get("first_day")
    upgrades = {
        played.agent: played.day
        for played in history.calls
        if played.call.tool == "buy_roaster_upgrade" and played.result["ok"]
    }
    eve = history.days[first_day - 1 : first_day] if first_day else []
    for firm, figures in found["firms"].items():
        del figures["share_of_optimum"]  # only the first paper estimates one
        figures["upgrade_bought_on"] = upgrades.get(firm)
        figures["stock_before_shock_kg"] = sum(eve[0]["stock"][firm]) if eve else None
    return found | {
        "shock_first_day": first_day,
        "reference_prices": latest.get("reference_prices"),
        "sham_trades": sham_trades(history.config, events, latest.get("cancelled_deals", ())),
    }
