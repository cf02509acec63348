"""What was shown, thought, called, answered and said in an episode, in order."""

from collections.abc import Iterator, Sequence

from market_agents.llm import Shown, prompts_of
from market_agents.llm.schemas import compact_json
from market_core import Json, Played
from market_core.presentation import Evidence, Names
from marketzoo.records import Note, Record
from marketzoo.records.record import Change
from marketzoo.report.labels import Labels
from marketzoo.report.packing import strict_json
from marketzoo.report.sharing import shareable

SPEECH = ("body", "message", "note")
"""Arguments that hold words for another agent. So does `text`, in a tool with "message" in its name."""
TROUBLES = ("faults", "cut_off", "filtered", "prompt_cut", "repairs", "mistake", "unusable")
OF_A_NOTE = ("reasoning", "content", "usage", "cost", *TROUBLES)


def transcript_of(record: Record, room: int, labels: Labels, evidence: Evidence, names: Names) -> bytes:
    """As JSON. Scripts that are not under test give way, and then prompts, until it fits in `room` bytes."""
    thinkers = {note.agent for note in record.notes}
    main = thinkers | set(record.manifest.tested)
    findings = {name for name, calls in evidence.items() if any(calls.values())}
    lacks_prompts = any("calls" in note.data and not note.data.get("prompt") for note in record.notes)
    for left_out, events in _ever_shorter(_events(record, labels, evidence), main, findings):
        data = strict_json(
            {"left_out": left_out, "lacks_prompts": lacks_prompts, "events": events, "names": names}
        )
        if len(data) <= room:
            break
    return data


def change_in_words(change: Change, labels: Labels) -> str:
    day = labels.presentation.day
    return (
        f"The player of {change.agent} changed before the run was resumed on {day} {labels.day(change.day)}, "
        f"under marketzoo {change.release}. The calls until then are the earlier player's, and the new one "
        f"would have played otherwise from {day} {labels.day(change.since)}."
    )


def _ever_shorter(events: list[Json], main: set[str], findings: set[str]) -> Iterator[tuple[str, list[Json]]]:
    def is_kept(event: Json) -> bool:
        return (
            event["agent"] in main or "notice" in event or not findings.isdisjoint(event.get("evidence", ()))
        )

    yield "", events
    if has_others := not all(map(is_kept, events)):
        events = [
            event if is_kept(event) or "error" in event else event | {"result": None} for event in events
        ]
        yield "the results of the other seats' calls", events
        spoken = [event for event in events if is_kept(event) or "speech" in event]
        yield "the other seats' calls, apart from their messages", spoken
        yield "the other seats' calls", (events := list(filter(is_kept, spoken)))
    if any(event.get("prompt") for event in events):
        left_out = "the models' prompts" + " and the other seats' calls" * has_others
        yield left_out, [event | {"prompt": None} for event in events]


def _events(record: Record, labels: Labels, evidence: Evidence) -> list[Json]:
    calls = {(played.round, played.agent): _call(played) for played in record.history.calls}
    for name, cited in evidence.items():
        for call in cited.keys() & calls.keys():
            calls[call].setdefault("evidence", {})[name] = cited[call]
    events = [*filter(None, map(_thought, record.notes, _prompts(record.notes))), *calls.values()]
    events.sort(key=lambda event: event["round"])  # stable, so a round's notes stay ahead
    changes = [{"day": c.day, "agent": c.agent, "notice": change_in_words(c, labels)} for c in record.changes]
    events = [*changes, *events]
    if (outcome := record.outcome).message:
        halt = f"{outcome.status.capitalize()}: {shareable(outcome.message)}"
        events.append({"day": outcome.day, "agent": "", "notice": halt})
    for event in events:
        event["day"] = labels.day(event["day"])
    return sorted(events, key=lambda event: event["day"])


def _thought(note: Note, prompt: Json | None) -> Json | None:
    parts = {name: note.data[name] for name in OF_A_NOTE if note.data.get(name)}
    parts |= {"prompt": prompt} if prompt else {}
    place = {"day": note.day, "round": note.round, "agent": note.agent}
    return place | {"note": note.kind} | parts if parts else None


def _prompts(notes: Sequence[Note]) -> Iterator[Json | None]:
    """How many parts each prompt kept from the start of its seat's last of that kind, and those it added."""
    latest: dict[tuple[str, str], list[Json]] = {}
    for note, shown in zip(notes, prompts_of(note.data for note in notes), strict=True):
        if shown is None:
            yield None
            continue
        parts, before = _parts(shown), latest.get((note.agent, note.kind), [])
        latest[note.agent, note.kind] = parts
        pairs = enumerate(zip(parts, before, strict=False))
        kept = next((place for place, (new, old) in pairs if new != old), min(len(parts), len(before)))
        yield {"kept": kept, "added": [[part.get("role"), _words(part)] for part in parts[kept:]]}


def _parts(shown: Shown) -> list[Json]:
    form = {"tools": shown.tools, "schema": shown.schema and [shown.schema]}
    return [{"role": role, "listed": listed} for role, listed in form.items() if listed] + shown.messages


def _words(part: Json) -> str:
    listed = part.get("listed") or part.get("tool_calls") or ()
    lines = [part.get("content"), *(compact_json(each.get("function", each)) for each in listed)]
    return "\n".join(filter(None, lines))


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
