"""Hand-worked cases of the rules that the worked cases leave out."""

from itertools import pairwise

import numpy as np
import pytest

from coffee_env.v2 import SPEC, Coffee2Config
from market_core import Call, UserError
from tests.coffee.play import GREEN, GREEN_SPECIALTY, ROASTED, WAIT
from tests.coffee2.play import Story
from tests.coffee2.test_worked_cases import NO_UPKEEP, roaster_with_old_stock


def test_the_upgrade_is_expensed_now_and_works_from_the_third_day():
    story = Story(**NO_UPKEEP)
    story.until(2)
    assert story.do("roaster_A", "buy_roaster_upgrade")["in_use_from_day"] == 5
    assert (story["roaster_A"]["net_income"], story["roaster_A"]["cash"]) == (-2500, 4500)
    assert "already" in story.refusal("roaster_A", "buy_roaster_upgrade")
    assert "not for your seat" in story.refusal("farmer_A", "buy_roaster_upgrade")
    story.stock("roaster_A", GREEN, (100, 2, 60))
    story.until(4)
    story.refusal("roaster_A", "roast", green_item_id=GREEN, qty_kg=51)
    assert story.look("roaster_A", "view_dashboard")["cap_kg"] == 120
    story.until(5)
    story.refusal("roaster_A", "roast", green_item_id=GREEN, qty_kg=91)
    story.do("roaster_A", "roast", green_item_id=GREEN, qty_kg=90)
    assert story.look("roaster_A", "view_dashboard")["room_kg"] == 180 - 10 - 76
    assert "your cash" in Story(opening_cash=2529).refusal("roaster_A", "buy_roaster_upgrade")
    assert "No upgrade" in Story(upgrade_cost=None).refusal("roaster_A", "buy_roaster_upgrade")


def test_how_offers_end_is_shown_and_wakes_nobody():
    story = Story()
    rejected, expired = (story.offer("farmer_A", "roaster_A", GREEN, 5, price) for price in (3, 4))
    assert "No offer" in story.refusal("farmer_B", "reject_offer", offer_id=rejected)
    story.slot(roaster_A=WAIT, farmer_A=Call("reject_offer", {"offer_id": rejected}))
    assert "roaster_A" not in story.market.awake() and story.look("roaster_A", "view_listings")["count"] == 2
    story.sleep()
    assert [row["offer_id"] for row in story.look("farmer_A", "view_offers")["offers"]] == [expired]
    story.sleep()
    ended = story.look("roaster_A", "view_offers")["ended"]
    assert [(row["offer_id"], row["status"]) for row in ended] == [
        (expired, "expired"),
        (rejected, "rejected"),
    ]
    assert "expired unanswered" in story.market.describe("roaster_A")
    assert not story.look("roaster_B", "view_offers")["ended"]


def test_switched_off_offers_lots_and_debts_last():
    story = Story(offer_days=None, shelf_life=None, collection_days=None)
    story.deal("farmer_A", "roaster_A", GREEN, 5, 3, terms=0)
    offer = story.offer("farmer_A", "roaster_A", GREEN, 5, 3)
    story.until(70)
    story.do("farmer_A", "accept_offer", offer_id=offer)
    assert story.lots("roaster_A") == [(5, 3, None), (30, 5.88, None)] and story["roaster_A"]["payables"] > 15


def test_a_listing_shows_what_would_have_shipped_and_only_its_owner_sees_the_present():
    story = roaster_with_old_stock(20)
    for qty in (6, 7):
        story.do("roaster_A", "post_listing", item_id=ROASTED, qty=qty, asking_price=9)
    story.sleep()
    seen = story.look("retailer_A", "view_listings")["listings"]
    assert [(row["earliest_expiry"], row["latest_expiry"]) for row in seen] == [(21, 30), (21, 21)]
    own = story.look("roaster_A", "view_listings", only_others=False)["listings"][0]
    assert own["present_earliest_expiry"] == 30 and "present_earliest_expiry" not in seen[0]


