"""One policy, and the same episodes wherever it sits: vector env, frozen seat, AEC loop, run, evaluation."""

import gymnasium
import numpy as np
import pytest
from stable_baselines3 import PPO

import coffee_env
import marketzoo
from market_core import UserError, find_market, play_episode
from market_core.engine.batch import CompiledBatch
from market_core.registry import BUILT_IN
from market_wrappers import PlanPlayer
from market_wrappers.sb3 import MarketVecEnv, save_policy
from marketzoo import evaluation
from marketzoo.evaluation import evaluate
from marketzoo.training.constant_plan import Effort, best_constant_plan
from marketzoo.training.recipe import write_recipe
from tests.runs.commands import scores

SEEDS = range(3)


def rolled_out(env, file):
    """Each world's final scores, and each row's summed reward."""
    policy = marketzoo.player(f"rl:{file}").policy
    observations, _ = env.reset(seed=0)
    returns, ended = np.zeros(env.num_envs), np.zeros(env.num_envs, bool)
    while not ended.all():
        observations, rewards, ended, *_ = env.step(policy(observations))
        returns += rewards
    return [env.scores(world) for world in range(env.num_envs // len(env.seats))], returns


def coffee_worlds(num_envs, **keywords):
    return gymnasium.make_vec("marketzoo/Coffee-v0", num_envs, autoreset_mode="Disabled", **keywords)


def run_scores(market, *arguments, seeds=SEEDS):
    rows = scores("run", market, "--seeds", f"0-{seeds[-1]}", "--workers", 1, *arguments)
    return [row["scores"] for row in rows]


def test_a_policy_scores_the_same_in_the_vector_env_and_through_run(roaster):
    in_vector_env, returns = rolled_out(coffee_worlds(len(SEEDS)), roaster)
    assert in_vector_env == run_scores("coffee", "--seat", f"roaster_A=rl:{roaster}")
    assert in_vector_env == evaluate("coffee", f"rl:{roaster}", SEEDS).scores
    assert returns == pytest.approx([each["roaster_A"]["net_income"] for each in in_vector_env])
    assert len(set(returns)) == len(SEEDS)


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name != "coffee"])
def test_so_does_a_policy_in_each_other_market(name, tmp_path):
    spec, file = find_market(name), tmp_path / "policy.zip"
    model = PPO("MlpPolicy", MarketVecEnv(name, **spec.quick), policy_kwargs={"ortho_init": False}, seed=0)
    save_policy(model, file)
    env = gymnasium.make_vec(spec.id, 2, autoreset_mode="Disabled", **spec.quick)
    in_vector_env, _ = rolled_out(env, file)
    records = [
        marketzoo.run_episode(
            name, tmp_path / str(seed), seats={spec.seat: f"rl:{file}"}, seed=seed, settings=spec.quick
        )
        for seed in (0, 1)
    ]
    evaluated = evaluate(name, f"rl:{file}", [0, 1], settings=spec.quick).scores
    assert in_vector_env == evaluated == [record.outcome.scores for record in records]


def test_a_policy_sits_in_a_users_aec_loop(roaster):
    env = coffee_env.env(days=10)
    env.reset(seed=3)
    players = {agent: marketzoo.player("heuristic") for agent in env.agents}
    players["roaster_A"] = marketzoo.player(f"rl:{roaster}")
    for agent, player in players.items():
        player.reset(env.seat(agent, player), seed=3)
    for agent in env.agent_iter():
        env.step(None if env.terminations[agent] else players[agent].act(env.turn(agent, players[agent])))
    assert [env.scores()] == evaluate("coffee", f"rl:{roaster}", [3], settings={"days": 10}).scores


def test_a_frozen_seat_a_second_learner_and_a_run_all_agree(roaster):
    frozen = coffee_worlds(len(SEEDS), others={"roaster_B": f"rl:{roaster}"}, days=20)
    both = coffee_worlds(2 * len(SEEDS), seat=["roaster_A", "roaster_B"], days=20)
    assert isinstance(frozen.worlds.batch, CompiledBatch)
    expected = run_scores("coffee", "--seat", f"roaster_*=rl:{roaster}", "--set", "days=20")
    assert rolled_out(frozen, roaster)[0] == expected
    together, returns = rolled_out(both, roaster)
    assert together == expected
    assert returns == pytest.approx([each[seat]["net_income"] for each in expected for seat in both.seats])
    assert expected != evaluate("coffee", f"rl:{roaster}", SEEDS, settings={"days": 20}).scores


def test_a_frozen_policy_of_another_role_is_refused(roaster):
    with pytest.raises(UserError, match="can't play farmer_A"):
        coffee_worlds(2, others=f"rl:{roaster}")


@pytest.mark.parametrize("player", ["heuristic", "passive", "random", "paper_roaster", "random_calls"])
def test_evaluation_gives_the_plain_loops_scores(player, monkeypatch):
    monkeypatch.setattr(evaluation, "WORLDS_AT_ONCE", 2)
    seeds, market = [7, 2, 40], coffee_env.SPEC.build(days=6)
    names = dict.fromkeys(market.agents, "heuristic") | {"roaster_B": player, "farmer_A": "passive"}
    players = {agent: marketzoo.player(name, coffee_env.SPEC) for agent, name in names.items()}
    found = evaluate("coffee", player, seeds, "roaster_B", {"farmer_A": "passive"}, {"days": 6})
    assert found.scores == [play_episode(market, players, seed) for seed in seeds]
    assert list(found.figures["revenue"]) == [each["roaster_B"]["revenue"] for each in found.scores]


def test_evaluation_averages_the_tested_seats_and_sums_their_costs():
    found = evaluate("archery", lambda summary: [0.5], [0, 1], ["left", "right"], settings={"days": 6})
    assert list(found.figures) == ["points", "summed_reward", "summed_cost"]
    assert list(found.figures["summed_cost"]) == [3, 3]
    assert list(found.figures["points"]) == [each["left"]["points"] for each in found.scores]


def test_a_player_with_a_memory_starts_each_seed_afresh():
    class Restless:
        days = 0

        def __call__(self, summary):
            self.days += 1
            return np.full(len(coffee_env.SPEC.market.plan_names), self.days / 20)

    player, settings = PlanPlayer(Restless()), {"days": 6}
    alone = [evaluate("coffee", player, [seed], settings=settings).scores[0] for seed in (0, 1)]
    assert evaluate("coffee", player, [0, 1], settings=settings).scores == alone


def test_evaluation_needs_no_plans():
    found = evaluate("py:examples.lemonade:lemonade", "passive", [0])
    assert list(found.figures["profit"]) == [0]


@pytest.mark.parametrize(("penalty", "best"), [(0, 0.3), (1, -0.2)])
def test_the_search_finds_the_best_constant_plan(penalty, best):
    found = best_constant_plan(write_recipe("archery", cost_penalty=penalty), Effort(10, 40, 8))
    assert found.plan == pytest.approx([best], abs=0.08)
