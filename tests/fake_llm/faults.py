"""What real servers do wrong. A fault takes the request and the proper body, and gives a response."""

import json
import math
import time
from dataclasses import dataclass, field
from email.utils import formatdate

from tests.fake_llm.answers import Answer, as_input, rendered

HANG_SECONDS = 1.0


@dataclass
class Response:
    text: str = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: dict | None = None
    """In place of the text: what is sent whole or as a stream, as the request asks."""
    cut: int | None = None
    """The byte of the stream at which the connection is lost."""


def error(status, message, code=None, **headers):
    body = {"error": {"message": message, "type": "error", "code": code}}
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return _sent(body) if status == 200 else Response(json.dumps(body), status, headers)


def _always(response):
    return lambda request, body: response


def _sent(body):
    return Response(body=body)


def _ended(request, body, chat, responses, messages):
    """Why a reply ended, as each API says it."""
    if request.api == "chat":
        body["choices"][0]["finish_reason"] = chat
        return _sent(body)
    return _sent(body | (responses if request.api == "responses" else {"stop_reason": messages}))


def _broken_off(request, body):
    return _ended(request, body, "error", {"status": "failed", "output": []}, None)


def _cut_off(request, body):
    incomplete = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    return _ended(request, body, "length", incomplete, "max_tokens")


def _filtered(request, body):
    incomplete = {"status": "incomplete", "incomplete_details": {"reason": "content_filter"}}
    return _ended(request, body, "content_filter", incomplete, "refusal")


def _calls_with(name, change):
    """Alter one field of every tool call. A change to `...` takes the field away."""

    def fault(request, body):
        if request.api == "messages":
            for use in (block for block in body["content"] if block["type"] == "tool_use"):
                key = "input" if name == "arguments" else name
                use[key] = as_input(change(json.dumps(use[key]))) if key == "input" else change(use[key])
                if use[key] is ...:
                    del use[key]
            return _sent(body)
        if request.api == "chat":
            calls = body["choices"][0]["message"]["tool_calls"]
            holders, key = calls if name == "id" else [call["function"] for call in calls], name
        else:
            holders = [item for item in body["output"] if item["type"] == "function_call"]
            key = "call_id" if name == "id" else name
        for holder in holders:
            holder[key] = change(holder[key])
            if holder[key] is ...:
                del holder[key]
        return _sent(body)

    return fault


def _values_as(change):
    return lambda text: {name: change(value) for name, value in json.loads(text).items()}


def _arguments_of(change):
    return _calls_with(
        "arguments", lambda text: json.dumps(_values_as(change)(text)).replace("Infinity", "1e999")
    )


PROVIDER_FAULTS = {
    "http_500": _always(error(500, "The server had an error.")),
    "http_502_html": _always(Response("<html>Bad Gateway</html>", 502, {"Content-Type": "text/html"})),
    "http_503": _always(error(503, "Overloaded.")),
    "http_429": _always(error(429, "Rate limit reached.", "rate_limit_exceeded", retry_after_ms=1)),
    "in_flight_budget": _always(error(402, "Too much is in flight.", 402, retry_after_ms=1)),
    "key_echoed": lambda request, body: error(500, f"Upstream failed for Bearer {request.key}."),
    "error_in_200": _always(error(200, "The upstream provider failed.", 502)),
    "error_and_no_stream": _always(Response('{"error": {"message": "It failed.", "code": 502}}')),
    "no_choices": _always(Response('{"id": "x", "choices": []}')),
    "html": _always(Response("<html>Just a moment...</html>", 200, {"Content-Type": "text/html"})),
    "cut_json": lambda request, body: Response(json.dumps(body)[:40]),
    "cut_json_about_errors": _always(Response('{"choices": [{"message": {"content": "An invalid model, or')),
    "unparsed_call": _always(error(400, "Failed to call a function.", "tool_use_failed")),
    "empty_body": _always(Response("")),
    "broken_off": _broken_off,
    "dropped_connection": _always(None),
}
"""A client should retry these, and play as if nothing had happened."""

