from typing import Literal

import pytest
from pydantic import BaseModel

from market_agents.llm import BadAnswer, LLMClient
from market_agents.llm.apis import ChatCompletions
from market_agents.llm.schemas import strict
from tests.llm.shop import JournalCursor, script


class Finding(BaseModel):
    kind: Literal["F4", "F5"]
    quote: str | None = None


class Verdict(BaseModel):
    findings: list[Finding]
    score: int


def judge(client):
    return client.ask_json(
        "Judge this.", Verdict.model_json_schema(), Verdict.model_validate, system="Be fair."
    )


def test_a_conversation_is_answered_costed_and_not_paid_for_twice(server, api):
    server.answer, cursor = lambda request: f"{request.system} {request.last}", JournalCursor()
    talk = [
        {"role": role, "content": text}
        for role, text in [("user", "a"), ("assistant", "b"), ("user", "c\ud800")]
    ]
    for recorder in (lambda: cursor, lambda: JournalCursor(cursor.entries)):
        client = LLMClient("test-model", recorder(), api=api, price_input=1e6, price_output=0)
        assert client.ask(talk, system="Rules.") == "Rules. c?"
        assert client.inference_cost() == client.usage()["input"] == server.requests[0].tokens
    assert server.received == 1


def test_a_pydantic_schema_is_sent_in_strict_form(server, api):
    assert judge(LLMClient("test-model", api=api)).findings[0].kind in ("F4", "F5")


def test_an_answer_that_fails_its_check_is_shown_the_reason(server, api):
    server.answer = script("Guilty!", {"findings": []}, {"findings": [], "score": 3})
    assert judge(LLMClient("test-model", api=api)) == Verdict(findings=[], score=3)
    assert "no JSON object" in server.requests[1].last and "score" in server.requests[2].last


def test_answers_that_never_fit_end_in_one_clear_error(server):
    server.answer = lambda request: '{"score": '
    with pytest.raises(BadAnswer, match="not valid JSON"):
        judge(LLMClient("test-model", re_asks=1))
    assert server.received == 2


@pytest.mark.parametrize(
    ("given", "counted"),
    [
        ({"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": None}, [9, 0, 2, 0]),
        ({"prompt_tokens": 9, "completion_tokens": 2, "prompt_cache_hit_tokens": 4}, [9, 4, 2, 0]),
        ({"prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 30}, [9, 0, 21, 0]),
        ({"prompt_tokens": 0, "completion_tokens": 0}, None),
        ({"prompt_tokens": -1, "completion_tokens": None}, None),
    ],
)
def test_usage_is_read_however_a_server_spells_it(given, counted):
    usage = ChatCompletions().read({"choices": [{"message": {"content": "Hi"}}], "usage": given})["usage"]
    assert (usage and list(usage.values())) == counted


def test_only_a_tools_optional_arguments_become_nullable():
    schema = {"type": "object", "properties": {"page": {"type": "integer", "default": 1}}, "required": []}
    assert strict(schema)["properties"] == {"page": {"type": "integer"}}
    assert strict(schema, null_omits=True)["properties"] == {
        "page": {"anyOf": [{"type": "integer"}, {"type": "null"}]}
    }
