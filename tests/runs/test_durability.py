"""Runs of models that are killed, interrupted, starved and limited, through the SDK to a strict server."""

import json
import random
import resource
import signal
import threading
import time
from functools import partial

import pytest

from market_core import UserError
from marketzoo import find_records
from marketzoo.records import Record
from tests.llm_server import KEY, improvise, llm_server  # noqa: F401
from tests.runs.commands import PATIENCE, ROOT, entries, marketzoo, scores, start, story, wait_until
from tests.runs.players import LEMONADE

PRICES = ("--option", "price_input=1000", "--option", "price_output=4000")
COFFEE = ("run", "coffee", "--seat", "roaster_*=llm:m", "--set", "days=5", "--set", "slots=4")
COMPACTING = ("--option", "compact_after=3500", "--option", "keep_steps=2")
STAND = ("run", LEMONADE, "--seat", "llm:m", "--set", "days=12", "--option", "backoff=0", "--workers", 1)


@pytest.fixture
def server(llm_server):  # noqa: F811
    return llm_server


def repeats(server):
    return len(server.requests) - len({request.digest for request in server.requests})


def hold_requests_after(server, count):
    """Make the server hang from some request on. Gives the event that lets it go."""
    release = threading.Event()

    def answer(request):
        if len(server.requests) > count:
            release.wait(PATIENCE)
        return improvise(request)

    server.answer = answer
    return release


def test_killed_at_random_moments_a_run_resumes_to_the_same_calls_and_scores(tmp_path, server):
    command, folder = (*COFFEE, *COMPACTING, "--out"), tmp_path / "killed" / "seed_0"
    unbroken = scores(*command, tmp_path / "whole")
    assert {note.kind for note in Record(tmp_path / "whole" / "seed_0").notes} == {"reply", "summary"}
    total, draw = len(server.requests), random.Random(0)
    server.requests.clear()
    answered = set()
    for moment in sorted(draw.sample(range(1, total - 8), 3)):
        before = len(server.requests)
        process = start(*command, folder.parent)
        wait_until(lambda: len(server.requests) > max(moment, before), process)  # noqa: B023
        time.sleep(draw.uniform(0, 0.005))
        process.kill()
        process.communicate()
        assert not answered & {request.digest for request in list(server.requests)[before:]}
        answered = {digest for digest in {r.digest for r in server.requests} if digest in journal_of(folder)}
        with (folder / "journal.jsonl").open("a") as journal:
            journal.write('{"type":"note","round":9,"da')
    before = len(server.requests)
    assert scores(*command, folder.parent) == unbroken
    assert answered and not answered & {request.digest for request in list(server.requests)[before:]}
    assert story(folder) == story(tmp_path / "whole" / "seed_0")
    assert "to the end" in marketzoo("replay", folder)


def journal_of(folder):
    """The test server writes each request's digest into its reply."""
    return json.dumps(entries(folder, "note"))


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_and_a_second_writer(tmp_path, server, workers):
    command = (*STAND, "--others", "llm:m", "--seeds", "0-1", "--out", tmp_path)
    release = hold_requests_after(server, 8)
    process = start(*command, "--workers", workers)
    wait_until(lambda: len(server.requests) > 8, process)
    with pytest.raises(UserError, match="Another process is writing"):
        marketzoo(*command)
    process.send_signal(signal.SIGINT)
    _, complaint = process.communicate(timeout=PATIENCE)
    release.set()
    assert process.returncode == 130 and "resumes" in complaint and "Traceback" not in complaint
    records = find_records([tmp_path])
    assert "Interrupted." in {record.outcome.message for record in records}
    kept, before = sum(len(record.notes) for record in records), len(server.requests)
    assert kept >= 8 - 2 * workers
    assert len(scores(*command)) == 2
    assert len(server.requests) - before == sum(len(r.notes) for r in find_records([tmp_path])) - kept


def test_a_full_disk_stops_the_run_and_loses_nothing_that_was_written(tmp_path, server):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    process = start(
        *STAND, "--out", tmp_path / "full", preexec_fn=little_room, env={"PYTHONDONTWRITEBYTECODE": "1"}
    )
    _, complaint = process.communicate(timeout=PATIENCE)
    assert process.returncode == 1 and "Make room on the disk" in complaint and "Traceback" not in complaint
    assert Record(tmp_path / "full" / "seed_0").notes
    resumed = scores(*STAND, "--out", tmp_path / "full")
    assert repeats(server) <= 1  # the reply for which there was no room
    assert resumed == scores(*STAND, "--out", tmp_path / "whole")


