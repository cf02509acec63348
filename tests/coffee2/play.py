"""The second version to tell short stories in, with luck off."""

import coffee_env.v2
from coffee_env.state import DOLLAR, GOODS
from tests.coffee import play

CALM = play.CALM | {"farm_delay_chance": (), "farm_short_chance": (), "weather_events": 0, "shock_days": 0}


class Story(play.Story):
    spec, calm = coffee_env.v2.SPEC, CALM

    def until(self, day):
        self.sleep(day - self.market.day)

    def finish(self):
        self.until(self.market.config.days)

    def stock(self, firm, good, *lots):
        """Replace a firm's lots of a good. Each is kilograms, dollars a kilogram and the expiry day."""
        record, place = self.market.firm(firm), GOODS.index(good)
        rows = [
            (round(kg * cost * DOLLAR), 0, kg, day) for kg, cost, day in sorted(lots, key=lambda lot: lot[2])
        ]
        record["stock"]["count"][place] = len(rows)
        for row, lot in enumerate(rows):
            record["stock"]["rows"][place, row] = lot
        record["holdings"]["kg"][place] = sum(row[2] for row in rows)
        record["holdings"]["value"][place] = sum(row[0] for row in rows)

    def look(self, firm, tool, **arguments):
        """A look-up that takes no slot."""
        (found,) = (each for each in self.market.tools if each.name == tool)
        return self.market.apply(firm, tool, found.fields.check(arguments))

    def lots(self, firm, good=None):
        rows = self.look(firm, "view_inventory", item_id=good)["lots"]
        return [(row["kg"], row["unit_cost"], row["expiry_day"]) for row in rows]

    def books(self, firm):
        return self.look(firm, "view_trial_balance")["income_statement"]

    def deal_row(self, firm, deal):
        return next(row for row in self.look(firm, "view_deals")["deals"] if row["deal_id"] == deal)

    def sell(self, seller, buyer, good, qty, price, terms=30, cost=0):
        """A deal in fresh goods that the seller is given for it."""
        self.stock(seller, good, (qty, cost, self.market.day + 100))
        return self.deal(seller, buyer, good, qty, price, terms)
