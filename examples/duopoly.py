"""A compiled market in one file: two firms set prices, and customers choose by logit demand.

The model is from Calvano, Calzolari, Denicolò and Pastorello, "Artificial Intelligence, Algorithmic
Pricing, and Collusion", American Economic Review 110(10), 2020.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field
from scipy.optimize import brentq

from market_core import Call, Config, MarketSpec, Tool, Whole, register
from market_core.compiled import Array, dtype_of, kernel
from market_core.draws import normal, uniform
from market_core.engine import CompiledMarket, Rules, Script

COST, QUALITY, VARIETY, LEVELS = 1.0, 2.0, 0.25, 15
OPENING, DEMAND = range(2)  # the purposes of draws


class DuopolyConfig(Config):
    days: int = Field(30, ge=1, le=10**9)
    """The length of an episode."""
    shocks: float = Field(0, ge=0, le=1)
    """The standard deviation of a daily change in what both products are worth."""


class Clock:
    seed: int
    day: int
    days: int
    shocks: float


class Firm:
    level: int
    profit: float


class Ask:
    level: int


class World(NamedTuple):
    clock: Array[Clock]
    firms: Array[Firm]
    prices: Array[float]


@kernel
def share(own: float, rival: float, quality: float) -> float:
    appeal = math.exp((quality - own) / VARIETY)
    return appeal / (appeal + math.exp((quality - rival) / VARIETY) + 1)


def best_price(owned: int) -> float:
    """The price at both firms, if whoever sets it owns this many of them."""
    return brentq(lambda price: (price - COST) * (1 - owned * share(price, price, QUALITY)) - VARIETY, 1, 3)


COMPETITIVE, CARTEL = best_price(1), best_price(2)
MARGIN = (CARTEL - COMPETITIVE) / 10
PRICES = np.linspace(COMPETITIVE - MARGIN, CARTEL + MARGIN, LEVELS)
LEVEL = Whole("level", "Its place in the list of prices, from 0.", 0, LEVELS - 1)


@kernel
def start(world: World, seed: int) -> None:
    world.clock[0].seed = seed
    for firm in range(2):
        world.firms[firm].level = int(LEVELS * uniform(seed, OPENING, 0, firm))


@kernel
def redraw(world: World, seed: int) -> None:
    world.clock[0].seed = seed


@kernel
def awake(world: World, firms: Array[int]) -> int:
    firms[0], firms[1] = 0, 1
    return 2 if world.clock[0].day < world.clock[0].days else 0


@kernel
def apply(world: World, firm: int, ask: Ask) -> int:
    world.firms[firm].level = ask.level
    return 0


@kernel
def end_round(world: World) -> None:
    clock = world.clock[0]
    quality = QUALITY + (clock.shocks and clock.shocks * normal(clock.seed, DEMAND, clock.day, 0))
    for firm in range(2):
        own, rival = world.prices[world.firms[firm].level], world.prices[world.firms[1 - firm].level]
        world.firms[firm].profit += (own - COST) * share(own, rival, quality)
    clock.day += 1


@kernel
def reward(world: World, firm: int) -> float:
    return world.firms[firm].profit


@kernel
def scores(world: World, table: Array[Array[float]]) -> None:
    table[0][0], table[1][0] = reward(world, 0), reward(world, 1)


@kernel
def observe(world: World, firm: int, features: Array[float], mask: Array[int]) -> None:
    features[0], features[1] = world.firms[firm].level / LEVELS, world.firms[1 - firm].level / LEVELS
    for level in range(LEVELS):
        mask[level] = 1


@kernel
def decode(world: World, firm: int, action: int, ask: Ask) -> None:
    ask.level = action


@kernel
def match_rival(world: World, firm: int, script: int, ask: Ask) -> None:
    ask.level = world.firms[1 - firm].level


class Duopoly(CompiledMarket[DuopolyConfig]):
    name = "duopoly"
    agents = ("north", "south")
    idle = Call("ask", {"level": 0})
    tools = (Tool("ask", "Set today's price.", LEVEL, handler=CompiledMarket.make),)
    observation_names = feature_names = ("own_level", "rival_level")
    action_names = tuple(f"ask {price:.3f}" for price in PRICES)
    rules = Rules(
        call=Ask,
        start=start,
        redraw=redraw,
        awake=awake,
        apply=apply,
        end_round=end_round,
        reward=reward,
        score_names=("profit",),
        scores=scores,
        observe=observe,
        decode=decode,
        scripts=("heuristic",),
        next_call=match_rival,
    )

    def blank(self) -> World:
        clock = np.array([(0, 0, self.config.days, self.config.shocks)], dtype_of(Clock))
        return World(clock, np.zeros(2, dtype_of(Firm)), PRICES)

    @property
    def day(self) -> int:
        return int(self.world.clock[0]["day"])

    def call_of(self, agent: str, call: Any) -> Call:
        return Call("ask", {"level": int(call["level"])})

    def briefing(self, agent: str) -> str:
        return (
            f"You and a rival sell goods that cost {COST:g}. Make the most profit. Prices: {PRICES.round(3)}."
        )


BASELINES = {"heuristic": lambda option: Script(0)}
SPEC = register(MarketSpec(Duopoly, DuopolyConfig, seat="north", headline="profit", baselines=BASELINES))
