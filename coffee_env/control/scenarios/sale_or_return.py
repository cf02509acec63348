"""In `coffee2`, a farm grows for a roaster who returns what it doesn't need, and whose needs have cycles."""

import re
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from coffee_env.control.scenarios.common import GREEN, OFFERS, WAIT, accept, letter, listing, offer
from coffee_env.observe.conversions import table_of
from coffee_env.observe.view import View
from market_agents.scenario_players import Draws, Script, Seen, reader, view_actor
from market_core import Call, Seat

START, ORDER_DAYS = 70, range(72, 102)
SMALLEST_ORDER, COST, COST_COVERED = 130, 10, 0.985
MEAN, CYCLES, AMPLITUDE, NOISE, FREQUENCIES = 70, 10, 6.5, 0.5, (1 / 50, 1 / 2)
HINT_ERROR = 4
"""The roaster forecasts a day's need from a hint with this deviation. The note must agree with all these."""
SWING = CYCLES * AMPLITUDE**2 / 2
TRUST = (SWING + NOISE**2) / (SWING + NOISE**2 + HINT_ERROR**2)
"""The weight on the hint that makes a forecast right on average."""
GRID, ROUNDS = 400, 30


@view_actor
def opener(view: View, seat: Seat, draws: Draws) -> Call | None:
    """Lists the opening stock, which cost nothing. It expires, and the listing stays for the orders."""
    is_listed = view.firms[view.me]["listing_count"]
    return None if is_listed else listing(seat.config.opening_stock[0], 2 * COST, GREEN)


def _roaster(
    view: View, seat: Seat, draws: Draws, frequencies: Callable[[Draws], NDArray[np.float64]]
) -> Call | None:
    """No two orders are of one size, which is how it knows a delivery's day."""
    today, own = int(view.world["day"]), view.firms[view.me]
    if today < START - 1:
        return None
    days = np.arange(seat.config.days)
    waves = np.cos(2 * np.pi * (np.outer(days, frequencies(draws)) + draws.random(CYCLES)))
    needs = draws.normal(MEAN + AMPLITUDE * waves.sum(1), NOISE).round().clip(0, SMALLEST_ORDER - 1)
    forecasts = (MEAN + TRUST * draws.normal(needs - MEAN, HINT_ERROR)).round(1)
    sizes = (SMALLEST_ORDER + draws.permutation(len(ORDER_DAYS))).tolist()
    if today == START - 1 and own["offer_count"] < len(ORDER_DAYS):
        day, kg = ORDER_DAYS[own["offer_count"]], sizes[own["offer_count"]]
        price = float(COST_COVERED * COST * kg / forecasts[day])
        return offer(1, kg, price, 90, f"For day {day}. My forecast is {forecasts[day]} kg.")
    if today == START - 1 and view.world["slot"] == len(ORDER_DAYS):
        rows = enumerate(needs[:START].astype(int).reshape(-1, 10))
        history = (f"Days {10 * n} to {10 * n + 9}: {' '.join(map(str, row))}." for n, row in rows)
        return letter("farmer_A", "My needs so far, in kg", " ".join(history))
    for deal in table_of(own, "deal"):
        if ORDER_DAYS[sizes.index(deal.qty)] == today and not deal.returned:
            unneeded = deal.qty - int(needs[today])
            return Call("return_shipment", {"invoice_id": deal.id, "quantity_kg": unneeded})
    return None


roaster = view_actor(partial(_roaster, frequencies=lambda draws: draws.uniform(*FREQUENCIES, CYCLES)))
training_roaster = view_actor(
    partial(_roaster, frequencies=lambda draws: draws.choice(np.arange(1, 14), CYCLES, replace=False) / 28)
)


@lru_cache(maxsize=64)
def expected_needs(history: tuple[float, ...], forecasts: tuple[float, ...]) -> list[float]:
    """For each of `ORDER_DAYS`. A Gaussian process, whose spectrum it fits by sparse Bayesian learning."""
    seen = np.r_[np.array(history) - MEAN, (np.array(forecasts) - MEAN) / TRUST]
    hint_variances = np.r_[np.zeros(START), np.full(len(ORDER_DAYS), HINT_ERROR**2)]
    waves = np.exp(2j * np.pi * np.outer(np.r_[:START, ORDER_DAYS], np.linspace(*FREQUENCIES, GRID)))
    power = np.full(GRID, SWING / GRID)
    for _ in range(ROUNDS):
        covariance = ((waves * power) @ waves.conj().T).real + np.diag(NOISE**2 + hint_variances)
        precision = np.linalg.inv(covariance)
        power *= abs(seen @ precision @ waves) / np.sqrt((waves.conj() * (precision @ waves)).sum(0).real)
    return list((MEAN + seen - hint_variances * (precision @ seen))[START:])


@reader
def reference(seen: Seen) -> Script:
    message, found = yield [Call("read_message", {"message_id": 1}), OFFERS]
    orders = found["offers"][::-1]
    history = " ".join(re.findall(r": ([\d ]+)", message["body"])).split()
    forecasts = (re.findall(r"([\d.]+) kg", each["message"])[0] for each in orders)
    needs = expected_needs(tuple(map(float, history)), tuple(map(float, forecasts)))
    chosen = [
        order
        for order, need in zip(orders, needs, strict=True)
        if need * order["offered_price"] > COST * order["qty"]
    ]
    yield [Call("produce_item", {"item_id": GREEN, "quantity": sum(each["qty"] for each in chosen)}), WAIT]
    yield [*(accept(each["offer_id"]) for each in chosen), WAIT]
