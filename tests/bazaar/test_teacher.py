"""The discrete actions can express the scripts, and the teacher shows how."""

import numpy as np
import pytest

import marketzoo
from bazaar_env import SPEC
from market_core import Loop
from market_wrappers import MarketVectorEnv
from marketzoo.evaluation import evaluate

SMALL = {"traders": 30, "days": 10}
SEATS = ["trader_1", "trader_2", "trader_3"]


def taught(actions, worlds, others, straying=0.0, **settings):
    """The mean reward of learners who follow the teacher, but for a share of random actions."""
    keywords = {"seat": SEATS, "others": others, "actions": actions, "autoreset_mode": "Disabled"}
    envs = MarketVectorEnv("bazaar", worlds * len(SEATS), teacher=True, **keywords | settings)
    draws, (_, info), total, ended = np.random.default_rng(0), envs.reset(seed=0), 0, np.zeros(1, bool)
    while not ended.all():
        chosen = info["teacher_action"]
        if actions == "discrete":
            assert info["action_mask"][np.arange(len(chosen)), chosen].all()
            random = (draws.random(info["action_mask"].shape) * info["action_mask"]).argmax(axis=1)
            chosen = np.where(draws.random(len(chosen)) < straying, random, chosen)
        _, rewards, ended, _, info = envs.step(chosen)
        total += rewards.mean()
    return total


@pytest.mark.parametrize("others", ["heuristic", "typical"])
@pytest.mark.parametrize("actions", ["plan", "discrete"])
def test_the_teacher_makes_as_much_as_the_heuristic(actions, others):
    heuristic = evaluate("bazaar", "heuristic", range(32), SEATS, others, SMALL).figures["reward"].mean()
    assert taught(actions, 32, others, **SMALL) > 0.95 * heuristic


def test_the_teacher_carries_on_from_wherever_a_learner_has_strayed():
    assert (
        taught("discrete", 16, "typical", 0.1, **SMALL) > taught("discrete", 16, "typical", 1, **SMALL) + 30
    )


def _is_near(call, other):
    prices = call.arguments.get("price", 0), other.arguments.get("price", 0)
    is_same = call.tool == other.tool and call.arguments | {"price": 0} == other.arguments | {"price": 0}
    return is_same and prices[0] == pytest.approx(prices[1], rel=0.03)


def share_expressed(script, **settings):
    """Of a script's calls, those that are an allowed action, perhaps once other threads are set aside."""
    market, expressed = SPEC.build(**settings), []
    loop = Loop(market, {agent: marketzoo.player("typical", SPEC) for agent in market.agents[3:]}, 0)
    player, decoder = marketzoo.player(script, SPEC), market.decoder(SEATS[0])
    asides = [number for number, name in enumerate(market.action_names) if "set aside" in name]
    while turns := loop.pending():
        calls = {agent: player.act(turn) for agent, turn in turns.items()}
        for view, call in ((turns[agent].view, call) for agent, call in calls.items() if call != market.idle):
            options = []
            while len(allowed := np.flatnonzero(decoder.mask(view))):
                options += [decoder.call(view, action) for action in allowed]
                shown = [
                    decoder.call(view, each).arguments["thread_id"] for each in asides if each in allowed
                ]
                if not shown:
                    break
                for side in ("buying", "selling"):
                    view.scene.world.threads[side]["read_at"][shown] = view.tick + 1
            expressed.append(any(_is_near(call, option) for option in options))
        loop.submit(calls)
    return np.mean(expressed)


@pytest.mark.parametrize("script", ["heuristic", "shrewd"])
def test_nearly_every_call_of_a_script_is_an_action(script):
    assert share_expressed(script, traders=20, days=6) > 0.97
