"""The README's snippets run, and the manual's links and generated tables are current."""

import re
import shlex
import subprocess

import pytest

from market_core import find_market
from market_core.registry import BUILT_IN
from tests.llm_server import LLMServer
from tests.manual import DOCS, refreshed
from tests.runs.commands import marketzoo

ROOT = DOCS.parent
README = (ROOT / "README.md").read_text()
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def blocks(language, text=README):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def commands(program):
    lines = (shlex.split(line, comments=True) for block in blocks("sh") for line in block.splitlines())
    return [words[1:] for words in lines if words[0] == program]


def test_the_readmes_python_runs(capsys):
    names = {}
    for snippet in blocks("python"):
        exec(snippet, names)
    assert float(capsys.readouterr().out) > 0
    assert names["terminated"].all()


def test_the_readmes_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    with LLMServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        for arguments in commands("marketzoo"):
            marketzoo(*arguments)
    assert {"policy.zip", "report.html"} <= {path.name for path in tmp_path.iterdir()}


def test_the_readmes_make_targets_do_what_it_says():
    planned = [
        subprocess.check_output(["make", "-n", *target], cwd=ROOT, text=True) for target in commands("make")
    ]
    assert "marketzoo demo" in planned[0] and "pytest" in planned[1]


@pytest.mark.parametrize("market", BUILT_IN)
def test_each_markets_quick_start_runs(market):
    names = {}
    exec(blocks("python", (DOCS / f"{market}.md").read_text())[0], names)
    assert names["env"].unwrapped.scores()


@pytest.mark.parametrize("market", BUILT_IN)
def test_each_markets_page_opens_with_its_true_spaces(market):
    spec, opening = find_market(market), (DOCS / f"{market}.md").read_text().split("\n## ")[0]
    calls, plan, discrete = (spec.parallel_env(actions=kind) for kind in ("calls", "plan", "discrete"))
    observed = (len(env.observation_names) for env in (calls, plan, discrete))
    assert re.findall(r"`Box\((\d+)\)`", opening) == list(map(str, observed))
    assert f"`Box(-1, 1, {plan.action_space(spec.seat).shape})`" in opening
    assert f"`{discrete.action_space(spec.seat)}`" in opening


@pytest.mark.parametrize("page", ["index.md", "environments.md"])
def test_a_guides_python_runs(page):
    names = {}
    for snippet in blocks("python", (DOCS / page).read_text()):
        exec(snippet, names)
    assert names["coffee_env"].SPEC.name == "coffee"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_tables_and_links_are_current(page):
    text = page.read_text()
    assert refreshed(page) == text, "Run: python -m tests.manual"
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(r"`+[^`]*`+", "", text)):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], (
                anchor
            )