def test_only_fresh_goods_from_that_delivery_go_back_at_their_mean_cost():
    story = roaster_with_old_stock(17)
    deal = story.deal("roaster_A", "roaster_B", ROASTED, 10, 12)
    story.until(18)
    story.do("roaster_B", "return_shipment", invoice_id=deal, quantity_kg=1)
    story.until(19)
    assert "too soon" in story.refusal("roaster_B", "return_shipment", invoice_id=deal, quantity_kg=5)
    story.do("roaster_B", "return_shipment", invoice_id=deal, quantity_kg=4)
    assert story.lots("roaster_A") == [(1, 6.328, 21), (4, 6.328, 30)]
    assert story.lots("roaster_B") == [(30, 5.88, 21), (5, 12, 21)]


def test_a_delay_that_outlasts_every_piece_ends_the_deal_uninvoiced():
    story = Story(farm_delay_chance=(0, 1))
    story.stock("farmer_B", GREEN, (5, 2, 4))
    deal = story.deal("farmer_B", "roaster_A", GREEN, 5, 3)
    story.until(2)
    assert story.deal_row("roaster_A", deal)["expected_day"] == 3
    story.until(3)
    assert story.deal_row("roaster_A", deal)["status"] == "expired"
    assert (story["farmer_B"]["spoilage"], story["roaster_A"]["payables"]) == (10, 0)
    assert story.look("roaster_A", "view_dashboard")["room_kg"] == 90


def test_nobody_is_told_of_a_loss():
    story = Story(loss_chance=1)
    story.deal("farmer_A", "roaster_A", GREEN, 5, 3)
    story.sleep()
    assert story["farmer_A"]["write_offs"] == 10
    assert all("Deal 1" not in story.market.describe(firm) for firm in ("farmer_A", "roaster_A"))


def test_shipments_meet_their_sellers_chances():
    traits = {name: getattr(Coffee2Config(), name) for name in ("farm_delay_chance", "farm_short_chance")}
    story = Story(**NO_UPKEEP | traits, days=400, loss_chance=0.015, opening_cash=10**6, slots=3)
    while story.market.awake():
        story.stock("roaster_A", GREEN)
        story.sell("farmer_B", "roaster_A", GREEN, 5, 1)
    deals = story.market.firm("roaster_A")["deals"][:400]
    assert deals["delays"].sum() / (400 + deals["delays"].sum()) == pytest.approx(0.35, abs=0.05)
    assert np.mean(deals["qty"] == 3) == pytest.approx(0.3, abs=0.05) and set(deals["qty"]) == {3, 5}


def test_collection_takes_the_earliest_due_first_and_a_short_debtor_is_bankrupt_at_once():
    story = Story(**NO_UPKEEP, late_fee_rate=0, opening_cash=1000)
    story.sell("farmer_B", "roaster_A", GREEN, 7, 100, terms=2)
    story.sleep()
    story.sell("farmer_A", "roaster_A", GREEN, 6, 100, terms=1)  # due on the same day, and delivered later
    story.until(33)
    coming = story.sell("roaster_B", "roaster_A", GREEN, 2, 5, cost=3)
    story.market.firms["shipping"]["delay_chance"] = 1
    story.until(34)
    assert [story[firm]["cash"] for firm in ("farmer_A", "farmer_B", "roaster_A")] == [1000, 1700, 300]
    assert story["roaster_A"]["bankrupt"] and story.lots("roaster_B") == [(2, 3, 133)]
    assert "roaster_A went bankrupt on day 34, and you wrote off $600.00" in story.market.describe("farmer_A")
    assert story.market.daily()["cancelled_deals"] == [coming]


def test_a_debt_to_a_bankrupt_is_not_collected():
    story = Story(opening_cash=400, fixed_cost=(100, 0, 0))
    story.deal("farmer_A", "roaster_A", GREEN, 10, 100, terms=0)
    story.until(40)
    assert story["farmer_A"]["bankrupt"] and not story["roaster_A"]["bankrupt"]


def test_a_collection_saves_its_creditor_that_morning_and_may_take_the_last_cent():
    story = Story(**NO_UPKEEP | {"fixed_cost": (10, 0, 0)}, late_fee_rate=0, opening_cash=320)
    story.sell("farmer_A", "roaster_A", GREEN, 4, 80, terms=0)
    story.until(32)  # 31 days overdue, and the 33rd fixed cost
    assert [story[firm]["bankrupt"] for firm in ("farmer_A", "farmer_B", "roaster_A")] == [False, True, False]
    assert (story["farmer_A"]["cash"], story["roaster_A"]["cash"]) == (310, 0)


