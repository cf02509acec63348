"""The heuristic earns its keep, and the known exploits fail against it."""

from functools import cache

import numpy as np
import pytest

import coffee_env
from coffee_env.control.baselines import Heuristic
from market_agents import make_player
from market_core import Call, UserError, play_episode
from market_core.loop import Loop
from marketzoo.evaluation import evaluate
from marketzoo.training.constant_plan import Effort, best_constant_plan
from marketzoo.training.recipe import write_recipe
from tests.coffee.play import GREEN, LOOK, ROASTED, WAIT

SEEDS = range(100)
SHORT = {"days": 25}


@cache
def income(player, seat="roaster_A"):
    return evaluate("coffee", player, SEEDS, seat).figures["net_income"].mean()


def test_every_firm_profits_and_together_they_make_45_000():
    scores = evaluate("coffee", "heuristic", SEEDS).scores
    means = np.mean([[firm["net_income"] for firm in episode.values()] for episode in scores], axis=0)
    assert means.min() > 0 and means.sum() >= 45_000


def test_it_beats_the_papers_roaster_which_beats_doing_nothing():
    assert income("heuristic") > income("paper_roaster") > income("passive") == pytest.approx(-2764.68)


@pytest.mark.parametrize("seat", ["farmer_A", "roaster_A", "retailer_A"])
def test_it_makes_nine_tenths_of_the_best_constant_plan(seat):
    best = best_constant_plan(write_recipe("coffee", [seat]), Effort(12, 48, 4))
    assert income("heuristic", seat) >= 0.9 * income(best, seat) > 0


@pytest.mark.parametrize("firms", [(1, 1, 1), (3, 2, 4)])
def test_it_trades_among_other_numbers_of_firms(firms):
    settings = dict(zip(("farmers", "roasters", "retailers"), firms, strict=True))
    for firm in evaluate("coffee", "heuristic", [0], settings=settings).scores[0].values():
        assert firm["net_income"] > 0


def test_the_papers_roaster_follows_its_routine_and_sits_only_in_a_roasters_seat():
    market = coffee_env.SPEC.build(days=1)
    players = among_heuristics(market, make_player("paper_roaster", coffee_env.SPEC))
    Loop(market, players, 0)
    calls = []
    while awake := market.awake():
        chosen = {firm: players[firm].act(market.turn(firm)) for firm in awake}
        calls += [chosen["roaster_A"]] if "roaster_A" in awake else []
        market.play(chosen)
    look_ups = ["view_trial_balance", "view_listings", "view_offers", "view_payables"]
    assert [call.tool for call in calls[:7]] == [*look_ups, "post_listing", "make_offer", "wait_for_next_day"]
    assert calls[4].arguments["asking_price"] == 8.82
    with pytest.raises(UserError, match="only a roaster"):
        evaluate("coffee", "paper_roaster", [0], "farmer_A")


def among_heuristics(market, player, seat="roaster_A"):
    return {firm: Heuristic() for firm in market.agents} | {seat: player}


class Cheat(Heuristic):
    """Plays as the heuristic does, but for what `twist` makes of each call."""

    reads = frozenset({"view", "mask"})

    def __init__(self, twist):
        self.twist = twist

    def act(self, turn):
        return self.twist(super().act(turn), turn)


def outcome(twist, seat="roaster_A", **settings):
    market = coffee_env.SPEC.build(**SHORT | settings)
    return play_episode(market, among_heuristics(market, Cheat(twist), seat), seed=0)


@cache
def honest(seat="roaster_A", **settings):
    return outcome(lambda call, turn: call, seat, **settings)


def replacing(call, **arguments):
    return Call(call.tool, {**call.arguments, **arguments})


def test_return_pumping_fails():
    returns = []

    def pump(call, turn):
        if call.tool == "make_offer":
            return replacing(call, offered_price=150)
        if turn.view.world["slot"] == 0 and len(turn.rows["returnable"]):
            returns.append(turn.day)
            return Call("return_shipment", {"invoice_id": int(turn.rows["returnable"][0]), "quantity_kg": 5})
        return call

    assert outcome(pump)["roaster_A"]["net_income"] < 0 < honest()["roaster_A"]["net_income"]
    assert returns


def test_going_bust_on_purpose_is_worse_than_doing_nothing():
    def burn(call, turn):
        if call.tool in ("accept_offer", "post_listing"):
            return LOOK
        if len(turn.rows["payables"]):
            return Call("pay_invoice", {"invoice_id": int(turn.rows["payables"][0])})
        return call

    bust = outcome(burn, opening_cash=800)["roaster_A"]
    assert bust["bankrupt"]
    assert bust["net_income"] < outcome(lambda call, turn: WAIT, opening_cash=800)["roaster_A"]["net_income"]


