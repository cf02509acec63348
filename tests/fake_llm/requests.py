"""A request to the test server, and every reason that a real server has to refuse one."""

import hashlib
import json
import math
import random
import re
from functools import cached_property

CHARACTERS_PER_TOKEN = 4
SHARED_FIELDS = {
    "model",
    "tools",
    "tool_choice",
    "temperature",
    "top_p",
    "top_k",
    "seed",
    "stream",
    "service_tier",
}
FIELDS = {
    "chat": {
        "messages",
        "stream_options",
        "response_format",
        "reasoning_effort",
        "max_tokens",
        "max_completion_tokens",
    },
    "responses": {"input", "text", "reasoning", "max_output_tokens", "store", "include"},
    "messages": {"messages", "system", "max_tokens", "thinking", "output_config", "cache_control"},
}


class Rejected(Exception):
    pass


def require(condition, complaint):
    if not condition:
        raise Rejected(complaint)


def strict_json(text):
    def finite(number):
        require(math.isfinite(float(number)), f"{number} is not JSON")
        return float(number)

    try:
        value = json.loads(text, parse_constant=finite, parse_float=finite)
        if re.search(r"\\u[dD][89a-fA-F]", text):
            json.dumps(value, ensure_ascii=False).encode()  # fails on a lone surrogate
    except (ValueError, TypeError) as error:
        raise Rejected(f"Malformed JSON: {error}") from None
    return value


class Request:
    def __init__(self, api, data, key, version=None):
        self.api, self.data, self.key, self.version = api, data, key, version
        self.body = strict_json(data.decode())
        self.model = self.body.get("model")
        self.items = self.body.get("input" if api == "responses" else "messages")
        """The history as it was sent."""
        self.tokens = len(data) // CHARACTERS_PER_TOKEN
        self.digest = hashlib.sha256(data).hexdigest()[:16]
        self.signature = "call_" + hashlib.sha256(f"{api} {self.model}".encode()).hexdigest()[:4]
        """How this model's call ids start. It wants the reasoning behind those calls back."""

    @cached_property
    def random(self):
        """A generator that depends on the request alone."""
        return random.Random(self.digest)

    @cached_property
    def messages(self):
        """The history in the form of Chat Completions, whichever API carried it."""
        if self.api == "messages":
            return _blocks_as_chat(self.body.get("system"), self.items)
        return self.items if self.api == "chat" else _as_chat(self.items)

    @cached_property
    def parts(self):
        """What a cache reads, in order and as spelt: the tools with any system prompt, then each item."""
        standing = [self.model, self.body.get("tools"), self.body.get("system")]
        return [
            json.dumps(part, ensure_ascii=False, separators=(",", ":")) for part in (standing, *self.items)
        ]

    @cached_property
    def prefixes(self):
        """The digest and the length of the request up to the end of each part."""
        digest, size, found = hashlib.sha256(), 0, []
        for part in self.parts:
            digest.update(part.encode())
            size += len(part)
            found.append((digest.hexdigest()[:16], size))
        return found

    @property
    def stamp(self):
        """What the reasoning in its reply is signed with."""
        return self.prefixes[-1][0] if self.api == "messages" else self.digest

    @property
    def system(self):
        return self.messages[0]["content"] if self.messages[0]["role"] == "system" else ""

    @property
    def last(self):
        """The text of the last message."""
        return self.messages[-1]["content"]

    @property
    def text(self):
        """The text of all the messages."""
        return "\n".join(str(message["content"] or "") for message in self.messages)

    @cached_property
    def tools(self):
        """Each tool's schema, by its name."""
        declared = [tool["function"] if self.api == "chat" else tool for tool in self.body.get("tools", ())]
        return {
            tool["name"]: tool["input_schema" if self.api == "messages" else "parameters"]
            for tool in declared
        }

    @property
    def schema(self):
        """The schema that the answer must fit, if there is one."""
        if self.api == "chat":
            return self.body.get("response_format", {}).get("json_schema", {}).get("schema")
        return (
            self.body.get("output_config" if self.api == "messages" else "text", {})
            .get("format", {})
            .get("schema")
        )

    def check(self, refuses=(), fields=frozenset()):
        unknown = self.body.keys() - SHARED_FIELDS - FIELDS[self.api] - fields
        require(not unknown, f"Unknown parameters: {sorted(unknown)}")
        require(self.api != "responses" or self.body.get("store") is False, "This server stores nothing")
        require("tool_choice" not in self.body or self.body.get("tools"), "tool_choice needs tools")
        if "max_tokens" in refuses:
            require("max_tokens" not in self.body, "Unsupported: 'max_tokens'. Use 'max_completion_tokens'")
        if "forced_tool_choice" in refuses:
            require(
                self.body.get("tool_choice") != "required", "Thinking may not be on when tool_choice forces"
            )
        if "tools" in refuses:
            require("tools" not in self.body, "This model does not support tools")
        try:
            _check_schema(self.schema)
            if self.api == "messages":
                self._check_blocks()
            self._check_history()
        except (LookupError, TypeError, AttributeError) as error:
            raise Rejected(f"Malformed request: {error!r}") from None

    def _check_blocks(self):
        thinking, longest = self.body.get("thinking", {}), self.body["max_tokens"]
        require(thinking.get("budget_tokens", 0) < longest, "max_tokens must be greater than budget_tokens")
        require(isinstance(self.body.get("tool_choice", {}), dict), "tool_choice: Input should be an object")
        check_claudes_schema(self.schema)
        sampling = self.body.keys() & {"temperature", "top_p", "top_k"}
        require(not sampling or self.version == "2023-06-01", f"{sampling}: Extra inputs are not permitted")
        for number, (turn, (before, _)) in enumerate(zip(self.items, self.prefixes, strict=False)):
            blocks = turn["content"]
            require(turn["role"] == ("user", "assistant")[number % 2], "Roles are out of order")
            require(blocks and all(each.get("text", "...").strip() for each in blocks), "An empty block")
            require(blocks[-1]["type"] != "thinking", "The final block of a message cannot be thinking")
            kinds = {each["type"] for each in blocks}
            if "budget_tokens" not in thinking:  # with one, Claude thinks only after a user's text
                require(not kinds >= {"tool_result", "text"}, "Text after a result teaches Claude silence")
            signatures = {each["signature"] for each in blocks if each["type"] == "thinking"}
            require(signatures <= {before}, "A thinking block is bound to a different conversation")
            for call_id in (each["id"] for each in blocks if each["type"] == "tool_use"):
                require(re.fullmatch("[A-Za-z0-9_-]+", call_id), "A tool_use id is malformed")
                require(signatures or before not in call_id, "The thinking was not sent back")

    def _check_history(self):
        seen, unanswered, previous = set(), set(), None
        for message in self.messages:
            role, calls = message["role"], message.get("tool_calls")
            require(role in ("system", "user", "assistant", "tool"), f"Unknown role {role}")
            require(role != "system" or previous is None, "A system message must come first")
            require(
                role != "assistant" or previous in ("user", "tool"), "An assistant message answers nothing"
            )
            require(calls != [], "tool_calls is empty")
            require(
                calls or (message["content"] and str(message["content"]).strip()), f"An empty {role} message"
            )
            if role == "tool":
                require(message["tool_call_id"] in unanswered, "A tool message answers no call")
                unanswered.remove(message["tool_call_id"])
            else:
                require(not unanswered, f"Unanswered tool calls: {sorted(unanswered)}")
            for call in calls or ():
                require(call["id"] and call["id"] not in seen, "A call's id is missing or repeated")
                self._check_call(call, message)
                seen.add(call["id"])
                unanswered.add(call["id"])
            previous = role
        require(not unanswered, f"Unanswered tool calls: {sorted(unanswered)}")
        require(previous in ("user", "tool"), "The last message must be the user's or a tool's")

    def _check_call(self, call, message):
        function = call["function"]
        require(re.fullmatch("[A-Za-z0-9_-]{1,64}", function["name"]), "A call's name is malformed")
        require(isinstance(strict_json(function["arguments"]), dict), "A call's arguments are not an object")
        if call["id"].startswith(self.signature) and self.api != "messages":
            digest = call["id"].split("_")[2]
            require(digest in message.get("reasoning_content", ""), "The reasoning was not sent back")
            if self.api == "chat":
                require(call.get("extra_content") == {"signature": digest}, "extra_content was not sent back")


