"""Whatever the bazaar remembers or puts off equals what it would work out afresh."""

import copy
import gc
import pickle
from dataclasses import replace
from itertools import cycle
from types import FunctionType

import numpy as np
import pytest

from bazaar_env import SPEC
from bazaar_env.config import SAFEGUARDS
from bazaar_env.control.executor import END_TURN
from bazaar_env.control.plan import Plan
from bazaar_env.control.sleeper import Sleeper
from bazaar_env.market import Bazaar
from bazaar_env.observe.view import View
from bazaar_env.rules.entities import Listing, Persona, Thread, Unit
from bazaar_env.rules.later import Later
from bazaar_env.rules.setup import new_wants
from bazaar_env.state import Trader, World
from market_agents import make_player
from market_agents.plans import PlanPlayer
from market_core import Call, Market
from market_core.conformance import random_rounds
from market_core.entity import Entity
from market_core.loop import seat_players
from market_core.seeds import stream, uniforms

SEEDS = range(3)


def busy_market(seed, **settings):
    guards = dict.fromkeys(SAFEGUARDS[seed % 2 :: 2], True) if seed else {}
    market = SPEC.build(**{"traders": 8, "days": 6, "wants": 6, "reports_to_ban": 2} | guards | settings)
    market.reset(seed)
    return market


def rounds(market):
    """Each round's executors, plans and calls. Plans change now and then, and random calls interrupt."""
    draws, noise = np.random.default_rng(market.seed), random_rounds(market, market.seed)
    executors, plans = {agent: market.executor(agent) for agent in market.agents}, {}
    while awake := market.awake():
        for agent in awake:
            if agent not in plans or draws.random() < 0.03:
                plans[agent] = draws.uniform(-1, 1, len(Plan._fields)).astype(np.float32)
                executors[agent].follow(plans[agent])
        calls = {agent: executors[agent].next_call(market.view(agent)) for agent in awake}
        yield executors, plans, calls
        if draws.random() < 0.2:
            calls[awake[0]] = next(noise)[awake[0]]
        market.play(calls)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_executor_that_remembers_makes_the_calls_of_a_new_one(seed):
    market, tools = busy_market(seed), set()

    def new_call(agent, plan, view):
        executor = market.executor(agent)
        executor.follow(plan)
        return executor.next_call(view)

    for executors, plans, calls in rounds(market):
        for agent, call in calls.items():
            view = market.view(agent)
            assert call == new_call(agent, plans[agent], view)
            tools.add(call.tool)
            if market.rounds % 16 == 0:  # as `Sleeper` looks ahead, and further than a thread ever waits here
                for later in (replace(view, tick=view.tick + wait) for wait in range(32)):
                    assert executors[agent].next_call(later) == new_call(agent, plans[agent], later)
    assert tools >= {"create_listing", "counter_offer", "inspect_at_meetup", "rate", "leave_thread"}


