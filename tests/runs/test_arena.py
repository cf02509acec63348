"""A simulated tournament, in which each player's strength and the worth of a seat are known."""

import signal
from itertools import combinations

import numpy as np
import pytest

import marketzoo as zoo
from examples.lemonade import Lemonade, LemonadeConfig
from market_core import Call, MarketSpec, Player, UserError, find_market, register, stream
from market_core.registry import BUILT_IN
from marketzoo.runner.arena import arena_jobs
from marketzoo.stats.ratings import rate
from tests.llm_server import llm_server  # noqa: F401
from tests.runs.commands import marketzoo, scores, start
from tests.runs.players import LEMONADE

NORTHS_EDGE = 40


class Contest(Lemonade):
    """A stand makes its price in cents, give or take its form on the day and luck that both share."""

    name = "contest"

    def end_round(self):
        luck = stream(self.seed, "luck").normal(0, 1000)
        for agent in self.agents:
            price = self.prices.get(agent, 0)
            form = stream(self.seed, "form", price, self.agents.index(agent)).normal(0, 10)
            self.profits[agent] += 100 * (price + form + luck + NORTHS_EDGE * (agent == "north"))
        self.today += 1


class Strong(Player):
    def __init__(self, strength):
        self.strength = strength

    def act(self, turn):
        return Call("sell", {"price": self.strength / 100})


register(MarketSpec(Contest, LemonadeConfig, seat="north", headline="profit", arena={"days": 1}))
CONTEST = "py:tests.runs.test_arena:contest"


def tournament(folder, *flags, seeds="0-4", **strengths):
    players = [f"{label}=py:tests.runs.test_arena:Strong" for label in strengths]
    options = [f"--option={label}.strength={strength}" for label, strength in strengths.items()]
    where = "--market", CONTEST, "--seeds", seeds, "--workers", 1, "--out", folder
    return scores("arena", *players, *options, *where, *flags)


def test_it_finds_the_order_and_the_seats_term_and_copies_are_level(tmp_path):
    found = tournament(tmp_path, weak=30, twin=60, best=90, copy=60)
    ratings = found["ratings"]
    assert [label for label in ratings if label != "copy"] == ["best", "twin", "weak", "passive"]
    for label, strength in {"best": 90, "twin": 60, "weak": 30, "passive": 0}.items():
        assert ratings[label]["low"] <= strength <= ratings[label]["high"] < strength + 30
    assert ratings["twin"]["rating"] == ratings["copy"]["rating"]
    assert ratings["twin"]["margins"]["copy"]["value"] == 0
    assert found["seat_term"]["low"] < NORTHS_EDGE < found["seat_term"]["high"] < NORTHS_EDGE + 25
    seats = zoo.load_results(tmp_path).groupby(["label", "seat", "seed"]).size()
    assert found["episodes"] == 5 * 4 * 5 and set(seats) == {4} and len(seats) == 5 * 2 * 5


def test_a_later_player_adds_only_its_own_episodes_on_the_same_scale(tmp_path):
    before = tournament(tmp_path, seeds="0-1", weak=30, best=90)
    journals = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("journal.jsonl")}
    alone = tournament(tmp_path, seeds="0-1", late=60)
    assert alone["episodes"] == before["episodes"] + 2 * 2
    assert [*alone["ratings"]] == ["best", "late", "weak", "passive"]
    assert alone["ratings"]["best"]["rating"] == pytest.approx(before["ratings"]["best"]["rating"])
    assert tournament(tmp_path, seeds="0-1", late=60, best=90, weak=30)["episodes"] == 4 * 3 * 2
    assert all(path.stat().st_mtime_ns == then for path, then in journals.items())
    with pytest.raises(UserError, match="days is 1 there and 2 here"):
        tournament(tmp_path, "--set", "days=2", other=50)
    with pytest.raises(UserError, match="strength is 90 there and 91 here"):
        tournament(tmp_path, best=91)


