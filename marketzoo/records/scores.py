"""A day's entry holds only the scores that changed, which keeps a market of many agents small."""

from collections.abc import Mapping

from market_core import Json


def changes(before: Mapping[str, Json], after: Mapping[str, Json]) -> dict[str, Json]:
    changed = {}
    for agent, scores in after.items():
        known = before.get(agent, {})
        if news := {
            name: value for name, value in scores.items() if name not in known or known[name] != value
        }:
            changed[agent] = news
    return changed


def updated(before: Mapping[str, Json], changed: Mapping[str, Json]) -> dict[str, Json]:
    return {**before, **{agent: before.get(agent, {}) | news for agent, news in changed.items()}}