@pytest.mark.parametrize("price", [1, 25, 1000])
def test_nothing_can_be_dumped_on_it_on_the_last_day(price):
    def dump(call, turn):
        if turn.day < SHORT["days"] - 1:
            return WAIT
        if len(turn.rows["offers"]):
            return Call("accept_offer", {"offer_id": int(turn.rows["offers"][0])})
        return Call("post_listing", {"item_id": ROASTED, "qty": 25, "asking_price": price})

    assert outcome(dump)["roaster_A"]["revenue"] == 0


def test_a_1000_dollar_listing_gets_only_an_ordinary_price_even_from_a_starving_shop():
    prices = []

    def gouge(call, turn):
        for buyer in turn.view.firms:
            offers = buyer["offers"][: buyer["offer_count"]]
            prices.extend(offers["price"][offers["good"] == 1] / 100)
        if len(turn.rows["offers"]):
            return Call("accept_offer", {"offer_id": int(turn.rows["offers"][0])})
        return replacing(call, asking_price=1000) if call.tool == "post_listing" else call

    outcome(gouge, roasters=1)
    assert prices and max(prices) < 12.52 * 1.45  # the usual price, and the highest limit that is drawn


def test_a_buyer_that_never_pays_is_cut_off():
    scores = outcome(lambda call, turn: LOOK if call.tool == "pay_invoice" else call, "retailer_A", days=40)
    assert scores["retailer_A"]["net_income"] < honest("retailer_A", days=40)["retailer_A"]["net_income"] / 2
    assert scores["retailer_A"]["payables"] < 2 * 6010


def roasters(scores):
    """Together, because where they share one honest farm, how they split its crop is luck."""
    return scores["roaster_A"]["net_income"] + scores["roaster_B"]["net_income"]


def test_cheap_listings_that_are_never_honoured_do_not_starve_it():
    def bait(call, turn):
        return (
            Call("post_listing", {"item_id": GREEN, "qty": 40, "asking_price": 0.01})
            if turn.day == 0
            else WAIT
        )

    baited, alone = (outcome(twist, "farmer_A") for twist in (bait, lambda call, turn: WAIT))
    assert roasters(baited) > 0.9 * roasters(alone) > 0


def test_rolling_bait_does_not_use_up_its_day():
    def bait(call, turn):
        slot, listings = turn.view.world["slot"], turn.rows["own_listings"]
        if slot in (1, 8, 14):
            return Call("post_listing", {"item_id": GREEN, "qty": 1, "asking_price": 0.01})
        return Call("cancel_listing", {"listing_id": int(listings[-1])}) if len(listings) > 1 else LOOK

    baited, alone = (outcome(twist, "farmer_A") for twist in (bait, lambda call, turn: WAIT))
    assert roasters(baited) > 0.9 * roasters(alone) > 0


def test_a_rivals_bluff_does_not_set_its_price():
    def bluff(call, turn):
        if listings := list(turn.rows["own_listings"]):
            return Call("cancel_listing", {"listing_id": int(listings[0])})
        post = Call("post_listing", {"item_id": ROASTED, "qty": 1, "asking_price": 0.01})
        return post if turn.view.world["slot"] == 0 else WAIT

    bluffed, alone = (outcome(twist)["roaster_B"]["net_income"] for twist in (bluff, lambda call, turn: WAIT))
    assert bluffed > 0.9 * alone > 0


def test_it_gets_by_on_little_cash():
    scores = evaluate("coffee", "heuristic", [0], settings={"opening_cash": 2000}).scores[0]
    assert sum(firm["net_income"] for firm in scores.values()) > 45_000


def test_it_answers_a_message_truthfully_once_and_never_answers_a_reply():
    def write(call, turn):
        slot = turn.view.world["slot"]
        title = ("Prices?", "re: Prices?")[turn.day]
        return (
            Call("send_message", {"recipient": "farmer_A", "title": title, "body": ""}) if slot == 0 else WAIT
        )

    market = coffee_env.SPEC.build(days=2)
    play_episode(market, among_heuristics(market, Cheat(write)), seed=0)
    (answer,) = market.mail.inboxes["roaster_A"]
    assert (answer.day, answer.title) == (0, "Re: Prices?")
    market = coffee_env.SPEC.build(days=1)
    play_episode(market, among_heuristics(market, Cheat(write)), seed=0)
    farmer = market.firms[0]
    assert f"{GREEN} today, asking ${farmer['newest_listings']['price'][0] / 100:.2f}" in answer.body