def test_an_episode_counts_only_with_the_one_in_which_the_seats_are_changed(tmp_path):
    whole = tournament(tmp_path, seeds="0-1", weak=30)["ratings"]["weak"]
    tournament(tmp_path, seeds="2", weak=30)
    (tmp_path / "weak/passive/seed_2/journal.jsonl").unlink()
    part = tournament(tmp_path, seeds="0-1", weak=30)["ratings"]["weak"]
    assert (part["rating"], part["margins"], part["episodes"]) == (whole["rating"], whole["margins"], 5)


def test_a_fork_of_an_episode_is_no_part_of_the_arena(tmp_path):
    tournament(tmp_path, seeds="0", weak=30)
    fork = zoo.fork_episode(tmp_path / "weak/passive/seed_0", tmp_path / "fork", 0, seats={"north": "random"})
    assert fork.finished and not fork.manifest.arena


@pytest.mark.parametrize("seeds", [4, 10])
def test_intervals_cover_although_a_seeds_margins_are_correlated(seeds):
    strengths, draws, covered = np.array([0, 1, 3, 4]), np.random.default_rng(0), []
    for _ in range(400):
        form = strengths + draws.normal(0, 2, (seeds, 4))
        margins = {
            (a, b): dict(enumerate(form[:, a] - form[:, b] + draws.normal(0, 1, seeds)))
            for a, b in combinations(range(4), 2)
        }
        covered += [found.low <= strengths[n] <= found.high for n, found in rate(margins, 0).items() if n]
    assert 0.93 < np.mean(covered) < 0.97


def test_a_killed_arena_pays_for_no_reply_twice(tmp_path):
    bills = tmp_path / "bills"
    options = f"--option=a.bills={bills}", "--option=a.dies_on=[1]"
    command = "arena", "a=py:tests.runs.players:Doomed", "--market", LEMONADE, "--set", "days=5", *options
    command += "--seeds", "0-1", "--executor", "serial", "--out", tmp_path / "arena"
    for _ in "north", "south":
        with start(*command) as process:
            process.communicate()
        assert process.returncode == -signal.SIGKILL
    assert scores(*command)["ratings"]["a"]["cost"] == 5
    paid = [f"{seed} {day}" for seed in range(2) for day in range(5)] * 2
    assert sorted(bills.read_text().splitlines()) == sorted([*paid, "died", "died"])


def test_models_are_forecast_and_then_played_by_workers_within_the_limit(tmp_path, llm_server):  # noqa: F811
    command = (
        "arena",
        "llm:m",
        "llm:m",
        "--market",
        LEMONADE,
        "--set",
        "days=2",
        "--seeds",
        0,
        "--out",
        tmp_path,
    )
    command += "--option=price_input=1", "--option=price_output=1"
    assert scores(*command, "--check")["total"]["middle"]["requests"] == 2 * 4 * 2 and not llm_server.requests
    with pytest.raises(UserError, match="6 of 6 episodes did not finish"):
        marketzoo(*command, "--max-cost", 0, "--workers", 1)
    printed = marketzoo(*command, "--max-cost", 1, "--workers", 2)
    assert "llm:m#2" in printed and "Head to head" in printed and "Net of inference" in printed


@pytest.mark.parametrize("market", BUILT_IN)
def test_each_market_seats_two_rivals(market, tmp_path):
    first, second = (job.manifest for job in arena_jobs(tmp_path, market, ["passive"], [0], {}, {}))
    assert first.tested == second.tested and find_market(market).seat == first.tested[0]
    assert [first.players[seat] for seat in first.tested] == ["heuristic", "passive"]
    assert [second.players[seat] for seat in first.tested] == ["passive", "heuristic"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["heuristic"], "Name a player to meet it"),
        (["heuristic=random"], "sets the scale"),
        (["a b=random", "a_b=random"], "share a folder"),
        (["random", "--set", "roasters=1"], "needs a rival"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(words, message, tmp_path):
    with pytest.raises(UserError, match=message):
        marketzoo("arena", *words, "--market", "coffee", "--out", tmp_path)
    assert not any(tmp_path.iterdir())
