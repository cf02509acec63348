"""One episode, in this process."""

from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from market_core import Player
from marketzoo.records import Manifest, Record
from marketzoo.records.journal import JournalFile
from marketzoo.runner.budget import Budget
from marketzoo.runner.concurrent_turns import AT_ONCE
from marketzoo.runner.episode_loop import RecordedLoop, players_of
from marketzoo.runner.folders import as_recorded, is_finished, writing
from marketzoo.runner.lineup import Seats, line_up, objects_among
from marketzoo.runner.trust import trusted_spec


def run_episode(
    market: str,
    folder: Path | str,
    *,
    seed: int = 0,
    seats: Seats | None = None,
    others: str | None = None,
    settings: Mapping[str, Any] | None = None,
    options: Mapping[str, Any] | None = None,
    max_cost: float | None = None,
) -> Record:
    """Play an episode and record it in `folder`, or resume the one that is there.

    `seats` holds players or their names. Whatever stops the episode is raised, with its record kept.
    """
    manifest = line_up(market, seats, others, settings, options, seed)
    budget = Budget(max_cost)
    budget.open([(Path(folder), manifest)])
    return record_episode(Path(folder), manifest, objects_among(seats, list(manifest.seats)), budget)


def record_episode(
    folder: Path,
    manifest: Manifest,
    players: Mapping[str, Player] | None = None,
    budget: Budget | None = None,
    at_once: int = AT_ONCE,
) -> Record:
    """The same for a manifest that is made already. Seats outside `players` get theirs by name."""
    manifest = as_recorded([folder], manifest)
    everyone = players_of(manifest, players)
    with writing(folder, manifest) as journal:
        if budget:
            budget.keep([folder])
        if not is_finished(folder):
            RecordedLoop(manifest, journal, everyone, budget, at_once).play_to_the_end()
    return Record(folder)


def replay_episode(folder: Path | str) -> Record:
    """Play the journal's calls again with no player, and raise `Diverged` at the first difference."""
    deque(replaying(record := Record(folder)), 0)
    return record


def replaying(record: Record) -> Iterator[RecordedLoop]:
    """The same, giving the loop before each round."""
    trusted_spec(record.manifest)
    loop = RecordedLoop(record.manifest, _ReadOnly(record.folder), players={})
    while loop.cursor.ahead is not None:
        if not loop.market.awake():
            raise loop.cursor.diverged("the episode is over, and the journal goes on")
        yield loop
        loop.submit({})


class _ReadOnly(JournalFile):
    def append(self, lines: bytes, durable: bool = False) -> None:
        """A journal may end in the middle of a day, whose close the loop would add."""
