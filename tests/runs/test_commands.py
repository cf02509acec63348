import json

import pytest

from market_core import UserError
from marketzoo import find_records
from tests.runs.commands import PATIENCE, ROOT, marketzoo, scores, start
from tests.runs.players import LEMONADE

SELLER = "py:tests.runs.players:Seller"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    monkeypatch.chdir(tmp_path)


def test_json_is_all_that_is_printed_and_a_free_run_leaves_nothing(tmp_path):
    process = start(
        "run", "coffee", "--seat", "roaster_A=passive", "--others", "passive", "--json", cwd=tmp_path
    )
    (episode,) = json.loads(process.communicate(timeout=PATIENCE)[0])
    assert episode.keys() == {"seed", "scores", "conduct"}
    assert episode["scores"]["roaster_A"]["net_income"] == pytest.approx(-2764.68)
    assert not list(tmp_path.iterdir())


def test_a_users_player_is_kept_only_if_it_paid_for_something(tmp_path):
    marketzoo("run", LEMONADE, "--seat", SELLER)
    assert not list(tmp_path.iterdir())
    marketzoo("run", LEMONADE, "--seat", "py:tests.runs.players:Consulter", "--max-cost", 30)
    assert find_records(["runs"])[0].cost("north") == 30


def test_the_table_shows_every_seat_and_the_diagnostics():
    how = ("run", LEMONADE, "--seat", f"south={SELLER}", "--option", "south.price=2", "--set", "days=5")
    profit = scores(*how)[0]["scores"]["south"]["profit"]
    shown = " ".join(marketzoo(*how, "--diagnostics").split())
    assert f"south * {SELLER} {profit:,.2f} north passive 0.00" in shown
    assert "calls_by_tool: sell 5" in shown


def test_a_crowd_is_shown_by_kind_of_player():
    shown = marketzoo(
        "run", "coffee", "--set", "farmers=12", "--set", "days=1", "--seat", "roaster_*=passive"
    )
    assert "2 seats, mean *" in shown and "14 seats, mean" in shown


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (("--set", "days=4"), "days is 3 there and 4 here"),
        (("--set", "days=4", "--seeds", 5), "days is 3 there and 4 here"),
        (("--others", "random"), "south is 'passive' there and 'random' here"),
        (("--option", "north.price=2"), "north.price is None there and 2 here"),
    ],
)
def test_another_config_in_the_same_folder_is_refused(tmp_path, change, complaint):
    command = ("run", LEMONADE, "--seat", SELLER, "--set", "days=3", "--out", "x")
    first = scores(*command)
    with pytest.raises(UserError, match=complaint):
        marketzoo(*command, *change)
    assert scores(*command) == first and [path.name for path in (tmp_path / "x").iterdir()] == ["seed_0"]


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (("--seat", "nroth=random"), "Did you mean 'north'"),
        (("--seat", "north=radnom"), "Did you mean 'random'"),
        (("--seat", "north=random", "--seat", "north=passive"), "two players"),
        (("--seat", "north="), "Unknown player"),
        (("--seat", SELLER, "--option", "north.prize=1"), "prize"),
        (("--set", "days=0"), "days"),
        (("--seeds", "9-0"), "backwards"),
        (("--option", "temperature=1"), "No seat has a model"),
        (("--max-cost", "nan"), "number of dollars"),
        (("--address", "auto"), "--executor ray"),
        (("--seat", "llm:m", "--option", "base_url=http://me:hunter2@localhost/v1"), "no key"),
    ],
)
def test_a_mistake_is_one_message_and_writes_nothing(tmp_path, flags, complaint):
    with pytest.raises(UserError, match=complaint):
        marketzoo("run", LEMONADE, *flags, "--out", "x")
    assert not list(tmp_path.iterdir())


def test_every_seed_of_a_run_is_forked_and_replayed():
    parent = scores("run", LEMONADE, "--seat", SELLER, "--seeds", "0-1", "--workers", 1, "--out", "a")
    assert scores("fork", "a", "--day", 10, "--workers", 1, "--out", "same") == parent
    rested = scores("fork", "a", "--day", 10, "--seat", "passive", "--workers", 1, "--out", "b")
    by_day_ten = [record.headlines["north"][9] for record in find_records(["a"])]
    assert [episode["scores"]["north"]["profit"] for episode in rested] == by_day_ten
    assert marketzoo("replay", "a", "b").count("replays to the end") == 4
