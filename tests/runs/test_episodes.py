"""Run, resume, replay and fork, through the Python API."""

import json
import math
import threading

import numpy as np
import pytest

from market_agents import make_player
from market_core import Call, Player, UserError, find_market, play_episode
from market_core.registry import BUILT_IN
from marketzoo import fork_episode, replay_episode, run_episode
from marketzoo.records import Record
from marketzoo.runner.stops import Diverged
from tests.runs.commands import entries, story
from tests.runs.players import LEMONADE, Consulter, Forgetful, Seller


def lemonade(folder, north, south="passive", days=6, **more):
    return run_episode(
        LEMONADE, folder, seats={"north": north, "south": south}, settings={"days": days}, **more
    )


def keep_lines(folder, count):
    journal = folder / "journal.jsonl"
    journal.write_bytes(b"".join(journal.read_bytes().splitlines(keepends=True)[:count]))


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_market_records_resumes_replays_and_forks(tmp_path, name):
    spec = find_market(name)
    whole, cut, fork = tmp_path / "whole", tmp_path / "cut", tmp_path / "fork"
    how = {"seats": {spec.seat: "random_calls"}, "settings": spec.quick, "seed": 3}
    record = run_episode(name, whole, **how)
    players = {agent: make_player(player, spec) for agent, player in record.manifest.players.items()}
    assert record.outcome.scores == json.loads(json.dumps(play_episode(spec.build(**spec.quick), players, 3)))
    replay_episode(whole)

    run_episode(name, cut, **how)
    keep_lines(cut, len(entries(cut, "round")) // 2)
    run_episode(name, cut, **how)
    fork_episode(whole, fork, record.outcome.day // 2)
    assert story(cut) == story(fork) == story(whole)


def test_a_run_cut_at_any_byte_resumes_and_pays_only_for_what_was_lost(tmp_path):
    lemonade(tmp_path, Consulter(), days=2)
    journal = tmp_path / "journal.jsonl"
    whole = journal.read_bytes()
    ends = [place + 1 for place, byte in enumerate(whole) if byte == ord("\n")]
    for size in sorted({0, *(end + offset for end in ends for offset in (-20, -1, 0))}):
        journal.write_bytes(whole[:size])
        kept, player = len(Record(tmp_path).notes), Consulter()
        record = lemonade(tmp_path, player, days=2)
        assert (record.finished, player.paid, record.cost("north")) == (True, 2 - kept, 2)
        assert journal.read_bytes().startswith(whole[: whole.rfind(b"\n", 0, size) + 1])
        replay_episode(tmp_path)


def test_when_one_player_fails_the_others_reply_is_kept(tmp_path):
    asked, failed = threading.Event(), threading.Event()

    class Slow(Consulter):
        def _consult(self, turn):
            asked.set()
            assert failed.wait(10)
            return super()._consult(turn)

    class Broken(Consulter):
        def _consult(self, turn):
            assert asked.wait(10)
            failed.set()
            raise RuntimeError("no answer")

    with pytest.raises(RuntimeError):
        lemonade(tmp_path, Slow(), Broken())
    record = Record(tmp_path)
    assert [note.agent for note in record.notes] == ["north"]
    assert record.outcome.status == "failed" and "RuntimeError: no answer" in record.outcome.message


def test_a_changed_script_keeps_its_recorded_calls_and_the_record_says_so(tmp_path):
    def prices():
        return [
            each.call.arguments["price"] for each in Record(tmp_path).history.calls if each.agent == "north"
        ]

    lemonade(tmp_path, Seller(price=1.5), Consulter())
    keep_lines(tmp_path, 7)  # the start, and two days of a reply, a round and a day's end
    with pytest.warns(UserWarning, match="Seller no longer makes the calls"):
        record = lemonade(tmp_path, Seller(price=2.0), Consulter())
    assert prices() == [1.5] * 2 + [2.0] * 4 and len(record.notes) == 6
    assert [(change.agent, change.since, change.day) for change in record.changes] == [("north", 0, 2)]
    keep_lines(tmp_path, 14)
    assert len(lemonade(tmp_path, Seller(price=2.0), Consulter()).changes) == 1
    assert prices() == [1.5] * 2 + [2.0] * 4 and replay_episode(tmp_path).finished


def test_a_player_that_never_repeats_itself_resumes_too(tmp_path):
    before = lemonade(tmp_path, Forgetful(), days=20).history.calls[:20]
    keep_lines(tmp_path, 21)
    with pytest.warns(UserWarning, match="Forgetful"):
        assert lemonade(tmp_path, Forgetful(), days=20).history.calls[:20] == before


def test_calls_that_json_cannot_hold_replay(tmp_path):
    prices = [math.nan, math.inf, np.float32(1.25), 10**5000, "\ud83d", {1, 2}]

    class Odd(Player):
        def act(self, turn):
            return Call("sell", {"price": prices[turn.day]})

    record = lemonade(tmp_path, Odd())
    assert [p.result["ok"] for p in record.history.calls if p.agent == "north"] == [0, 0, 1, 0, 0, 0]
    for line in (tmp_path / "journal.jsonl").read_text().splitlines():
        json.loads(line, parse_constant=pytest.fail)
    replay_episode(tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"price":1.5', '"price":1.6', "On day 0, round 0, the profit of north"),
        ('"price":1.5', '"price":0.1', "is refused, unlike in the journal"),
        ('"digest":"', '"digest":"0', "the market's state"),
        ('"agent":"north"', '"agent":"south"', "other agents act"),
        ('"round":2', '"round":3', "On day 2"),
    ],
)
def test_replay_fails_at_the_first_difference(tmp_path, old, new, complaint):
    lemonade(tmp_path, Seller())
    edit(tmp_path / "journal.jsonl", old, new)
    with pytest.raises(Diverged, match=complaint):
        replay_episode(tmp_path)


def test_replay_ignores_wording_and_writes_nothing(tmp_path):
    lemonade(tmp_path, Seller(price=0.1))
    edit(tmp_path / "journal.jsonl", "A cup costs you", "Cups cost")
    keep_lines(tmp_path, 5)
    before = (tmp_path / "journal.jsonl").read_bytes()
    assert not replay_episode(tmp_path).finished
    assert (tmp_path / "journal.jsonl").read_bytes() == before


def test_other_rules_are_refused_by_name_but_their_scores_are_read(tmp_path):
    score = lemonade(tmp_path, Seller()).score("north")
    edit(tmp_path / "manifest.json", '"version": 0', '"version": 7')
    with pytest.raises(UserError, match="version 7 of lemonade"):
        replay_episode(tmp_path)
    assert Record(tmp_path).score("north") == score


def test_a_fork_keeps_its_parents_days_and_pays_only_for_its_own(tmp_path):
    parent = lemonade(tmp_path / "parent", "py:tests.runs.players:Consulter", Seller())
    fork = fork_episode(parent.folder, tmp_path / "fork", 4, seats={"south": "passive"})
    assert fork.history.calls[:8] == parent.history.calls[:8] and fork.notes[:4] == parent.notes[:4]
    assert [p.call.tool for p in fork.history.calls if p.agent == "south"] == ["sell"] * 4 + ["stay_home"] * 2
    assert (len(fork.notes), fork.cost("north"), fork.manifest.tested) == (6, 6, ("south",))
    replay_episode(fork.folder)

    earlier = fork_episode(fork.folder, tmp_path / "fork of fork", 2)
    assert earlier.score("south") == parent.headlines["south"][1]


def test_a_fork_resumes_even_while_copying(tmp_path):
    lemonade(tmp_path / "parent", "random")
    fork_episode(tmp_path / "parent", tmp_path / "fork", 4, seats={"south": Seller()})
    whole = story(tmp_path / "fork")
    for lines in (9, 3, 0):
        keep_lines(tmp_path / "fork", lines)
        fork_episode(tmp_path / "parent", tmp_path / "fork", 4, seats={"south": Seller()})
        assert story(tmp_path / "fork") == whole


def test_forks_that_make_no_sense_are_refused(tmp_path):
    for name in "ab":
        lemonade(tmp_path / name, "py:tests.runs.players:Consulter")
    fork_episode(tmp_path / "a", tmp_path / "fork", 5)
    for parent, folder, day, complaint in [
        ("a", "c", 6, "days 0 to 5"),
        ("a", "c", -1, "days 0 to 5"),
        ("a", "a", 2, "folder of its own"),
        ("a", "fork", 4, "another config"),
        ("b", "fork", 5, "fork of another run"),
    ]:
        with pytest.raises(UserError, match=complaint):
            fork_episode(tmp_path / parent, tmp_path / folder, day)


def test_a_players_own_account_of_its_cost_is_taken_off_its_score(tmp_path):
    class Costly(Seller):
        def inference_cost(self):
            return self.price * 2

    class Unpriced(Seller):
        def inference_cost(self):
            return None

    record = lemonade(tmp_path, Costly(), Unpriced())
    assert record.net_score("north") == record.score("north") - 3
    assert record.cost("south") is None and record.net_score("south") is None


def test_mistakes_with_player_objects_are_named(tmp_path):
    class Mute(Player):
        def act(self, turn):
            return "sell"

    with pytest.raises(UserError, match="must return a Call"):
        lemonade(tmp_path, Mute())
    with pytest.raises(UserError, match="several seats"):
        run_episode(LEMONADE, tmp_path, seats={"*": Seller()})
