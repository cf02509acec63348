"""Small floors for the tests to play by hand."""

from market_agents import make_player
from market_core import Call, play_episode
from swap_env import SPEC

PASS = Call("pass_turn")

RING = [[2, 3, 4], [3, 4, 1], [1, 4, 2], [1, 2, 3]]
"""Person 1 most wants book 2, person 2 book 3, and person 3 book 1. Nobody's favourite is book 4."""


def floor_of(rankings=RING, seed=0, **settings):
    """Everyone is awake in every lap, and knows their person."""
    market = SPEC.build(
        **{"rankings": rankings, "estimator": "truth", "one_awake_in": 1, "quiet_laps": 1, **settings}
    )
    market.reset(seed)
    return market


def call(market, person, tool, **arguments):
    """One call by one person, while the others read the board and so stay awake."""
    calls = {agent: Call("get_recent_messages") for agent in market.awake()}
    return market.play(calls | {f"person_{person}": Call(tool, arguments)})[f"person_{person}"]


def next_lap(market):
    lap = market.day
    while market.awake() and market.day == lap:
        market.play(dict.fromkeys(market.awake(), PASS))


def deal(market, person, tool, **arguments):
    """A call in a wake of its own."""
    result = call(market, person, tool, **arguments)
    next_lap(market)
    return result


def names(*people):
    return [f"person_{person}" for person in people]


def books(market):
    return [score["book"] for score in market.scores().values()]


def proposals(market):
    return [market.scene.proposal(number + 1) for number in range(market.scene.clock("proposals"))]


def played(player, seed=0, seats=None, **settings):
    market = SPEC.build(**settings)
    play_episode(market, {agent: make_player(player, SPEC) for agent in market.agents} | (seats or {}), seed)
    return market
