"""Each cache and short cut gives what the long way gives."""

import copy

import numpy as np
import pytest

from market_agents import make_player
from market_agents.plans import PlanPlayer
from market_core import stream
from market_core.loop import seat_players
from swap_env import SPEC
from swap_env.control.baselines import CHARACTERS, Heuristic
from swap_env.control.calls import PASS
from swap_env.control.plan import Plan
from swap_env.control.trader import Trader
from swap_env.observe.view import engaged_people
from swap_env.observe.wishes import Wishes, asking_for
from swap_env.rules.pool import ranks
from tests.swap.floors import played

SCRIPTS = ["heuristic", "heuristic:prosocial", *CHARACTERS]
FLOORS = [
    {"people": 12},
    {"people": 9, "one_awake_in": 2, "laps": 12, "reward": "true"},
    {"people": 7, "calls_per_wake": 1, "laps": 4},
    {"people": 8, "mandates": {"everyone": {"lowest_rank": 5}, "person_3": {"waiting_limit": 4}}},
]


def seated(seed, settings):
    """A random player, and scripts of all kinds."""
    market, draw = SPEC.build(**{"laps": 20} | settings), np.random.default_rng(seed)
    names = ["random", *draw.choice(SCRIPTS, len(market.agents) - 1).tolist()]
    players = {agent: make_player(name, SPEC) for agent, name in zip(market.agents, names, strict=True)}
    seat_players(market, players, seed)
    return market, players


def play_round(market, players):
    market.play({agent: players[agent].act(market.turn(agent, {"view"})) for agent in market.awake()})


def all_of(market):
    floor = market.floor
    views = [market.view(agent) for agent in market.agents]
    return market.rounds, market.digest(), floor.board, floor.people, floor.awake, floor.queue, views


@pytest.mark.parametrize("settings", FLOORS)
@pytest.mark.parametrize("seed", range(4))
def test_the_floor_plays_its_scripts_as_the_ordinary_loop_does(seed, settings):
    (quick, scripts), (slow, players), saved = seated(seed, settings), seated(seed, settings), 0
    while quick.awake():
        play_round(quick, scripts)
        saved -= quick.rounds
        quick.play_scripts(scripts)
        saved += quick.rounds
        while slow.rounds < quick.rounds:
            play_round(slow, players)
        assert all_of(quick) == all_of(slow)
    assert saved > 10


def test_a_script_with_an_act_of_its_own_is_not_played_by_the_floor():
    class Idler(Heuristic):
        def act(self, turn):
            return PASS

    market = SPEC.build(people=4)
    seat_players(market, players := {agent: Idler() for agent in market.agents}, 0)
    market.play_scripts(players)
    assert market.rounds == 0


@pytest.mark.parametrize("name", CHARACTERS)
def test_a_character_plays_as_a_policy_with_its_plan_does(name):
    seats = {f"person_{number}": PlanPlayer(lambda summary: CHARACTERS[name]) for number in (1, 2, 3)}
    scripts = {agent: make_player(name, SPEC) for agent in seats}
    assert all_of(played("eager", 0, seats, people=8)) == all_of(played("eager", 0, scripts, people=8))


@pytest.mark.parametrize(("seed", "settings"), list(enumerate(FLOORS)))
def test_what_is_kept_between_rounds_is_what_would_be_worked_out_afresh(seed, settings):
    (market, players), trader, draw = seated(seed, settings), Trader(), np.random.default_rng(seed)
    floor, size = market.floor, len(market.agents)
    rewarded = floor.truth if settings.get("reward") else floor.estimate
    while market.awake():
        view, fresh = market.view("person_2"), copy.deepcopy(trader)
        fresh._valued_from = None
        plan = Plan(*draw.uniform(-1, 1, 3), resale=1 if market.day % 4 == 1 else 0, care=0)
        assert trader.calls(view, plan) == fresh.calls(view, plan)
        assert trader._worth == fresh._worth
        assert view.engaged == engaged_people(floor)
        climbed = rewarded.diagonal() - rewarded[range(size), floor.holding]
        assert market.total_rewards() == (climbed / (size - 1)).tolist()
        play_round(market, players)
    for lap in range(market.day):
        assert floor.orders[lap] == stream(seed, "wakes", lap).permutation(size).tolist()


@pytest.mark.parametrize("title", ["The Wild Atom", "Book 4", "Best", "2", "first: #1", "#3, #1", ",", "?"])
def test_a_scripts_post_is_read_as_any_other_would_be(title):
    wishes, draw = Wishes([title, "Emma", "Ulysses", "Dune"]), np.random.default_rng(0)
    for _ in range(50):
        text = asking_for(draw.integers(6, size=draw.integers(1, 5)).tolist())
        assert wishes.named_in(text) == wishes.named_in(f"{text} ")


@pytest.mark.parametrize("own_book_last", [False, True])
def test_estimates_and_scores_do_not_depend_on_how_many_pairs_are_taken_at_once(own_book_last, monkeypatch):
    found = []
    for most in (1, 300, 10**6):
        monkeypatch.setattr(ranks, "MOST_PAIRS_AT_ONCE", most)
        market = SPEC.build(people=10, own_book_last=own_book_last)
        market.reset(3)
        found.append((market.floor.estimate.tolist(), market.scores()))
    assert found[0] == found[1] == found[2]
