"""`marketzoo seat`: one command for each call."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from typer.testing import CliRunner

from market_agents.typed_calls import argument_lines, parse_flags
from market_core import Call, Refusal, UserError, find_market
from marketzoo import replay_episode
from marketzoo.cli import build_app
from marketzoo.records import Record
from marketzoo.shell_seat import client
from tests.llm_server import LLMServer, improvise
from tests.runs.commands import PATIENCE, ROOT, entries, start, wait_until
from tests.runs.players import LEMONADE


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / ("longer than a socket's path may be " * 4)
    yield folder
    if folder.exists():
        client.stop_host(folder)


def seat(folder, *words):
    return CliRunner().invoke(
        build_app(["seat"]), ["seat", *words, "--folder", folder], catch_exceptions=False
    )


def own_calls(folder, agent):
    return [played.call for played in replay_episode(folder).history.calls if played.agent == agent]


def kill_host(folder):
    os.kill(int((folder / client.LOG).read_text().split("Process ")[-1].split()[0]), signal.SIGKILL)


def test_each_command_makes_one_call_and_the_rest_use_no_turn(folder):
    with pytest.raises(UserError, match="seat start"):
        seat(folder, "look")
    assert "book swap" in seat(folder, "start", "swap", "--set", "people=6").stdout
    assert "--swap_id (integer): The swap." in seat(folder, "--help").stdout
    assert seat(folder, "accept_swap", "--help").stdout.startswith("accept_swap: Deal action")
    assert seat(folder, "accept_swap", "--swap", "1").exit_code == client.Status.MISTYPED
    assert seat(folder, "accept_swap", "--swap-id", "999").exit_code == client.Status.REFUSED
    assert seat(folder, "update_memory", "--content", "-1 \x1b[2J").stdout.startswith('{"ok":true')
    with pytest.raises(UserError, match="people is 6 there and 7 here"):
        seat(folder, "start", "swap", "--set", "people=7")

    kill_host(folder)
    look = seat(folder, "look").stdout
    assert look.startswith("Your last call: update_memory") and "\x1b" not in look
    assert json.loads(seat(folder, "leave_floor", "--json").stdout)["done"]
    assert not (folder / client.SOCKET).exists()
    assert seat(folder, "pass_turn").exit_code == client.Status.OVER
    tools = [call.tool for call in own_calls(folder, "person_1")]
    assert tools == ["accept_swap", "update_memory", "leave_floor"]


def test_commands_at_once_are_each_played_once(folder):
    seat(folder, "start", "swap", "--set", "people=6")
    seat(folder, "stop")

    def note(text):
        words = [sys.executable, "-m", "marketzoo", "seat", "update_memory", f"--content={text}"]
        return subprocess.run(words, env=os.environ | {"MARKETZOO_SEAT": str(folder)}).returncode

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(note, "abc")) == [0, 0, 0]
    assert sorted(call.arguments["content"] for call in own_calls(folder, "person_1")) == list("abc")


@pytest.mark.skipif(not shutil.which("jq"), reason="The example needs jq.")
def test_the_example_survives_a_kill_and_its_record_replays(folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run = {"env": os.environ | {"PATH": path, "MARKETZOO_SEAT": str(folder)}, "text": True}
    command = ["sh", ROOT / "examples/roaster.sh", "coffee", "--set", "days=1"]
    with subprocess.Popen(command, start_new_session=True, **run) as script:
        wait_until(lambda: len(entries(folder, "note")) >= 1, script)
        os.killpg(script.pid, signal.SIGKILL)
        kill_host(folder)
    assert not replay_episode(folder).finished
    printed = subprocess.check_output(command, **run)
    record = replay_episode(folder)
    assert record.finished and float(printed.removeprefix("Net income: ")) == record.score("roaster_A")
    assert [call.tool for call in own_calls(folder, "roaster_A")] == ["post_listing", "wait_for_next_day"]


def test_hidden_seeds_are_drawn_and_kept_for_an_agents_seeds(tmp_path):
    def secret_of(name, *more):
        seat(tmp_path / name, "start", "bazaar", "--set", "traders=2", *more)
        client.stop_host(tmp_path / name)
        return Record(tmp_path / name).manifest.config["secret_seed"]

    secret = secret_of("a/seed_0")
    assert secret == secret_of("a/seed_0") == secret_of("a/seed_1", "--seed", "1") != secret_of("b")
    assert secret > 2**20


def test_a_seat_with_models_keeps_its_limit_its_socket_and_its_keys_and_stops_at_once(folder, tmp_path):
    prices = ("--option", "price_input=0", "--option", "price_output=0")
    thinking, mask = threading.Event(), os.umask(0)
    try:
        with LLMServer(lambda request: thinking.wait(PATIENCE) and improvise(request)) as server:
            line_up = (LEMONADE, "--others", "llm:m", "--option", f"base_url={server.url}", *prices)
            for limit in ("--max-cost", "1"), ():
                seat(folder, "start", *line_up, *limit)
            assert json.loads((folder / client.STARTED).read_text())["max_cost"] == 1
            assert (folder / client.SOCKET).stat().st_mode & 0o777 == 0o600

            call = start("seat", "stay_home", "--folder", folder)
            wait_until(lambda: server.received, call)
            seat(folder, "stop")
            assert "ended before it answered" in call.communicate()[1]
            thinking.set()

            theirs = shutil.copytree(folder, tmp_path / "theirs")
            assert "was not started here" in seat(theirs, "look").stderr and server.received == 1
            assert "Your last call: stay_home" in seat(folder, "look").stdout
    finally:
        os.umask(mask)


VENDING = find_market("vending").build().tools
ITEMS = [{"devices": "1-3", "sku_id": 1, "qty": 5}]


@pytest.mark.parametrize(
    ("words", "arguments"),
    [
        (["--items", json.dumps(ITEMS), "--up-to"], {"items": ITEMS, "up_to": True}),
        (["--UP_TO", "no", f"--items={json.dumps(ITEMS)}"], {"items": ITEMS, "up_to": False}),
        ([json.dumps({"items": ITEMS})], {"items": ITEMS}),
    ],
)
def test_flags_as_people_type_them(words, arguments):
    assert parse_flags(["restock", *words], VENDING) == Call("restock", arguments)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--text", "green", "tea"], "quotes around a value"),
        (["--page", "1", "--page", "2"], "twice"),
        (["--text", "--compact"], "--text needs a value"),
        (["--max_price", "1,50"], "must be a number"),
    ],
)
def test_mistaken_flags_are_named(words, message):
    with pytest.raises(Refusal, match=message):
        parse_flags(["get_catalog", *words], VENDING)


def test_a_choice_among_numbers_is_listed():
    (tool,) = (tool for tool in VENDING if tool.name == "get_sales_history")
    assert argument_lines(tool, "--")[0] == "  --window (1 | 3 | 7 | 30; default 7): Past days."
