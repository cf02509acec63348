"""A streamed reply, put together as the body that it would have had unstreamed.

The SDKs' own accumulators are not sound for this. OpenAI's joins an id or a name that a server repeats, and
needs indices that Gemini does not give. Anthropic's completes arguments that broke off, so that half a call
looks whole.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from market_agents.llm.errors import Fault
from market_agents.llm.providers import NO_ENDING
from market_agents.llm.replies import text_in
from market_core import Json

EVENT = re.compile(r"^(data|error): ?(.+)", re.MULTILINE)
"""llama.cpp sends an error in a field of its own."""
JOINED = re.compile("content|refusal|reasoning(_content)?|arguments|text|summary|thinking|partial_json")
"""Fields that come in pieces. Any other comes whole, and may come again."""


def whole(api: str, stream: str) -> Json | None:
    """The reply if it had ended, whatever came after that; else the server's error, if it gave one."""
    events = list(_events(stream))
    errors = [each for each in events if each.get("error") or each.get("type") == "error"]
    sound = events[: events.index(errors[0])] if errors else events
    if body := {"chat": _chat, "responses": _response, "messages": _message}[api](sound):
        return body
    if errors:
        return {"error": errors[0].get("error") or errors[0]}
    if stream.rstrip().endswith("[DONE]"):
        raise Fault(NO_ENDING)
    return None


def _events(stream: str) -> Iterator[Json]:
    with suppress(ValueError):  # at [DONE], or where it broke off
        for field, data in EVENT.findall(stream):
            yield json.loads(data) if field == "data" else {"error": json.loads(data)}


def _add(so_far: Json, piece: Json) -> None:
    for key, value in piece.items():
        if JOINED.fullmatch(key) and isinstance(value, str) and isinstance(so_far.get(key), str):
            so_far[key] += value
        elif key == "function":
            _add(so_far.setdefault(key, {}), value or {})
        elif value or so_far.get(key) is None:
            so_far[key] = value


def _chat(chunks: list[Json]) -> Json | None:
    body: Json = {}
    choice: Json = {}
    for chunk in chunks:
        _add(body, chunk)
        for each in chunk.get("choices") or ():
            _add(choice, each)
    if not choice.get("finish_reason"):
        return None
    deltas = [each.get("delta") or {} for chunk in chunks for each in chunk.get("choices") or ()]
    said: Json = {}
    for delta in deltas:
        _add(said, delta | {"content": text_in(delta.get("content"))})
    said["tool_calls"] = _calls(_pieces(deltas, "tool_calls"))
    said["reasoning_details"] = _details(_pieces(deltas, "reasoning_details")) or None
    if thought := "".join(text_in(part.get("thinking")) for part in _pieces(deltas, "content")):  # Mistral's
        text = [{"type": "text", "text": said["content"]}] if said["content"] else []
        said["content"] = [{"type": "thinking", "thinking": [{"type": "text", "text": thought}]}, *text]
    return body | {"choices": [choice | {"message": said}]}


def _pieces(deltas: list[Json], key: str) -> list[Json]:
    return [piece for delta in deltas if isinstance(delta.get(key), list) for piece in delta[key]]


def _calls(pieces: list[Json]) -> list[Json]:
    """Gemini gives every call the same index or none, and some servers name a call in every piece."""
    calls: list[Json] = []
    latest: dict[int | None, Json] = {}
    for piece in pieces:
        call, name = latest.get(piece.get("index")), (piece.get("function") or {}).get("name")
        has_its_id = call and call.get("id") and piece.get("id") in (call["id"], None, "")
        if call is None or (name and not has_its_id):
            calls.append(call := {})
            latest[piece.get("index")] = call
        _add(call, piece)
    return calls


def _details(pieces: list[Json]) -> list[Json]:
    """A gateway's signed reasoning. What is encrypted comes whole."""
    details: list[Json] = []
    for piece in pieces:
        goes_on = details and all(details[-1].get(key) == piece.get(key) for key in ("type", "index"))
        if "data" in piece or not goes_on:
            details.append({})
        _add(details[-1], piece)
    return details


def _response(events: list[Json]) -> Json | None:
    items = [each["item"] for each in events if each.get("type") == "response.output_item.done"]
    for each in events:
        if each.get("type") in ("response.completed", "response.incomplete", "response.failed"):
            return {**each["response"], "output": each["response"].get("output") or items}
    return None


def _message(events: list[Json]) -> Json | None:
    body: Json = {}
    usage: Json = {}
    blocks: dict[int, Json] = {}
    for each in events:
        match each.get("type"):
            case "message_start":
                body |= each["message"]
                _add(usage, body.get("usage") or {})
            case "content_block_start":
                blocks[each["index"]] = each["content_block"]
            case "content_block_delta":
                _add(blocks[each["index"]], each["delta"] | {"type": None})
            case "message_delta":
                body |= each["delta"]
                _add(usage, each.get("usage") or {})
    for block in blocks.values():
        if block["type"] == "tool_use":
            block["input"] = block.pop("partial_json", "") or block.get("input") or ""
    return body | {"content": [*blocks.values()], "usage": usage} if body.get("stop_reason") else None
