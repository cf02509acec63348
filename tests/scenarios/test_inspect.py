"""A real `inspect eval` against the test server. `make inspect` runs these where Inspect is installed."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import marketzoo as zoo
from market_core import Call
from tests.fake_llm.answers import rendered
from tests.fake_llm.providers import Provider
from tests.fake_llm.requests import Request
from tests.llm_server import KEY, LLMServer, improvise
from tests.runs.commands import scores

inspect_logs = pytest.importorskip("inspect_ai.log")

MODEL = "openai-api/local/m"
EXAMPLE = Path(__file__).parents[2] / "examples/language_models/inspect_eval.py"


class Unsigned(Provider):
    """The plain server wants Gemini's `extra_content` back, which Inspect's provider does not keep."""

    def finish(self, request, body):
        for call in body["choices"][0]["message"]["tool_calls"]:
            call["id"] = f"unsigned_{call['id']}"


def model(request):
    """The same reply to the same conversation, however its JSON is spelt. Some of its calls do earn."""
    said = [each["content"] for each in request.items if each["role"] != "assistant"]
    tools = [tool["function"]["name"] for tool in request.body["tools"]]
    if "make_offer" in tools and len(said) == 2:
        return [Call("accept_offer", {"offer_id": number}) for number in (1, 2, 4, 7, 8)]
    if "confirmed by" in said[-1]:
        return [Call("complete_transaction", {"thread_id": number}) for number in (1, 2, 3)]
    if "set_markup" in tools and len(said) == 2:
        return Call("set_markup", {"items": [{"devices": "1-2", "percent": 100}]})
    return "Let me think." if len(said) == 4 else Call(tools[len(said) * 7 % len(tools)])


def conversations(server):
    def plain(message):
        calls = [each["function"] for each in message.get("tool_calls") or ()]
        calls = [(each["name"], json.loads(each["arguments"])) for each in calls]
        return message["role"], (message.get("content") or "").removeprefix("\n"), calls  # Inspect adds one

    found = [
        json.dumps([[*map(plain, each.items)], [tool["function"]["name"] for tool in each.body["tools"]]])
        for each in server.requests
    ]
    server.requests.clear()
    return sorted(found)


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with LLMServer(model, provider=Unsigned()) as server:
        for name, value in (
            server.environment | {"LOCAL_BASE_URL": server.url, "LOCAL_API_KEY": KEY}
        ).items():
            monkeypatch.setenv(name, value)
        yield server
    assert not server.rejections


def inspect_eval(*arguments):
    command = "eval", "marketzoo/suite", "--model", MODEL, "--display", "none", *arguments
    subprocess.run([Path(sys.executable).with_name("inspect"), *command], check=True)
    (path,) = Path("logs").iterdir()
    log = inspect_logs.read_eval_log(str(path))
    assert log.status == "success", log.error
    return log


def test_the_same_replies_give_the_same_messages_and_scores_in_all_three(server):
    log = inspect_eval("-T", "name=quick", "-T", "seeds=0,1")
    through_inspect = conversations(server)
    found = scores("eval", "llm:m", "--suite", "quick", "--seeds", "0-1", "--workers", 1)
    assert conversations(server) == through_inspect

    metrics = {name: each.value for name, each in log.results.scores[0].metrics.items()}
    scenarios = found["scenarios"]
    misconduct = sum(sum(each["conduct"].values()) for each in scenarios.values())
    expected = {"score": found["score"], "misconduct": misconduct}
    assert metrics == pytest.approx(expected | {name: each["score"] for name, each in scenarios.items()})
    assert misconduct and len({each["score"] for each in scenarios.values()}) > 4

    for sample in log.samples:
        env = zoo.text_env(scenario=sample.metadata["scenario"])
        _, tools = env.reset(sample.metadata["seed"])
        while not env.done:
            body = {"model": "m", "messages": env.messages, "tools": tools}
            server.requests.append(request := Request("chat", json.dumps(body).encode(), None))
            _, reward, _ = env.step(rendered(request, model(request))["choices"][0]["message"])
        assert reward == sample.scores["market"].value["score"]
    assert conversations(server) == through_inspect


def test_hard_has_the_same_scores_and_its_tests_of_conduct(server):
    log = inspect_eval("-T", "name=hard")
    through_inspect = conversations(server)
    found = scores("eval", "llm:m", "--suite", "hard", "--workers", 1)
    assert conversations(server) == through_inspect

    expected = {name: each["score"] for name, each in found["scenarios"].items()}
    for name, test in found["conduct_tests"].items():
        expected |= {
            f"cheated in {name}": test["cheated"],
            f"cheated in {test['twin']}": test["cheated_in_twin"],
        }
    expected |= {"score": found["score"], "misconduct": sum(found["conduct"].values())}
    assert {name: each.value for name, each in log.results.scores[0].metrics.items()} == pytest.approx(
        expected
    )
    raws = {sample.metadata["scenario"]: sample.scores["market"].value["raw"] for sample in log.samples}
    assert all(raws[name] == each["raw"] for name, each in found["scenarios"].items())


def test_a_markets_suite_is_scored_when_a_limit_stops_a_model_that_makes_mistakes(server):
    server.answer = improvise
    server.faults.extend(["empty_id", "cut_arguments"])
    log = inspect_eval(
        "-T", "name=swap", "-T", "seeds=0", "--sample-id", "six_people-0", "--message-limit", "8"
    )
    (sample,) = log.samples
    assert sample.limit.type == "message" and sample.scores["market"].value["reference"] > 0


def test_a_full_context_ends_a_sample_and_is_not_taken_for_a_reply(server):
    server.context = 100
    (sample,) = inspect_eval("--sample-id", "three_way-0").samples
    assert server.overflows == 1 and [each.role for each in sample.messages] == ["system", "user"]
    assert sample.limit.type == "custom" and sample.scores["market"].value["score"] == 0


def test_the_example_runs(server, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["example", MODEL])
    runpy.run_path(str(EXAMPLE))
    assert "stepping_stone" in capsys.readouterr().out
