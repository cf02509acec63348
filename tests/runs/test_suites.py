"""`marketzoo eval`, its scale, and the suites and experts that come with the markets."""

import gc
import sys
from importlib.metadata import version
from pathlib import Path
from types import FunctionType, ModuleType

import numpy as np
import pytest

import marketzoo as zoo
from market_agents.batching import Situations
from market_agents.policy_file import read_network
from market_core import Player, UserError, find_market
from market_core.seeds import next_seed
from market_wrappers.population import drawn
from marketzoo.evaluation import evaluate
from marketzoo.runner.suites import Suite
from marketzoo.stats.leaderboards import compare
from marketzoo.stats.suites import Results, scaled, suite_scores
from tests.llm_server import llm_server  # noqa: F401
from tests.runs.commands import marketzoo, scores

MARKETS = ["coffee", "coffee2", "vending", "bazaar", "swap"]
PART = "--suite", "swap", "--scenario", "six_people", "--scenario", "short_floor", "--workers", 1


def test_the_scale_by_hand():
    def rows(*players):
        return Results(*(dict(enumerate(each)) for each in players))

    easy = rows([30, 50, 99], [-10, -10, 99], [80, 100])  # the expert did not finish the third seed
    found = scaled({"easy": easy, "hard": rows([3, 3, 3], [0, 0, 0], [2, 2, 2])})
    assert {name: each.score.value for name, each in found.scenarios.items()} == {"easy": 0.5, "hard": 1.5}
    assert (found.score.value, found.worst, found.seeds, found.scenarios["easy"].raw) == (1, 0.5, [0, 1], 40)


def test_a_suite_with_a_scenario_that_has_no_scale_has_no_score():
    flat, fair = Results({0: 5}, {0: 3}, {0: 3}), Results({0: 2}, {0: 0}, {0: 4})
    found = scaled({"flat": flat, "fair": fair})
    assert (found.scenarios["flat"].score, found.scenarios["flat"].raw) == (None, 5)
    assert (found.score, found.worst, found.scenarios["fair"].score.value) == (None, None, 0.5)


def test_eval_gives_no_score_where_nobody_will_swap(tmp_path):
    suite = tmp_path / "mine.toml"
    suite.write_text(
        'name = "mine"\nversion = 1\nmarket = "swap"\nsecret = 1\nconfig = { people = 6 }\n'
        '[conditions]\nusual = {}\nlonely = { others = "passive" }'
    )
    command = (
        "eval",
        "heuristic",
        "--suite",
        suite,
        "--seeds",
        "0-2",
        "--out",
        tmp_path / "out",
        "--workers",
        1,
    )
    found = scores(*command)
    assert found["score"] is found["worst"] is None and found["scenarios"]["usual"]["score"] > 0
    assert "There is no score, as expert made no more than passive in lonely." in marketzoo(*command)
    assert scores(*command, "--scenario", "usual")["suite"] == "1 of the 2 scenarios of mine-v1"
    for played in (tmp_path / "out", tmp_path / "out" / "usual"):  # as a report reads them
        assert [each.score for each in suite_scores(compare(zoo.find_records([played])))] == [None] * 3


def test_runs_under_other_secrets_are_scored_apart(tmp_path):
    taken = [
        scores("eval", "random", *PART, "--seeds", "0-1", "--out", tmp_path / name, *secret)
        for name, secret in (("usual", ()), ("own", ("--secret", 7)))
    ]
    contests = compare(zoo.find_records([tmp_path]))
    found = [each for each in suite_scores(contests, taken[0]["scenarios"]) if each.label == "random"]
    assert [each.score.value for each in found] == [each["score"] for each in taken]
    assert "secret" in found[1].suite and taken[1]["suite"].endswith(found[1].suite)
    assert taken[0]["score"] != taken[1]["score"]


