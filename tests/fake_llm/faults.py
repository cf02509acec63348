"""What real servers do wrong. A fault takes the request and the proper body, and gives a response."""

import json
import math
import time
from dataclasses import dataclass, field
from email.utils import formatdate

from tests.fake_llm.answers import Answer, rendered

HANG_SECONDS = 1.0


@dataclass
class Response:
    text: str
    status: int = 200
    headers: dict = field(default_factory=dict)


def error(status, message, code=None, **headers):
    body = json.dumps({"error": {"message": message, "type": "error", "code": code}})
    return Response(body, status, {name.replace("_", "-"): value for name, value in headers.items()})


def _always(response):
    return lambda request, body: response


def _sent(body):
    return Response(json.dumps(body))


def _broken_off(request, body):
    if request.api == "chat":
        body["choices"][0]["finish_reason"] = "error"
        return _sent(body)
    return _sent({**body, "status": "failed", "output": []})


def _out_of_tokens(request, body):
    body = rendered(request, Answer())
    if request.api == "chat":
        body["choices"][0]["finish_reason"] = "length"
        return _sent(body)
    return _sent({**body, "status": "incomplete"})


def _calls_with(name, change):
    """Alter one field of every tool call. A change to `...` takes the field away."""

    def fault(request, body):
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
    "key_echoed": lambda request, body: error(500, f"Upstream failed for Bearer {request.key}."),
    "error_in_200": _always(error(200, "The upstream provider failed.", 502)),
    "no_choices": _always(_sent({"id": "x", "choices": []})),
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
    "out_of_tokens": _out_of_tokens,
}
"""These are replies. A client must take them, and keep its history sound."""

FAULTS = {
    **PROVIDER_FAULTS,
    **MODEL_QUIRKS,
    "hang": lambda request, body: time.sleep(HANG_SECONDS),
    "retry_after_seconds": _always(error(429, "Slow down.", retry_after=7)),
    "retry_after_date": lambda request, body: error(
        503, "Back soon.", retry_after=formatdate(time.time() + 30, usegmt=True)
    ),
    "retry_after_a_day": _always(error(429, "Daily limit reached.", retry_after=86_400)),
    "no_credit": _always(error(429, "You exceeded your current quota.", "insufficient_quota")),
    "bad_key_in_200": _always(error(200, "No auth credentials found.", 401)),
    "context_length": _always(
        error(400, "This model's maximum context length is exceeded.", "context_length_exceeded")
    ),
}