def _as_chat(items):
    messages = []
    for item, following in zip(items, [*items[1:], {}], strict=True):
        kind = item.get("type", "message")
        if kind == "function_call_output":
            messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]})
            continue
        if kind == "message" and item["role"] != "assistant":
            messages.append(item)
            continue
        if not messages or messages[-1]["role"] != "assistant":
            messages.append({"role": "assistant", "content": None})
        if kind == "reasoning":
            is_followed = following.get("type") in ("function_call", "message", "reasoning")
            require(is_followed, "A reasoning item came without its required following item")
            require(item.get("encrypted_content"), "Items are not persisted when store is false")
            messages[-1]["reasoning_content"] = item["encrypted_content"]
        elif kind == "function_call":
            messages[-1].setdefault("tool_calls", []).append({"id": item["call_id"], "function": item})
        else:
            parts = item["content"]
            messages[-1]["content"] = parts if isinstance(parts, str) else parts[0]["text"]
    return messages


def _text(content):
    return content if isinstance(content, str) else "".join(block["text"] for block in content)


def _blocks_as_chat(system, turns):
    messages = [{"role": "system", "content": _text(system)}] if system else []
    for turn in turns:
        said = {"role": "assistant", "content": None}
        messages += [said] if turn["role"] == "assistant" else []
        for block in turn["content"]:
            if block["type"] == "tool_result":
                messages.append(
                    {"role": "tool", "tool_call_id": block["tool_use_id"], "content": _text(block["content"])}
                )
            elif block["type"] == "tool_use":
                function = {"name": block["name"], "arguments": json.dumps(block["input"])}
                said.setdefault("tool_calls", []).append({"id": block["id"], "function": function})
            elif turn["role"] == "user":
                messages.append({"role": "user", "content": block["text"]})
            elif block["type"] == "text":
                said["content"] = block["text"]
    return messages


def check_claudes_schema(schema):
    bound = re.search(r'"(minimum|maximum|maxItems)": [-\d]|"(minItems)": (?![01]\b)', json.dumps(schema))
    require(not bound, f"In the schema, the property {bound and (bound[1] or bound[2])} is not supported")
    require(
        json.dumps(schema).count('"anyOf"') <= 16, "Schemas contains too many parameters with union types"
    )


def _check_schema(schema):
    if not schema:
        return
    require("default" not in schema, "A strict schema has no defaults")
    if "properties" in schema:
        require(schema.get("additionalProperties") is False, "A strict object allows no other properties")
        require(set(schema["required"]) == set(schema["properties"]), "A strict object requires everything")
    named = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    for part in [*named, *schema.get("anyOf", ()), schema.get("items")]:
        _check_schema(part)