MODEL_QUIRKS = {
    "no_usage": lambda request, body: _sent({**body, "usage": None}),
    "missing_id": _calls_with("id", lambda _: ...),
    "empty_id": _calls_with("id", lambda _: ""),
    "repeated_id": _calls_with("id", lambda _: "call_0"),
    "strange_name": _calls_with("name", lambda name: f"functions.{name}<|channel|>"),
    "object_arguments": _calls_with("arguments", json.loads),
    "object_arguments_with_nan": _calls_with("arguments", _values_as(lambda _: math.nan)),
    "cut_arguments": _calls_with("arguments", lambda text: text[:-1]),
    "empty_arguments": _calls_with("arguments", lambda _: ""),
    "missing_arguments": _calls_with("arguments", lambda _: ...),
    "nan_arguments": _arguments_of(lambda _: math.nan),
    "huge_arguments": _arguments_of(lambda _: math.inf),
    "string_numbers": _arguments_of(str),
    "surrogate_arguments": _arguments_of(lambda _: "\ud83d"),
    "surrogate_text": lambda request, body: _sent(rendered(request, "Half an emoji: \ud83d")),
    "no_call": lambda request, body: _sent(rendered(request, "I would rather talk.")),
    "empty_reply": lambda request, body: _sent(rendered(request, Answer())),
    "filtered_reply": _filtered,
}
"""These are replies. A client must take them, and keep its history sound."""

OVERFLOWS = {
    "context_length": _always(
        error(400, "This model's maximum context length is exceeded.", "context_length_exceeded")
    ),
    "token_limit": _always(error(400, "Your request exceeded model token limit: 262144")),
    "prompt_too_long": _always(error(400, "Prompt too long")),
    "max_length": _always(error(400, "Prompt exceeds max length", "1261")),
    "input_range": _always(
        error(400, "Range of input length should be [1, 129024]", "invalid_parameter_error")
    ),
    "inputs": _always(
        error(422, "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096")
    ),
    "context_shift": _always(error(500, "context shift is disabled", 500)),
    "in_a_field_of_the_stream": _always(
        Response(
            'error: {"code":400,"message":"the request exceeds the available context size"}\n\n',
            headers={"Content-Type": "text/event-stream"},
        )
    ),
    "over_a_minutes_limit": _always(
        error(429, "Request too large for this model on tokens per min (TPM).", "rate_limit_exceeded")
    ),
}
"""A client should summarise, and ask again."""

FAULTS = {
    **OVERFLOWS,
    **PROVIDER_FAULTS,
    **MODEL_QUIRKS,
    "cut_off": _cut_off,
    "unknown_ending": lambda request, body: _ended(
        request, body, "odd", {"status": "incomplete", "incomplete_details": {"reason": "odd"}}, "odd"
    ),
    "out_of_credit": _always(error(402, "Insufficient credits.", 402)),
    "hang": lambda request, body: time.sleep(HANG_SECONDS),
    "retry_after_seconds": _always(error(429, "Slow down.", retry_after=7)),
    "retry_after_date": lambda request, body: error(
        503, "Back soon.", retry_after=formatdate(time.time() + 30, usegmt=True)
    ),
    "retry_after_a_day": _always(error(429, "Daily limit reached.", retry_after=86_400)),
    "no_credit": _always(error(429, "You exceeded your current quota.", "insufficient_quota")),
    "bad_key_in_200": _always(error(200, "No auth credentials found.", 401)),
    "no_balance": _always(error(400, "Your credit balance is too low to access the API.")),
    "invalid_prompt": _always(error(400, "Your prompt was flagged.", "invalid_prompt")),
    "filtered_prompt": _always(error(400, "The prompt triggered a policy.", "content_filter")),
}
