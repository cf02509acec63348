"""A short episode of coffee2 in which a shop's purchases expire, and supply has a shock."""

from market_core import Call, Player

SHORT_LIVED = {"days": 10, "shelf_life": (60, 5), "shock_start": (4, 4), "shock_days": 3}


class Hoarder(Player):
    """It buys 2 kg at a time, at the asking price, and charges more than any consumer pays."""

    day = None

    def act(self, turn):
        if turn.day != self.day:
            self.day = turn.day
            return Call("set_retail_price", {"item_id": "roasted_coffee_kg", "price_per_unit": 100})
        result = turn.result or {}
        if listings := result.get("listings"):
            terms = {"listing_id": listings[0]["listing_id"], "offered_price": listings[0]["asking_price"]}
            return Call("make_offer", terms | {"qty": 2, "payment_terms_days": 30})
        return (
            self.seat.idle
            if "offer_id" in result
            else Call("view_listings", {"item_id": "roasted_coffee_kg"})
        )
