"""What a record shows about how an episode was played."""

from collections import Counter
from dataclasses import replace

from market_core import Json, find_market
from market_core.activity import activity
from marketzoo.records import Record


def diagnose(record: Record) -> Json:
    """The tested seats' activity, and the market's own findings."""
    spec, history = find_market(record.manifest.market), record.history
    latest = {(note.round, note.agent): note for note in record.notes}
    filtered = {turn for turn, note in latest.items() if note.data.get("filtered")}
    # A turn that a content filter took away is not the model's idleness.
    chosen = [played for played in history.calls if (played.round, played.agent) not in filtered]
    everyone = activity(replace(history, calls=chosen), spec.market.idle)
    own = spec.diagnostics(history) if spec.diagnostics else {}
    found = {"activity": {agent: everyone[agent] for agent in history.tested}, **own}
    for agent, turns in Counter(agent for _, agent in sorted(filtered)).items():
        found["activity"][agent] = everyone[agent] | {"filtered_turns": turns}
    return found
