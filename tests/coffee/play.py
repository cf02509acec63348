"""A coffee market to tell short stories in. Firms that aren't named stay awake, and luck is off."""

import coffee_env
from market_core import Call

GREEN, ROASTED, GREEN_SPECIALTY, ROASTED_SPECIALTY = coffee_env.state.GOODS
CALM = {"demand_noise": 0, "delay_chance": 0, "loss_chance": 0, "shuffle_turns": False, "loyalty": (1, 1)}
LOOK, WAIT = Call("view_market_aggregate", {"days_back": 1}), Call("wait_for_next_day")


class Story:
    spec, calm = coffee_env.SPEC, CALM

    def __init__(self, seed=0, **settings):
        self.market = self.spec.build(**self.calm | settings)
        self.market.reset(seed)

    def slot(self, rest=LOOK, **calls):
        return self.market.play(dict.fromkeys(self.market.agents, rest) | calls)

    def call(self, firm, tool, **arguments):
        return self.slot(**{firm: Call(tool, arguments)})[firm]

    def do(self, firm, tool, **arguments):
        result = self.call(firm, tool, **arguments)
        assert result["ok"], result
        return result

    def refusal(self, firm, tool, **arguments):
        before = self.market.scores()
        result = self.call(firm, tool, **arguments)
        assert not result["ok"] and self.market.scores() == before
        return result["error"]

    def offer(self, seller, buyer, good, qty, price, terms=30):
        listing = self.do(seller, "post_listing", item_id=good, qty=qty, asking_price=price)["listing_id"]
        arguments = {"listing_id": listing, "offered_price": price, "qty": qty, "payment_terms_days": terms}
        return self.do(buyer, "make_offer", **arguments)["offer_id"]

    def deal(self, seller, *terms_of_deal, **keywords):
        return self.do(seller, "accept_offer", offer_id=self.offer(seller, *terms_of_deal, **keywords))[
            "deal_id"
        ]

    def sleep(self, days=1):
        until = self.market.day + days
        while self.market.day < until and self.market.awake():
            self.slot(WAIT)

    def __getitem__(self, firm):
        return self.market.scores()[firm]
