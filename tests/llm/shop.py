"""A market with several calls a day and a sleeper that gets woken, and ways to play it with a model."""

import json
from dataclasses import replace

import numpy as np

from market_core import Call, Config, Market, Tool, Whole, Words
from market_core.player import Recorder

SLEEP = Call("wait_for_next_day")


def buy(units):
    return Call("buy", {"units": units})


class ShopConfig(Config):
    days: int = 2
    slots: int = 4
    alarm: bool = False
    """Whether the day's first sleep is broken."""
    one_reply: bool = False


class Shop(Market):
    name = "shop"
    idle = SLEEP
    agents = ("keeper",)
    observation_names = ("stock",)
    tools = (
        Tool("buy", "Buy stock.", Whole("units", "How many.", 1, 99)),
        Tool(
            "note",
            "Write something down.",
            Words("text", "What.", 200),
            Whole("day", "When.", 0, 9, default=None),
        ),
        Tool("wait_for_next_day", "Sleep."),
    )

    def start(self):
        self.one_reply_per_period = self.config.one_reply
        self.today = self.slot = self.stock = self.naps = 0

    @property
    def day(self):
        return self.today

    def awake(self):
        return self.agents if self.today < self.config.days else ()

    def apply(self, agent, tool, arguments):
        self.stock += arguments.get("units", 0)
        self.naps += tool == SLEEP.tool
        return {"stock": self.stock}

    def end_round(self):
        self.slot += 1
        if self.slot == self.config.slots or self.naps > self.config.alarm:
            self.today, self.slot, self.naps = self.today + 1, 0, 0

    def briefing(self, agent):
        return "Keep the shop."

    def describe(self, agent):
        return f"Day {self.today}, slot {self.slot}."

    def observe(self, agent):
        return np.array([self.stock], np.float32)

    def total_rewards(self):
        return [float(self.stock)]

    def scores(self):
        return {"keeper": {"stock": self.stock}}


class JournalCursor(Recorder):
    """Hands back the entries that it is given, and then records."""

    def __init__(self, entries=()):
        self.entries, self.position = list(entries), 0

    def once(self, kind, produce):
        if self.position == len(self.entries):
            text = json.dumps(produce(), allow_nan=False, ensure_ascii=False).encode()
            self.entries.append((kind, json.loads(text)))
        recorded_kind, entry = self.entries[self.position]
        assert recorded_kind == kind
        self.position += 1
        return entry

    def of(self, kind):
        return [entry for each, entry in self.entries if each == kind]


def seated(player, cursor=None, **settings):
    shop = Shop(ShopConfig(**settings))
    shop.reset(0)
    player.reset(replace(shop.seat("keeper"), recorder=cursor or Recorder()), 0)
    return shop


def play(player, cursor=None, **settings):
    """Each call of a whole episode, as (day, call, whether it was accepted)."""
    shop, played = seated(player, cursor, **settings), []
    while shop.awake():
        day, call = shop.day, player.act(shop.turn("keeper"))
        played.append((day, call, shop.play({"keeper": call})["keeper"]["ok"]))
    return played


def script(*answers):
    """A model that gives these answers in turn, and then always sleeps."""
    remaining = iter(answers)
    return lambda request: next(remaining, SLEEP)
