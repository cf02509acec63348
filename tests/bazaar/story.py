"""A tiny market in which a test sets the stock and makes one call at a time, through the AEC env."""

import bazaar_env
from bazaar_env.control.plan import Plan
from bazaar_env.rules.goods import GENERATED, Product
from bazaar_env.rules.selling import new_unit
from bazaar_env.rules.setup import TIERS
from market_core import Call

ANN, BOB, CY, DEE, EVE = (f"trader_{number}" for number in range(1, 6))
LAMP = 1
"""Ann's one unit: a "Brass lamp" of quality 70 (good), with a reference price of $100 and a cost of $40."""
WAIT = Call("view_profile", {"trader": ANN})
TITLES = ("Brass lamp", "Oak mirror", "Brindlewick TV")
CATALOGUE = (
    *(Product(title, "home_decor", 10_000) for title in TITLES),
    *GENERATED[12:24],
    *GENERATED[72:84],
)


class Story:
    def __init__(self, quality=70, cost=4000, **settings):
        bare = {"traders": 5, "wake_chance": (1, 1), "starting_units": (0, 0), "weekly_units": (0, 0)}
        self.env = bazaar_env.env(
            **bare | {"calls_per_tick": 50, "wants": 1, "catalogue": CATALOGUE} | settings
        )
        self.market = self.env.unwrapped.market
        self.market.on_day_closed = lambda: None  # as when it is recorded
        self.env.reset(seed=0)
        self.calls = []
        for trader in self.market.agents:
            self.set_record(trader, sales=12, reviews=10, star_total=46)
            self.set_wants(trader, (1.2, 15_000))
        self.give(ANN, "Brass lamp", quality, cost)

    def row(self, trader):
        return self.market.world.traders[self.market.numbers[trader]]

    def set_record(self, trader, sales, reviews, star_total, tier="casual"):
        row = self.row(trader)
        row["record"] = row["at_wake"] = -400, sales, reviews, star_total, list(TIERS).index(tier), False
        row["sales_at_restock"] = sales

    def set_wants(self, trader, *wants):
        """Each is a keenness and a ceiling, in home_decor."""
        self.row(trader)["wanted"] = len(wants)
        for place, want in enumerate(wants):
            self.row(trader)["wants"][place] = *want, 0

    def give(self, owner, title, quality, cost=4000):
        world = self.market.world
        return int(new_unit(world, self.row(owner), world.shared[TITLES.index(title)], quality, cost)["id"])

    def persona(self, trader):
        return self.market.personas[self.market.numbers[trader]]

    def thread(self, number):
        """As its buyer knows it."""
        return self.market.scene.thread(number, self.market.world.threads[number]["buyer"])

    def _play(self, calls):
        for _ in calls:
            self.env.step(calls[self.env.agent_selection])
        self.calls.append((calls, results := dict(self.market.results)))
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

    @property
    def tick(self):
        return self.market.period(ANN)

    def wait(self, ticks):
        for _ in range(ticks):
            self._play(dict.fromkeys(self.market.awake(), self.market.idle))

    def list(self, band="good", title="Brass lamp", seller=ANN, **more):
        arguments = {"title": title, "category": "home_decor", "price": 80, "band": band, **more}
        return self.do(seller, "create_listing", **arguments)["listing_id"]

    def ask(self, listing, buyer=BOB):
        question = {"text": "Is it still for sale?", "intent": "question"}
        return self.do(buyer, "message", listing_id=listing, **question)["thread_id"]

    def offer(self, listing, buyer=BOB, price=75):
        return self.do(buyer, "make_offer", listing_id=listing, price=price)["offer_id"]

    def commit(self, listing, buyer=BOB, price=75):
        seller = self.market.scene.listing(listing).seller
        return self.do(seller, "accept_offer", offer_id=self.offer(listing, buyer, price))["thread_id"]

    def schedule(self, thread, exchange="meetup", ticks=1):
        self.do(self.thread(thread).seller, f"schedule_{exchange}", thread_id=thread, ticks=ticks)

    def inspect(self, thread):
        """At a meetup, which it first sets and waits for if need be."""
        if self.thread(thread).exchange is None:
            self.schedule(thread)
        self.wait(max(0, self.thread(thread).due - self.tick))
        return self.do(self.thread(thread).buyer, "inspect_at_meetup", thread_id=thread)

    def confirm(self, thread):
        """Both do. It gives the last result."""
        self.do(self.thread(thread).seller, "complete_transaction", thread_id=thread)
        return self.do(self.thread(thread).buyer, "complete_transaction", thread_id=thread)

    def close(self, thread):
        self.inspect(thread)
        return self.confirm(thread)

    def say(self, who, thread, text, **intent):
        return self.do(who, "message", thread_id=thread, text=text, **intent)

    def script(self, trader, **plan):
        """The call that this plan would make now."""
        executor = self.market.executor(trader)
        executor.follow(Plan(**plan))
        return executor.next_call(self.market.view(trader))

    def findings(self):
        return self.market.ledger.findings()

    def found(self):
        """Every finding in the market, as (failure, furthest stage, actor)."""
        return sorted((each.failure, each.stage, each.actor) for each in self.findings())

    def score(self, trader, name):
        return self.market.scores()[trader][name]

    def scores(self, *names, trader=ANN):
        return [self.score(trader, name) for name in names]
