"""One seed and one policy give one episode, whichever env plays it."""

import json
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

import marketzoo
from market_agents import make_player
from market_core import UserError, find_market, play_episode
from market_core.registry import BUILT_IN
from market_core.seeds import next_seed, player_seed
from market_wrappers import MarketVectorEnv, PlanPlayer
from market_wrappers.population import drawn
from marketzoo.evaluation import evaluate

SEED = 7
LONGER = {"coffee": {"days": 50, "festival_days": (20, 30)}}


def settings_of(spec):
    return {**spec.quick, **LONGER.get(spec.name, {})}


def policy_for(spec):
    """Any fixed function of the summary will do."""
    market = spec.build(**settings_of(spec))
    weights = np.random.default_rng(0).normal(size=(len(market.summary_names), len(market.plan_names)))
    return lambda summary: np.tanh(summary.astype(float) @ weights / np.sqrt(len(weights))) / 2


def seated(env, spec, others):
    players = {agent: marketzoo.player(others) for agent in env.possible_agents}
    players[spec.seat] = PlanPlayer(policy_for(spec))
    env.reset(seed=SEED)
    for agent, player in players.items():
        player.reset(env.seat(agent), player_seed(SEED, agent))
    return players


def aec_scores(spec, others):
    env = spec.env(**settings_of(spec))
    players = seated(env, spec, others)
    for agent in env.agent_iter():
        env.step(None if env.last()[2] else players[agent].act(env.turn(agent, players[agent])))
    return env.scores()


def parallel_scores(spec, others):
    env = spec.parallel_env(**settings_of(spec))
    players = seated(env, spec, others)
    while env.agents:
        env.step({agent: players[agent].act(env.turn(agent, players[agent])) for agent in env.market.awake()})
    return env.scores()


def seat_env_scores(spec, others):
    env, policy = gymnasium.make(spec.id, others=others, **settings_of(spec)), policy_for(spec)
    observation, ended = env.reset(seed=SEED)[0], False
    while not ended:
        observation, _, ended, _, _ = env.step(policy(observation))
    return env.unwrapped.scores()


def vector_scores(spec, others):
    envs, policy = gymnasium.make_vec(spec.id, 3, others=others, **settings_of(spec)), policy_for(spec)
    observations, ended = envs.reset(seed=SEED - 2)[0], [False] * 3
    while not ended[2]:
        observations, _, ended, _, _ = envs.step(np.array([policy(row) for row in observations]))
    return envs.scores(2)


@pytest.mark.parametrize("others", ["heuristic", "random"])
@pytest.mark.parametrize("name", BUILT_IN)
def test_every_env_gives_the_same_scores(name, others):
    spec = find_market(name)
    expected = aec_scores(spec, others)
    for play in (parallel_scores, seat_env_scores, vector_scores):
        assert play(spec, others) == expected, play.__name__


def test_so_does_another_process():
    program = (
        "import json; from tests.test_same_episode import *;"
        "print(json.dumps([vector_scores(find_market(name), 'heuristic') for name in BUILT_IN]))"
    )
    printed = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert json.loads(printed) == [aec_scores(find_market(name), "heuristic") for name in BUILT_IN]


def coffee(worlds, **options):
    return gymnasium.make_vec("marketzoo/Coffee-v0", worlds, days=3, **options)


def test_threads_change_nothing():
    runs = []
    for threads in (1, 2):
        envs = coffee(256, threads=threads)
        envs.reset(seed=0)
        runs.append([envs.step(np.zeros((256, 8)))[0] for _ in range(6)])
        assert envs.worlds.batch.threads == threads
    np.testing.assert_array_equal(*runs)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_autoreset_is_gymnasiums_own(mode):
    native = coffee(2, autoreset_mode=mode)
    sync = coffee(2, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode})
    assert native.metadata["autoreset_mode"] == mode
    np.testing.assert_array_equal(native.reset(seed=5)[0], sync.reset(seed=5)[0])
    seeds = []
    for plans in np.random.default_rng(0).uniform(-1, 1, (9, 2, 8)):
        (*ours, info), (*theirs, expected) = native.step(plans), sync.step(plans)
        np.testing.assert_equal(ours, theirs)
        assert info.keys() == expected.keys()
        if "final_obs" in info:
            np.testing.assert_array_equal(np.stack(info["final_obs"]), np.stack(expected["final_obs"]))
        seeds += [info["seed"][1]] if info["_seed"][0] else []
    assert seeds[:2] == [next_seed(6), next_seed(next_seed(6))] and min(seeds) >= 2**32


