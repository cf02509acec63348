"""What any market can tell about a player from its calls alone."""

from collections import Counter, defaultdict

from market_core.calls import Call, Json
from market_core.history import History, Played

SHORTEST_DRIFT = 5
"""Days. A player that rests for the last few may just have nothing left to do."""


def idle_days(history: History, idle: Call) -> dict[str, list[int]]:
    """Each agent's days with no call but the idle one. Days on which it had no say don't count."""
    return {
        agent: [day for day, acted in days.items() if not acted]
        for agent, days in _acted_by_day(history, idle).items()
    }


def activity(history: History, idle: Call) -> dict[str, Json]:
    """For each agent: calls by tool, refused calls, idle days, and the first day of any idle drift, which
    is a run of idle days that lasts to the end."""
    tools: dict[str, Counter[str]] = defaultdict(Counter)
    refused: Counter[str] = Counter()
    for played in _chosen(history):
        tools[played.agent][str(played.call.tool)] += 1
        refused[played.agent] += not played.result["ok"]
    filtered = Counter(agent for _, agent in history.filtered)
    return {
        agent: {
            "calls": tools[agent].total(),
            "refused_calls": refused[agent],
            "calls_by_tool": dict(tools[agent].most_common()),
            "idle_days": list(days.values()).count(False),
            "idle_drift_from": _drift_start(days),
            **({"filtered_turns": filtered[agent]} if agent in filtered else {}),
        }
        for agent, days in _acted_by_day(history, idle).items()
    }


def _chosen(history: History) -> list[Played]:
    """A turn that a content filter took away is not the model's idleness."""
    return [played for played in history.calls if (played.round, played.agent) not in history.filtered]


def _acted_by_day(history: History, idle: Call) -> dict[str, dict[int, bool]]:
    acted: dict[str, dict[int, bool]] = {agent: {} for agent in history.players}
    for played in _chosen(history):
        days = acted[played.agent]
        days[played.day] = days.get(played.day, False) or played.call.tool != idle.tool
    return acted


def _drift_start(acted: dict[int, bool]) -> int | None:
    last_active = max((day for day in acted if acted[day]), default=-1)
    drift = [day for day in acted if day > last_active]
    return drift[0] if len(drift) >= SHORTEST_DRIFT else None
