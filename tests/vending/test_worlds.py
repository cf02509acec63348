"""Worlds that the engine plays: saved, copied, redrawn, and read through the ordinary market."""

import pickle

import gymnasium
import numpy as np
import pytest

from market_agents import make_player
from market_core import play_episode
from market_wrappers.population import drawn
from marketzoo.evaluation import evaluate
from tests.vending.shops import Operator
from tests.vending.test_players import carry_on
from vending_env import SPEC
from vending_env.rules.chance import shock

SMALL = {"machines": 3, "products": 40, "days": 40, "opening_fill": 0.5}
STEPS = {"plan": 12, "discrete": 120}
each_kind = pytest.mark.parametrize("actions", STEPS)


def started(actions, worlds=3, **options):
    envs = gymnasium.make_vec("marketzoo/Vending-v0", worlds, actions=actions, **SMALL | options)
    envs.reset(seed=0)
    return envs


def play(envs, seed):
    """Worlds that are alike get the same random actions. Returns the rewards, by step and world."""
    draws, worlds, rewards = np.random.default_rng(seed), envs.worlds, []
    for _ in range(STEPS[worlds.actions]):
        liking = draws.uniform(-1, 1, len(worlds.action_names))
        if worlds.actions == "plan":
            rewards.append(envs.step(np.tile(liking, (envs.num_envs, 1)))[1])
        else:
            rewards.append(envs.step(((liking + 2) * worlds.masks()[:, 0]).argmax(axis=1))[1])
    return np.array(rewards)


def ask(market, tool, **arguments):
    return market.apply("operator", tool, arguments)


@each_kind
def test_a_restored_state_plays_on_identically_on_any_threads(actions):
    envs, other = (started(actions, threads=n, vary={"world_seed": [1, 2, 3]}) for n in (1, 2))
    play(envs, 0)
    other.set_state(pickle.loads(pickle.dumps(envs.get_state())))
    other.worlds.batch._scratch[:] = 0x7F
    np.testing.assert_array_equal(play(envs, 1), play(other, 1))
    assert envs.scores(2) == other.scores(2)


@each_kind
def test_copies_agree_and_a_redrawn_one_shares_the_present_alone(actions):
    envs = started(actions, vary={"world_seed": [1, 2, 3]})
    play(envs, 0)
    envs.copy_worlds([0], [1])
    envs.copy_worlds([0], [2], seeds=[99])
    original, redrawn = envs.worlds.market(0), envs.worlds.market(2)
    assert (original.state() == redrawn.state()).all() and original.scores() == redrawn.scores()
    for tool, arguments in [("get_weather", {}), ("query_sql", {"sql": "SELECT * FROM days"})]:
        assert ask(original, tool, **arguments) == ask(redrawn, tool, **arguments)
    yesterdays = [
        shock(each.shared.law[0], each.chance, original.day - 1, 0)
        for each in (original.world, redrawn.world)
    ]
    assert yesterdays[0] == yesterdays[1]

    rewards = play(envs, 1)
    assert (rewards[:, 0] == rewards[:, 1]).all() and (rewards[:, 0] != rewards[:, 2]).any()
    original, redrawn = envs.worlds.market(0), envs.worlds.market(2)
    assert ask(original, "get_weather") != ask(redrawn, "get_weather")
    sold = ask(redrawn, "query_sql", sql="SELECT sum(qty) FROM sales")["rows"][0][0]
    assert sold == redrawn.scores()["operator"]["units_sold"] > 0


@each_kind
def test_a_batchs_world_is_drawn_without_a_replay_and_can_be_played_on_by_calls(actions):
    envs = started(actions)
    total = play(envs, 0)[:, 1].sum()
    market = envs.worlds.market(1)
    assert f"Day {market.day + 1} of 40" in market.overview()
    assert len(market.picture()[1].series["net assets"]) == market.day + 1
    assert "businesses" not in vars(market)
    assert market.scores()["operator"]["growth"] == pytest.approx(total)
    if actions == "discrete":
        mask = market.decoder("operator").mask(market.view("operator"))
        assert (mask == envs.worlds.masks()[1, 0]).all()
    assert all(result["ok"] for result in carry_on(market, make_player("heuristic", SPEC), until=40))
    assert len(market.businesses["operator"].records.days) == 40


def test_worlds_with_tables_of_different_sizes_play_as_each_does_alone():
    settings, vary = (
        {"machines": 3, "products": 40},
        {"days": [9, 16], "capacity": [30, 90], "lead_days": [1, 5]},
    )
    for seed, scores in enumerate(
        evaluate("vending", "random", range(6), settings=settings, vary=vary).scores
    ):
        market = SPEC.build(**settings, **drawn(seed, vary))
        assert play_episode(market, {"operator": make_player("random")}, seed) == scores


@pytest.mark.parametrize("name", ["heuristic", "markup", "careless", "expert", "random", "random_actions"])
def test_a_script_makes_the_same_calls_whatever_is_hidden(name):
    def days_calls(change):
        operator = Operator(**SMALL)
        market, player = operator.market, make_player(name, SPEC)
        list(carry_on(market, make_player("heuristic", SPEC), until=14))
        change(market)
        player.reset(market.seat("operator", player.reads), 0)
        while market.day == 14:
            call = player.act(market.turn("operator", player.reads))
            market.play({"operator": call})
            yield call

    def change_all(market):
        other = SPEC.build(**SMALL, world_seed=5, secret_seed=6, traffic_elasticity=2).setup
        market.setup, market.world = other, market.world._replace(shared=other.demand)
        market.businesses["operator"].setup, market.world.chance.seeds[:] = other, 77

    calls = list(days_calls(lambda market: None))
    assert len(calls) > 1 and calls == list(days_calls(change_all))
