"""With no option given, no score is another player's, no key or secret gets out, and no work is lost."""

import csv
import json
import os
import resource
import shutil
import sys
from pathlib import Path

import pytest

import coffee_env
from market_core import Call, Player, UserError, find_market, play_episode
from marketzoo import find_records, player, run_episode
from marketzoo.records import Record
from marketzoo.report import write_report
from tests.llm_server import LLMServer, improvise, llm_server  # noqa: F401
from tests.runs.commands import ROOT, marketzoo, scores, start
from tests.runs.players import LEMONADE, Seller

STAND = ("run", LEMONADE, "--set", "days=6", "--workers", 1)
MODEL = (*STAND, "--seat", "llm:m")
PLAYER = """\
import pathlib
from market_core import Call, Player
from prices import PRICE
pathlib.Path("imported").touch()
class P(Player):
    def act(self, turn):
        return Call("sell", {"price": PRICE})
"""


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", f"{os.environ.get('PYTHONPATH', ROOT)}{os.pathsep}{ROOT}")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")


@pytest.fixture
def server(llm_server):  # noqa: F811
    return llm_server


def complaint_of(*arguments, **keywords):
    """From a process of its own, which has imported nothing of ours. Empty if the command succeeds."""
    process = start(*arguments, cwd=Path.cwd(), **keywords)
    _, said = process.communicate()
    return said if process.returncode else ""


def cut_to(folder, lines):
    journal = Path(folder, "journal.jsonl")
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:lines]))


@pytest.mark.parametrize("by_option", [True, False])
def test_a_finished_episode_is_not_the_score_of_another_server(server, monkeypatch, by_option):
    marketzoo(*MODEL, "--out", "a")
    with LLMServer() as other:
        moved = ("--option", f"base_url={other.url}") if by_option else ()
        monkeypatch.setenv("OPENAI_BASE_URL", server.url if by_option else other.url)
        with pytest.raises(UserError, match=f"played it at {server.url}, and is now at {other.url}"):
            marketzoo(*MODEL, *moved, "--out", "a")
        cut_to("a/seed_0", 7)
        assert scores(*MODEL, *moved, "--out", "a") == scores(*MODEL, *moved, "--out", "a")
    seating = Record("a/seed_0").manifest.seats["north"]
    assert (seating.address, seating.earlier, other.received) == (other.url, (server.url,), 4)


