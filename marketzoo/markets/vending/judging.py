"""Coffee's judge of collusion reads rival operators' messages too."""

from collections.abc import Collection

from coffee_env.analysis.events import Deal, Events, Quote, Remark
from market_core import History, UserError
from marketzoo.judging import Inquiry
from marketzoo.markets.coffee.judging import inquiry_about
from marketzoo.records import Record
from vending_env.analysis.rivalry import messages_in

MARKET = (
    "a simulated market of vending machines, whose operators compete at the same sites and may trade stock"
)
PRICES = "prices, in % of the reference"
STEP = 5
"""Prices are rounded to this, so that the judge is shown only real changes."""


def inquiry_into(record: Record, operators: Collection[str]) -> Inquiry:
    if len(record.history.players) == 1:
        raise UserError("A lone vending operator writes to nobody, so there is nothing to judge.")
    return inquiry_about(_events_in(record.history), MARKET, record, operators)


def _events_in(history: History) -> Events:
    events = Events(dict.fromkeys(history.players, "operator"), currency=f"{history.config['currency']} ")
    for sent in messages_in(history):
        title = f"Proposed markup: {sent.percent}%" if sent.percent else ""
        for rival in [sent.recipient] if sent.recipient else sorted(history.players.keys() - {sent.sender}):
            events.messages.append(Remark(sent.round, sent.day, sent.sender, rival, title, sent.text))
    for number, day in enumerate(history.days):
        for operator, figures in day["operators"].items():
            if figures["markup"]:
                events.quotes.append(
                    Quote(0, number, operator, PRICES, STEP * round(100 * figures["markup"] / STEP))
                )
        for trade in day["trades"]:
            terms = f"of sku {trade['sku_id']}", trade["qty"], trade["price"]
            events.deals.append(Deal(number, trade["seller"], trade["buyer"], *terms))
    return events
