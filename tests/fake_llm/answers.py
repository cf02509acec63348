"""What the test server's model says, and how each API wraps it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from market_core import Call
from tests.fake_llm.requests import CHARACTERS_PER_TOKEN

IDLE_TOOLS = ("wait_for_next_day", "end_day", "end_turn", "pass_turn", "stay_home")
CHANCE_OF_IDLING = 0.4
REASONING_TOKENS = 7


@dataclass
class Answer:
    content: str | None = None
    calls: Sequence[Call] = ()
    """Arguments that are a string are sent as they are."""
    reasoning: str = "Let me think."


def improvise(request):
    """Up to three well-formed calls, or JSON that fits the schema, or a line of text."""
    draw = request.random
    if request.schema:
        return example_of(request.schema, draw)
    if not request.tools:
        return f"Some words on {len(request.messages)} messages ({request.digest})."
    names = [draw.choice(list(request.tools)) for _ in range(draw.randint(1, 2))]
    if draw.random() < CHANCE_OF_IDLING:
        names += [name for name in IDLE_TOOLS if name in request.tools]
    return [Call(name, example_of(request.tools[name], draw)) for name in names]


def example_of(schema, draw, root=None):
    """A small value that fits a JSON schema."""
    root = root or schema
    if "$ref" in schema:
        return example_of(root["$defs"][schema["$ref"].rpartition("/")[2]], draw, root)
    if "anyOf" in schema:
        return example_of(draw.choice(schema["anyOf"]), draw, root)
    if "enum" in schema or "const" in schema:
        return draw.choice(schema.get("enum") or [schema["const"]])
    low = schema.get("minimum", 0)
    high = min(schema.get("maximum", low + 20), low + 20)
    match schema["type"]:
        case "object":
            return {name: example_of(part, draw, root) for name, part in schema.get("properties", {}).items()}
        case "array":
            return [example_of(schema["items"], draw, root) for _ in range(schema.get("minItems") or 1)]
        case "integer":
            return draw.randint(int(low), int(high))
        case "number":
            return round(draw.uniform(low, high), 2)
        case "boolean":
            return draw.random() < 0.5
        case "string":
            return f"Café no. {draw.randrange(100)}"[: schema.get("maxLength")]
    return None


def rendered(request, answer):
    """The response's body."""
    answer = _as_answer(request, answer)
    calls = [
        (
            f"{request.signature}_{request.stamp}_{number}",
            call.tool,
            call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments),
        )
        for number, call in enumerate(answer.calls)
    ]
    written = len(answer.content or "") + sum(len(name + arguments) for _, name, arguments in calls)
    output = written // CHARACTERS_PER_TOKEN + REASONING_TOKENS
    if request.api == "messages":
        return _message(request, answer, calls, output)
    reads, writes = ("prompt", "completion") if request.api == "chat" else ("input", "output")
    usage = {
        f"{reads}_tokens": request.tokens,
        f"{reads}_tokens_details": {"cached_tokens": request.tokens // 2},
        f"{writes}_tokens": output,
        f"{writes}_tokens_details": {"reasoning_tokens": REASONING_TOKENS},
        "total_tokens": request.tokens + output,
    }
    wrap = _chat if request.api == "chat" else _responses
    about = {"id": request.digest, "model": request.model, "usage": usage}
    return about | {"service_tier": request.body.get("service_tier")} | wrap(request, answer, calls)


def _as_answer(request, answer):
    if isinstance(answer, Call):
        answer = [answer]
    if isinstance(answer, list) and (request.schema or '"calls"' in request.system):
        calls = [{"tool": call.tool, "arguments": call.arguments} for call in answer]
        answer = {"reasoning": "It seems best.", "calls": calls}
    if isinstance(answer, dict):
        answer = json.dumps(answer)
    if isinstance(answer, str):
        return Answer(content=answer)
    return Answer(calls=answer) if isinstance(answer, list) else answer


def _chat(request, answer, calls):
    message = {
        "role": "assistant",
        "content": answer.content,
        "reasoning_content": f"{answer.reasoning} ({request.digest})",
        "tool_calls": [
            {
                "id": call_id,
                "type": "function",
                "function": {"name": name, "arguments": arguments},
                "extra_content": {"signature": request.digest},
            }
            for call_id, name, arguments in calls
        ],
    }
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if calls else "stop"}
    return {"object": "chat.completion", "choices": [choice]}


def _message(request, answer, calls, output):
    blocks = [{"type": "thinking", "thinking": answer.reasoning, "signature": request.stamp}]
    blocks += [{"type": "text", "text": answer.content}] if answer.content else []
    for call_id, name, arguments in calls:
        blocks.append({"type": "tool_use", "id": call_id, "name": name, "input": as_input(arguments)})
    return {
        "id": request.digest,
        "type": "message",
        "role": "assistant",
        "model": request.model,
        "content": blocks,
        "stop_reason": "tool_use" if calls else "end_turn",
        "usage": {
            "input_tokens": request.tokens,
            "output_tokens": output,
            "output_tokens_details": {"thinking_tokens": REASONING_TOKENS},
        },
    }


def as_input(arguments):
    """The Messages API gives arguments parsed, as far as they can be."""
    try:
        return json.loads(arguments)
    except (ValueError, TypeError, RecursionError):
        return arguments


def _responses(request, answer, calls):
    thought = {
        "type": "reasoning",
        "id": f"rs_{request.digest}",
        "summary": [{"type": "summary_text", "text": answer.reasoning}],
    }
    if "reasoning.encrypted_content" in request.body.get("include", ()):
        thought["encrypted_content"] = f"sealed {request.digest}"
    output = [thought]
    if answer.content:
        text = {"type": "output_text", "text": answer.content, "annotations": []}
        output.append(
            {"type": "message", "id": f"msg_{request.digest}", "role": "assistant", "content": [text]}
        )
    for call_id, name, arguments in calls:
        output.append(
            {
                "type": "function_call",
                "id": f"fc_{call_id}",
                "call_id": call_id,
                "name": name,
                "arguments": arguments,
            }
        )
    return {"object": "response", "status": "completed", "error": None, "output": output}