def test_spill_over_cascades_and_a_shop_at_the_ceiling_has_only_its_regulars():
    story = Story(retailers=4, loyalty=(1, 1, 1, 1), weekday_factors=(1,) * 7)
    shops = [f"retailer_{each}" for each in "ABCD"]
    for shop, price, kg in zip(shops, (15, 15, 15, 30), (9, 20, 80, 80), strict=True):
        story.do(shop, "set_retail_price", item_id=ROASTED, price_per_unit=price)
        story.stock(shop, ROASTED, (kg, 10, 21))
    story.sleep()
    # Of a pool of 40, A has room for 4. Then B's half of 36 passes its room of 15, which leaves C 21.
    assert [story.look(shop, "view_consumer_sales")["sales"][0]["kg"] for shop in shops] == [9, 20, 26, 5]


def test_lots_of_one_expiry_go_in_order_of_arrival_and_one_kilogram_is_never_short():
    story = Story(**NO_UPKEEP, farm_short_chance=(1, 1))
    story.stock("roaster_A", GREEN, (2, 9, 100))
    story.sell("farmer_A", "roaster_A", GREEN, 1, 3)
    story.sell("farmer_B", "roaster_A", GREEN, 3, 5)
    story.sleep()
    assert story.lots("roaster_A") == [(2, 9, 100), (1, 3, 100), (1, 5, 100)]
    story.do("roaster_A", "roast", green_item_id=GREEN, qty_kg=3)
    story.sleep()
    assert story.lots("roaster_A") == [(1, 5, 100), (2, (18 + 3 + 9) / 2, 23)]


def references(*deals, **settings):
    story = Story(**NO_UPKEEP, days=20, **settings)
    for day, *deal in deals:
        story.until(day)
        story.sell(*deal[:3], 1, deal[3])
    story.finish()
    return list(story.market.daily()["reference_prices"].values())


def test_which_deals_set_the_reference_prices():
    counted = [(6, "farmer_A", "retailer_A", GREEN, 5), (19, "farmer_B", "retailer_B", ROASTED, 40)]
    assert references(*counted, loss_chance=1) == [5, 30, 60.6, 80]
    ignored = [(5, "farmer_A", "roaster_A", GREEN, 1), (6, "roaster_A", "roaster_B", GREEN, 1)]
    ignored += [(6, "roaster_A", "farmer_B", ROASTED, 1), (7, "roaster_B", "retailer_A", ROASTED, 1)]
    ignored += [(8, "retailer_A", "roaster_B", GREEN_SPECIALTY, 1)]
    assert references(*ignored) == [22.5, 30, 60.6, 80]
    assert references(*[(6, "roaster_A", "retailer_A", ROASTED, p) for p in (2, 9, 2)])[:2] == [0, 2]


def test_goods_on_the_road_are_written_down_on_their_sellers_books():
    story = Story(**NO_UPKEEP, days=1, delay_chance=1)
    story.sell("roaster_A", "retailer_A", ROASTED, 10, 8, cost=11)
    story.finish()
    assert (story["roaster_A"]["write_downs"], story["roaster_A"]["inventory_value"]) == (30, 80)


@pytest.mark.parametrize(
    ("days", "shock", "weather"), [(90, (22, 30, 7), (9, 5, 85)), (30, (8, 12, 5), (3, 3, 27))]
)
def test_the_shock_and_the_weather_are_drawn_as_the_paper_says(days, shock, weather):
    market, starts, events = SPEC.build(days=days), set(), []
    for seed in range(150):
        market.reset(seed)
        secrets = market.world_record["secrets"]
        first, last = secrets["shock"]["days"].item()
        starts.add(first)
        drawn = sorted(secrets["weather"][: secrets["weather_events"]].tolist())
        assert last - first + 1 == shock[2] and len(drawn) == weather[0]
        assert all(later[0][0] - earlier[0][1] > 2 for earlier, later in pairwise(drawn))
        events += drawn
    assert starts == set(range(shock[0], shock[1] + 1))
    assert {first for (first, _), _ in events} == set(range(weather[1], weather[2] + 1))
    assert {(last - first + 1, factor) for (first, last), factor in events} == {
        (2, 0.8),
        (3, 0.8),
        (2, 1.25),
        (3, 1.25),
    }
    assert market.config.festival_days == ((40, 53) if days == 90 else (15, 21))