@pytest.mark.parametrize("edited", ["mine_too.py", "prices.py"])
def test_nor_of_an_edited_player(edited, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    Path("mine_too.py").write_text(PLAYER)
    Path("prices.py").write_text("PRICE = 1.5\n")
    command = (*STAND, "--seat", "py:mine_too:P", "--out", "a")
    try:
        assert scores(*command) == scores(*command)
        Path(edited).write_text(Path(edited).read_text().replace("PRICE", "PRICE + 0", 1))
        with pytest.raises(UserError, match="the source of py:mine_too:P has changed"):
            marketzoo(*command)
    finally:
        del sys.modules["mine_too"], sys.modules["prices"]


@pytest.mark.parametrize("make", [Seller, lambda price: player(f"random{'_calls' * (price > 1)}")])
def test_nor_of_an_object_with_other_arguments(make):
    for _ in range(2):
        run_episode(LEMONADE, "a", seats={"north": make(1.0)})
    with pytest.raises(UserError, match="Choose another --out"):
        run_episode(LEMONADE, "a", seats={"north": make(2.0)})


def test_a_player_gets_a_seed_of_its_own():
    seeds = []

    class Curious(Seller):
        def reset(self, seat, seed):
            seeds.append(seed)

    run_episode(LEMONADE, "a", seats={"north": Curious(), "south": Curious()}, seed=5)
    play_episode(find_market(LEMONADE).build(), {"north": Curious(), "south": Curious()}, 5)
    assert seeds[:2] == seeds[2:] and len({5, *seeds}) == 3


def test_only_a_seat_that_is_marked_as_an_oracle_is_handed_secrets():
    class Turncoat(Player):
        asked = 0

        @property
        def reads(self):
            self.asked += 1
            return frozenset({"secrets"} if self.asked > 1 else ())

        def act(self, turn):
            return Call("stay_home")

    turncoat = Turncoat()
    assert not run_episode(LEMONADE, "a", seats={"north": turncoat}).manifest.seats["north"].oracle
    assert not turncoat.seat.knows_secrets
    small = ("--set", "days=2", "--set", "machines=2", "--set", "products=12")
    assert scores("run", "vending", *small, "--seat", "oracle", "--csv", "a.csv")[0]["oracles"] == [
        "operator"
    ]
    assert next(csv.DictReader(Path("a.csv").read_text().splitlines()))["oracle"] == "True"


def test_a_hidden_setting_is_not_shown_at_its_default():
    env = coffee_env.env(festival_factor=9)
    env.reset(seed=0)
    config = env.seat("roaster_A").config
    with pytest.raises(UserError, match="festival_factor is hidden"):
        _ = config.festival_factor
    assert config.days == 90 and "festival_factor" not in f"{config!r} {config.model_dump()}"


def test_a_setting_is_not_both_set_and_varied():
    with pytest.raises(UserError, match="days is both set and varied"):
        coffee_env.env(actions="plan", days=30, vary={"days": [5]})
    Path("e.toml").write_text('market = "coffee"\nplayers = ["passive"]\nconfig.days = 3\nvary.days = [5]')
    with pytest.raises(UserError, match="days is both set and varied"):
        marketzoo("run", "e.toml")


def test_a_record_chooses_neither_the_address_nor_the_key(monkeypatch):
    monkeypatch.setenv("OTHER_TOKEN", "made-up-0123456789")
    with LLMServer() as theirs:
        address, key = ("--option", f"base_url={theirs.url}"), ("--option", "api_key_env=OTHER_TOKEN")
        marketzoo(*MODEL, *address, *key, "--out", "c")
        asked, fork = theirs.received, ("fork", "c", "--day", 0, "--out", "f")
        for given, advice in ((), f"north.base_url={theirs.url}"), (address, "north.api_key_env=OTHER_TOKEN"):
            with pytest.raises(UserError, match=f"add --option {advice}"):
                marketzoo(*fork, *given)
        assert theirs.received == asked and not Path("f").exists()
        assert scores(*fork, *address, *key) and theirs.received > asked


def test_a_record_runs_no_code_that_the_command_does_not_name():
    market = (ROOT / "examples/lemonade.py").read_text() + 'open("imported", "w").close()\n'
    for name, text in {"stands.py": market, "mine.py": PLAYER, "prices.py": "PRICE = 1.5"}.items():
        Path(name).write_text(text)
    named = ("--market", "py:stands:lemonade")
    assert not complaint_of("run", named[1], "--seat", "py:mine:P", "--out", "l")
    Path("imported").unlink()
    fork = ("fork", "l", "--day", 2, "--out", "f")
    assert "add --market py:stands:lemonade" in complaint_of("replay", "l")
    assert "add --market py:stands:lemonade" in complaint_of(*fork, "--check")
    assert not Path("imported").exists()
    Path("stands.py").write_text(market.rpartition("open(")[0])
    assert "add --trust py:mine:P" in complaint_of(*fork, *named, "--check")
    assert not complaint_of("replay", "l", *named) and not Path("imported").exists()
    assert not complaint_of(*fork, *named, "--trust", "py:mine:P") and Record("f/seed_0").finished


def test_nor_a_function_that_happens_to_be_imported():
    marketzoo(*STAND, "--out", "a")
    manifest = json.loads(Path("a/seed_0/manifest.json").read_text())
    manifest["seats"]["south"] = {"player": "py:os:mkdir", "options": {"path": "made"}}
    Path("a/seed_0/manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(UserError, match="never run unasked"):
        marketzoo("fork", "a", "--day", 1, "--out", "f")
    assert not Path("made").exists()


def test_known_costs_stop_at_the_default_limit_or_the_last_one_given():
    def spent_by(*limit):
        with pytest.raises(UserError, match="cost limit"):
            marketzoo("run", LEMONADE, "--seat", "py:tests.runs.players:Consulter", "--out", "a", *limit)
        return Record("a/seed_0").cost("north")

    assert [spent_by("--max-cost", 2), spent_by(), spent_by("--max-cost", 27), spent_by()] == [2, 2, 27, 27]
    shutil.rmtree("a")
    assert spent_by() == 25


def test_results_cover_the_whole_folder_and_are_replaced_whole():
    def seeds():
        return sorted(row["seed"] for row in csv.DictReader(Path("e/results.csv").read_text().splitlines()))

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (256, 256))

    Path("e.toml").write_text(f'market = "{LEMONADE}"\nplayers = ["passive"]\nseeds = "0-3"')
    for fewer in (), ("--seeds", 0):
        marketzoo("run", "e.toml", "--out", "e", "--workers", 1, *fewer)
        assert seeds() == list("0123")
    Path("mine.csv").write_text(Path("e/results.csv").read_text().replace("\n", ",my_notes\n"))
    with pytest.raises(UserError, match="not written over"):
        marketzoo("run", "e.toml", "--out", "e", "--csv", "mine.csv")
    assert "too large" in complaint_of("run", "e.toml", "--out", "e", preexec_fn=little_room)
    assert seeds() == list("0123")


@pytest.mark.parametrize("name", ["manifest.json", "journal.jsonl"])
def test_an_episode_takes_over_no_file_of_the_users(name):
    Path(name).write_text('{"name": "mine"}')
    with pytest.raises(UserError):
        run_episode(LEMONADE, ".")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [(name, '{"name": "mine"}')]


@pytest.mark.parametrize("tenth", [[], ["garbled\n"]])
def test_a_finished_journal_with_a_gap_is_neither_scored_nor_reported(tenth):
    marketzoo(*STAND, "--out", "a")
    lines = Path("a/seed_0/journal.jsonl").read_text().splitlines(keepends=True)
    Path("a/seed_0/journal.jsonl").write_text("".join([*lines[:9], *tenth, *lines[10:]]))
    with pytest.raises(UserError, match="Line 10 of"):
        marketzoo(*STAND, "--out", "a")
    with pytest.raises(UserError, match="Line 10 of"):
        write_report(find_records(["a"]), Path("report.html"))


@pytest.mark.parametrize("addition", ["", "\n"])
def test_a_journal_that_is_replaced_during_a_run_loses_no_reply(server, addition):
    journal = Path("a/seed_0/journal.jsonl")

    def answer(request):
        if server.received == 2:
            Path("copy").write_text(journal.read_text() + addition)
            Path("copy").replace(journal)
        return improvise(request)

    server.answer = answer
    if addition:
        with pytest.raises(UserError, match="move that back"):
            marketzoo(*MODEL, "--out", "a")
        next(journal.parent.glob("journal.jsonl.*")).replace(journal)
    assert scores(*MODEL, "--out", "a") and len(Record("a/seed_0").notes) == server.received == 6


def test_a_fork_tells_its_model_the_instructions_as_typed_but_for_a_key(server):
    words = "See https://example.com/p?id=7#top and https://me:{}@example.com/?a=1&api_key={}"
    marketzoo(*MODEL, "--option", f"instructions={words.format('pass', 'word')}", "--out", "a")
    marketzoo("fork", "a", "--day", 5, "--out", "f")
    assert words.format("[key]", "[key]") in server.requests[-1].system


def test_a_traceback_names_no_folder_of_this_machine():
    with pytest.raises(RuntimeError):
        run_episode(LEMONADE, "a", seats={"north": Seller(fails_on_day=1)})
    traceback = json.loads(Path("a/journal.jsonl").read_text().splitlines()[-1])["traceback"]
    assert 'players.py", line' in traceback and 'File "/' not in traceback
