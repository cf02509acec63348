"""A small compiled market: boats fish one lake, whose richness is hidden."""

from functools import partial
from typing import NamedTuple

import numpy as np

from market_agents import plain_baseline
from market_core import Call, Config, MarketSpec, Tool, Whole, register
from market_core.compiled import dtype_of, kernel
from market_core.draws import uniform
from market_core.engine import PLANNED, CompiledMarket, Rules, Script

RICHNESS, LUCK = range(2)
MOST_NETS = 3


class FisheryConfig(Config):
    days: int = 6
    boats: int = 3
    price: float = 2.0


class Lake:
    seed: int
    day: int
    richness: float
    casts: int


class Boat:
    nets: int
    planned: int
    earned: float
    worn: float


class Cast:
    nets: int


class Tables(NamedTuple):
    lake: np.ndarray
    boats: np.ndarray
    log: np.ndarray
    shared: np.ndarray  # the price on each day
    scratch: np.ndarray


@kernel
def start(world, seed):
    world.lake[0].seed, world.lake[0].richness = seed, 1 + uniform(seed, RICHNESS, 0, 0)


@kernel
def redraw(world, seed):
    world.lake[0].seed = seed


@kernel
def awake(world, agents):
    """One boat stays in port each day."""
    day, count = world.lake[0].day, 0
    for boat in range(len(world.boats) if day < len(world.shared) else 0):
        if boat != day % len(world.boats):
            agents[count], count = boat, count + 1
    return count


@kernel
def apply(world, boat, cast):
    lake = world.lake[0]
    if cast.nets > 0 and world.boats[boat].worn >= 2 * MOST_NETS:
        return -1
    world.boats[boat].nets, world.log[lake.casts] = cast.nets, cast.nets
    lake.casts += 1
    return 0


@kernel
def end_round(world):
    lake, nets = world.lake[0], 0
    for number, boat in enumerate(world.boats):
        world.scratch[number], nets = uniform(lake.seed, LUCK, lake.day, number), nets + boat.nets
    for number, boat in enumerate(world.boats):
        boat.earned += world.shared[lake.day] * lake.richness * world.scratch[number] * boat.nets / (1 + nets)
        boat.worn, boat.nets = boat.worn + boat.nets, 0
    lake.day += 1


@kernel
def reward(world, boat):
    return world.boats[boat].earned


@kernel
def cost(world, boat):
    return world.boats[boat].worn


@kernel
def scores(world, table):
    for boat in range(len(world.boats)):
        table[boat][0], table[boat][1] = world.boats[boat].earned, world.lake[0].richness


@kernel
def next_call(world, boat, script, cast):
    cast.nets = world.boats[boat].planned if script == PLANNED else script * (1 + world.lake[0].day % 2)


@kernel
def period(world, boat):
    return world.lake[0].day // 2


@kernel
def summarise(world, boat, summary):
    summary[0], summary[1] = world.lake[0].day / len(world.shared), world.boats[boat].earned / 10


@kernel
def follow(world, boat, plan):
    world.boats[boat].planned = round((plan[0] + 1) / 2 * MOST_NETS)


@kernel
def observe(world, boat, features, mask):
    summarise(world, boat, features)
    for nets in range(len(mask)):
        mask[nets] = nets == 0 or world.boats[boat].worn < 2 * MOST_NETS


@kernel
def decode(world, boat, action, cast):
    cast.nets = action


@kernel
def teach_plan(world, boat, plan):
    plan[0] = 2 * (1 + world.lake[0].day % 2) / MOST_NETS - 1


@kernel
def teach_action(world, boat, mask):
    nets = 1 + world.lake[0].day % 2
    return nets if mask[nets] else 0


class Fishery(CompiledMarket[FisheryConfig]):
    name = "fishery"
    idle = Call("cast", {"nets": 0})
    tools = (
        Tool("cast", "Fish today.", Whole("nets", "How many.", 0, MOST_NETS), handler=CompiledMarket.make),
    )
    observation_names = summary_names = feature_names = ("day", "earned")
    plan_names = ("nets",)
    action_names = tuple(f"cast {nets}" for nets in range(MOST_NETS + 1))
    rules = Rules(
        call=Cast,
        start=start,
        redraw=redraw,
        awake=awake,
        apply=apply,
        end_round=end_round,
        reward=reward,
        cost=cost,
        score_names=("earned", "richness"),
        scores=scores,
        scripts=("passive", "heuristic"),
        next_call=next_call,
        period=period,
        summarise=summarise,
        follow=follow,
        observe=observe,
        decode=decode,
        teach_plan=teach_plan,
        teach_action=teach_action,
        sparse=("log",),
    )

    def __init__(self, config):
        super().__init__(config)
        self.agents = tuple(f"boat_{number}" for number in range(config.boats))

    def blank(self):
        days, boats = self.config.days, self.config.boats
        lake, fleet, log = (
            np.zeros(1, dtype_of(Lake)),
            np.zeros(boats, dtype_of(Boat)),
            np.zeros(days * boats),
        )
        return Tables(lake, fleet, log, self.config.price + np.arange(days) % 2, np.zeros(boats))

    def call_of(self, agent, call):
        return Call("cast", {"nets": int(call["nets"])})

    @property
    def day(self):
        return int(self.world.lake[0]["day"])

    def briefing(self, agent):
        return "Catch fish."

    def describe(self, agent):
        return f"Day {self.day}."


BASELINES = {"heuristic": plain_baseline(partial(Script, 1))}
SPEC = register(MarketSpec(Fishery, FisheryConfig, seat="boat_1", headline="earned", baselines=BASELINES))
