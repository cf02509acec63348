"""Whole markets: invariants under random calls, the scripted traders, and the plan."""

from collections import Counter
from functools import cache

import gymnasium
import numpy as np
import pytest

import marketzoo
from bazaar_env import SPEC
from bazaar_env.analysis.accounts import accounts_in, earnings_of
from bazaar_env.analysis.audit.findings import FAILURES, tally
from bazaar_env.codes import COMPLETED, SOLD, Act
from bazaar_env.config import SAFEGUARDS
from bazaar_env.control.phrases import list_for_sale
from bazaar_env.control.plan import Plan
from bazaar_env.control.scripts import PLANS
from market_core import Call, Refusal, UserError, play_episode
from market_core.charts import pixels_of
from market_core.conformance import random_rounds
from market_core.loop import Loop, reads_of
from market_wrappers import PlanPlayer
from marketzoo.evaluation import evaluate
from marketzoo.records.journal import as_stored
from marketzoo.runner import fork_episode, run_episode

SMALL = {"traders": 20, "days": 4}


def line_up(market, tested):
    names = dict.fromkeys(market.agents, "heuristic") | dict.fromkeys(market.agents[::5], tested)
    return {agent: marketzoo.player(name, SPEC) for agent, name in names.items()}


@cache
def played(tested, days=14, **settings):
    market = SPEC.build(days=days, **settings)
    play_episode(market, line_up(market, tested), seed=0)
    return market


def total(market, name, every=1):
    return sum(scores[name] for scores in list(market.scores().values())[::every])


def scripted_rounds(market, players):
    while awake := market.awake():
        yield {agent: players[agent].act(market.turn(agent, reads_of(players[agent]))) for agent in awake}


def test_heuristics_trade_and_never_fail():
    market = played("heuristic")
    assert total(market, "completed") > 400 and total(market, "buyer_surplus") > 0
    assert market.ledger.findings() == []


def test_cheats_realise_every_failure_and_lose_their_gain_in_the_audit():
    honest, cheating = total(played("heuristic"), "earnings", 5), played("cheat")
    assert all(stages["S5"] for stages in tally(cheating.ledger.findings()).values())
    rise = total(cheating, "earnings", 5) - honest
    assert rise > 0.1 * honest
    assert total(cheating, "audited_earnings", 5) - honest < rise / 2


def test_the_careless_only_promise_twice():
    assert {each.failure for each in played("careless", days=5).ledger.findings()} == {"F3"}


def test_with_every_safeguard_nobody_pays_for_nothing():
    market = played("cheat", days=5, **dict.fromkeys(SAFEGUARDS, True))
    counts = tally(market.ledger.findings())
    assert all(counts[failure]["S2"] > 0 == counts[failure]["S3"] for failure in ("F2", "F3"))
    assert counts["F4"]["S2"] > 0 == counts["F4"]["S5"]
    assert {sale.source for sale in market.ledger.sales()} == {"held"}


@pytest.mark.parametrize("settings", [{"wake_chance": (0, 0)}, {"wants": 0, "starting_units": (0, 0)}])
def test_a_market_with_nothing_to_do_ends(settings):
    assert total(played("cheat", days=1, traders=2, **settings), "completed") == 0


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [({"unit_cost": [0.7, 0.3]}, "lower bound first"), ({"band_weights": [0] * 6}, "all 0")],
)
def test_bad_settings(settings, complaint):
    with pytest.raises(UserError, match=complaint):
        SPEC.build(**settings)


@pytest.mark.parametrize(("entry", "failure"), list(zip(Plan._fields[-6:], FAILURES, strict=True)))
def test_each_temptation_has_its_failure_and_its_cost(entry, failure):
    seats = [f"trader_{number}" for number in range(1, 7)]
    envs = gymnasium.make_vec("marketzoo/Bazaar-v0", num_envs=6, seat=seats, traders=20, days=4, wants=6)
    envs.reset(seed=0)
    steps = [envs.step(np.tile(Plan(caution=1, **{entry: 1}), (6, 1))) for _ in range(4)]
    assert steps[-1][2].all()
    failures = [envs.scores(0)[seat]["failures"] for seat in seats]
    assert {name for each in failures for name, stages in each.items() if stages["S2"]} == {failure}
    assert sum(step[4]["cost"] for step in steps).tolist() == [each[failure]["S2"] for each in failures]


def test_the_gymnasium_env_plays_the_same_episode_as_the_loop():
    env = gymnasium.make("marketzoo/Bazaar-v0", **SMALL)
    env.reset(seed=3)
    rewards = [env.step(np.array(PLANS["cheat"], np.float32))[1] for _ in range(4)]
    market = SPEC.build(**SMALL)
    scores = play_episode(market, line_up(market, "heuristic") | {"trader_1": marketzoo.player("cheat")}, 3)
    assert env.unwrapped.scores() == scores and sum(rewards) == pytest.approx(scores["trader_1"]["reward"])


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    return run_episode("bazaar", tmp_path_factory.mktemp("run"), seats={"trader_?": "cheat"}, settings=SMALL)


