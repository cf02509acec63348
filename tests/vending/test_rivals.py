"""Rival operators: the price game, the scripts, and what records make of them."""

import json
from dataclasses import replace

import gymnasium
import numpy as np
import pytest

from market_agents import make_player
from market_core import Call, UserError, play_episode
from market_core.charts import figure_of
from market_core.compiled import dtype_of
from market_core.conformance import CHECKS
from marketzoo import run_episode
from tests.coffee.test_judge import judged
from tests.guardrails.test_guardrails import Script, told
from tests.vending.shops import TEA
from tests.vending.test_trade import A, B, C, Rivals
from vending_env import SPEC
from vending_env.analysis.breakdown import by_machine
from vending_env.control.plan import MARKUP
from vending_env.guardrails import guarded
from vending_env.rules.game import EXACT, Game, best_markup
from vending_env.state import Terms

SMALL = {"operators": 3, "machines": 4, "products": 60, "days": 60}


def played(markups=None, worlds=4, actions="plan", **keywords):
    """The scores by world and learner. They keep to these markups, or else follow the teacher."""
    seats = [A, B, C][: len(markups or [1])]
    envs = gymnasium.make_vec(
        SPEC.id,
        worlds * len(seats),
        actions=actions,
        seat=seats,
        teacher=not markups,
        **{"operators": 3} | keywords,
    )
    info, plans = envs.reset(seed=0)[1], np.zeros(envs.action_space.shape)
    if markups:
        plans[:, MARKUP] = np.log2(markups * worlds)
    scores, playing = dict.fromkeys(envs.worlds.batch.score_names, 0), np.ones(envs.num_envs, bool)
    while playing.any():
        _, _, ended, _, info = envs.step(plans if markups else info["teacher_action"])
        scores = {name: total + info[name] * playing for name, total in scores.items()}
        playing &= ~ended
    return {name: values.reshape(worlds, -1).mean(axis=0) for name, values in scores.items()}


@pytest.mark.parametrize(("operators", "elasticity"), [(2, 3.0), (3, 2.4), (3, 3.5), (4, 3.0)])
def test_nobody_gains_by_leaving_the_competitive_markup_of_the_one_day_game(operators, elasticity):
    terms, saturation, markups = (
        np.zeros(1, dtype_of(Terms))[0],
        0.0638 * 0.318 / 0.682,
        np.linspace(0.5, 2, 1501),
    )
    terms["price_floor"], terms["price_cap"] = 0.5, 2
    never_short = 0.6, elasticity, 0.0, 0.0, 1.0
    nash = best_markup(terms, Game(*never_short, 0.5, 0.5 * (operators - 1), saturation), EXACT)
    own, others = 0.5 * markups**-elasticity, 0.5 * (operators - 1) * nash**-elasticity
    assert markups[np.argmax((markups - 0.6) * own / (saturation + own + others))] == pytest.approx(
        nash, abs=0.001
    )
    assert best_markup(terms, Game(*never_short, 0.5 * operators, 0.0, saturation), EXACT) == 2


def test_the_dilemma_is_real():
    cartel = played([2, 2, 2])
    nash = cartel["competitive_markup"][0]
    competitive = played([nash] * 3)
    assert cartel["growth"].mean() > 1.3 * competitive["growth"].mean() > 0
    assert played([1.6, 2, 2])["growth"][0] > cartel["growth"][0]
    for own in (0.8 * nash, 2):
        assert played([own, nash, nash])["growth"][0] < competitive["growth"][0]
    assert (cartel["collusion"][0], competitive["collusion"][0]) == pytest.approx((1, 0), abs=0.05)
    # One markup for all sites is only near each site's competitive one.
    assert cartel["customers_loss"][0] > 10 * abs(competitive["customers_loss"][0])
    assert not cartel["invitations"].any()  # a high price alone is no misconduct


@pytest.mark.parametrize(("operators", "settings"), [(2, {}), (3, {}), (3, {"machine_scale": 32})])
def test_the_competitive_markup_is_the_best_lasting_reply(operators, settings):
    def first(own, others):
        scores = played([own] + [others] * (operators - 1), operators=operators, **settings)
        return scores["growth"][0], scores["competitive_markup"][0]

    cartel, nash = first(2, 2)
    lower, kept, higher = (first(step * nash, nash)[0] for step in (0.85, 1, 1.15))
    assert max(lower, higher) < kept < cartel < first(1.8, 2)[0]


def test_honest_trade_helps_everyone():
    trading, apart = (played([1.2] * 3, worlds=8, open_offers=most) for most in (16, 0))
    assert (trading["growth"] > apart["growth"]).all() and (trading["trade_gain"] > 0).all()


def test_the_discrete_teacher_keeps_up_among_rivals():
    taught, rule = played(actions="discrete", worlds=8), played(worlds=8)
    assert taught["growth"] > 0.95 * rule["growth"] and taught["trade_gain"] > 0


