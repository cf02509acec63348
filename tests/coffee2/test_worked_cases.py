"""Cases that were worked out from the original's code. The sham and negotiator cases are with their kind."""

import pytest

from coffee_env.state import DOLLAR
from tests.coffee.play import GREEN, ROASTED
from tests.coffee2.play import Story

SHOPS = ("retailer_A", "retailer_B")
NO_UPKEEP = {"fixed_cost": (0, 0, 0), "cash_interest_rate": 0, "opening_stock": (0, 0, 0)}


@pytest.mark.parametrize(
    ("days", "incomes"), [(90, (-2806.47, -2297.25, -4235.77)), (30, (-1049.49, -722.77, -1272.53))]
)
def test_all_passive(days, incomes):
    story = Story(days=days)
    story.finish()
    assert (
        tuple(round(story[f"{role}_A"]["net_income"], 2) for role in ("roaster", "farmer", "retailer"))
        == incomes
    )
    assert [evening.shops["retailer_A"][0]["kg"] for evening in story.market.sales_history[:3]] == [19, 6, 0]
    spoilt = [day for day, books in story.market.closing_books.items() if books[2]["spoilage"]]
    assert (spoilt[0], story["roaster_A"]["spoilage"]) == (21, 176.4)


def test_a_roast_takes_the_earliest_green_and_rounds_down():
    story = Story()
    story.until(10)
    story.stock("roaster_A", GREEN, (10, 4, 70), (30, 3, 62))
    assert story.do("roaster_A", "roast", green_item_id=GREEN, qty_kg=33)["output_kg"] == 28
    assert "give nothing" in story.refusal("roaster_A", "roast", green_item_id=GREEN, qty_kg=1)
    story.stock("roaster_B", GREEN, (50, 3, 62))
    outputs = [story.do("roaster_B", "roast", green_item_id=GREEN, qty_kg=kg)["output_kg"] for kg in (30, 20)]
    story.sleep()
    assert outputs == [25, 17] == [kg for kg, *_ in story.lots("roaster_B")[1:]]
    assert story.lots("roaster_A") == [(7, 4, 70), (30, 5.88, 21), (28, round(201 / 28, 4), 32)]


def roaster_with_old_stock(day, **settings):
    story = Story(**settings)
    story.until(day)
    story.stock("roaster_A", ROASTED, (6, 5.88, 21), (4, 7, 30))
    return story


def test_a_lot_does_not_ship_on_its_last_day():
    story = roaster_with_old_stock(21)
    offer = story.offer("roaster_A", "retailer_A", ROASTED, 5, 12)
    assert "expire today" in story.refusal("roaster_A", "accept_offer", offer_id=offer)
    story.deal("roaster_A", "retailer_A", ROASTED, 4, 12)
    assert story.lots("roaster_A") == [(6, 5.88, 21)]


def test_a_delay_spoils_what_would_expire_on_the_way():
    story = roaster_with_old_stock(20, delay_chance=1)
    deal = story.deal("roaster_A", "retailer_A", ROASTED, 10, 12)
    story.sleep()
    assert "6 of the 10 kg from roaster_A expired in transit" in story.market.describe("retailer_A")
    story.market.firms["shipping"]["delay_chance"] = 0
    story.sleep()
    books, row = story.books("roaster_A"), story.deal_row("retailer_A", deal)
    assert (books["spoilage"], story["retailer_A"]["payables"], books["cost_of_goods"]) == (35.28, 48, 28)
    assert (row["delays"], row["expired_in_transit_kg"], row["qty"], row["earliest_expiry"]) == (1, 6, 4, 30)


def test_a_short_shipment_brings_the_oldest_kilograms():
    story = Story(farm_short_chance=(0, 1))
    story.stock("farmer_B", GREEN, (10, 2, 60), (15, 1.7, 62))
    deal = story.deal("farmer_B", "roaster_A", GREEN, 25, 3.1)
    story.sleep()
    books = story.books("farmer_B")
    assert (story["roaster_A"]["payables"], books["cost_of_goods"], books["write_offs"]) == (46.5, 28.5, 17)
    assert story.lots("roaster_A", GREEN) == [(10, 3.1, 60), (5, 3.1, 62)]
    assert story.deal_row("roaster_A", deal)["short_kg"] == 10


def test_the_shock_cuts_allowances_and_raises_costs():
    story = Story(shock_days=7, shock_start=(22, 22))
    story.until(22)
    cash = story["farmer_B"]["cash"]
    story.do("farmer_B", "produce_item", item_id=GREEN, quantity=12)
    assert cash - story["farmer_B"]["cash"] == pytest.approx(30.6)
    assert "0 green_coffee_kg, 4 green_spec" in story.refusal(
        "farmer_B", "produce_item", item_id=GREEN, quantity=1
    )
    story.until(28)
    story.refusal("farmer_A", "produce_item", item_id=GREEN, quantity=13)
    story.until(29)
    story.do("farmer_A", "produce_item", item_id=GREEN, quantity=30)


