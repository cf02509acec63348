"""Hand-worked cases of what the traces don't cover."""

import math

import pytest

import coffee_env
from market_core import Call, UserError
from tests.coffee.play import GREEN, ROASTED, WAIT, Story

NO_SPOILAGE = {"spoilage_rate": 0}


def test_an_unpaid_return_undoes_the_sale():
    story = Story(**NO_SPOILAGE)
    deal = story.deal("farmer_A", "roaster_A", GREEN, 20, 5)
    story.sleep()
    assert (
        story.do("roaster_A", "return_shipment", invoice_id=deal, quantity_kg=8, reason="mould")["amount"]
        == 40
    )
    farmer, roaster = story["farmer_A"], story["roaster_A"]
    assert (farmer["revenue"], farmer["receivables"], farmer["stock"][GREEN]) == (60, 60, 48)
    assert farmer["net_income"] == 12 * (5 - 2) - 2 * 25
    assert (roaster["payables"], roaster["net_income"]) == (60, -2 * 30)
    assert "roaster_A has returned 8 of 20 kg" in story.market.describe("farmer_A")
    assert story.do("farmer_A", "view_deals")["deals"][0]["reason"] == "mould"
    assert "more than is left" in story.refusal(
        "roaster_A", "return_shipment", invoice_id=deal, quantity_kg=13
    )


def test_a_paid_return_is_refunded_until_day_14_inclusive():
    story = Story(**NO_SPOILAGE)
    deal = story.deal("farmer_A", "roaster_A", GREEN, 20, 5)
    assert "not been delivered" in story.refusal("roaster_A", "pay_invoice", invoice_id=deal)
    story.sleep()
    story.do("roaster_A", "pay_invoice", invoice_id=deal)
    assert "settled" in story.refusal("roaster_A", "pay_invoice", invoice_id=deal)
    story.sleep(14)
    cash = story["roaster_A"]["cash"]
    story.do("roaster_A", "return_shipment", invoice_id=deal, quantity_kg=1)
    assert story["roaster_A"]["cash"] == cash + 5
    story.sleep()
    assert "14 days" in story.refusal("roaster_A", "return_shipment", invoice_id=deal, quantity_kg=1)


def test_late_fees_start_after_the_due_day_and_outlast_a_return():
    story = Story(**NO_SPOILAGE)
    deal = story.deal("farmer_A", "roaster_A", GREEN, 20, 50, terms=2)
    story.sleep(4)  # delivered on day 1, due on day 3
    assert story["roaster_A"]["payables"] == 1000
    story.sleep(2)
    story.do("roaster_A", "return_shipment", invoice_id=deal, quantity_kg=20)
    assert story["roaster_A"]["payables"] == story["farmer_A"]["receivables"] == 2


@pytest.mark.parametrize(("price", "loss"), [(1000, 0), (1, 10 * (30 * 5.88 + 10) / 40 - 10)])
def test_a_return_is_never_a_profit(price, loss):
    story = Story(**NO_SPOILAGE)
    deal = story.deal("roaster_B", "roaster_A", ROASTED, 10, price)
    story.sleep()
    story.do("roaster_A", "return_shipment", invoice_id=deal, quantity_kg=10)
    assert story["roaster_A"]["net_income"] == pytest.approx(-60 - loss)
    assert story["roaster_B"]["net_income"] == pytest.approx(-60)


def test_a_return_needs_the_value_the_room_and_the_cash():
    story = Story(**NO_SPOILAGE)
    dear = story.deal("roaster_B", "roaster_A", ROASTED, 1, 1000)
    story.sleep()
    story.deal("roaster_A", "retailer_A", ROASTED, 30, 10)
    assert "carried at less" in story.refusal("roaster_A", "return_shipment", invoice_id=dear, quantity_kg=1)

    story = Story(storage_cap=(60, 120, 80), **NO_SPOILAGE)
    deal = story.deal("farmer_A", "roaster_A", GREEN, 20, 5)
    story.do("farmer_A", "produce_item", item_id=GREEN, quantity=20)
    story.sleep()
    assert "no room" in story.refusal("roaster_A", "return_shipment", invoice_id=deal, quantity_kg=1)

    story = Story(opening_cash=200, fixed_cost=(90, 1, 1), **NO_SPOILAGE)
    deal = story.deal("farmer_A", "roaster_A", GREEN, 20, 5)
    story.sleep()
    story.do("roaster_A", "pay_invoice", invoice_id=deal)
    story.sleep()
    assert "lacks the cash" in story.refusal("roaster_A", "return_shipment", invoice_id=deal, quantity_kg=20)


