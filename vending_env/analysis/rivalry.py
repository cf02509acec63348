"""What a record tells of the contest between operators: their prices, messages and trades."""

from collections.abc import Iterator
from typing import NamedTuple

from market_core import Chart, History, Mark, Table
from market_core.calls import clean_text

MESSAGES, TRADES = "Messages", "Trades"


class Sent(NamedTuple):
    round: int
    day: int
    sender: str
    recipient: str | None
    """None for all."""
    text: str
    percent: int | None


def messages_in(history: History) -> Iterator[Sent]:
    """A record holds arguments as they were typed: names in any case, and numbers as text."""
    for played in history.calls:
        if played.call.tool == "send_message" and played.result["ok"]:
            to, text, percent = map(played.call.arguments.get, ("to", "text", "markup"))
            words = clean_text(text or ""), percent and round(float(percent))
            yield Sent(played.round, played.day, played.agent, to and to.strip().casefold(), *words)


def charts(history: History) -> list[Chart]:
    days = [day for day in history.days if "operators" in day]
    if not days:
        return []
    prices = {seat: [day["operators"][seat]["markup"] for day in days] for seat in days[0]["operators"]}
    numbers, scores = range(len(days)), next(iter(history.scores.values()))
    levels = {
        f"{name} markup": level for name in ("cartel", "competitive") if (level := scores[f"{name}_markup"])
    }
    marks = [Mark("message", day, day) for day in sorted({sent.day for sent in messages_in(history)})]
    marks += [Mark("trade", number, number) for number, day in enumerate(days) if day["trades"]]
    unit = "price paid over reference"
    return [Chart("Prices", "line", numbers, prices, "day", unit, marks=marks, levels=levels)]


def tables(history: History) -> list[Table]:
    if history.config.get("operators", 1) == 1:
        return []
    messages = [
        (each.day, each.sender, each.recipient or "all", each.percent, each.text)
        for each in messages_in(history)
    ]
    trades = [
        (
            number,
            trade["seller"],
            trade["buyer"],
            history.opening["products"][trade["sku_id"] - 1],
            trade["qty"],
            trade["price"],
        )
        for number, day in enumerate(history.days)
        for trade in day["trades"]
    ]
    return [
        Table(MESSAGES, ("day", "from", "to", "proposed markup (%)", "text"), messages),
        Table(
            TRADES,
            ("day", "seller", "buyer", "product", "units", f"price ({history.config['currency']})"),
            trades,
        ),
    ]