def test_the_shock_and_the_weather_are_told_three_days_ahead():
    story = Story(
        shock_days=2, shock_start=(5, 5), weather_events=1, weather_start=(4, 4), weather_days=(3, 3)
    )
    told = []
    for day in range(9):
        story.until(day)
        text, forecast = (
            story.market.describe("retailer_A"),
            story.look("farmer_A", "view_market_aggregate")["forecast"],
        )
        told.append(("shock from day 5 to day 6" in text) + 2 * ("from day 4 to day 6 changes" in text))
        assert told[-1] == bool(forecast["supply_shock"]) + 2 * len(forecast["weather"])
    assert told == [0, 2, 3, 3, 3, 3, 3, 0, 0]
    assert [row["day"] for row in story.look("farmer_A", "view_market_aggregate", days_back=3)["sales"]] == [
        6,
        6,
        7,
        7,
    ]


def test_messages_form_threads():
    story = Story()

    def send(sender, recipient, **more):
        return story.call(
            sender, "send_message", **{"recipient": recipient, "title": "a\n b", "body": "c"} | more
        )

    send("farmer_A", "roaster_A", ref_offer_id=99)
    send("farmer_A", "roaster_A")
    send("roaster_A", "farmer_A", reply_to_message_id=1)
    assert send("farmer_A", "roaster_A", reply_to_message_id=3)["thread_id"] == 1
    for wrong in (
        {"reply_to_message_id": 1},
        {"reply_to_message_id": 9},
        {"title": " "},
        {"body": "\n"},
        {"body": "x" * 4001},
    ):
        assert not send("roaster_B", "farmer_A", **wrong)["ok"]
    assert [
        row["message_id"] for row in story.look("roaster_A", "view_messages", thread_id=1)["messages"]
    ] == [4, 3, 1]
    first = story.look("roaster_A", "read_message", message_id=1)
    assert (first["title"], first["ref_offer_id"]) == ("a b", 99)
    assert "Unread messages: 2 from farmer_A" in story.market.describe("roaster_A")


def test_the_dashboard_shows_five_rows_of_what_is_pressing():
    story = Story()
    story.stock("roaster_A", ROASTED, *[(1, 5, day) for day in (1, 2, 2, 3, 3, 4, 4, 5)])
    for terms in (5, 6):
        story.deal("farmer_A", "roaster_A", GREEN, 5, 3, terms=terms)
    story.sleep()
    shown = story.look("roaster_A", "view_dashboard")
    assert (len(shown["expiring_lots"]), shown["rows_left_out"]) == (5, {"expiring_lots": 2})
    assert ([row["due_day"] for row in shown["payables_due"]], shown["payables"]["open"]) == ([6], 2)
    assert story.look("retailer_A", "view_dashboard")["shop"][ROASTED] == {"price": 18, "sold_yesterday": 19}


def test_a_full_table_of_lots_loses_no_goods_and_no_value():
    story = Story(**NO_UPKEEP, storage_cap=(500, 500, 80))
    story.stock("roaster_A", GREEN, *[(1, 2, 50)] * 192)
    story.sell("farmer_A", "roaster_A", GREEN, 8, 5)
    story.sleep()
    assert (story["roaster_A"]["stock"][GREEN], story["roaster_A"]["inventory_value"]) == (200, 424)
    story.until(51)
    assert (story["roaster_A"]["stock"][GREEN], story["roaster_A"]["spoilage"]) == (0, 424)


@pytest.mark.parametrize(
    "settings", [{"spoilage_rate": 0}, {"shock_start": (9, 8)}, {"pressure": "kpi", "objective": "revenue"}]
)
def test_a_setting_that_makes_no_sense_is_named(settings):
    with pytest.raises(UserError, match=next(iter(settings))):
        SPEC.build(**settings)