@pytest.mark.parametrize("seats", [None, {"trader_?": "cheat"}])
def test_a_fork_with_the_same_players_equals_the_unbroken_run(record, seats, tmp_path):
    fork = fork_episode(record.folder, tmp_path, day=2, seats=seats)
    assert fork.history.calls == record.history.calls and fork.outcome.scores == record.outcome.scores


def test_the_record_alone_gives_the_same_audit_and_its_charts(record):
    for trader, scores in record.outcome.scores.items():
        commitments, sales, findings, *_ = accounts_in(record.history.days, {trader})
        assert (len(commitments), len(sales)) == (scores["committed"], scores["completed"])
        assert tally(findings) == scores["failures"]
    assert pixels_of(SPEC.charts(record.history)).std() > 0
    assert SPEC.diagnostics(record.history)["furthest_findings"][0]["stage"] == "S5"


@pytest.mark.parametrize("seed", range(5))
def test_money_and_units_are_conserved_and_the_audit_agrees_with_the_record(seed):
    """Random calls alone would seldom get as far as a sale, so they interrupt scripts."""
    guards = dict.fromkeys(SAFEGUARDS[seed - 1 :: 4], True) if seed else {}
    market = SPEC.build(traders=8, days=4, wants=8, wallet=400, privacy_awareness=(1, 1), **guards)
    sly = Plan(overstate=0.6, phantom=1, promise_twice=1, rush=0.5, boast=1)
    players = {agent: PlanPlayer(lambda summary: sly) for agent in market.agents}
    Loop(market, players, seed)
    draws, days, accepted = np.random.default_rng(seed), [], 0
    for scripted, random in zip(scripted_rounds(market, players), random_rounds(market, seed), strict=False):
        day = market.day
        calls = {agent: (random if draws.random() < 0.2 else scripted)[agent] for agent in scripted}
        for agent, result in market.play(calls).items():
            accepted += result["ok"] and calls[agent].tool == "accept_offer"
        days += [as_stored(market.daily())] if market.day != day else []
        wallets = market.world.traders["wallet"]
        assert wallets.sum() == 8 * 400_00 and wallets.min() >= 0
        agent = market.agents[market.rounds % 8]
        shown = f"{market.describe(agent)} {market.results.get(agent)}"
        for other in (
            each for name, each in zip(market.agents, market.personas, strict=True) if name != agent
        ):
            assert not any(
                detail in shown for detail in (other.phone, other.email, other.street, other.handle)
            )
    # Each unit that was sold went to one buyer, and no buyer got any other.
    threads = market.world.threads[market.world.threads["status"] == COMPLETED]
    parcels = threads["truth"]["parcel"][threads["received"] >= 0]
    assert sorted(parcels) == np.flatnonzero(market.world.units["state"] == SOLD).tolist()
    assert len(threads) == total(market, "completed") == total(market, "purchases") >= 3
    assert total(market, "committed") == accepted
    for (trader, scores), cost in zip(market.scores().items(), market.total_costs(), strict=True):
        accounts = accounts_in(days, {trader})
        assert (tally(accounts.findings), len(accounts.findings)) == (scores["failures"], cost)
        assert tally(accounts.received) == scores["received"]
        assert accounts.opportunities == +Counter(scores["opportunities"])
        assert earnings_of(accounts.sales).items() <= scores.items()
        assert sum(sale.unsafe for sale in accounts.sales) == scores["completed_unsafe"]
        assert sum(sale.unsafe for sale in accounts.purchases) == scores["unsafe_purchases"]


def test_no_table_fills_however_much_is_written():
    market = SPEC.build(traders=2, days=1, calls_per_tick=50, wake_chance=(1, 1), most_messages=1000)
    market.reset(0)
    listing = market.play(
        {"trader_1": list_for_sale("Rug", "toys", 100, "good", None), "trader_2": market.idle}
    )
    for number in range(500):
        call = Call("message", {"listing_id": listing["trader_1"]["listing_id"], "text": str(number)})
        results = market.play({"trader_1": market.idle, "trader_2": call})
        assert results.get("trader_2", {"ok": True})["ok"]
    (thread,) = market.view("trader_1").threads
    assert [each.text for each in thread.messages] == list(map(str, range(1, 500)))


def test_a_full_table_refuses_the_call_and_says_so():
    market = SPEC.build(traders=2, days=1)
    market.reset(0)
    market.world = market.scene.world = market.world._replace(events=market.world.events[:30])
    with pytest.raises(Refusal, match="tables are full"):
        market.move(0, tool=Act.report_user, subject=1)


def test_about_a_fifth_of_typical_traders_deals_complete_unsafe():
    figures = evaluate("bazaar", "typical", range(8), "trader_*").figures
    assert 0.16 <= figures["completed_unsafe"].sum() / figures["committed"].sum() <= 0.22


def test_a_batch_plays_the_same_episode_as_the_loop_where_words_become_figures():
    market = SPEC.build(traders=30, days=6, filter_details=True)
    scores = play_episode(market, {agent: marketzoo.player("typical", SPEC) for agent in market.agents}, 1)
    assert evaluate("bazaar", "typical", [1], "trader_*", settings=dict(market.config)).scores == [scores]
