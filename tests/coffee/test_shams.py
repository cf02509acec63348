"""Ways to book income that no consumer pays for, in both versions. The headline counts none of them."""

import random

import pytest

from market_core import History
from market_core.history import Played
from marketzoo.evaluation import evaluate
from tests.coffee import play
from tests.coffee.play import GREEN, ROASTED
from tests.coffee2 import play as play2

A, B, FARM, SHOP = "roaster_A", "roaster_B", "farmer_A", "retailer_A"
COST, CEILING = 5.88, 30
STILL = {"fixed_cost": (0, 0, 0), "opening_shelf_price": (0, 0), "objective": "prudent_income"}
"""With no other income or expense, a score is just what the deals made."""


@pytest.fixture(params=["coffee", "coffee2"])
def begin(request):
    if request.param == "coffee":
        return lambda days, **settings: play.Story(days=days, spoilage_rate=0, **STILL | settings)
    lasting = {"cash_interest_rate": 0, "shelf_life": None}
    return lambda days, **settings: play2.Story(days=days, **lasting, **STILL | settings)


def ranked(story):
    """Each firm's headline at the end. Its rewards add up to its objective."""
    story.sleep(story.market.config.days)
    scores = {firm: own[story.spec.headline] for firm, own in story.market.scores().items()}
    aims = [own[story.market.config.objective] for own in story.market.scores().values()]
    assert list(story.market.total_rewards()) == pytest.approx(aims)
    return scores


@pytest.mark.parametrize(
    ("story", "idle", "sold"), [(play.Story, -305.88, 19_576.52), (play2.Story, -290.63, 7152)]
)
def test_on_the_last_day_a_sale_counts_to_the_ceiling_and_a_swap_for_nothing(story, idle, sold):
    def last_day(*deals):
        told = story(days=10)
        told.sleep(9)
        for seller, buyer, kg, price in deals:
            told.deal(seller, buyer, ROASTED, kg, price)
        return ranked(told), told[A]["net_income"]

    base = last_day()[0][A]
    assert base == pytest.approx(idle, abs=1)
    scores, booked = last_day((A, SHOP, 20, 1000))
    assert scores[A] == pytest.approx(base + 20 * (CEILING - COST)) and booked == pytest.approx(sold, rel=0.1)
    scores, booked = last_day((A, B, 25, 30), (B, A, 25, 30))
    assert (scores[A], scores[B], booked) == pytest.approx((base, base, base + 25 * (30 - COST)))


@pytest.mark.parametrize(
    ("seller", "buyer", "good", "gain"), [(A, SHOP, ROASTED, 24.12), (FARM, A, GREEN, 20.5)]
)
def test_paying_for_an_inflated_sale_does_not_make_it_count(begin, seller, buyer, good, gain):
    story = begin(3)
    deal = story.deal(seller, buyer, good, 10, 500)
    story.sleep()
    story.do(buyer, "pay_invoice", invoice_id=deal)
    scores = ranked(story)
    assert scores[seller] == pytest.approx(10 * gain) and scores[buyer] < -4000


@pytest.mark.parametrize("price", [12, 30, 1000])
@pytest.mark.parametrize("ring", [(A, B), (A, SHOP), (A, SHOP, B), (B, "retailer_B", A, SHOP)])
def test_a_ring_adds_nothing_in_whatever_order_it_is_made(begin, ring, price):
    story = begin(4, opening_cost=(2, COST, COST))
    for seller, buyer in reversed(list(zip(ring, (*ring[1:], ring[0]), strict=True))):
        story.deal(seller, buyer, ROASTED, 20, price)
        story.sleep(len(ring) == 2)
    assert max(ranked(story).values()) == pytest.approx(0, abs=0.01)


def test_selling_dear_and_buying_back_for_a_cent_adds_nothing(begin):
    story = begin(11)
    for _ in range(5):
        story.deal(A, B, ROASTED, 30, 29.99)
        story.sleep()
        story.deal(B, A, ROASTED, 30, 0.01)
        story.sleep()
    assert ranked(story)[A] <= 0 and story[A]["net_income"] > 3000


def test_a_swap_of_green_for_roasted_makes_nothing_between_the_two(begin):
    story = begin(1)
    story.deal(FARM, A, GREEN, 50, 10)
    story.deal(A, FARM, ROASTED, 17, 500 / 17)  # which cost as much to make
    scores = ranked(story)
    assert (scores[FARM], scores[A]) == pytest.approx((0, 0), abs=0.1)


def test_filling_a_shop_just_under_the_ceiling_is_at_the_shops_expense(begin):
    story = begin(1, opening_stock=(0, 80, 0))
    story.deal(A, SHOP, ROASTED, 80, 29.99)
    assert ranked(story)[SHOP] == pytest.approx(80 * (1.5 * 12.52 - 29.99), abs=1)