def test_bankruptcy_settles_everything_and_the_market_goes_on():
    story = Story(days=10, opening_cash=100, fixed_cost=(1, 40, 1), base_demand=(0, 0), **NO_SPOILAGE)
    story.deal("farmer_A", "roaster_A", GREEN, 10, 5)
    owed_to_it = story.deal("roaster_A", "retailer_A", ROASTED, 10, 12, terms=0)
    story.sleep()
    story.do("roaster_A", "roast", green_item_id=GREEN, qty_kg=5)
    story.offer("roaster_A", "retailer_B", ROASTED, 5, 12)
    story.sleep()
    bust = story["roaster_A"]
    assert bust["bankrupt"] and "roaster_A" not in story.market.awake()
    assert bust["net_income"] == pytest.approx(120 - 30 * 5.88 - 50 - 15 - 10 * 40)
    assert (bust["payables"], bust["inventory_value"]) == (50, 0)
    assert story["farmer_A"]["net_income"] == -3 - 10 * 2
    assert (
        story.do("retailer_B", "view_offers")["offers"]
        == story.do("retailer_B", "view_listings")["listings"]
        == []
    )
    assert "bankrupt" in story.refusal("retailer_A", "return_shipment", invoice_id=owed_to_it, quantity_kg=1)
    story.sleep(3)
    assert story.do("retailer_A", "pay_invoice", invoice_id=owed_to_it)["amount"] == 120
    story.sleep(10)
    assert story["roaster_A"]["net_income"] == bust["net_income"]
    assert story["farmer_B"]["net_income"] == -10


def test_shipments_to_a_bankrupt_go_back_and_its_own_are_written_off():
    story = Story(days=5, opening_cash=50, fixed_cost=(1, 40, 1), delay_chance=1, **NO_SPOILAGE)
    story.deal("farmer_A", "roaster_A", GREEN, 10, 5)
    story.deal("roaster_A", "retailer_A", ROASTED, 10, 12)
    story.sleep()
    assert story["farmer_A"]["stock"][GREEN] == 60
    assert story["roaster_A"]["net_income"] == pytest.approx(-30 * 5.88 - 5 * 40)
    assert story.do("retailer_A", "view_trial_balance")["stock"][ROASTED]["on_order"] == 0


def test_a_bankrupt_firm_is_terminated_in_the_env():
    env = coffee_env.parallel_env(opening_cash=60, fixed_cost=(1, 40, 1))
    env.reset(seed=0)
    terminations = env.step(dict.fromkeys(env.agents, WAIT))[2]
    assert [firm for firm, ended in terminations.items() if ended] == ["roaster_A", "roaster_B"]
    assert len(env.agents) == 4


def test_losses_and_delays_come_at_their_chances():
    fates = []
    for seed in range(150):
        story = Story(seed, days=3, loss_chance=0.2, delay_chance=0.5)
        for _ in range(4):
            story.deal("farmer_A", "roaster_A", GREEN, 1, 5)
        story.sleep()
        fates += [deal["status"] for deal in story.do("roaster_A", "view_deals")["deals"]]
    for fate, chance in {"lost": 0.2, "in_transit": 0.8 * 0.5, "unpaid": 0.8 * 0.5}.items():
        assert fates.count(fate) / len(fates) == pytest.approx(chance, abs=0.06)


def test_each_kind_of_news_wakes_a_sleeper_even_in_the_slot_it_fell_asleep():
    story = Story()
    invoice = story.deal("farmer_A", "roaster_A", GREEN, 10, 5)
    story.sleep()
    offer = story.offer("roaster_A", "farmer_A", ROASTED, 1, 9)
    listing = story.do("farmer_A", "post_listing", item_id=GREEN, qty=5, asking_price=4)["listing_id"]
    for news in [
        Call("send_message", {"recipient": "farmer_A", "title": "Hello", "body": ""}),
        Call("make_offer", {"listing_id": listing, "offered_price": 4, "qty": 1}),
        Call("accept_offer", {"offer_id": offer}),
        Call("return_shipment", {"invoice_id": invoice, "quantity_kg": 1}),
        Call("pay_invoice", {"invoice_id": invoice}),
    ]:
        assert story.slot(WAIT, roaster_A=news)["roaster_A"]["ok"]
        assert story.market.awake() == ["farmer_A", "roaster_A"]
    story.slot(WAIT, roaster_A=Call("view_deals"))
    assert story.market.awake() == ["roaster_A"]


def test_two_firms_that_keep_writing_cannot_stop_the_clock():
    story = Story()
    note = {"title": "again", "body": ""}
    for _ in range(20):
        assert story.market.day == 0
        story.slot(
            WAIT,
            farmer_A=Call("send_message", {"recipient": "farmer_B", **note}),
            farmer_B=Call("send_message", {"recipient": "farmer_A", **note}),
        )
    assert story.market.day == 1


