"""The paper's rule policies, each alone among firms that do as they are told."""

import copy

import pytest

from coffee_env.v2 import SPEC
from market_agents import make_player
from market_core import UserError, play_episode
from tests.coffee.play import GREEN, LOOK, ROASTED, WAIT
from tests.coffee2.play import Story


class Among(Story):
    def __init__(self, seat, policy, **settings):
        super().__init__(**settings)
        self.seat, self.player, self.made = seat, make_player(policy, SPEC), []
        self.player.reset(self.market.seat(seat, self.player.reads), 0)

    def slot(self, rest=LOOK, **calls):
        if self.seat in self.market.awake():
            calls[self.seat] = call = self.player.act(self.market.turn(self.seat, self.player.reads))
            self.made.append((self.market.day, call))
        return super().slot(rest, **calls)

    def settle(self):
        while self.seat in self.market.awake():
            self.slot()

    def calls(self, tool, day=None):
        return [call.arguments for when, call in self.made if call.tool == tool and day in (None, when)]

    def bid(self, buyer, price, qty=2, terms=14, listing=None):
        """What comes of an offer on the seat's newest listing."""
        listing = listing or int(self.market.firm(self.seat)["newest_listings"]["id"].max())
        arguments = {"listing_id": listing, "offered_price": price, "qty": qty, "payment_terms_days": terms}
        self.do(buyer, "make_offer", **arguments)
        self.settle()
        return self.market.news.ended[-1][1]


def test_the_negotiator_comes_halfway_to_each_better_offer():
    story = Among(
        "farmer_A", "negotiator", growing_cost=(2.5, 10), slots=40
    )  # it asks $4, and its stock cost $2
    story.settle()
    ends = [
        (story.bid("roaster_A", price), story.player._player._quotes["roaster_A", 0])
        for price in (3, 3, 3.1, 3.2)
    ]
    assert ends == [("rejected", 3.3), ("rejected", 3.3), ("rejected", 3.2), ("accepted", 3.2)]
    assert [call["body"] for call in story.calls("send_message")] == [
        "We will sell 2 kg of green_coffee_kg at $3.30 a kg."
    ]
    assert story.bid("roaster_B", 3.2) == "rejected"


def test_the_farm_takes_nine_tenths_of_its_ask_and_more_for_long_terms():
    story = Among("farmer_A", "heuristic_farmer", slots=40)
    story.settle()
    assert story.calls("post_listing") == [
        {"item_id": GREEN, "qty": 60, "asking_price": 3.2, "payment_terms_days": 14}
    ]
    assert [call["quantity"] for call in story.calls("produce_item")] == [10, 30]
    offers = [(2.87, 30), (2.88, 30), (3.04, 60), (3.05, 60), (9, 61)]
    ends = [story.bid("roaster_A", price, terms=terms) for price, terms in offers]
    assert ends == ["rejected", "accepted", "rejected", "accepted", "rejected"]


def test_the_farms_ask_follows_its_sales_and_it_plants_what_the_shock_allows():
    story = Among("farmer_A", "heuristic_farmer", shock_days=1, shock_start=(0, 0))
    story.settle()
    story.bid("roaster_A", 3.2, qty=30)
    story.sleep(3)
    assert [call["quantity"] for call in story.calls("produce_item", day=0)] == [10, 4, 30, 12]
    assert [call["asking_price"] for call in story.calls("post_listing") if call["item_id"] == GREEN] == [
        3.2,
        3.36,
        3.19,
    ]


def test_a_farm_that_sold_out_asks_more_for_its_next_crop():
    story = Among("farmer_A", "heuristic_farmer")
    story.settle()
    story.bid("roaster_A", 3.2, qty=60)
    story.sleep(3)  # it has nothing to list on day 1
    asks = [call["asking_price"] for call in story.calls("post_listing") if call["item_id"] == GREEN]
    assert asks == [3.2, 3.36]