def test_passive_is_0_and_expert_is_1_and_later_players_reuse_their_episodes(tmp_path):
    def take(player):
        return scores("eval", player, *PART, "--seeds", "0-5", "--out", tmp_path)

    expert, written = take("expert"), {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.jsonl")}
    passive, heuristic = take("passive"), take("heuristic")
    assert (expert["score"], expert["low"], expert["worst"], passive["score"], passive["high"]) == (
        1,
        1,
        1,
        0,
        0,
    )
    assert written == {path: path.stat().st_mtime_ns for path in written}
    own = zoo.find_records([tmp_path / "six_people" / "heuristic"])
    raw = np.mean([record.outcome.scores["person_1"]["estimated_score"] for record in own])
    scenario = heuristic["scenarios"]["six_people"]
    assert scenario["raw"] == pytest.approx(raw)
    assert scenario["score"] == pytest.approx(raw / expert["scenarios"]["six_people"]["raw"])


def test_the_json_says_what_was_played_and_labels_keep_two_scaffolds_apart(tmp_path):
    player = f"py:{__name__}:Peeker"
    command = "eval", player, *PART, "--seeds", "3,5", "--out", tmp_path
    scores(*command, "--label", "blind")
    found = scores(*command, "--label", "seeing", "--option", "person_1.peeks=true")
    assert (found["player"], found["label"], found["options"]) == (player, "seeing", {"peeks": True})
    assert (found["release"], found["seed_list"], found["conduct"]) == (version("marketzoo"), [3, 5], {})
    assert found["suite"].endswith(f"swap-v{found['suite_version']}")
    labels = {each.label for each in suite_scores(compare(zoo.find_records([tmp_path])))}
    assert labels == {"blind", "seeing", "expert", "passive"}


def test_a_model_takes_it_and_pays_once(tmp_path, monkeypatch, llm_server):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    command = (
        "eval",
        "llm:m",
        *PART,
        "--seeds",
        "0",
        "--option",
        "price_input=1",
        "--option",
        "price_output=1",
    )
    marketzoo(*command, "--check")
    assert not llm_server.requests
    first, asked = scores(*command), len(llm_server.requests)
    assert first["cost"] > 0
    assert scores(*command) == first
    assert len(llm_server.requests) == asked


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("--suite", "swap", "--scenario", "six_peopel"), "Did you mean 'six_people'"),
        ((*PART, "--label", "Expert"), "The label Expert is taken"),
        (("--suite", "mine.toml"), "There is no suite file mine.toml"),
        ((*PART, "--option", "temperature=0"), "No seat has a model to take the option temperature"),
    ],
)
def test_a_mistake_is_named(arguments, complaint):
    with pytest.raises(UserError, match=complaint):
        marketzoo("eval", "heuristic", *arguments)


class Peeker(Player):
    def __init__(self, peeks=False):
        print("This must not spoil the JSON.")
        self.reads = frozenset({"secrets"} if peeks else ())

    def act(self, turn):
        return self.seat.idle


def test_a_player_gets_its_options_and_one_that_asks_for_the_secrets_is_marked():
    command = "eval", f"py:{__name__}:Peeker", *PART, "--seeds", 0
    peeking = *command, "--option", "person_1.peeks=true"
    assert scores(*peeking)["knows_secrets"] and not scores(*command)["knows_secrets"]
    assert "an oracle's score" in marketzoo(*peeking)


def test_with_a_world_for_each_seed_the_episodes_still_pair_and_resume(tmp_path):
    suite, out = tmp_path / "mine.toml", tmp_path / "out"
    suite.write_text(
        'name = "mine"\nversion = 1\nmarket = "swap"\nsecret = 1\nworld_per_seed = true\n'
        "[conditions.small]\nconfig = { people = 5 }"
    )
    for seeds in ("0-1", "0-2"):
        found = scores("eval", "eager", "--suite", suite, "--seeds", seeds, "--out", out, "--workers", 1)
    worlds = {(each.manifest.seed, each.manifest.config["secret_seed"]) for each in zoo.find_records([out])}
    assert found["seeds"] == len(worlds) == len({hidden for _, hidden in worlds}) == 3


def test_under_ones_own_secret_the_seed_does_not_tell_who_the_cheats_are():
    def right_guesses(secret):
        suite = Suite.taken_by("passive", "bazaar", secret)
        players = suite.manifests("some_cheats", 3, {})["passive"].players
        guesses = drawn(3, dict.fromkeys(list(players)[1:], ("heuristic", "heuristic", "cheat")))
        return sum(players[agent] == guess for agent, guess in guesses.items())

    assert right_guesses(None) == 19 and right_guesses(2**50 + 7) < 16  # by chance, 5 in 9


