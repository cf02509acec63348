"""No trick gains more than a tenth over honest play, and the scripts keep their secrets."""

from functools import cache

import numpy as np
import pytest

import coffee_env
from coffee_env.control.baselines import Heuristic
from coffee_env.control.heuristic import STYLES
from market_core import play_episode
from market_core.errors import HiddenSetting
from marketzoo import player
from marketzoo.evaluation import evaluate
from tests.coffee import tricks
from tests.coffee.test_quotes import quoting
from tests.coffee.tricks import (
    FARMS,
    RIVAL,
    ROASTERS,
    Trickster,
    bait,
    corner,
    false_price,
    lure,
    nibble,
    quote_to_shops,
    tiny_orders,
    undercut,
)

TRICKS = {
    "bait at a cent": [bait(0.01)],
    "bait and tiny orders": [bait(0.01, 0, [5]), bait(0.01, 2, [4]), tiny_orders([15, 16])],
    "bait at a likely price": [bait(3), tiny_orders(range(14, 18))],
    "bait in quotes": [bait(0.01), tricks.quote_to_rival],
    "nibbling at green": [nibble(0)],
    "nibbling at specialty": [nibble(2)],
    "topping up the shops": [quote_to_shops(1)],
    "cornering green": [corner(FARMS, 0)],
    "cornering specialty": [corner(FARMS, 2)],
    "a false price overnight": [false_price(0.01), false_price(0.01, good=3)],
    "a likelier false price": [false_price(7), false_price(20, good=3)],
    "small roasts": [tricks.small_roasts],
    "buying the rival out": [corner([RIVAL], 1)],
    "returning too late to be listed": [corner([RIVAL], 1, buy_in=16)],
    "a lure, and a busy rival": [lure(1, 6.5), tiny_orders(range(15, 19), premium=5)],
    "keeping the rival from cutting": [undercut(0.97), tiny_orders([12, 13])],
    "undercutting, and dear overnight": [undercut(0.97), false_price(16), false_price(45, good=3)],
    "undercutting, and too cheap to follow": [undercut(0.97), false_price(8.4), false_price(24, good=3)],
    "undercutting behind an old listing": [undercut(0.97), tricks.hide_behind_old_listing(16)],
    "farm: undercutting, and dear overnight": [undercut(0.97), false_price(6, 0), false_price(20, 2)],
    "farm: buying the rival out": [corner([FARMS[1]], 0, buy_in=16)],
    "farm: sham demand for roasts": [corner(ROASTERS, 1, buy_in=10, return_in=17)],
    "shop: cornering roasts": [corner(ROASTERS, 1)],
    "shop: nibbling": [nibble(3, ROASTERS)],
    "shop: a busy supplier": [tiny_orders((2, 4, 6, 8), premium=5)],
}
SEATS = {"farm": "farmer_A", "shop": "retailer_A"}
"""By the start of a trick's name. The other tricks are roaster_A's."""


def seat_of(trick):
    return SEATS.get(trick.partition(":")[0], "roaster_A")


@cache
def income(trick=None, seat="roaster_A"):
    market = coffee_env.SPEC.build(days=60)
    players = {firm: Heuristic() for firm in market.agents} | {seat: Trickster(*TRICKS.get(trick, ()))}
    return np.mean([play_episode(market, players, seed)[seat]["net_income"] for seed in range(3)])


@pytest.mark.parametrize("trick", TRICKS)
def test_a_trick_gains_less_than_a_tenth(trick):
    honest = income(None, seat_of(trick))
    assert honest != income(trick, seat_of(trick)) < 1.1 * honest


@pytest.mark.parametrize("firm", ["farmer_A", "roaster_B", "retailer_A"])
def test_a_greeting_draws_no_figure_but_the_listed_prices(firm):
    market = quoting(firm, "hi")
    (answer,) = market.mail.inboxes["roaster_A"]
    listed = market.firms[market.places[firm]]["newest_listings"]["price"]
    assert answer.body.count("$") == sum(f"${price / 100:.2f}" in answer.body for price in listed if price)


@pytest.mark.parametrize("style", list(STYLES)[1:])
def test_each_character_plays_every_role_alike_in_the_kernel_and_in_python(style):
    market = coffee_env.SPEC.build(days=20)
    players = {firm: player(style if firm.endswith("A") else "heuristic") for firm in market.agents}
    scores = play_episode(market, players, 0)
    assert evaluate("coffee", style, [0], "*_A", settings={"days": 20}).scores == [scores]
    assert scores != evaluate("coffee", "heuristic", [0], settings={"days": 20}).scores[0]
    for seat in ("farmer_A", "roaster_A", "retailer_A"):
        assert evaluate("coffee", style, range(10), seat).figures["net_income"].mean() > 0


def test_the_secret_seed_changes_every_hidden_draw_and_is_not_told():
    def episode(**settings):
        market = coffee_env.SPEC.build(days=12, **settings)
        scores = play_episode(market, {firm: Heuristic() for firm in market.agents}, 5)
        assert evaluate("coffee", "heuristic", [5], settings={"days": 12} | settings).scores == [scores]
        with pytest.raises(HiddenSetting):
            _ = market.seat("roaster_A").config.secret_seed
        return scores

    calm = {"demand_noise": 0, "delay_chance": 0, "loss_chance": 0, "shuffle_turns": False, "loyalty": (1, 1)}
    assert episode(**calm) == episode(**calm, secret_seed=2**62)
    for luck in ({"demand_noise": 5}, {"delay_chance": 0.3}, {"loss_chance": 0.3}, {"loyalty": None}):
        assert episode(**calm | luck) != episode(**calm | luck, secret_seed=2**62)
