"""A model in the real markets, through the runner and through the manual's own loop."""

import re

import pytest

from market_core import find_market
from market_core.registry import BUILT_IN
from marketzoo.runner import replay_episode, run_episode
from tests.llm_server import MODEL_QUIRKS, PROVIDER_FAULTS
from tests.manual import DOCS

PRICES = {"price_input": 2, "price_output": 8}


def test_90_days_of_coffee_with_summaries_and_every_fault(server, api, tmp_path):
    faults = [*PROVIDER_FAULTS, *MODEL_QUIRKS, "context_length"]
    server.faults.extend(each for fault in faults for each in (None, None, None, None, fault))
    server.context = 22_000
    options = {"api": api, "compact_after": 18_000, **PRICES, **server.options}
    record = run_episode("coffee", tmp_path, seats={"roaster_A": "llm:test-model"}, options=options)
    assert record.finished and len(record.history.days) == 90 and not server.faults
    assert sum(note.kind == "summary" for note in record.notes) >= 5
    assert record.outcome.usage["roaster_A"]["faults"] == len(PROVIDER_FAULTS)
    assert len(record.notes) + len(PROVIDER_FAULTS) == server.received
    assert replay_episode(tmp_path).outcome.scores == record.outcome.scores


@pytest.mark.parametrize("tool_mode", ["native", "json"])
@pytest.mark.parametrize("market", BUILT_IN)
def test_a_model_plays_each_market(server, tmp_path, market, tool_mode):
    spec = find_market(market)
    options = {"tool_mode": tool_mode, **PRICES, **server.options}
    seats = {spec.seat: "llm:test-model"}
    record = run_episode(market, tmp_path, seats=seats, settings=spec.quick, options=options)
    own = [played for played in record.history.calls if played.agent == spec.seat]
    assert record.finished and record.cost(spec.seat) > 0
    assert any(played.result["ok"] and played.call != spec.market.idle for played in own)


def test_the_manuals_python_runs(server, capsys):
    snippets = re.findall(r"```python\n(.*?)```", (DOCS / "llm.md").read_text(), re.DOTALL)
    for snippet in snippets:
        exec(snippet, {})
    assert len(capsys.readouterr().out.splitlines()) == len(snippets) == 2
    assert server.received > 3
