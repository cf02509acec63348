"""What each provider refuses and adds, beyond the API that it shares with the others."""

import hashlib
import json
import re

from tests.fake_llm.faults import Response, error
from tests.fake_llm.requests import CHARACTERS_PER_TOKEN, check_claudes_schema, require

GATEWAYS_CHARGE = 0.0125
"""Dollars for any request, so that no list price could give it."""


class Provider:
    """A plain server. On OpenAI's two APIs, it says that half of every request was cached."""

    fields = frozenset()
    """The fields of a request that it takes beyond the API's own."""

    def __init__(self):
        self._stored = set()

    def check(self, request):
        pass

    def too_long(self, request):
        if request.api == "messages":
            return error(400, f"prompt is too long: {request.tokens} tokens > the maximum")
        return error(400, "This model's maximum context length is exceeded.", "context_length_exceeded")

    def finish(self, request, body):
        if request.api == "messages":
            cached, written = self.cache(request, "cache_control" in request.body)
            body["usage"] |= {
                "input_tokens": request.tokens - cached - written,
                "cache_read_input_tokens": cached,
                "cache_creation_input_tokens": written,
            }

    def cache(self, request, is_on=True):
        """The tokens read and written. Only a whole earlier request is found, and only byte for byte."""
        if not is_on:
            return 0, 0
        found = max((size for digest, size in request.prefixes if digest in self._stored), default=0)
        self._stored.add(request.prefixes[-1][0])
        cached = min(found // CHARACTERS_PER_TOKEN, request.tokens)
        return cached, request.tokens - cached

    def report_cache(self, request, body, is_on=True):
        cached, written = self.cache(request, is_on)
        details = "prompt_tokens_details" if request.api == "chat" else "input_tokens_details"
        body["usage"][details] = {"cached_tokens": cached, "cache_write_tokens": written}


class OpenAI(Provider):
    """And Azure. It caches unasked."""

    def check(self, request):
        require(
            request.api != "chat" or not request.tools,
            f"Function tools are not supported for {request.model} in /v1/chat/completions. "
            "Please use /v1/responses instead.",
        )

    def finish(self, request, body):
        self.report_cache(request, body)


class OpenRouter(Provider):
    fields = frozenset({"cache_control"})

    def check(self, request):
        if "claude" in request.model:
            check_claudes_schema(request.schema)
        for message, (before, _) in zip(request.items, request.prefixes, strict=False):
            for detail in message.get("reasoning_details", ()):
                require(detail["text"].startswith("Let me think. ("), "A thinking block was altered")
                require(
                    detail["signature"] == before, "A thinking block is bound to a different conversation"
                )

    def too_long(self, request):
        raw = json.dumps({"error": {"message": "prompt is too long"}})
        complaint = {"message": "Provider returned error", "code": 400, "metadata": {"raw": raw}}
        return Response(json.dumps({"error": complaint}), 400)

    def finish(self, request, body):
        is_asked = request.body.get("cache_control") == {"type": "ephemeral"}
        self.report_cache(request, body, is_asked or "claude" not in request.model)
        body["usage"]["cost"], body["provider"] = GATEWAYS_CHARGE, "Anthropic"
        message = body["choices"][0]["message"]
        detail = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
        detail |= {"text": message.pop("reasoning_content"), "signature": request.prefixes[-1][0]}
        message["reasoning_details"] = [detail]
        for call in message["tool_calls"]:
            del call["extra_content"]
            call["id"] = f"toolu_{call['id']}"


class AnthropicCompatible(Provider):
    """Anthropic's Chat Completions, which never caches."""

    def finish(self, request, body):
        self.report_cache(request, body, is_on=False)


class DeepSeek(Provider):
    def check(self, request):
        require(not request.schema, "This response_format type is unavailable now")
        for message in request.messages:
            is_whole = "reasoning_content" in message or not message.get("tool_calls")
            require(is_whole, "The `reasoning_content` in the thinking mode must be passed back to the API")
        if "response_format" in request.body:
            require("json" in request.text.lower(), "Prompt must contain the word 'json'")


class Mistral(Provider):
    def check(self, request):
        for message, following in zip(request.messages, request.messages[1:], strict=False):
            order = message["role"], following["role"]
            require(order != ("tool", "user"), "Unexpected role 'user' after role 'tool'")
        for message in request.messages:
            for call in message.get("tool_calls", ()):
                require(re.fullmatch("[A-Za-z0-9]{9}", call["id"]), "Tool call id must have a length of 9")

    def too_long(self, request):
        return error(400, f"Prompt contains {request.tokens} tokens, too large for maximum context length")

    def finish(self, request, body):
        self.report_cache(request, body)
        message = body["choices"][0]["message"]
        thought = {
            "type": "thinking",
            "thinking": [{"type": "text", "text": message.pop("reasoning_content")}],
        }
        text = [{"type": "text", "text": message["content"]}] if message["content"] else []
        message["content"] = [thought, *text]
        for call in message["tool_calls"]:
            del call["extra_content"]
            call["id"] = hashlib.sha256(call["id"].encode()).hexdigest()[:9]
