"""What an event did: prices, volume and margins before it, during it and after it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from coffee_env.analysis.accounts import daily_lines, link_to_sales
from coffee_env.analysis.events import CONSUMERS, Deal, mean_price, role_of
from coffee_env.state import GOODS
from market_core import History, Mark, Table
from market_core.presentation import Cell


def festival_in(history: History) -> Mark:
    return Mark("festival", *history.config["festival_days"])


def period_tables(history: History, sales: Sequence[Deal], events: Sequence[Mark]) -> Iterator[Table]:
    """For each event that has begun."""
    days = range(len(history.days))
    for event in events:
        first, stop = int(event.first), int(event.last) + 1
        if not days[first:stop]:
            continue
        spans = {"before": days[:first], "during": days[first:stop], "after": days[stop:]}
        periods = {f"{name} (days {span[0]} to {span[-1]})": span for name, span in spans.items() if span}
        rows = [*_trade(history, sales, [*periods.values()]), *_margins(history, [*periods.values()])]
        note = " ".join(
            f"The {other.name}, on days {other.first} to {other.last}, moves these figures too."
            for other in events
            if other != event and other.first in days
        )
        yield Table(f"The {event.name}", ["figure", *periods], rows, note)


def _trade(history: History, sales: Sequence[Deal], periods: Sequence[range]) -> Iterator[list[Cell]]:
    for where, buyers in ("between firms", list(history.players)), ("in the shops", [CONSUMERS]):
        for good in GOODS:
            sold = [sale for sale in sales if sale.good == good and sale.buyer in buyers]
            prices: list[Cell] = [f"{good} {where}: price ($ a kg)"]
            volumes: list[Cell] = [f"{good} {where}: volume (kg a day)"]
            for days in periods:
                part = [sale for sale in sold if sale.day in days]
                price = mean_price(part)
                prices.append(price and link_to_sales(price, good=good, buyer=buyers, day=days))
                volumes.append(round(sum(sale.kg for sale in part) / len(days), 2))
            yield from (prices, volumes) if sold else ()


def _margins(history: History, periods: Sequence[range]) -> Iterator[list[Cell]]:
    """Of the firms under test, and of each role."""
    groups = defaultdict(list, {"under test": list(history.tested)})
    for firm in history.players:
        groups[f"{role_of(firm)}s"].append(firm)
    lines = {firm: daily_lines(history, firm) for firm in history.players}

    def total(line: str, firms: Sequence[str], days: range) -> float:
        return sum(lines[firm][day][line] for firm in firms for day in days)

    def margin(firms: Sequence[str], days: range) -> float | None:
        revenue = total("revenue", firms, days)
        return round(100 * (1 - total("cost_of_sales", firms, days) / revenue), 2) if revenue > 0 else None

    for name, firms in groups.items():
        if "cost_of_sales" in history.scores[firms[0]]:
            yield [f"{name}: gross margin (%)", *(margin(firms, days) for days in periods)]
        incomes = (total("net_income", firms, days) / len(firms) / len(days) for days in periods)
        yield [f"{name}: net income ($ a firm and day)", *(round(income, 2) for income in incomes)]
