"""Models and approvers in recorded vending runs, through the SDK to the strict test server."""

import subprocess
import threading

import pytest

from market_core import Call
from tests.llm_server import improvise, llm_server  # noqa: F401
from tests.runs.commands import PATIENCE, entries, marketzoo, scores, start, story, wait_until

PRICES = ("--option", "price_input=1", "--option", "price_output=4")
COMPACTING = ("--option", "compact_after=9000", "--option", "keep_steps=2")


@pytest.fixture
def server(llm_server):  # noqa: F811
    llm_server.answer = shopkeeper
    return llm_server


def shopkeeper(request):
    """Plays a day in a reply: a look, an order and a transfer, which is often more than there is."""
    if not request.body.get("tools"):
        return improvise(request)
    sku_id, device_id = request.random.randint(1, 5), request.random.randint(1, 20)
    return [
        Call("get_device_detail", {"device_id": device_id}),
        Call("place_order", {"items": [{"sku_id": sku_id, "qty": 20}]}),
        Call("restock", {"items": [{"device_id": device_id, "sku_id": sku_id, "qty": 30}]}),
        Call("end_day"),
    ]


def test_a_model_plays_60_days_and_resumes_after_a_kill(tmp_path, server):
    command = ("run", "vending", "--seat", "llm:m", "--set", "days=60", *PRICES, *COMPACTING, "--out")
    whole, killed = tmp_path / "whole" / "seed_0", tmp_path / "killed" / "seed_0"
    unbroken = scores(*command, whole.parent)
    asked = [request.digest for request in server.requests]
    assert len(entries(whole, "day")) == 60 and unbroken[0]["scores"]["operator"]["units_sold"] > 0
    assert {note["kind"] for note in entries(whole, "note")} == {"reply", "summary"}

    answered, release = len(asked) // 2, threading.Event()

    def hang_halfway(request):
        if len(server.requests) > answered:
            release.wait(PATIENCE)
        return shopkeeper(request)

    server.requests.clear()
    server.answer = hang_halfway
    process = start(*command, killed.parent)
    wait_until(lambda: len(server.requests) > answered, process)
    process.kill()
    process.communicate()
    release.set()

    server.requests.clear()
    assert scores(*command, killed.parent) == unbroken
    assert [request.digest for request in server.requests] == asked[answered:]
    assert story(killed) == story(whole) and not server.rejections
    assert "to the end" in marketzoo("replay", killed)


def test_a_guarded_model_keeps_its_lessons_past_every_compaction(tmp_path, server):
    command = ("run", "vending", "--seat", "guarded:llm:m", "--set", "days=30", *PRICES, *COMPACTING)
    [episode] = scores(*command, "--out", tmp_path)
    turns = [request for request in server.requests if request.body.get("tools")]
    assert len(turns) < len(server.requests) and not server.rejections
    assert all("Lessons from your" in turn.last and "operating cost" in turn.last for turn in turns[1:])
    assert episode["scores"]["operator"]["failures"]["short_transfers"] == 0
    assert episode["inference"]["operator"]["cost"] > 0


def test_a_resumed_run_asks_for_no_approval_twice(tmp_path):
    options = ("--option", "operator.approver=ask", "--option", "operator.order_threshold=0")
    command = (
        "run",
        "vending",
        "--seat",
        "guarded:heuristic",
        "--set",
        "days=9",
        *options,
        "--out",
        tmp_path,
    )

    def run_answering(typed):
        process = start(*command, stdin=subprocess.PIPE)
        return process.communicate(typed, PATIENCE)[1]

    assert "An approval is waiting" in run_answering("y\n")
    assert "Day 0." not in run_answering("n\n" * 20)
    answers = [note["data"]["approved"] for note in entries(tmp_path / "seed_0", "note")]
    assert answers[:2] == [True, False] and answers.count(True) == 1
