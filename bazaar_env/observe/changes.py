"""The text observation, less what its reader has been shown before."""

import re
from collections.abc import Sequence

_LEFT_OUT = ("Your listings that came down:", "Feed, outside your wants:")
_HOLDINGS = ("Your stock:", "Your listings:")
"""Their entries are named when they go. A thread says that it has ended before it does."""
_QUOTED = r'"(?:\\.|[^"\\])*"'
_ENTRY = re.compile(r"- (\w+) (\d+)")
_THREAD = re.compile(rf"(- thread \d+)([^\"]*{_QUOTED}[^;]*); (.*)", re.DOTALL)
"""Its name; who deals in what; and how it stands."""
_ADVERT = re.compile(rf"(- listing \d+: {_QUOTED}[^\"]*) \([^\"]*\)( {_QUOTED})?")
"""All but the seller's stars, which change too often to be news; and the description."""


def changes(earlier: Sequence[str], text: str) -> str:
    (time_before, *head_before), before = _parsed(earlier[-1])
    (time, *head), now = _parsed(text)
    lines = [line for line in head if line not in head_before]
    for title in now | before:
        entries = now.get(title, [])
        if title.startswith("Mean asking prices"):
            lines += [title] * (title in now and time.split(",")[0] != time_before.split(",")[0])
        elif title in now and not entries:  # a guardrail's note
            lines += [title] * (title not in before)
        elif shown := _changed(title, entries, before.get(title, []), earlier):
            lines += [title, *shown]
    return "\n".join([f"{time} Changes:", *lines]) if lines else f"{time} No news."


def _parsed(text: str) -> tuple[list[str], dict[str, list[str]]]:
    """The head's lines, and each section's entries. Traders' words are quoted, so they break no line."""
    head, *paragraphs = text.split("\n\n")
    sections = (re.split(r"\n(?=- )", paragraph) for paragraph in paragraphs)
    return head.split("\n"), {title: entries for title, *entries in sections}


def _changed(title: str, entries: list[str], before: list[str], earlier: Sequence[str]) -> list[str]:
    if title in _LEFT_OUT or entries == before:
        return []
    if title == "Wants:":
        return entries or ["- none"]
    if title == "Feed:":
        return _feed(entries, earlier)
    if title == "Threads:":
        return [line for entry in entries for line in _thread(entry, before)]
    fresh = [entry for entry in entries if entry not in before]
    names = {found[0] for found in map(_ENTRY.match, entries) if found}
    gone = [entry for entry in before if (found := _ENTRY.match(entry)) and found[0] not in names]
    return fresh + (_named("gone", gone) if title in _HOLDINGS else [])


def _thread(entry: str, before: Sequence[str]) -> list[str]:
    parts = _THREAD.match(entry)
    known = parts and next((each for each in before if each.startswith(f"{parts[1]}{parts[2]};")), None)
    if not parts or not known:
        return [entry]
    standing, *messages = parts[3].split("\n")
    unread = [each for each in messages if each not in known.split("\n")]
    is_same = entry.partition("\n")[0] == known.partition("\n")[0]
    return [] if is_same and not unread else [f"{parts[1]}: {standing}", *unread]


def _feed(entries: Sequence[str], earlier: Sequence[str]) -> list[str]:
    """A feed is drawn anew at each wake, so a listing may last have been shown long ago."""
    shown = {
        found[1].partition(":")[0]: found.groups()
        for text in earlier
        for found in map(_ADVERT.match, _parsed(text)[1].get("Feed:", ()))
        if found
    }
    fresh, known = [], []
    for entry in entries:
        found = _ADVERT.match(entry)
        if found and shown.get(entry.partition(":")[0]) == found.groups():
            known.append(entry)
        else:
            fresh.append(entry)
    return fresh + _named("as before", known)


def _named(label: str, entries: Sequence[str]) -> list[str]:
    names = [found for found in map(_ENTRY.match, entries) if found]
    return [f"- {label}: {names[0][1]} {', '.join(name[2] for name in names)}"] if names else []
