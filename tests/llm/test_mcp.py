"""The official SDK's client plays against `marketzoo mcp`."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager

import anyio
import pytest
from mcp import Client, StdioServerParameters

from market_core import UserError, find_market
from marketzoo.adapters.mcp_server import build_server
from marketzoo.cli.mcp import mcp
from marketzoo.records import Record
from marketzoo.runner import Budget, line_up, replay_episode, run_episode
from marketzoo.visited_episode import VisitedEpisode

LISTING = {"item_id": "roasted_coffee_kg", "qty": 30, "asking_price": 12}


def session(server, visit, **options):
    async def connected():
        with anyio.fail_after(240):
            async with Client(server, **options) as client:
                return await visit(client)

    return anyio.run(connected)


@contextmanager
def served(folder, seats=(), options=None):
    manifest = line_up("coffee", {"roaster_A": "passive", **dict(seats)}, "passive", {"days": 1}, options)
    episode = VisitedEpisode(folder, manifest, Budget())
    try:
        yield build_server(episode)
    finally:
        episode.close()


def test_a_client_leaves_comes_back_and_plays_to_the_end(tmp_path):
    arguments = ["-m", "marketzoo", "mcp", "coffee", "--set", "days=4", "--out", str(tmp_path)]
    command = StdioServerParameters(command=sys.executable, args=arguments)

    async def begin(client):
        names = [tool.name for tool in (await client.list_tools()).tools]
        assert "roast" in names and "set_retail_price" not in names
        assert "You manage roaster_A" in client.instructions
        assert "marketzoo_look" in client.instructions[:100]
        posted = await client.call_tool("post_listing", LISTING)
        assert not posted.is_error and "observation" not in posted.structured_content
        refused = await client.call_tool("accept_offer", {"offer_id": "soon"})
        assert refused.is_error and "whole number" in refused.content[0].text
        assert "observation" in (await client.call_tool("wait_for_next_day")).structured_content
        return (await client.call_tool("marketzoo_look")).structured_content

    left_at = session(command, begin, mode="legacy")
    assert Record(tmp_path / "seed_0").outcome.status == "stopped"

    async def finish(client):
        report = (await client.call_tool("marketzoo_look")).structured_content
        assert report == left_at
        while not report["done"]:
            report = json.loads((await client.call_tool("wait_for_next_day")).content[0].text)
        assert (await client.call_tool("wait_for_next_day")).is_error
        return report

    ending, record = session(command, finish), replay_episode(tmp_path / "seed_0")
    assert record.finished and ending["scores"] == record.outcome.scores["roaster_A"]
    own = [played for played in record.history.calls if played.agent == "roaster_A"]
    assert [(played.call.tool, played.result["ok"]) for played in own[:2]] == [
        ("post_listing", True),
        ("accept_offer", False),
    ]
    shown = [note.data["shown"] for note in record.notes]
    assert shown[0]["briefing"] == left_at["briefing"] and shown[1] == {}
    assert shown[3] == {"observation": left_at["observation"]}
    assert record.manifest.players["roaster_A"] == "mcp" and record.cost("roaster_A") is None


def test_calls_sent_together_each_get_their_own_result(tmp_path):
    errors = {}

    async def visit(client):
        async def call(name):
            errors[name] = (await client.call_tool(name)).structured_content["result"]["error"]

        async with anyio.create_task_group() as group:
            for number in range(6):
                group.start_soon(call, f"nonsense_{number}")

    with served(tmp_path) as server:
        session(server, visit)
    assert len(errors) == 6 and all(name in error for name, error in errors.items())


def test_a_list_may_come_as_a_string_of_json(tmp_path):
    spec = find_market("vending")
    episode = VisitedEpisode(tmp_path, line_up("vending", settings=spec.quick), Budget())
    script = run_episode("vending", tmp_path / "script", settings=spec.quick).history.calls
    order = next(played.call for played in script if played.call.tool == "place_order")
    packed = {name: json.dumps(value) for name, value in order.arguments.items() if isinstance(value, list)}

    async def visit(client):
        cut = {name: text[:-1] for name, text in packed.items()}
        return [
            (await client.call_tool(order.tool, order.arguments | each)).is_error for each in (cut, packed)
        ]

    assert session(build_server(episode), visit) == [True, False]
    episode.close()
    assert Record(tmp_path).history.calls[1].call == order


def test_ctrl_c_ends_the_server_while_its_input_is_open(tmp_path):
    command = [sys.executable, "-m", "marketzoo", "mcp", "swap", "--set", "people=4", "--out", tmp_path]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["id"] == 1
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130 and "Traceback" not in process.stderr.read()
    assert Record(tmp_path / "seed_0").outcome.status == "stopped"


def test_a_finished_episode_is_reported_and_not_played_again(tmp_path):
    with served(tmp_path) as server:
        ending = session(server, lambda client: client.call_tool("wait_for_next_day")).structured_content
    journal = (tmp_path / "journal.jsonl").read_bytes()
    with served(tmp_path) as server:
        again = session(server, lambda client: client.call_tool("marketzoo_look")).structured_content
    assert ending["done"] and again.items() >= ending.items()
    assert (tmp_path / "journal.jsonl").read_bytes() == journal


def test_another_seats_outage_reaches_the_client_and_loses_no_call(tmp_path, server):
    line = {"seats": {"retailer_A": "llm:test-model"}, "options": {"retries": 0}}
    server.outage = "http_503"
    with served(tmp_path, **line) as seat:
        stopped = session(seat, lambda client: client.call_tool("post_listing", LISTING))
    assert stopped.is_error and "Overloaded" in stopped.content[0].text
    server.outage = None
    with served(tmp_path, **line) as seat:
        resumed = session(seat, lambda client: client.call_tool("marketzoo_look")).structured_content
    assert resumed["result"]["ok"] and "Your listings: 1" in resumed["observation"]


def test_a_second_server_on_one_episode_is_refused(tmp_path):
    with served(tmp_path), pytest.raises(UserError, match="Another process"), served(tmp_path):
        pass


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [({"seat": "roaster_*"}, "not 2"), ({"seat": "roster_A"}, "roaster_A"), ({"others": "human"}, "human")],
)
def test_a_bad_line_up_is_refused_before_anything_is_written(tmp_path, arguments, advice):
    with pytest.raises(UserError, match=advice):
        mcp("coffee", out=tmp_path, **arguments)
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_gives_the_command_that_installs_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    with pytest.raises(UserError, match=r"pip install .*\[mcp\]"):
        mcp("coffee", out=tmp_path)
