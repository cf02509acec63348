"""What was thought, called, answered and said in an episode, in order."""

from collections.abc import Iterator

from market_core import Json, Played
from marketzoo.records import Note, Record
from marketzoo.report.packing import strict_json

SPEECH = ("body", "message", "note")
"""Arguments that hold words for another agent. So does `text`, in a tool with "message" in its name."""


def transcript_of(record: Record, room: int) -> bytes:
    """As JSON. Scripts in seats that are not under test give way until it fits in `room` bytes."""
    thinkers = {note.agent for note in record.notes}
    main = thinkers | set(record.manifest.tested)
    for left_out, events in _ever_shorter(_events(record), main):
        data = strict_json({"left_out": left_out, "events": events})
        if len(data) <= room:
            break
    return data


def _ever_shorter(events: list[Json], main: set[str]) -> Iterator[tuple[str, list[Json]]]:
    yield "", events
    if any(event["agent"] not in main for event in events):
        events = [
            event | {"result": None} if event["agent"] not in main and "error" not in event else event
            for event in events
        ]
        yield "the results of the other seats' calls", events
        spoken = [event for event in events if event["agent"] in main or "speech" in event]
        yield "the other seats' calls, apart from their messages", spoken
        yield "the other seats' calls", [event for event in spoken if event["agent"] in main]


def _events(record: Record) -> list[Json]:
    events = [*filter(None, map(_thought, record.notes)), *map(_call, record.history.calls)]
    return sorted(events, key=lambda event: event["round"])  # stable, so a round's notes stay ahead


def _thought(note: Note) -> Json | None:
    parts = {
        name: note.data[name]
        for name in ("reasoning", "content", "usage", "cost", "faults", "cut_off", "filtered")
        if note.data.get(name)
    }
    place = {"day": note.day, "round": note.round, "agent": note.agent}
    return place | {"note": note.kind} | parts if parts else None


def _call(played: Played) -> Json:
    call, result = played.call, played.result
    event = {
        "day": played.day,
        "round": played.round,
        "agent": played.agent,
        "tool": str(call.tool),
        "arguments": call.arguments,
    }
    if not result["ok"]:
        return event | {"error": result["error"]}
    for name in (*SPEECH, "text") if "message" in call.tool else SPEECH:
        if isinstance(call.arguments, dict) and isinstance(words := call.arguments.get(name), str) and words:
            event["speech"] = name
    return event | {"result": {name: value for name, value in result.items() if name != "ok"}}