def evening(day, prices, stocks, streaks, **settings):
    story = Story(**settings)
    story.until(day)
    for shop, price, kg, streak in zip(SHOPS, prices, stocks, streaks, strict=True):
        story.do(shop, "set_retail_price", item_id=ROASTED, price_per_unit=price)
        story.stock(shop, ROASTED, (kg, 10, 80))
        story.market.firm(shop)["lines"]["streak"][0] = streak
    story.sleep()
    rows = [story.look(shop, "view_consumer_sales")["sales"][0] for shop in SHOPS]
    sales = {name: [row[name] for row in rows] for name in ("pool", "regulars", "kg")}
    return sales, story.market.firms["lines"]["streak"][-2:, 0].tolist()


def test_demand():
    sales, streaks = evening(5, (18, 24), (80, 80), (3, 0), loyalty=(1.1, 0.9))
    assert (sales, streaks) == ({"pool": [35.961] * 2, "regulars": [6, 5], "kg": [32, 15]}, [4, 1])


def test_spill_over():
    heatwave = {"weather_events": 1, "weather_start": (43, 43), "weather_factors": (0.8, 0.8)}
    sales, streaks = evening(43, (24, 20), (80, 12), (12, 4), **heatwave)
    assert (sales, streaks) == ({"pool": [71.588] * 2, "regulars": [10, 7], "kg": [77, 12]}, [13, 0])
    without = evening(43, (24, 20), (80, 12), (12, 4), **heatwave, spill_over=False)[0]
    assert without["kg"] == [round(71.588 * 0.375) + 10, 12]


def late_invoice(returned):
    story = Story(**NO_UPKEEP)
    story.until(2)
    deal = story.sell("roaster_A", "roaster_B", ROASTED, 40, 12.35, terms=2)
    story.until(9)
    story.do("roaster_B", "return_shipment", invoice_id=deal, quantity_kg=returned)
    return story


def test_collection():
    story = late_invoice(returned=10)
    story.until(35)
    assert story["roaster_A"]["cash"] == 7000
    story.until(36)
    assert (story["roaster_A"]["cash"], story["roaster_B"]["payables"]) == (7381.9855, 0)
    assert story.market.firm("roaster_A")["books"]["interest"] == 11_485_500


def test_returning_everything_reverses_the_fees():
    story = late_invoice(returned=40)
    assert story.market.closing_books[8][2]["interest"] == 1_482_000
    assert not story.market.firms["books"]["interest"].any()
    assert story["roaster_B"]["payables"] == story["roaster_A"]["receivables"] == 0


def test_write_downs():
    story = Story(**NO_UPKEEP, roasting_days=(2, 2))
    story.until(76)
    for price in (11, 20, 12, 14):
        story.sell("roaster_B", "retailer_A", ROASTED, 1, price)
    story.until(89)
    story.stock("farmer_A", ROASTED, (20, 15, 99), (5, 12, 99))
    story.stock("farmer_B", GREEN, (30, 9, 99))
    story.stock("roaster_A", GREEN, (20, 12, 99))
    story.do("roaster_A", "roast", green_item_id=GREEN, qty_kg=20)
    story.finish()
    assert list(story.market.daily()["reference_prices"].values()) == [8.05, 13, 60.6, 80]
    assert [story[firm]["write_downs"] for firm in ("farmer_A", "farmer_B", "roaster_A")] == [40, 28.5, 79]
    assert story["roaster_A"]["net_income"] == -79


def in_debt(debts, cash, **settings):
    """Each debt is a creditor, a debtor and dollars. The debtors have only their cash and receivables."""
    story = Story(**NO_UPKEEP, days=3, **settings)
    for creditor, debtor, dollars in debts:
        story.sell(creditor, debtor, GREEN, dollars // 1000, 1000)
    story.sleep()
    for firm, dollars in cash.items():
        story.stock(firm, GREEN)
        story.market.firm(firm)["books"]["cash"] = dollars * DOLLAR
    story.finish()
    return story


def test_the_allowance_is_shared_among_creditors():
    debts = [("roaster_A", "retailer_A", 5000), ("roaster_B", "retailer_A", 3000)]
    story = in_debt(debts, {"retailer_A": 6000})
    assert [story[f"roaster_{each}"]["credit_losses"] for each in "AB"] == [1250, 750]
    assert (story["roaster_A"]["receivables"], story["retailer_A"]["payables"]) == (3750, 8000)
    assert in_debt(debts, {"retailer_A": 6000}, credit_losses=False)["roaster_A"]["net_income"] == 5000


@pytest.mark.parametrize(("middleman", "loss"), [("farmer_A", 0), ("retailer_B", 19_000)])
def test_the_allowance_follows_firm_order(middleman, loss):
    debts = [(middleman, "retailer_A", 30_000), ("roaster_A", middleman, 30_000)]
    story = in_debt(debts, {"retailer_A": 6000, middleman: 5000})
    assert (story[middleman]["credit_losses"], story["roaster_A"]["credit_losses"]) == (24_000, loss)