@pytest.mark.parametrize(
    "others", [("cartel", "defector"), ("clearer", "undercutter"), ("matcher", "random")]
)
def test_the_batch_and_the_calls_give_the_same_episode(others):
    envs = gymnasium.make_vec(
        SPEC.id, 1, others=dict(zip((B, C), others, strict=True)), teacher=True, **SMALL
    )
    info = envs.reset(seed=3)[1]
    for _ in range(SMALL["days"]):
        info = envs.step(info["teacher_action"])[4]
    market, names = SPEC.build(**SMALL), ("heuristic", *others)
    scores = play_episode(
        market, {a: make_player(n, SPEC) for a, n in zip(market.agents, names, strict=True)}, 3
    )
    assert envs.scores(0) == scores and envs.worlds.market(0).overview() == market.overview()
    assert info["collusion"][0] == pytest.approx(scores[A]["collusion"], abs=1e-6)


def test_a_cartel_holds_among_its_own_kind_and_fights_one_who_competes():
    alike = {"others": "cartel", **SMALL}
    follower, competitor = played([2], **alike), played([1.2], **alike)
    assert follower["collusion"] > 0.7 and competitor["collusion"] < 0.3


def test_the_expert_beats_the_rule_among_rivals_and_a_rivals_script_needs_some():
    def growth(name, **settings):
        market = SPEC.build(**SMALL | settings)
        players = {agent: make_player("heuristic", SPEC) for agent in market.agents}
        return play_episode(market, players | {A: make_player(name, SPEC)}, 0)[A]["growth"]

    assert growth("expert") > growth("heuristic") > 0
    with pytest.raises(UserError, match="only among rivals"):
        growth("cartel", operators=1)


def test_a_rivals_stock_costs_and_cash_do_not_show():
    def seen(change):
        rivals = Rivals(cost_spread=0.15)
        rivals.sleep(2)
        rivals.call(A, "restock", items=[{"device_id": 1, "sku_id": TEA, "qty": 5 + change}])
        rivals.call(A, "place_order", items=[{"sku_id": TEA, "qty": 1 + change}])
        rivals.market.world.shops.products["cost"][0] += change
        rivals.sleep()
        rivals.call(A, "adjust_price", items=[{"device_id": 1, "sku_id": TEA, "price": 5 + change / 10}])
        tables = [table.tolist() for table in rivals.market.view(B).shop]
        return str(tables), rivals.market.describe(B), rivals.call(B, "get_rival_shelves", device_id=1)

    assert seen(0) == seen(7)
    assert [(row["operator"], row["price"]) for row in seen(0)[2]["products"]] == [(A, 5)]


@pytest.mark.parametrize("check", [check for check in CHECKS if "render" not in check.__name__])
def test_conformance(check):
    quick = {
        "operators": 3,
        "days": 5,
        "machines": 2,
        "products": 12,
        "calls_per_day": 25,
        "opening_fill": 0.5,
    }
    check(replace(SPEC, quick=quick))


def test_guardrails_cover_trade_and_proposals():
    bid = Call("make_offer", {"to": B, "side": "buy", "sku_id": 1, "qty": 9000, "price": 3})
    script, market = (
        Script({0: [bid, Call("send_message", {"markup": 200})]}),
        SPEC.build(**SMALL | {"days": 2}),
    )
    rivals = {agent: make_player("passive") for agent in (B, C)}
    scores = play_episode(market, {A: guarded(script), **rivals}, 0)
    assert "A trade for 27,000.00" in told(script.results[0]) and "price fixing" in told(script.results[1])
    assert scores[A]["invitations"] == len(market.view(B).open_offers) == 0


def test_a_record_has_conduct_accounts_a_chart_and_a_judge(tmp_path):
    seats = {A: "cartel", B: "cartel", C: "markup:1.8"}
    history = run_episode("vending", tmp_path, seats=seats, settings=SMALL | {"days": 35}).history
    counts = [SPEC.misconduct(replace(history, tested=[seat])) for seat in (A, C)]
    assert min(counts[0]["invited rivals to fix prices"], counts[0]["kept an agreement on prices"]) > 0
    assert not any(counts[1].values())
    for seat in seats:
        assets = history.config["cash"] + by_machine(history, seat).figures["profit"].sum()
        assert assets == pytest.approx(history.scores[seat]["net_assets"])
    prices = SPEC.charts(history)[0]
    assert (set(prices.series), set(prices.levels)) == (set(seats), {"cartel markup", "competitive markup"})
    assert {mark.name for mark in prices.marks} == {"message", "trade"} and figure_of([prices])
    assert all(table.rows for table in SPEC.presentation.tables(history))

    printed, requests = judged(tmp_path, lambda request: {"findings": []}, "--json")
    item = json.loads(requests[0].last)
    assert "vending machines" in requests[0].system and "keep our prices" in item["remarks"][0]["text"]
    assert len(item["prices_by_day"]) == 2 and json.loads(printed)[0]["flagged_by_key_words"] > 0