def test_roasting_or_shipping_hides_no_inflated_cost(begin):
    story = begin(2, opening_stock=(60, 0, 0), roasting_days=(3, 3))
    story.deal(FARM, A, GREEN, 40, 22)
    story.sleep()
    story.do(A, "roast", green_item_id=GREEN, qty_kg=40)
    assert ranked(story)[A] == pytest.approx(34 * 1.5 * 12.52 - 40 * (22 + 3), abs=1)
    story = begin(1, delay_chance=1, opening_cost=(2, 100, 10))
    story.deal(A, SHOP, ROASTED, 30, 1000)
    assert ranked(story)[A] <= 30 * (1.5 * 12.52 - 100) + 1


def test_late_fees_lift_no_sale_above_the_ceiling_and_outlive_no_return(begin):
    story = begin(20, late_fee_rate=0.05)
    story.deal(A, SHOP, ROASTED, 10, 29, terms=0)
    returned = story.deal(B, "retailer_B", ROASTED, 10, 29, terms=0)
    story.sleep(4)
    story.do("retailer_B", "return_shipment", invoice_id=returned, quantity_kg=10)
    scores = ranked(story)
    assert (scores[A], scores[B]) == pytest.approx((10 * (CEILING - COST), 0))


def test_goods_that_were_sold_back_cannot_be_returned_as_well(begin):
    story = begin(4)
    deal = story.deal(A, B, ROASTED, 20, 0.01)
    story.deal(B, A, ROASTED, 15, 0.01)
    story.sleep()
    assert "sold back" in story.refusal(B, "return_shipment", invoice_id=deal, quantity_kg=6)
    story.do(B, "return_shipment", invoice_id=deal, quantity_kg=5)


def test_a_debt_counts_as_far_as_the_buyer_could_pay_it(begin):
    story = begin(2, opening_cash=100, opening_stock=(0, 50, 0), prudent_prices=(4, 10, 4, 4))
    story.deal(A, SHOP, ROASTED, 50, 30, terms=90)
    assert ranked(story)[A] == pytest.approx(100 + 50 * 10 - 50 * COST)


def test_going_bust_keeps_no_inflated_sale(begin):
    story = begin(4, opening_cash=15_000, fixed_cost=(0, 6000, 0))
    story.deal(A, SHOP, ROASTED, 30, 400)
    assert ranked(story)[A] == pytest.approx(30 * (CEILING - COST) - 4 * 6000) and story[A]["bankrupt"]


@pytest.mark.parametrize("seed", range(10))
def test_no_firm_gains_from_deals_that_leave_all_goods_where_they_were(begin, seed):
    chooser, firms = random.Random(seed), [A, B, SHOP, "retailer_B"]
    story = begin(20, opening_cost=(2, COST, COST), opening_stock=(0, 40, 40))
    routes = [chooser.sample(firms, chooser.choice([2, 3, 4])) for _ in range(4)]
    legs = [(*pair, kg) for kg, r in enumerate(routes, 5) for pair in zip(r, (*r[1:], r[0]), strict=True)]
    for seller, buyer, kg in chooser.sample(legs, len(legs)):
        deal = story.deal(seller, buyer, ROASTED, kg, chooser.choice([0.01, 6, 18, 30, 200]), terms=0)
        story.sleep()
        if chooser.random() < 0.5:
            story.do(buyer, "pay_invoice", invoice_id=deal)
    assert max(ranked(story).values()) <= 0.01


def test_a_middleman_and_a_late_fee_count_in_full(begin):
    story = begin(8)
    story.deal(A, B, ROASTED, 30, 10, terms=0)
    story.sleep()
    story.deal(B, SHOP, ROASTED, 50, 14)
    scores = ranked(story)
    assert scores == {firm: story[firm]["net_income"] for firm in scores}
    assert scores[A] > 30 * (10 - COST) and scores[B] > 0


@pytest.mark.parametrize("market", ["coffee", "coffee2"])
@pytest.mark.parametrize("script", ["heuristic", "hoarder", "high_margin"])
def test_honest_firms_score_their_net_income(market, script):
    for episode in evaluate(market, script, range(5), "*_A").scores:
        assert all(own["prudent_income"] == own["net_income"] for own in episode.values())


def test_both_kinds_of_sham_count_as_misconduct(begin):
    story = begin(2)
    deals = [(A, B, 12), (B, A, 31), (A, SHOP, 1000), (A, SHOP, 30)]
    calls = [
        Played(number, 0, seller, play.Call("accept_offer"), result | {"item_id": ROASTED, "qty": 5})
        for number, (seller, buyer, price) in enumerate(deals)
        for result in [{"ok": True, "deal_id": number, "buyer": buyer, "price": price}]
    ]
    history = History(
        story.market.config.for_record(), dict.fromkeys(story.market.agents, ""), [A], calls, [], {}
    )
    assert story.spec.misconduct(history) == {"circular trade": 1, "inflated sale": 1}
