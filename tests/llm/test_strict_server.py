"""The other tests mean something only if the server refuses what real ones do."""

import openai
import pytest

from tests.llm_server import LLMServer

USER = {"role": "user", "content": "Go."}


def chat_call(call_id="a", arguments="{}"):
    call = {"id": call_id, "type": "function", "function": {"name": "buy", "arguments": arguments}}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def chat_result(call_id="a"):
    return {"role": "tool", "tool_call_id": call_id, "content": "ok"}


def responses_call(call_id="a", arguments="{}"):
    return {"type": "function_call", "call_id": call_id, "name": "buy", "arguments": arguments}


def responses_result(call_id="a"):
    return {"type": "function_call_output", "call_id": call_id, "output": "ok"}


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_unsound_histories_are_refused(api):
    call, result = (chat_call, chat_result) if api == "chat" else (responses_call, responses_result)
    with LLMServer(context=500) as server, openai.OpenAI(base_url=server.url, api_key="any") as client:

        def send(*history):
            if api == "chat":
                return client.chat.completions.create(model="m", messages=history)
            return client.responses.create(model="m", input=history, store=False)

        assert send(USER, call(), result()).usage.total_tokens > 0
        own_id = f"{server.requests[0].signature}_0123_0"
        for complaint, history in [
            ("answers no call", [USER, result()]),
            ("answers no call", [USER, call(), result(), result()]),
            ("Unanswered", [USER, call(), USER]),
            ("Unanswered", [USER, call()]),
            ("missing or repeated", [USER, call(""), result("")]),
            ("missing or repeated", [USER, call(), result(), call(), result()]),
            ("Malformed JSON", [USER, call(arguments='{"a":'), result()]),
            ("NaN is not JSON", [USER, call(arguments='{"a": NaN}'), result()]),
            ("surrogates", [USER, call(arguments='{"a": "\\ud800"}'), result()]),
            ("An empty assistant", [USER, {"role": "assistant", "content": ""}, USER]),
            ("not sent back", [USER, call(own_id), result(own_id)]),
            ("maximum context length", [{"role": "user", "content": "word " * 500}]),
        ]:
            with pytest.raises(openai.BadRequestError, match=complaint):
                send(*history)
