"""Players and settings for the lemonade market, which tests of the runner share."""

import os
import random
import signal
from pathlib import Path

from market_core import Call, Player
from market_core.seeds import player_seed

LEMONADE = "py:examples.lemonade:lemonade"
EPISODES = {(agent, player_seed(seed, agent)): seed for agent in ("north", "south") for seed in range(20)}
"""A player is not told its episode's seed, but these misbehave on some."""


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


class Doomed(Consulter):
    """On the seeds in `dies_on`, it kills its own process between an answer and its call: once, or `always`.

    It logs each request and each death in `bills`.
    """

    def __init__(self, bills, dies_on, always=False):
        self.bills, self.dies_on, self.always = Path(bills), dies_on, always

    def reset(self, seat, seed):
        self.seat, self.seed = seat, EPISODES[seat.agent, seed]

    def act(self, turn):
        self.has_paid = False
        call = super().act(turn)
        if turn.day == 3 and self.seed in self.dies_on and (self.has_paid or self.always):
            self._log("died")
            os.kill(os.getpid(), signal.SIGKILL)
        return call

    def _consult(self, turn):
        self.has_paid = True
        self._log(self.seed, turn.day)
        return {"price": 1.5, "cost": 1.0}

    def _log(self, *words):
        with self.bills.open("a") as bills:
            print(*words, file=bills)


class Unlucky(Seller):
    def reset(self, seat, seed):
        super().reset(seat, seed)
        self.fails_on_day = 2 if EPISODES[seat.agent, seed] == 1 else None
