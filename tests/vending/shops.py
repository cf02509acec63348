"""Small worlds whose figures can be worked by hand."""

from market_core import Call
from vending_env import SPEC

TEA, BUN = 1, 2


def kiosk(scale=0, capacity=20, **changes):
    """A world file: two machines, a tea that keeps 90 days and a bun that keeps 10."""
    return {
        "sites": [{"name": "hall", "elasticity": 3}],
        "categories": [{"name": "tea", "group": "drink"}, {"name": "pastry", "group": "snack"}],
        "machines": [{"name": name, "site": "hall", "scale": scale, "capacity": capacity} for name in "AB"],
        "products": [
            {"name": "Green Tea", "category": "tea", "price": 5, "cost": 3, "shelf_life": 90},
            {"name": "Red Bean Bun", "category": "pastry", "price": 4, "cost": 2, "shelf_life": 10},
        ],
    } | changes


class Operator:
    """Plays a market a call at a time."""

    def __init__(self, seed=0, **settings):
        self.market = SPEC.build(**settings)
        self.market.reset(seed)

    def call(self, tool, **arguments):
        return self.market.play({"operator": Call(tool, arguments)})["operator"]

    def order(self, sku_id, qty):
        return self.call("place_order", items=[{"sku_id": sku_id, "qty": qty}])

    def move(self, tool, device_id, sku_id, qty):
        return self.call(tool, items=[{"device_id": device_id, "sku_id": sku_id, "qty": qty}])

    def price(self, device_id, sku_id, price):
        return self.call("adjust_price", items=[{"device_id": device_id, "sku_id": sku_id, "price": price}])

    def wait_until(self, day):
        while self.market.day < day:
            self.call("end_day")

    @property
    def view(self):
        return self.market.view("operator")

    @property
    def scores(self):
        return self.market.scores()["operator"]


def stocked(scale=0, **settings):
    """On day 5, a Monday, with 30 teas and 30 buns in the warehouse. The buns expire on day 13."""
    operator = Operator(**{"world": kiosk(scale)} | settings)
    operator.order(TEA, 30)
    operator.order(BUN, 30)
    operator.wait_until(5)
    return operator
