"""A response's body as each API streams it, with every text in two pieces."""

import json


def streamed(api, body, with_usage):
    if body.get("error"):
        events = [{"type": "error", "error": body["error"]}]
    elif api == "chat":
        events = _chat(body, with_usage)
    else:
        events = _responses(body) if api == "responses" else _messages(body)
    if api == "chat":
        return ": waiting\n\n" + "".join(f"data: {json.dumps(e)}\n\n" for e in events) + "data: [DONE]\n\n"
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]] if isinstance(text, str) else [text]


def _chat(body, with_usage):
    shared = {key: body[key] for key in body.keys() - {"choices", "usage"}} | {
        "object": "chat.completion.chunk"
    }
    for choice in body["choices"]:
        said = dict(choice.get("message", {}))
        role, calls = {"role": said.pop("role", None)}, said.pop("tool_calls", ())
        details = said.pop("reasoning_details", ())
        deltas = [role | {key: half} for key, value in said.items() if value for half in _halves(value)]
        for detail in details:
            pieces = [detail | {"text": half, "signature": None} for half in _halves(detail["text"])]
            deltas += [{"reasoning_details": [piece]} for piece in (*pieces, detail | {"text": ""})]
        for index, call in enumerate(calls):
            first, *rest = _halves(call["function"].get("arguments", ""))
            pieces = [call | {"function": call["function"] | {"arguments": first}}]
            pieces += [{"function": {"arguments": half}} for half in rest]
            deltas += [{"tool_calls": [{"index": index, **piece}]} for piece in pieces]
        for delta in deltas:
            yield shared | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
        yield shared | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    if with_usage:
        yield shared | {"choices": [], "usage": body.get("usage")}


def _responses(body):
    yield {"type": "response.created", "response": body | {"status": "in_progress", "output": []}}
    for index, item in enumerate(body["output"]):
        if isinstance(item.get("arguments"), dict):  # this API's deltas can only be text
            item["arguments"] = json.dumps(item["arguments"])
        place = {"output_index": index, "item_id": item["id"]}
        if item["type"] == "function_call":
            empty, kind, text = {"arguments": ""}, "function_call_arguments", item.get("arguments", "")
        elif item["type"] == "message":
            empty, kind, text = {"content": []}, "output_text", item["content"][0]["text"]
        else:
            empty, kind, text = {"summary": []}, "reasoning_summary_text", item["summary"][0]["text"]
        yield {"type": "response.output_item.added", **place, "item": item | empty}
        for half in _halves(text):
            delta = {"delta": half, "content_index": 0, "summary_index": 0}
            yield {"type": f"response.{kind}.delta", **place, **delta}
        yield {"type": "response.output_item.done", **place, "item": item}
    yield {"type": f"response.{body['status']}", "response": body}


def _messages(body):
    usage = body["usage"] or {"input_tokens": 0, "output_tokens": 0}
    start = {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    yield {"type": "message_start", "message": body | start}
    yield {"type": "ping"}
    for index, block in enumerate(body["content"]):
        texts = {key: block[key] for key in ("text", "thinking", "signature") if key in block}
        empty = dict.fromkeys(texts, "") | ({"input": {}} if block["type"] == "tool_use" else {})
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        if block.get("input"):
            written = block["input"]
            texts["partial_json"] = written if isinstance(written, str) else json.dumps(written)
        for key, text in texts.items():
            kind = "input_json_delta" if key == "partial_json" else f"{key}_delta"
            for half in [text] if key == "signature" else _halves(text):
                yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: half}}
        yield {"type": "content_block_stop", "index": index}
    final = {"output_tokens": usage["output_tokens"], "input_tokens": None}
    yield {"type": "message_delta", "delta": {"stop_reason": body["stop_reason"]}, "usage": final}
    yield {"type": "message_stop"}
