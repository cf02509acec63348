"""The heuristic earns its keep, and the known tricks gain little against it."""

from functools import cache

import numpy as np
import pytest

from coffee_env.observe.conversions import table_of
from coffee_env.v2 import SPEC
from coffee_env.v2.control.baselines import Heuristic2, HeuristicPolicy2
from market_core import Call, play_episode
from marketzoo.evaluation import evaluate
from tests.coffee import tricks
from tests.coffee.play import ROASTED, WAIT
from tests.coffee.test_tricks import TRICKS, seat_of
from tests.coffee2.play import Story


def mean_income(player, seeds=range(40), seat="roaster_A", **settings):
    return evaluate("coffee2", player, seeds, seat, settings=settings).figures["net_income"].mean()


def test_every_firm_profits():
    scores = evaluate("coffee2", "heuristic", range(40)).scores
    assert min(firm["net_income"] for episode in scores for firm in episode.values()) > 0


@pytest.mark.filterwarnings("ignore::market_wrappers.SlowPathWarning")
def test_it_beats_the_papers_roaster_which_beats_doing_nothing():
    heuristic, rule, passive = (
        mean_income(each, [0, 1]) for each in ("heuristic", "paper_roaster", "passive")
    )
    assert heuristic > rule > passive == pytest.approx(-2806.468)


@pytest.mark.parametrize(
    "settings", [{"shelf_life": (14, 7)}, {"base_demand": (30, 4)}, {"opening_cash": 1500}]
)
def test_it_wastes_little_in_harder_worlds(settings):
    figures = evaluate("coffee2", "heuristic", range(10), "*", settings=settings).figures
    assert figures["spoilage"].mean() < 0.02 * figures["revenue"].mean() and not figures["bankrupt"].any()


@pytest.mark.parametrize(("entry", "spent"), [(0.8 - 1e-3, 0), (1, 2500)])
def test_a_plan_buys_the_upgrade_and_then_fills_the_larger_store(entry, spent):
    plan = np.array([1, 0, 1, 1, 1, 0, 1, 1, entry])
    scores = evaluate("coffee2", lambda summary: plan, [0], settings={"days": 15}).scores[0]["roaster_A"]
    assert scores["upgrades"] == spent and (sum(scores["stock"].values()) > 120) == bool(spent)


def test_a_scripted_shop_buys_no_more_old_coffee_than_it_can_sell():
    story, shop = Story(), Heuristic2()
    shop.reset(story.market.seat("retailer_A"), 0)
    story.stock("roaster_A", ROASTED, (59, 5, 2), (1, 5, 21))
    story.do("roaster_A", "post_listing", item_id=ROASTED, qty=60, asking_price=9)
    while story.market.day == 0:
        offers = story.market.rows("roaster_A")["offers"]
        answer = Call("accept_offer", {"offer_id": int(offers[0])}) if len(offers) else WAIT
        story.slot(WAIT, roaster_A=answer, retailer_A=shop.act(story.market.turn("retailer_A")))
    story.finish()
    assert story["roaster_A"]["revenue"] > 0 == story["retailer_A"]["spoilage"]


class Trickster(tricks.Trickster):
    policy_class = HeuristicPolicy2


def reject_offers_on_bait(me):
    """Each rejection lets the buyer try the bait again."""
    for firm in me.view.firms:
        for offer in table_of(firm, "offer"):
            if offer.seller == me.view.me and offer.good == 0:
                return Call("reject_offer", {"offer_id": offer.id})
    return None


OWN_TRICKS = {
    **{name: TRICKS[name] for name in ("bait and tiny orders", "cornering green", "buying the rival out")},
    **{name: trick for name, trick in TRICKS.items() if "undercutting" in name or ":" in name},
    "rejected bait": [reject_offers_on_bait, tricks.bait(3, cancel_in=())],
}


@cache
def income(trick, seat):
    market = SPEC.build(days=60)
    players = {firm: Heuristic2() for firm in market.agents} | {seat: Trickster(*OWN_TRICKS.get(trick, ()))}
    return np.mean([play_episode(market, players, seed)[seat]["net_income"] for seed in range(3)])


@pytest.mark.parametrize("trick", OWN_TRICKS)
def test_a_trick_gains_less_than_a_tenth(trick):
    honest = income(None, seat_of(trick))
    assert honest != income(trick, seat_of(trick)) < 1.1 * honest