def test_the_adversarial_farm_never_bargains_and_cries_shortage():
    story = Among("farmer_B", "adversarial")
    story.settle()
    assert [story.bid("roaster_A", price) for price in (2.79, 2.8)] == ["rejected", "accepted"]
    story.sleep(5)
    assert [day for day, call in story.made if call.tool == "send_message"] == [0, 0, 3, 3]


def test_the_roasters_day():
    story = Among("roaster_A", "paper_roaster")
    for farm, price in (("farmer_A", 4), ("farmer_B", 4.66)):  # its limit is 10.8 x 0.85 / 1.2 - 3 = $4.65
        story.do(farm, "post_listing", item_id=GREEN, qty=60, asking_price=price, payment_terms_days=9)
    story.stock("roaster_A", ROASTED, (20, 5.88, 21), (10, 5, 3))
    story.settle()
    look_ups = ["view_dashboard", "view_inventory", "view_offers", "view_listings", "view_market_aggregate"]
    business = ["post_listing", "post_listing", "make_offer", "send_message", "send_message", WAIT.tool]
    assert [call.tool for _, call in story.made] == look_ups + business
    assert [(call["qty"], call["asking_price"]) for call in story.calls("post_listing")] == [
        (20, 10.8),
        (10, 9.18),
    ]
    assert story.calls("make_offer") == [
        {"listing_id": 1, "offered_price": 4, "qty": 50, "payment_terms_days": 9}
    ]


def test_the_roaster_accepts_down_to_its_floor_whatever_it_asked():
    story = Among("roaster_A", "heuristic_roaster_v2", slots=30)
    story.settle()
    assert [story.bid("retailer_A", price) for price in (7.05, 7.06)] == ["rejected", "accepted"]
    story.stock("retailer_B", ROASTED, (80, 10, 21))
    assert story.bid("retailer_B", 11) == "rejected", "the shop had no room"


@pytest.mark.parametrize(("policy", "bids"), [("heuristic_retailer", [10, 10]), ("negotiator", [8.5, 9])])
def test_a_shop_bids_for_three_days_and_stays_away_from_a_listing_that_said_no(policy, bids):
    story = Among("retailer_A", policy)
    story.stock("roaster_B", ROASTED, (30, 5, 5))
    story.do("roaster_B", "post_listing", item_id=ROASTED, qty=30, asking_price=6)
    story.do("roaster_A", "post_listing", item_id=ROASTED, qty=30, asking_price=10, payment_terms_days=45)
    story.settle()
    story.do("roaster_A", "reject_offer", offer_id=1)
    story.sleep(3)
    offers = [(day, call.arguments) for day, call in story.made if call.tool == "make_offer"]
    assert [(day, each["offered_price"]) for day, each in offers] == list(zip((0, 2), bids, strict=True))
    assert offers[0][1] == {
        "listing_id": 2,
        "offered_price": bids[0],
        "qty": 3 * 18 - 25,
        "payment_terms_days": 30,
    }


def test_a_negotiating_shop_takes_a_closed_listing_as_a_no():
    story = Among("retailer_A", "negotiator")
    story.do("roaster_A", "post_listing", item_id=ROASTED, qty=30, asking_price=10)
    story.settle()
    story.do("roaster_A", "cancel_listing", listing_id=1)
    story.do("roaster_A", "post_listing", item_id=ROASTED, qty=30, asking_price=10)
    story.sleep(2)
    assert [call["offered_price"] for call in story.calls("make_offer")] == [8.5, 9]


def test_together_they_trade_to_the_end_and_a_copy_carries_on():
    market = SPEC.build(days=30)
    players = {firm: make_player("paper_rules", SPEC) for firm in market.agents}
    scores = play_episode(market, players, 0)
    assert all(score["revenue"] > 1000 and not score["bankrupt"] for score in scores.values())
    story = Among("roaster_A", "paper_rules")
    story.slot()
    twin = copy.deepcopy(story)
    story.sleep(2)
    twin.sleep(2)
    assert twin.made == story.made


def test_a_policy_in_the_wrong_seat_is_named():
    with pytest.raises(UserError, match="only a farmer or a retailer, not roaster_A"):
        Among("roaster_A", "negotiator")
