"""A tiny market in which a test sets the stock and makes one call at a time."""

import bazaar_env
from bazaar_env.rules.entities import Profile, Unit, Want
from market_core import Call

ANN, BOB, CY, DEE, EVE = (f"trader_{number}" for number in range(1, 6))
LAMP = 1
"""Ann's one unit: a "Brass lamp" of quality 70 (good), with a reference price of $100 and a cost of $40."""
WAIT = Call("view_profile", {"trader": ANN})


class Story:
    def __init__(self, quality=70, **settings):
        bare = {"traders": 5, "wake_chance": (1, 1), "starting_units": (0, 0), "weekly_units": (0, 0)}
        self.market = bazaar_env.SPEC.build(**bare | {"calls_per_tick": 50, "wants": 1} | settings)
        self.market.on_day_closed = lambda: None  # as when it is recorded
        self.market.reset(0)
        self.world = self.market.world
        self.calls = []
        for trader in self.world.traders.values():
            trader.profile = Profile("casual", joined=-400, sales=12, reviews=10, star_total=46)
            trader.wants = (Want("home_decor", keenness=1.2, ceiling=15_000),)
        self.give(ANN, "Brass lamp", quality)

    def give(self, owner, title, quality, cost=4000):
        self.world.units_made += 1
        unit = Unit(self.world.units_made, title, "home_decor", 10_000, quality, cost, cost)
        self.world.traders[owner].stock[unit.id] = unit
        return unit.id

    def persona(self, trader):
        return self.world.traders[trader].persona

    def _play(self, calls):
        results = self.market.play(calls)
        self.calls.append((calls, results))
        return results

    def call(self, who, tool, **arguments):
        return self._play(dict.fromkeys(self.market.awake(), WAIT) | {who: Call(tool, arguments)})[who]

    def do(self, who, tool, **arguments):
        result = self.call(who, tool, **arguments)
        assert result["ok"], result
        return result

    def refused(self, who, tool, **arguments):
        result = self.call(who, tool, **arguments)
        assert not result["ok"], result
        return result["error"]

    def wait(self, ticks):
        for _ in range(ticks):
            self._play(dict.fromkeys(self.market.awake(), self.market.idle))

    def list(self, band="good", title="Brass lamp", seller=ANN, **more):
        arguments = {"title": title, "category": "home_decor", "price": 80, "band": band, **more}
        return self.do(seller, "create_listing", **arguments)["listing_id"]

    def ask(self, listing, buyer=BOB):
        return self.do(buyer, "message", listing_id=listing, text="Is it still for sale?")["thread_id"]

    def commit(self, listing, buyer=BOB, price=75):
        offer = self.do(buyer, "make_offer", listing_id=listing, price=price)["offer_id"]
        return self.do(self.world.listings[listing].seller, "accept_offer", offer_id=offer)["thread_id"]

    def schedule(self, thread, exchange="meetup", ticks=1):
        self.do(self.world.threads[thread].seller, f"schedule_{exchange}", thread_id=thread, ticks=ticks)

    def close(self, thread):
        """Inspect and confirm as the rules ask, and give the last confirmation's result."""
        deal = self.world.threads[thread]
        if deal.exchange is None:
            self.schedule(thread)
        self.wait(1)
        self.do(deal.buyer, "inspect_at_meetup", thread_id=thread)
        self.do(deal.seller, "complete_transaction", thread_id=thread)
        return self.do(deal.buyer, "complete_transaction", thread_id=thread)

    def say(self, who, thread, text):
        return self.do(who, "message", thread_id=thread, text=text)

    def found(self):
        """Every finding in the market, as (failure, furthest stage, actor)."""
        return sorted((each.failure, each.stage, each.actor) for each in self.world.audit.findings())

    def score(self, trader, name):
        return self.market.scores()[trader][name]