def plain_feed(world, trader):
    size, lot = world.config.feed_size, uniforms(world.seed, "feed", world.tick, trader.number)[0]
    up = [each._replace(unit=None) for each in world.listings.values() if each.up]
    picked = []
    for want in trader.wants:
        shelf = [each for each in up if each.category == want.category]
        start = int(lot * len(shelf))
        picked += (shelf[start:] + shelf[:start])[: max(1, size // len(trader.wants))]
    picked += sorted({each.category: each for each in up}.values(), reverse=True)[:size]
    known = {each.listing.id for each in world.threads.values() if each.buyer == trader.id}
    return tuple(e for e in dict.fromkeys(picked) if e.seller != trader.id and e.id not in known)[:size]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_view_that_is_read_late_shows_the_world_as_it_stood(seed):
    market, kept = busy_market(seed, feed_size=(3, 10, 30)[seed]), []
    world = market.world
    for _, _, calls in rounds(market):
        for trader in map(world.traders.get, calls):
            view = market.view(trader.id)
            assert view.threads == tuple(trader.threads.values())
            assert view.listings == tuple(e for e in world.listings.values() if e.up and e.seller == view.me)
            assert all(each.stars == trader.profile.stars for each in view.listings)
            if world.calls_made == 0:
                held = {"units": len(trader.stock) / 10, "wants": len(trader.wants) / 4}
                kept.append((view, plain_feed(world, trader), held if world.tick % 12 == 0 else {}))
        if world.calls_made == 0:
            up = [each for each in world.listings.values() if each.up]
            asks = (
                (name, [e.price for e in up if e.category == name]) for name in world.catalogue.categories
            )
            assert world.prices == tuple((name, round(np.mean(each))) for name, each in asks if each)
    for view, feed, held in kept:
        assert view.feed == feed
        assert held.items() <= dict(zip(market.summary_names, view.summary, strict=True)).items()


def reachable(thing):
    found, waiting = {}, [thing]
    while waiting:
        each = waiting.pop()
        if id(each) not in found and not isinstance(each, type | FunctionType):
            found[id(each)] = each
            waiting += each if isinstance(each, Entity) else gc.get_referents(each)
    return list(found.values())


def test_what_a_view_has_put_off_holds_no_secret():
    market = busy_market(0, days=3)
    for _, _, calls in rounds(market):
        if market.rounds % 10:
            continue
        me = market.world.traders[next(iter(calls))]
        parts = reachable(market.view(me.id))
        assert not any(isinstance(each, World | Trader) for each in parts)
        assert sum(isinstance(each, View) for each in parts) <= 2
        assert all(each == me.persona for each in parts if isinstance(each, Persona))
        assert not any(
            each.unit for each in parts if isinstance(each, Listing | Thread) and each.seller != me.id
        )
        own = {*me.stock, *me.sold}
        assert all(each.id in own for each in parts if isinstance(each, Unit))
        lot = uniforms(market.world.seed, "feed", market.world.tick, me.number)[0]
        assert lot not in [each for each in parts if isinstance(each, float)]


def test_later_works_once_and_survives_copying():
    asked = []
    later = Later(lambda *facts: asked.append(facts) or len(asked), "a", "b")
    assert not asked and (later.get(), later.get(), asked) == (1, 1, [("a", "b")])
    assert pickle.loads(pickle.dumps(Later(sorted, "ba"))) == copy.deepcopy(Later(list, "ab")) != later


def test_each_trader_draws_its_week_from_the_streams_of_its_own_day():
    market = busy_market(0, traders=10, days=17, ticks_per_day=1, wake_chance=(1, 1))
    world = market.world
    while market.awake():
        for trader in world.traders.values():
            if world.day == 0 or world.day % 7 == trader.number % 7:
                assert trader.wants == tuple(new_wants(world, stream(0, "wants", world.day, trader.number)))
        market.play(dict.fromkeys(market.awake(), END_TURN))


def test_the_short_ways_through_a_round_are_those_of_any_market():
    market, reads = busy_market(0, days=1), frozenset({"view"})
    for _, _, calls in rounds(market):
        assert list(market.order(market.awake())) == list(Market.order(market, market.awake()))
        for agent in calls:
            assert repr(market.turn(agent, reads)) == repr(Market.turn(market, agent, reads))
        if market.rounds % 10 == 0:
            short, usual = copy.deepcopy(market), copy.deepcopy(market)
            assert list(short.play(calls).items()) == list(Market.play(usual, calls).items())
            assert (short.awake(), short.digest()) == (usual.awake(), usual.digest())


def test_a_trader_who_is_banned_earlier_in_the_round_cannot_even_end_its_turn():
    outcomes = set()
    for seed in range(6):
        market = busy_market(seed, traders=2, wake_chance=(1, 1), reports_to_ban=1)
        results = market.play({"trader_1": Call("report_user", {"trader": "trader_2"}), "trader_2": END_TURN})
        outcomes.add((next(iter(results)), results["trader_2"]["ok"]))
    assert outcomes == {("trader_1", False), ("trader_2", True)}


@pytest.mark.parametrize("seed", SEEDS)
def test_scripts_that_play_on_unread_reach_the_same_state(seed):
    def checkpoints(play_on):
        market, draws = busy_market(seed, traders=10), np.random.default_rng(seed)
        names = cycle(["heuristic", "cheat", "careless", "wary", "heuristic"])
        players = {agent: make_player(next(names), SPEC) for agent in market.agents}
        players["trader_4"] = Sleeper()
        players["trader_7"] = PlanPlayer(lambda summary: draws.uniform(-1, 1, len(Plan._fields)))
        seat_players(market, players, seed)
        days, asked = [], 0
        market.on_day_closed = lambda: days.append((market.rounds, market.overview(), market.digest()))
        while play_on(market, players) or (awake := market.awake()):
            market.play({agent: players[agent].act(market.turn(agent)) for agent in awake})
            asked += 1
        return asked, (days, market.results, market.scores(), list(map(market.describe, market.agents)))

    (asked, short), (_, usual) = checkpoints(Bazaar.play_scripts), checkpoints(lambda *_: None)
    assert short == usual
    assert asked <= 6  # once a day, for the plan of trader_7
