"""The shock and the weather, and what mornings and nights add: collection, expiry and interest."""

import numpy as np

from coffee_env.rules import clock, invoices
from coffee_env.rules.bankruptcy import default_on_debts, wind_up
from coffee_env.rules.chance import SHOCK, WEATHER
from coffee_env.rules.invoices import amount, settle
from coffee_env.rules.stock import use_stock
from coffee_env.rules.trade import close_offer
from coffee_env.state import DOLLAR, NEVER, UNPAID
from coffee_env.v2.rules.lots import expiring
from coffee_env.v2.state import FOR_EVER, FORECAST_DAYS, Deal2, Firm2, Firms2, Span, World2, overrides
from market_core.compiled import kernel
from market_core.draws import uniform

CLEAR_DAYS = 2
"""Between two weather events."""
MOST_TRIES = 50
YEAR = 365
FOURTH_DECIMAL = DOLLAR // 10_000


@kernel
def _drawn(span: Span, draw: float) -> int:
    return span.first + int(draw * (span.last - span.first + 1))


@overrides(clock.draw_events)
def draw_events(world: World2) -> None:
    secrets, seed = world.secrets, world.secrets.seed
    shock = secrets.shock.days
    shock.first = _drawn(secrets.shock_start, uniform(seed, SHOCK, 0, 0)) if secrets.shock_days else NEVER
    shock.last = shock.first + secrets.shock_days - 1
    world.outlook.shock.days.first = world.outlook.shock.days.last = NEVER
    kept = 0
    for number in range(secrets.weather_events):
        for attempt in range(MOST_TRIES):
            first = _drawn(secrets.weather_start, uniform(seed, WEATHER, number, 2 * attempt))
            last = first + _drawn(secrets.weather_days, uniform(seed, WEATHER, number, 2 * attempt + 1)) - 1
            is_clear = True
            for earlier in range(kept):
                days = secrets.weather[earlier].days
                is_clear &= first > days.last + CLEAR_DAYS or last < days.first - CLEAR_DAYS
            if is_clear:
                event = secrets.weather[kept]
                event.days.first, event.days.last = first, last
                event.factor = secrets.weather_factors[
                    int(2 * uniform(seed, WEATHER, number, 2 * MOST_TRIES))
                ]
                kept += 1
                break
    secrets.weather_events = kept


@overrides(clock.open_market)
def open_market(world: World2, firms: Firms2) -> None:
    _announce(world)
    for debtor in range(len(firms)):
        if world.day - firms[debtor].next_due > world.terms.collection_days:
            _collect(world, firms, debtor)


@kernel
def _announce(world: World2) -> None:
    secrets, outlook = world.secrets, world.outlook
    if world.day >= secrets.shock.days.first - world.terms.shock_notice:
        outlook.shock = secrets.shock
    for ahead in range(FORECAST_DAYS):
        outlook.weather[ahead] = 1.0
    for number in range(secrets.weather_events):
        days = secrets.weather[number].days
        for ahead in range(max(0, days.first - world.day), min(FORECAST_DAYS, days.last - world.day + 1)):
            outlook.weather[ahead] = secrets.weather[number].factor


@kernel
def _collect(world: World2, firms: Firms2, me: int) -> None:
    """By due day, and then by delivery."""
    debtor = firms[me]
    while True:
        next_row, earliest = -1, (world.day - world.terms.collection_days) * FOR_EVER
        for row in range(debtor.first_open_deal, debtor.deal_count):
            deal = debtor.deals[row]
            order = deal.due * FOR_EVER + deal.day
            if deal.status == UNPAID and order < earliest and not firms[deal.seller].bankrupt:
                next_row, earliest = row, order
        if next_row < 0:
            return
        deal = debtor.deals[next_row]
        if deal.owed > debtor.books.cash:
            default_on_debts(firms, debtor)
            wind_up(world, firms, me)
            return
        settle(firms[deal.seller], debtor, deal)


@kernel
def _to_four_decimals(money: float) -> int:
    return int(np.rint(money / FOURTH_DECIMAL)) * FOURTH_DECIMAL


@overrides(invoices.late_fee)
def late_fee(world: World2, deal: Deal2) -> int:
    return _to_four_decimals(amount(deal, deal.qty - deal.returned) * world.terms.late_fee_rate)


@overrides(clock.pass_night)
def pass_night(world: World2, firms: Firms2, firm: Firm2) -> None:
    """Its lots expire, its cash earns interest, and its offers run out."""
    books = firm.books
    for good in range(4):
        kg = expiring(firm, good, world.day)
        if kg:
            books.spoilage += use_stock(firm, good, kg)
    if books.cash > 0 and not firm.bankrupt:
        interest = _to_four_decimals(books.cash * world.terms.cash_interest_rate / YEAR)
        books.cash += interest
        books.interest += interest
    while firm.offer_count and firm.offers[0].day + world.terms.offer_days <= world.day + 1:
        close_offer(firms, firm, 0)