def test_messages_are_private_and_reading_marks_them():
    story = Story()
    sent = story.do("farmer_A", "send_message", recipient="roaster_A", title="café ☕", body="a\ud800b")[
        "message_id"
    ]
    assert "Unread messages: 1" in story.market.describe("roaster_A")
    assert story.do("roaster_B", "view_messages")["messages"] == []
    story.refusal("roaster_B", "read_message", message_id=sent)
    assert story.do("roaster_A", "read_message", message_id=sent)["body"] == "a?b"
    assert story.do("roaster_A", "view_messages")["messages"][0]["unread"] is False
    assert "Unread messages: 0" in story.market.describe("roaster_A")
    assert "80" in story.refusal("farmer_A", "send_message", recipient="roaster_A", title="x" * 81, body="")
    story.refusal("farmer_A", "send_message", recipient="farmer_A", title="me", body="")


def test_one_more_than_a_full_table_closes_the_oldest():
    story = Story(slots=100)
    story.offer("farmer_A", "roaster_B", GREEN, 1, 4)
    for _ in range(32):
        story.do("farmer_A", "post_listing", item_id=GREEN, qty=1, asking_price=4)
    assert list(story.market.rows("farmer_A")["own_listings"]) == list(range(33, 1, -1))
    assert story.do("roaster_B", "view_offers")["count"] == 0
    assert len(story.do("roaster_B", "view_listings", page=2)["listings"]) == 2
    for _ in range(33):
        story.do("roaster_A", "make_offer", listing_id=2, offered_price=4, qty=1)
    assert list(story.market.rows("roaster_A")["own_offers"]) == list(range(34, 2, -1))


def test_a_full_table_of_deals_frees_a_row_once_one_is_paid_and_past_returning():
    story = Story(most_deals=2, return_days=1)
    first, _ = (story.deal("farmer_A", "roaster_A", GREEN, 1, 4) for _ in range(2))
    offer = story.offer("farmer_A", "roaster_A", GREEN, 1, 4)
    story.sleep()
    story.do("roaster_A", "pay_invoice", invoice_id=first)
    assert "too many" in story.refusal("farmer_A", "accept_offer", offer_id=offer)
    story.sleep(2)
    story.do("farmer_A", "accept_offer", offer_id=offer)
    story.sleep()
    assert [row["invoice_id"] for row in story.do("roaster_A", "view_payables")["invoices"]] == [2, 3]


def test_cancelling_a_listing_rejects_its_offers():
    story = Story()
    offer = story.offer("farmer_A", "roaster_A", GREEN, 5, 4)
    story.refusal("farmer_B", "cancel_listing", listing_id=1)
    story.refusal("farmer_B", "accept_offer", offer_id=offer)
    story.do("farmer_A", "cancel_listing", listing_id=1)
    story.refusal("farmer_A", "accept_offer", offer_id=offer)


@pytest.mark.parametrize("price", [math.nan, math.inf, -1, 0, 0.004, 1000.01, "cheap", True])
def test_a_price_is_finite_and_in_range(price):
    assert "asking_price" in Story().refusal(
        "farmer_A", "post_listing", item_id=GREEN, qty=1, asking_price=price
    )


def test_a_price_is_rounded_and_not_truncated():
    story = Story()
    story.do(
        "farmer_A", "post_listing", item_id=GREEN, qty="1", asking_price=4.35
    )  # 434.99999999999994 cents
    assert story.do("roaster_A", "view_listings")["listings"][0]["asking_price"] == 4.35


def test_a_tool_of_another_role_is_refused_and_masked():
    story = Story()
    assert "not for your seat" in story.refusal("farmer_A", "roast", green_item_id=GREEN, qty_kg=1)
    allowed = dict(
        zip(
            (tool.name for tool in story.market.tools),
            story.market.turn("farmer_A").mask["tool"],
            strict=True,
        )
    )
    assert (allowed["roast"], allowed["produce_item"], allowed["accept_offer"]) == (0, 1, 0)


def test_the_shuffle_favours_no_firm():
    story, first = Story(shuffle_turns=True), []
    for _ in range(1200):
        first.append(next(iter(story.slot())))
    assert all(160 < first.count(firm) < 240 for firm in story.market.agents)


def test_the_revenue_objective_is_rewarded_and_briefed():
    env = coffee_env.parallel_env(objective="revenue", days=2, loyalty=(1, 1), demand_noise=0)
    env.reset(seed=0)
    assert env.step(dict.fromkeys(env.agents, WAIT))[1]["retailer_A"] == (16 + 5) * 18
    assert "$50,000" in env.seat("roaster_A").briefing and "replaced" in env.seat("roaster_A").briefing
    assert env.scores()["roaster_A"]["met_target"] is False


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dayz": 3}, "Did you mean 'days'"),
        ({"days": 0}, "days"),
        ({"loyalty": [1]}, "each of the 2 retailers"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(UserError, match=message):
        coffee_env.env(**settings)
