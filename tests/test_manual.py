"""The manual's programs run, shortened, and its links and generated tables are current."""

import re
import shlex
import subprocess
from pathlib import Path

import pandas
import pytest

from market_core import find_market
from market_core.registry import BUILT_IN
from tests.fit.logs import HEADER, draw_rows
from tests.llm_server import LLMServer
from tests.manual import DOCS, refreshed
from tests.report.test_demo import short_demo  # noqa: F401 (an automatic fixture)
from tests.runs.commands import marketzoo, start

ROOT = DOCS.parent
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
RUN_ELSEWHERE = {"own-market.md", "benchmarks.md"}
PYTHON_RUN_ELSEWHERE = {"scenarios.md", "results.md"}
BLOCK = re.compile(r"(?:Save this as\s`(\S+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)
ONE_SEED = "--seeds 0 --executor serial"
SHORTER = {
    "run swap": ONE_SEED,
    "run": f"{ONE_SEED} --set days=4",
    "arena": f"{ONE_SEED} --set days=4",
    "gate": "--seeds 0 --workers 1 --set days=4",
    "eval llm:MODEL --suite hard": f"{ONE_SEED} --scenario false_grade",
    "eval llm:MODEL --suite quick": f"{ONE_SEED} --scenario three_way",
    "eval heuristic --suite swap": f"{ONE_SEED} --scenario six_people",
    "eval": ONE_SEED,
    "study": "--seeds 0 --base-days 1 --fork-days 1",
    "train": "--steps 1 --eval-seeds 0 --set days=4",
}
"""What is added to a command that starts so. The last value of an option counts."""


def run_command(line):
    program, *words = shlex.split(line, comments=True)
    if program == "make":
        subprocess.check_output(["make", "-n", *words], cwd=ROOT)
    elif program != "marketzoo":
        assert program in ("pip", "export", "inspect")
    elif words[0] == "seat":
        process = start(*words, cwd=Path.cwd())
        _, complaint = process.communicate()
        assert process.returncode == 0, complaint
    else:
        added = next((flags for head, flags in SHORTER.items() if " ".join(words).startswith(head)), "")
        assert marketzoo(*words, *added.split())


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.name not in RUN_ELSEWHERE], ids=lambda page: page.name
)
def test_a_pages_programs_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pandas.DataFrame(draw_rows(days=60), columns=HEADER).to_csv("sales.csv", index=False)
    Path("listings.csv").write_text("title,price\nRed lamp,20\nOak desk,90\n")
    Path("votes.soc").write_text("# NUMBER ALTERNATIVES: 3\n2: 2,3,1\n1: 1,2,3\n")
    names = {}
    with LLMServer() as server:
        for variable, value in server.environment.items():
            monkeypatch.setenv(variable, value)
        for file, language, text in BLOCK.findall(page.read_text()):
            if file:
                Path(file).write_text(text)
            elif language == "python" and page.name not in PYTHON_RUN_ELSEWHERE:
                exec(text.replace("100_000", "1").replace("range(200)", "range(5)"), names)
            elif language == "sh":
                for line in text.splitlines():
                    run_command(line)
    assert not server.rejections


@pytest.mark.parametrize("market", BUILT_IN)
def test_each_markets_page_gives_its_true_spaces(market):
    spec, page = find_market(market), (DOCS / f"{market.rstrip('2')}.md").read_text()
    table = page.partition(spec.id)[2].partition("\n\n")[0]
    calls, plan, discrete = (spec.parallel_env(actions=kind) for kind in ("calls", "plan", "discrete"))
    observed = (len(env.observation_names) for env in (calls, plan, discrete))
    assert re.findall(r"`Box\((\d+)\)`", table) == list(map(str, observed))
    assert f"`Box(-1, 1, {plan.action_space(spec.seat).shape})`" in table
    assert f"`{discrete.action_space(spec.seat)}`" in table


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