def test_a_cost_limit_covers_all_seeds_and_all_resumptions(tmp_path, server):
    command = (*STAND, *PRICES, "--seeds", "0-2", "--out", tmp_path)
    limit = scores(*command, "--seeds", 0)[0]["inference"]["north"]["cost"] * 1.5
    for _ in range(2):
        with pytest.raises(UserError, match=r"2 of 3 episodes did not finish(.|\n)*cost limit"):
            marketzoo(*command, "--max-cost", limit)
        costs = [note.data["cost"] for record in find_records([tmp_path]) for note in record.notes]
        assert sum(costs[:-1]) < limit <= sum(costs) and len(costs) == len(server.requests)
    assert [r.outcome.status for r in find_records([tmp_path])] == ["finished", "stopped", "unfinished"]
    first = scores(*command, "--max-cost", 1000)[0]
    assert len(server.requests) == sum(len(record.notes) for record in find_records([tmp_path]))
    spent = first["inference"]["north"]
    assert spent["cost"] == pytest.approx((spent["usage"]["input"] + 4 * spent["usage"]["output"]) / 1000)
    assert spent["net_score"] == first["scores"]["north"]["profit"] - spent["cost"]


def test_an_unknown_price_is_never_zero(tmp_path, server):
    with pytest.raises(UserError, match="needs the price of llm:m"):
        marketzoo(*STAND, "--max-cost", 5, "--out", tmp_path / "a")
    assert not server.requests and not (tmp_path / "a").exists()
    assert marketzoo(*STAND, "--out", tmp_path / "a").count("unknown") == 2

    server.faults.append("no_usage")
    with pytest.raises(UserError, match="no usage"):
        marketzoo(*STAND, *PRICES, "--max-cost", 500, "--out", tmp_path / "b")
    assert scores(*STAND, *PRICES, "--out", tmp_path / "b")[0]["inference"]["north"]["cost"] is None


def test_an_outage_stops_the_run_and_is_not_scored(tmp_path, server):
    unbroken = scores(*STAND, "--seeds", "0-1", "--out", tmp_path / "whole")
    server.faults.extend([None] * 3)
    server.outage = "key_echoed"
    with pytest.raises(UserError, match="2 of 2 episodes did not finish") as refusal:
        marketzoo(*STAND, "--seeds", "0-1", "--out", tmp_path / "cut")
    assert Record(tmp_path / "cut" / "seed_0").outcome.status == "stopped"
    server.outage = None
    assert scores(*STAND, "--seeds", "0-1", "--option", "retries=9", "--out", tmp_path / "cut") == unbroken
    assert all(KEY not in path.read_text() for path in tmp_path.rglob("*.json*")) and KEY not in str(
        refusal.value
    )


def test_a_mistyped_model_stops_at_once_and_can_be_put_right_in_place(tmp_path, server):
    server.models = {"m"}
    with pytest.raises(UserError, match="does not exist"):
        marketzoo("run", LEMONADE, "--seat", "llm:n", "--seeds", "0-9", "--workers", 1, "--out", tmp_path)
    assert len(server.requests) == 1
    assert scores(*STAND, "--out", tmp_path)


def answer_together(barrier, request):
    if not any(message["role"] == "assistant" for message in request.messages):
        barrier.wait()
    return improvise(request)


def test_six_seats_at_once_give_the_episode_of_one_at_a_time(tmp_path, server):
    command = ("run", "coffee", "--others", "llm:m", "--set", "days=2", "--set", "slots=3")
    for at_once in (1, 3, 6):
        server.answer = partial(answer_together, threading.Barrier(at_once, timeout=PATIENCE))
        marketzoo(*command, "--at-once", at_once, "--out", tmp_path / str(at_once))
        assert server.most_at_once == at_once
        assert story(tmp_path / str(at_once) / "seed_0") == story(tmp_path / "1" / "seed_0")


@pytest.mark.parametrize("change", [("--option", "instructions=Be bold."), ("--seat", "roaster_*=llm:other")])
def test_a_forked_model_keeps_its_conversation_and_pays_for_none_of_it(tmp_path, server, change):
    marketzoo(*COFFEE, "--out", tmp_path / "parent")
    server.requests.clear()
    marketzoo("fork", tmp_path / "parent", "--day", 3, *change, "--out", tmp_path / "fork")
    parent, fork = (Record(tmp_path / name / "seed_0") for name in ("parent", "fork"))
    inherited = [note for note in parent.notes if note.day < 3]
    assert fork.notes[: len(inherited)] == inherited
    assert len(server.requests) == len(fork.notes) - len(inherited) > 0
    for request in server.requests:
        assert "Be bold." in request.system or request.model == "other"
        assert sum(message["role"] == "assistant" for message in request.messages) >= 3
    assert "to the end" in marketzoo("replay", tmp_path / "fork")


def test_a_paid_run_with_no_folder_is_kept_and_found_again(tmp_path, server, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    monkeypatch.chdir(tmp_path)
    first = scores(*STAND)
    assert scores(*STAND) == first and repeats(server) == 0
    assert len(find_records(["runs"])) == 1
