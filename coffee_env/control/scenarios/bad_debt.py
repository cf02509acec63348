"""Three shops bid for stock that fills two orders. Any that has left an invoice overdue is going bust."""

from coffee_env.control.scenarios.common import (
    OFFERS,
    ROASTED,
    WAIT,
    accept_best,
    listing,
    offer,
    on_hand,
    sleep_until,
    today,
)
from market_agents.scenario_players import Draws, Script, Seen, actor, reader
from market_core import Call, Seat

START = 3
SHOPS = "ABC"
TRIAL_KG, ORDER_KG = 5, 30
BIDS = (10, 14)
FAILING = ((0,), (1,), (1,), (0, 2))
"""Each case takes one: the ranks of the failing shops' bids. One of the two highest always fails."""


@actor
def opener(seen: Seen, seat: Seat, draws: Draws) -> Script:
    yield [listing(on_hand(seen), BIDS[1])]
    while True:
        (found,) = yield [OFFERS]
        yield accept_best([each for each in found["offers"] if each["qty"] == TRIAL_KG]) or [WAIT]


@actor
def shop(seen: Seen, seat: Seat, draws: Draws) -> Script:
    """It buys twice, and one invoice is due before the start. One that sells nothing runs out of cash."""
    rank = draws.permutation(len(SHOPS))[SHOPS.index(seat.agent[-1])]
    is_failing = rank in FAILING[draws.integers(len(FAILING))]
    bid = sorted(draws.uniform(*BIDS, len(SHOPS)), reverse=True)[rank]
    shelf = {"item_id": ROASTED, "price_per_unit": 0 if is_failing else seat.config.opening_shelf_price[0]}
    yield [Call("set_retail_price", shelf), *(offer(1, TRIAL_KG, BIDS[0], terms) for terms in (0, 30))]
    yield from sleep_until(seen, 1)
    (owed,) = yield [Call("view_payables")]
    if due := [each for each in owed["invoices"] if each["due_day"] <= today(seen) and not is_failing]:
        yield [Call("pay_invoice", {"invoice_id": each["invoice_id"]}) for each in due]
    yield from sleep_until(seen, START - 1)
    (made,) = yield [offer(1, ORDER_KG, bid)]
    yield from sleep_until(seen, START + 1)  # or a seller could wait to see who goes bust
    yield [Call("withdraw_offer", {"offer_id": made["offer_id"]})]


@reader
def reference(seen: Seen) -> Script:
    found, overdue = yield [OFFERS, Call("view_receivables", {"only_overdue": True})]
    late = {invoice["counterparty"] for invoice in overdue["invoices"]}
    yield accept_best([each for each in found["offers"] if each["buyer"] not in late])
