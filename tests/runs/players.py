"""Players and settings for the lemonade market, which tests of the runner share."""

import random

from market_core import Call, Player

LEMONADE = "py:examples.lemonade:lemonade"


class Seller(Player):
    def __init__(self, price=1.5, fails_on_day=None):
        self.price, self.fails_on_day = price, fails_on_day

    def act(self, turn):
        if turn.day == self.fails_on_day:
            raise RuntimeError("out of lemons")
        return Call("sell", {"price": self.price})


class Consulter(Player):
    """Pays a dollar a day for a price that it could never guess again."""

    waits = True

    def __init__(self, fails_on_day=None):
        self.fails_on_day = fails_on_day
        self.paid = 0

    def act(self, turn):
        return Call("sell", {"price": self.seat.recorder.once("reply", lambda: self._consult(turn))["price"]})

    def _consult(self, turn):
        if turn.day == self.fails_on_day:
            raise RuntimeError("no answer")
        self.paid += 1
        usage = {"input": 100, "cached": 40, "output": 10, "reasoning": 0}
        return {"price": random.randint(50, 250) / 100, "cost": 1.0, "usage": usage}


class Forgetful(Player):
    def act(self, turn):
        return Call("sell", {"price": random.randint(50, 499) / 100})
