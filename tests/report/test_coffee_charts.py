"""Coffee's pictures, against a record that is small enough to work out by hand."""

from coffee_env import CoffeeConfig
from coffee_env.analysis.charts import charts
from market_core import Call, History
from market_core.history import Played

CONFIG = CoffeeConfig(farmers=1, roasters=1, retailers=1)
WAIT = Call("wait_for_next_day"), {"ok": True}


def deal(kg, price):
    result = {"ok": True, "buyer": "roaster_A", "item_id": "green_coffee_kg", "qty": kg, "price": price}
    return Call("accept_offer", {"offer_id": 1}), result | {"deal_id": kg}


def evening(kg, revenue, green):
    sales = {
        "roasted_coffee_kg": {"kg": kg, "revenue": revenue},
        "roasted_specialty_kg": {"kg": 0, "revenue": 0},
    }
    stock = {"farmer_A": [20, 0, 0, 0], "roaster_A": [green, 3, 0, 0], "retailer_A": [0, 5, 0, 1]}
    return {"stock": stock, "shop_sales": {"retailer_A": sales}}


def test_prices_stock_flows_and_idle_days():
    calls = [
        Played(0, 0, "farmer_A", *deal(10, 3.0)),
        Played(0, 0, "roaster_A", *WAIT),
        Played(1, 0, "farmer_A", *deal(30, 5.0)),
        Played(2, 0, "farmer_A", Call("accept_offer", {"offer_id": 9}), {"ok": False, "error": "No."}),
        Played(3, 1, "farmer_A", *WAIT),
    ]
    players, days = dict.fromkeys(CONFIG.roles, "script"), [evening(4, 80.0, 0), evening(0, 0.0, 40)]
    history = History(CONFIG.model_dump(mode="json"), players, ["roaster_A"], calls, days, {})
    drawn = {chart.title: chart.series for chart in charts(history)}
    assert drawn["Commodity prices"] == {
        "green": [4.5, None],
        "roasted": [None] * 2,
        "in the shops": [20, None],
    }
    assert drawn["Stock of roaster_A"]["green_coffee_kg"] == [0, 40]
    assert drawn["Stock of every firm"] == {"farmer_A": [20, 20], "roaster_A": [3, 43], "retailer_A": [6, 6]}
    assert drawn["Trade flows"]["to roaster_A"] == [40, 0, 0]
    assert drawn["Idle days"] == {"farmer_A": [0, 1], "roaster_A": [1, 0], "retailer_A": [0, 0]}
