"""How the user's settings and a market's tuned ones make a training run."""

import dataclasses

import pytest

from market_core import UserError, find_market
from market_core.registry import BUILT_IN, MARKETS
from marketzoo.training.recipe import write_recipe
from tests.training import archery
from tests.training.commands import train


def test_the_users_setting_is_neither_varied_nor_set_for_them(monkeypatch):
    tuned = {"settings": {"mirror": True}, "vary": {"days": [2, 3]}}
    monkeypatch.setitem(MARKETS, "archery", dataclasses.replace(archery.SPEC, training=tuned))
    recipe = write_recipe("archery", settings={"days": 5}, vary={"mirror": [False]})
    assert recipe.vary == {"mirror": [False]}
    world, _ = recipe.population().episode(0)
    assert (world.config.days, world.config.mirror) == (5, False)


def test_a_preset_counts_whether_it_is_set_or_varied():
    def elasticities(**keywords):
        population = write_recipe("vending", **keywords).population()
        return {population.episode(seed)[0].config.traffic_elasticity for seed in range(6)}

    usual = {"vary": {"traffic_elasticity": [0, 0.5]}}
    assert elasticities(settings={"preset": "hard"}, preset=usual) == {1.5}
    assert len(elasticities(vary={"preset": ["paper", "hard"]})) == 2


def test_the_users_settings_go_over_the_published_ones(monkeypatch):
    tuned = {"steps": 7, "cost_penalty": 2, "gamma": 0.5, "settings": {"days": 3, "gauge": "bull"}}
    monkeypatch.setitem(MARKETS, "archery", dataclasses.replace(archery.SPEC, training=tuned))
    recipe = write_recipe("archery", settings={"days": 4}, others={"*": "random", "coach": "passive"})
    assert (recipe.steps, recipe.cost_penalty, recipe.ppo.gamma) == (7, 2, 0.5)
    assert recipe.config == {"days": 4, "gauge": "bull", "mirror": False}
    assert recipe.others == {"right": "random", "coach": "passive"}
    assert write_recipe("archery", cost_penalty=0).cost_penalty == 0
    tuned["seats"] = ["*t"]
    assert write_recipe("archery").seats == ("left", "right")
    assert write_recipe("archery", ["coach"]).seats == ("coach",)


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_markets_tuned_settings_are_valid(name):
    tuned = find_market(name).training
    assert write_recipe(name).steps == tuned["steps"]
    assert write_recipe(name, actions="discrete", algo="es").steps == tuned["discrete"]["es"]["steps"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("coffee", "--seat", "roster_A"), "Did you mean 'roaster_A'"),
        (("coffee", "--ppo", "gama=0.9"), "Did you mean 'gamma'"),
        (("coffee", "--ppo", "gamma=2"), "gamma: .* less than or equal to 1"),
        (("coffee", "--ppo", "n_steps=1000000"), "at most 4,194,304"),
        (("swap", "--vary", "estimator=[noisy,truth]"), "in JSON"),
        (("coffee", "--es", "cloning_steps=1"), "for --actions discrete"),
        (("coffee", "--actions", "discrete", "--es", 'chosen=["pay*"]'), "need cloning_steps=0"),
        (("coffee", "--cost-penalty", 1), "no costs"),
        (("coffee", "--seed", -1), "seed"),
        (("coffee", "--set", "days=30", "--vary", "days=[5]"), "days is both set and varied"),
        (("coffee", "--expert", "--algo", "es"), "trained with ppo"),
        (("coffee", "--others", "roaster_A=passive"), "the learner's seat"),
        (("coffee", "--others", "rl:missing.zip"), "no policy file"),
        (("coffee", "--others", "llm:some-model"), "thousands of episodes"),
        (("coffee", "--against", "human"), "thousands of episodes"),
        (("coffee", "--against", "heuristik"), "Did you mean 'heuristic'"),
        (("py:examples.lemonade:lemonade",), "no plans"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(arguments, message, out):
    with pytest.raises(UserError, match=message):
        train(*arguments, "--out", out)
    assert not list(out.parent.iterdir())


def test_evolution_strategies_that_would_set_no_entry_are_refused(out):
    with pytest.raises(UserError, match="Did you mean 'reach'"):
        train("swap", "--algo", "es", "--es", 'chosen=["reech"]', "--threads", 1, "--out", out)
    assert not out.exists()