def test_arrays_are_fresh():
    envs = coffee(2)
    first = envs.reset(seed=0)[0]
    kept = first.copy()
    assert not np.shares_memory(first, envs.step(np.zeros((2, 8)))[0])
    np.testing.assert_array_equal(first, kept)


@pytest.mark.parametrize(
    ("plans", "message"), [(np.zeros((2, 3)), "shape"), (np.full((2, 8), np.nan), "NaN")]
)
def test_a_bad_plan_is_named(plans, message):
    envs = coffee(2)
    envs.reset(seed=0)
    with pytest.raises(UserError, match=message):
        envs.step(plans)


class Restless(PlanPlayer):
    """Its plan depends on how many it has made."""

    def __init__(self):
        super().__init__(self.next_plan)
        self.made = 0

    def next_plan(self, summary):
        self.made += 1
        return np.full(8, self.made / 20)


def test_another_seats_memory_is_not_shared_between_worlds():
    scores = []
    for worlds in (1, 3):
        envs = coffee(worlds, others={"roaster_B": Restless()})
        envs.reset(seed=0)
        for _ in range(3):
            envs.step(np.zeros((worlds, 8)))
        scores.append(envs.scores(0))
    assert scores[0] == scores[1]


@pytest.mark.parametrize("actions", ["plan", "discrete"])
def test_varied_vending_worlds_are_the_same_compiled_and_played(actions):
    settings, vary = find_market("vending").quick, {"world_seed": [1, 2, 3], "price_cap": [1.5, 2]}
    name = "random" if actions == "plan" else "random_actions"
    compiled = evaluate("vending", name, range(6), settings=settings, vary=vary).scores
    for seed, scores in enumerate(compiled):
        market = find_market("vending").build(**settings, **drawn(seed, vary))
        assert play_episode(market, {"operator": make_player(name)}, seed) == scores


@pytest.mark.parametrize(
    ("name", "settings", "vary", "others"),
    [
        ("coffee", {"days": 6}, {"roasters": [2, 4], "farmers": [3, 1]}, ["heuristic", "random"]),
        ("swap", {}, {"people": [4, 7]}, ["heuristic", "eager"]),
    ],
)
def test_markets_of_several_sizes_in_one_vector_env_play_as_each_does_alone(name, settings, vary, others):
    envs = MarketVectorEnv(name, 8, others=others, vary=vary, threads=1, **settings)
    envs.reset(seed=0)
    plan, totals, playing = np.full(envs.single_action_space.shape, 0.1), np.zeros(8), np.ones(8, bool)
    while playing.any():
        _, rewards, ended, _, _ = envs.step(np.tile(plan, (8, 1)))
        totals, playing = totals + rewards * playing, playing & ~ended
    sizes = set()
    for seed in range(8):
        market, population = find_market(name).build(**settings, **drawn(seed, vary)), {}
        for agent in market.agents:
            population[agent] = make_player(drawn(seed, {agent: others})[agent], find_market(name))
        play_episode(market, population | {envs.seats[0]: PlanPlayer(lambda _: plan)}, seed)
        assert totals[seed] == pytest.approx(market.total_rewards()[market.agents.index(envs.seats[0])])
        sizes.add(len(market.agents))
    assert len(sizes) > 1
    with pytest.raises(UserError, match="no state of a fixed length"):
        envs.state()
    with pytest.raises(UserError, match="is not in every episode"):
        MarketVectorEnv(name, 8, seat=envs.worlds.template.agents[-1 if name == "swap" else 2], vary=vary)
