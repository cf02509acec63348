"""Every snippet and command of "Add your own market" runs, in a folder of the reader's own."""

import os
import re
import shlex
import subprocess
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters
from playwright.sync_api import expect

from marketzoo.records import Record
from tests.llm_server import LLMServer
from tests.manual import DOCS
from tests.report.pages import in_chromium_only

PAGE = (DOCS / "own-market.md").read_text()
MARKET, ENVS, CONFORMANCE, PLANNED, GYMNASIUM, _ = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
COMMANDS = re.findall(r"^marketzoo .*lemonade.*", PAGE, re.MULTILINE)


@pytest.fixture
def python(tmp_path):
    (tmp_path / "lemonade.py").write_text(MARKET)
    (tmp_path / "planned.py").write_text(PLANNED)

    def python(*arguments, env=()):
        command = [sys.executable, *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | dict(env), capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return python


def test_the_page_shows_the_example_as_it_is():
    assert (DOCS.parent / "examples/lemonade.py").read_text() == MARKET


def test_it_gets_the_envs(python):
    printed = python("-c", ENVS + GYMNASIUM + "print(summary * 30, terminated)")
    assert re.fullmatch(
        r"{'north': {'profit': [1-9][\d.]+}, 'south': {'profit': 0.0}}\n\[1\.\d*] False\n", printed
    )


def test_gymnasium_and_mcp_need_no_baseline(python, tmp_path):
    (tmp_path / "planned.py").write_text(re.sub(r"\n *baselines=.*", "", PLANNED))
    assert float(python("-c", GYMNASIUM + "print(reward)")) > 0
    arguments = ["-m", "marketzoo", "mcp", "py:lemonade:lemonade", "--set", "days=1", "--out", "run"]

    async def sell_once():
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, cwd=tmp_path)
        ) as client:
            return (await client.call_tool("sell", {"price": 1.6})).structured_content

    assert anyio.run(sell_once)["done"]
    assert Record(tmp_path / "run" / "seed_0").score("north") > 0


def test_it_passes_the_checks_with_and_without_a_plan(python, tmp_path):
    (tmp_path / "test_plain.py").write_text(CONFORMANCE)
    (tmp_path / "test_planned.py").write_text(CONFORMANCE.replace("from lemonade", "from planned"))
    assert re.search(r"\b[1-9]\d+ passed", python("-m", "pytest", "-q", "-p", "no:hypothesispytest"))


@in_chromium_only
def test_it_gets_models_records_replay_and_a_report(python, tmp_path, visit):
    with LLMServer() as server:
        for command in COMMANDS:
            python("-m", *shlex.split(command), env=server.environment)
    assert server.requests and not server.rejections
    page = visit(tmp_path / "report.html")
    assert sorted(page.locator(".leaderboard tbody th").all_inner_texts()) == ["llm:MODEL", "random"]
    page = visit(tmp_path / "report.html", "page=transcript&player=llm:MODEL")
    expect(page.locator(".thinking").first).to_contain_text("Let me think.")


@in_chromium_only
def test_its_baseline_and_picture_reach_the_report(python, tmp_path, visit):
    python("-m", "marketzoo", "run", "py:planned:planned", "--out", "run")
    python("-m", "marketzoo", "report", "run", "--market", "py:planned:planned")
    page = visit(tmp_path / "report.html", "page=episode")
    page.get_by_role("group", name="Price of a cup").press("ArrowRight")
    expect(page.locator(".readout:visible")).to_have_text("day 0asked1.6")
