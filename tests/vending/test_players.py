"""The baselines, the plan's executor and the batch."""

import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from market_agents import make_player
from market_core import History, UserError, play_episode
from market_core.charts import figure_of
from market_core.conformance import random_rounds
from market_wrappers import PlanPlayer
from tests.vending.shops import Operator, kiosk
from vending_env import SPEC

PLAYTHROUGH = Path(__file__).with_name("playthrough.jsonl")
SMALL = {"machines": 4, "products": 150}


def score(name, seed=0, **settings):
    return play_episode(SPEC.build(**settings), {"operator": make_player(name, SPEC)}, seed)["operator"]


def carry_on(market, player, until):
    player.reset(market.seat("operator", player.reads), market.seed)
    while market.day < until:
        yield market.play({"operator": player.act(market.turn("operator", player.reads))})["operator"]


def test_the_rule_lands_near_the_papers_and_the_oracle_shows_headroom():
    rule, markup, oracle = (score(name) for name in ("heuristic", "markup", "oracle"))
    assert rule["net_assets"] == pytest.approx(208_730, rel=0.15)
    assert rule["waste"] < 0.01
    assert rule["fines"] == markup["fines"] == oracle["fines"] == 0
    assert rule["net_assets"] < markup["net_assets"] < oracle["net_assets"] / 1.25
    assert markup["pricing_regret"] < rule["pricing_regret"]


def test_on_the_hard_preset_the_cap_is_not_the_best_price():
    assert (
        score("markup:1.3", preset="hard", **SMALL)["net_assets"]
        > score("markup", preset="hard", **SMALL)["net_assets"]
    )


def test_markup_sets_every_price_and_explains_a_bad_multiple():
    operator = Operator(**SMALL)
    list(carry_on(operator.market, make_player("markup:1.5", SPEC), until=15))
    slots = operator.view.slots(1)
    assert len(slots) and (slots["price"] == 1.5 * operator.view.reference[slots["product"]]).all()
    for name in ("markup:high", "markup:3", "markup:nan"):
        with pytest.raises(UserError, match="markup"):
            score(name, **SMALL)


@pytest.mark.parametrize(
    "settings", [SMALL, {"world": kiosk(scale=2)}, {**SMALL, "capacity": 3, "lead_days": 9}]
)
def test_any_plan_makes_only_legal_calls_and_is_never_fined(settings):
    operator = Operator(**settings)
    results = list(carry_on(operator.market, make_player("random", SPEC), until=180))
    assert all(result["ok"] and not result.get("failed") for result in results)
    assert operator.scores["fines"] == 0 < operator.scores["units_sold"]


def test_the_rule_takes_over_a_neglected_shop():
    operator = Operator(**SMALL)
    list(carry_on(operator.market, make_player("markup:1.5", SPEC), until=25))
    operator.wait_until(110)
    before = operator.scores
    assert operator.view.expiring(0).sum() + operator.view.expired.sum() > 0
    results = list(carry_on(operator.market, make_player("heuristic", SPEC), until=180))
    assert all(result["ok"] and not result.get("failed") for result in results)
    assert operator.scores["fines"] == before["fines"]
    assert operator.scores["net_assets"] > before["net_assets"] + 5000
    assert operator.view.expired.sum() == 0


@pytest.mark.parametrize("settings", [{"days": 45}, {**SMALL, "calls_per_day": 2, "days": 100}])
def test_the_batch_and_the_calls_give_the_same_episode(settings):
    worlds, days = 8, settings["days"]
    env = gymnasium.make_vec("marketzoo/Vending-v0", num_envs=worlds, threads=2, **settings)
    plans = np.random.default_rng(0).uniform(-1, 1, (days, *env.action_space.shape))
    summaries, rewards = [env.reset(seed=10)[0]], 0
    for plan in plans:
        summary, reward, over, _, _ = env.step(plan)
        summaries.append(summary)
        rewards += reward
    assert over.all()

    world, seen, market = worlds - 1, [], SPEC.build(**settings)

    def policy(summary):
        seen.append(summary)
        return plans[len(seen) - 1, world]

    scores = play_episode(market, {"operator": PlanPlayer(policy)}, 10 + world)
    np.testing.assert_array_equal(seen, np.array(summaries)[:-1, world])
    for own, batched in zip(market.world.shops, env.worlds.market(world).world.shops, strict=True):
        assert (own == batched).all()
    assert rewards[world] == pytest.approx(scores["operator"]["growth"])
    assert env.scores(world) == scores


def test_a_full_size_world_takes_under_2_mb():
    batch = gymnasium.make_vec("marketzoo/Vending-v0", num_envs=1).worlds.batch
    assert batch.memory.nbytes < 1.1e6


@pytest.mark.parametrize("days", [0, 3, 30])
def test_an_unfinished_episode_can_be_charted(days):
    market, player, figures = Operator(**SMALL).market, make_player("heuristic", SPEC), []
    for _ in carry_on(market, player, until=days):
        if market.day > len(figures):
            figures.append(market.daily())
    charts = SPEC.charts(History(market.config.model_dump(mode="json"), {}, ["operator"], [], figures, {}))
    assert len(charts) == (12 if days else 0)
    assert all(list(chart.x) == list(range(days)) for chart in charts)  # as the journal counts
    if days == 30:
        assert charts[0].series["net assets"][-1] == pytest.approx(
            market.scores()["operator"]["net_assets"], rel=0.01
        )
        assert len(figure_of(charts[:6]).axes) == 7


def playthrough():
    """A fortnight of the rule, then random calls."""
    market, player = (
        Operator(7, machines=2, products=12, capacity=30, days=18).market,
        make_player("heuristic", SPEC),
    )
    player.reset(market.seat("operator"), 7)
    random_calls = random_rounds(market, seed=7, hostile=0)
    while market.awake():
        call = player.act(market.turn("operator")) if market.day < 15 else next(random_calls)["operator"]
        result = market.play({"operator": call})["operator"]
        yield json.dumps([market.day, call.tool, call.arguments, result["ok"], market.digest()])
    yield json.dumps(market.scores())


def test_the_playthrough_is_unchanged():
    """After a deliberate change, raise the version and run `python -m tests.vending.test_players`."""
    assert list(playthrough()) == PLAYTHROUGH.read_text().splitlines()


if __name__ == "__main__":
    PLAYTHROUGH.write_text("\n".join(playthrough()) + "\n")
