"""A new episode that shares another's first days."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from market_core import Json, UserError, find_market
from marketzoo.records import Manifest, Parent, Record, Seating
from marketzoo.records.journal import encode, read_entries
from marketzoo.records.manifest import MANIFEST
from marketzoo.runner.budget import Budget
from marketzoo.runner.concurrent_turns import AT_ONCE
from marketzoo.runner.episode import record_episode
from marketzoo.runner.episode_loop import players_of, rules_of
from marketzoo.runner.folders import writing
from marketzoo.runner.lineup import (
    Seats,
    by_agent,
    identified,
    label_of,
    objects_among,
    seating_of,
    with_options,
)
from marketzoo.runner.sources import checksum_of_modules
from marketzoo.runner.trust import check_seating, trusted_spec

CONVERSATION_OPTIONS = ("tool_mode", "re_asks")
"""They shaped the conversation so far, so they go with it."""


def fork_episode(
    parent: Path | str,
    folder: Path | str,
    day: int,
    *,
    seats: Seats | None = None,
    options: Mapping[str, Any] | None = None,
    label: str | None = None,
    budget: Budget | None = None,
    at_once: int = AT_ONCE,
    trusted: Collection[str] = (),
) -> Record:
    """Copy the days before `day`, and play on from there. Calling it again resumes the fork.

    Players in `seats` sit down on that day, and the rest carry on with their memory. A model keeps its
    conversation under other options, such as instructions, and hands it on to a model that takes its seat.
    A recorded `py:module:name` runs only if it is `trusted`, or is a player's class that has been imported.
    """
    source, folder = Record(parent), Path(folder)
    manifest = forked(source, day, seats, options, label, trusted)
    players = players_of(manifest, objects_among(seats, list(manifest.seats)))
    budget = budget or Budget()
    budget.open([(folder, manifest)])
    inherit(source.folder, folder, manifest)
    return record_episode(folder, manifest, players, budget, at_once)


def forked(
    source: Record,
    day: int,
    seats: Seats | None,
    options: Mapping[str, Any] | None,
    label: str | None,
    trusted: Collection[str] = (),
) -> Manifest:
    old = source.manifest
    trusted_spec(old)
    rules_of(old)
    _check_reaches(source, day)
    start = max((each.since for each in old.seats.values() if each.takeover), default=0)
    if day < start and not old.parent:  # a fork has no opener, so the case would never be set up
        raise UserError(f"This scenario starts on day {start}, and can't be forked before it.")
    named = by_agent(seats or {}, list(old.seats))
    bare = {agent: Seating(player=each.player) for agent, each in old.seats.items()}
    typed = with_options(bare | {agent: seating_of(each) for agent, each in named.items()}, options or {})
    trusted = {*trusted, *(code for agent in named for code in typed[agent].users_code)}
    for agent, recorded in old.seats.items():
        if agent not in named:
            check_seating(agent, recorded, typed[agent].options, trusted)
    return branched(source.manifest, source.folder, day, seats, options, label)


def branched(
    old: Manifest,
    folder: Path,
    day: int,
    seats: Seats | None,
    options: Mapping[str, Any] | None,
    label: str | None,
) -> Manifest:
    """The same from a parent that need not have been played yet."""
    named = by_agent(seats or {}, list(old.seats))
    seatings = {
        agent: _successor(seating, seating_of(named[agent]), day)
        if agent in named
        else _carried_on(seating, day)
        for agent, seating in old.seats.items()
    }
    for agent, seating in with_options(seatings, options or {}).items():
        starts_again = seating.options != seatings[agent].options and not seating.is_model
        seatings[agent] = seating.model_copy(update={"since": day}) if starts_again else seating
    tested = tuple(agent for agent in old.seats if agent in (named or old.tested))
    return identified(old, seatings, named).model_copy(
        update={
            "source": checksum_of_modules([find_market(old.market).market.__module__]),
            "tested": tested,
            "label": label or f"{label_of(seatings, tested)} from day {day}",
            "parent": _parent(folder, day),
            "arena": {},
            "run_id": None,
        }
    )


def taking_over(old: Manifest, folder: Path, new: Manifest, day: int) -> Manifest:
    """Make `new` a fork of `old`, which need not have been played yet. Its tested seats change hands."""
    successors = {agent: _successor(old.seats[agent], new.seats[agent], day) for agent in new.tested}
    return new.model_copy(update={"seats": old.seats | successors, "parent": _parent(folder, day)})


def _parent(folder: Path, day: int) -> Parent:
    return Parent(folder="/".join(folder.resolve().parts[-2:]), day=day)


def _successor(old: Seating, new: Seating, day: int) -> Seating:
    new = new.model_copy(update={"takeover": old.takeover})
    if old.model and new.model and old.player.removesuffix(old.model) == new.player.removesuffix(new.model):
        kept = {name: value for name, value in old.options.items() if name in CONVERSATION_OPTIONS}
        return new.model_copy(update={"since": min(old.since, day), "options": kept | new.options})
    return new.model_copy(update={"since": day})


def _carried_on(seating: Seating, day: int) -> Seating:
    return seating.model_copy(update={"since": min(seating.since, day)})


def _check_reaches(source: Record, day: int) -> None:
    ended = [entry["day"] for entry in read_entries(source.folder) if entry["type"] == "day"]
    last = max(ended, default=-1) + (0 if source.finished else 1)
    if not 0 <= day <= last:
        raise UserError(f"{source.folder} can be forked on days 0 to {last}, not on day {day}.")


def inherit(parent: Path, folder: Path, manifest: Manifest) -> None:
    """Give the fork's journal whatever it lacks of its parent's days."""
    assert manifest.parent is not None
    if (folder / MANIFEST).exists() and folder.samefile(parent):
        raise UserError("A fork needs a folder of its own. Choose another --out.")
    _check_reaches(Record(parent), manifest.parent.day)
    with writing(folder, manifest) as journal:
        own = _before(manifest.parent.day, folder)
        for entry in _before(manifest.parent.day, parent):
            if (copy := next(own, None)) is None:
                journal.append(encode(entry))
            elif copy != entry:
                raise UserError(f"{folder} holds a fork of another run. Choose another --out.")


def _before(day: int, folder: Path) -> Iterator[Json]:
    for entry in read_entries(folder):
        if entry["day"] >= day and entry["type"] != "start":
            return
        if entry["type"] != "stop":
            yield entry
