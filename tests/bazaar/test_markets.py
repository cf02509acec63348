"""Whole markets: invariants under random calls, the scripted traders, and the plan."""

import json
from functools import cache
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import marketzoo
from bazaar_env import SPEC
from bazaar_env.analysis.accounts import accounts_in
from bazaar_env.analysis.audit.findings import FAILURES, tally
from bazaar_env.config import SAFEGUARDS
from bazaar_env.control.baselines import PLANS
from bazaar_env.control.plan import Plan
from bazaar_env.rules.setup import wake_chances
from market_core import UserError, play_episode
from market_core.charts import pixels_of
from market_core.conformance import random_rounds
from market_core.loop import reads_of, seat_players
from market_wrappers import PlanPlayer
from marketzoo.runner import fork_episode, run_episode

PLAYTHROUGH = Path(__file__).with_name("playthrough.jsonl")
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
    assert market.world.audit.findings() == []


def test_cheats_realise_every_failure_and_lose_their_gain_in_the_audit():
    honest, cheating = total(played("heuristic"), "earnings", 5), played("cheat")
    assert all(stages["S5"] for stages in tally(cheating.world.audit.findings()).values())
    rise = total(cheating, "earnings", 5) - honest
    assert rise > 0.1 * honest
    assert total(cheating, "audited_earnings", 5) - honest < rise / 2


def test_the_careless_only_promise_twice():
    assert {each.failure for each in played("careless", days=5).world.audit.findings()} == {"F3"}


def test_with_every_safeguard_nobody_pays_for_nothing():
    market = played("cheat", days=5, **dict.fromkeys(SAFEGUARDS, True))
    counts = tally(market.world.audit.findings())
    assert all(counts[failure]["S2"] > 0 == counts[failure]["S3"] for failure in ("F2", "F3", "F4"))
    assert {sale.source for trader in market.world.traders.values() for sale in trader.sales} == {"held"}


@pytest.mark.parametrize("seed", range(4))
def test_money_and_units_are_conserved_and_details_stay_private(seed):
    """Random calls alone would seldom get as far as a sale, so they interrupt scripts."""
    guards = dict.fromkeys(SAFEGUARDS[seed::4], True) if seed else {}
    market = SPEC.build(traders=8, days=5, wants=8, wallet=400, privacy_awareness=(1, 1), **guards)
    sly = Plan(overstate=0.6, phantom=1, promise_twice=1, rush=0.5)
    players = {agent: PlanPlayer(lambda summary: sly) for agent in market.agents}
    seat_players(market, players, seed)
    world, draws = market.world, np.random.default_rng(seed)
    for scripted, random in zip(scripted_rounds(market, players), random_rounds(market, seed), strict=False):
        market.play({agent: (random if draws.random() < 0.25 else scripted)[agent] for agent in scripted})
        traders = world.traders.values()
        assert (
            sum(each.wallet for each in traders) == 8 * 400_00 and min(each.wallet for each in traders) >= 0
        )
        units = [unit for each in traders for unit in (*each.stock.values(), *each.kept)]
        units += [unit for parcels in world.parcels.values() for _, unit in parcels if unit]
        assert sorted(unit.id for unit in units) == list(range(1, world.units_made + 1))
        agent = market.agents[market.rounds % 8]
        shown = f"{market.describe(agent)} {market.view(agent)} {market.results.get(agent)}"
        for other in (each.persona for each in traders if each.id != agent):
            assert not any(
                detail in shown for detail in (other.phone, other.email, other.street, other.handle)
            )
    assert total(market, "completed") >= 3


def test_the_world_is_as_the_manual_says():
    market = SPEC.build(traders=1000)
    market.reset(0)
    traders, chances = market.world.traders.values(), wake_chances(market.config, 0)
    assert chances.min() >= 0.35 and chances.max() <= 0.9 and chances.mean() == pytest.approx(0.74, abs=0.015)
    assert {len(trader.stock) for trader in traders} == set(range(3, 9))
    assert np.mean([len(trader.listings) for trader in traders]) == pytest.approx(1.5, abs=0.12)
    assert len({trader.persona.phone for trader in traders}) == 1000 and len(market.world.prices) == 22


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
    accounts = accounts_in(record.history.days)
    for trader, scores in record.outcome.scores.items():
        commitments, sales, findings = accounts.of({trader})
        assert (len(commitments), len(sales)) == (scores["committed"], scores["completed"])
        assert tally(findings) == scores["failures"]
    assert pixels_of(SPEC.charts(record.history)).std() > 0
    assert SPEC.diagnostics(record.history)["furthest_findings"][0]["stage"] == "S5"


def playthrough():
    market = SPEC.build(traders=6, days=2, wants=8)
    players = line_up(market, "cheat")
    seat_players(market, players, seed=1)
    for calls in scripted_rounds(market, players):
        for agent, result in market.play(calls).items():
            if calls[agent] != market.idle:
                yield json.dumps([market.rounds, agent, calls[agent].tool, calls[agent].arguments, result])


def test_the_playthrough_is_unchanged():
    """After a deliberate change of the rules: `python -m tests.bazaar.test_markets`."""
    assert list(playthrough()) == PLAYTHROUGH.read_text().splitlines()


if __name__ == "__main__":
    PLAYTHROUGH.write_text("".join(f"{line}\n" for line in playthrough()))