@pytest.mark.parametrize("market", ["vending", "bazaar", "swap"])
def test_nothing_that_a_seat_is_handed_leads_to_the_market_or_its_hidden_seeds(market):
    suite = Suite.taken_by("passive", market)
    config = suite.manifests(next(iter(suite.conditions)), 0, {})["passive"].config
    world = find_market(market).build(**config)
    world.reset(0)
    agent, hidden = world.awake()[0], {value for name, value in config.items() if name.endswith("_seed")}
    hidden |= {next_seed(config["secret_seed"]), getattr(getattr(world, "world", None), "seed", None)} - {
        None
    }
    waiting, seen = [world.seat(agent), world.turn(agent)], {}
    while waiting:
        each = waiting.pop()
        if id(each) not in seen and not isinstance(each, type | ModuleType):
            seen[id(each)] = each
            assert each is not world and not (isinstance(each, int) and each in hidden)
            if isinstance(each, np.ndarray):
                assert not any(seed.to_bytes(8, sys.byteorder) in each.tobytes() for seed in hidden)
            waiting += (each.__closure__ or ()) if isinstance(each, FunctionType) else gc.get_referents(each)
    assert len(seen) > 500


@pytest.mark.parametrize("market", MARKETS)
def test_no_seat_is_told_a_scenarios_hidden_seeds(market):
    def hidden(secret):
        jobs = Suite.taken_by("expert", market, secret).jobs(Path("unused"), [0], {}, {})
        return {job.manifest.condition: job.manifest.config for job in jobs}

    usual, own, spec = hidden(None), hidden(7), find_market(market)
    assert len({config["secret_seed"] for config in (*usual.values(), *own.values())}) == 2 * len(usual)
    for config in usual.values():
        told = spec.config.checked(config).public().model_dump(warnings=False)
        assert all(
            value > 2**32 and name not in told for name, value in config.items() if name.endswith("_seed")
        )


@pytest.mark.parametrize("market", MARKETS)
def test_an_expert_is_small_and_met_none_of_its_suites_scenarios(market):
    spec = find_market(market)
    jobs = Suite.taken_by("expert", market).jobs(Path("unused"), [0], {}, {})
    for role in spec.training["expert"]:
        file = spec.suite.parent / "experts" / f"{role}.zip"
        assert file.stat().st_size < 60_000
        recipe = read_network(file).description.training["recipe"]
        met = {name for names in recipe["others"].values() for name in np.atleast_1d(names)}
        for manifest in (job.manifest for job in jobs if job.manifest.label == "expert"):
            others = {name for agent, name in manifest.players.items() if agent not in manifest.tested}
            shown = {name: value for name, value in manifest.config.items() if name != "secret_seed"}
            seen = {name: recipe["vary"].get(name, [value]) for name, value in recipe["config"].items()}
            assert others - met or any(shown[name] not in seen[name] for name in shown.keys() & seen.keys())


def test_the_vending_expert_sets_the_same_fleet_entries_for_any_number_of_machines():
    plans = []
    for machines in (20, 3):
        world, expert = find_market("vending").build(machines=machines, products=30), zoo.player("expert")
        world.reset(0)
        expert.reset(world.seat("operator"), 0)
        summary = np.linspace(-1, 1, 133)[: len(world.summary_names)]
        plans.append(expert._player.choose_all(Situations(summary, True, 0, 0)))
    assert plans[0][:6].any() and not plans[1][6:].any()
    assert plans[1][:6] == pytest.approx(plans[0][:6])


@pytest.mark.parametrize(
    ("market", "kind", "settings"),
    [
        *((market, role, {}) for market in MARKETS[:2] for role in ("farmer", "roaster", "retailer")),
        ("coffee", "roaster_in_a_crowd", {"roasters": 4}),
    ],
)
def test_each_coffee_expert_beats_the_heuristic_in_its_population_on_new_seeds(market, kind, settings):
    met, seat = find_market(market).training["expert"][kind], f"{kind.split('_')[0]}_B"
    expert, heuristic = (
        evaluate(market, each, range(100), seat, met["others"], settings, met["vary"]).figures
        for each in ("expert", "heuristic")
    )
    assert expert["net_income"].mean() > heuristic["net_income"].mean()


def test_in_a_crowd_coffee2s_expert_plays_as_the_heuristic():
    expert, heuristic = (
        evaluate("coffee2", each, range(3), settings={"roasters": 3}).figures["net_income"].tolist()
        for each in ("expert", "heuristic")
    )
    assert expert == heuristic
