"""An episode that is played in one process and recorded in another."""

import os
import tempfile
import threading
import time
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from market_agents.llm.providers import ANTHROPIC, OPENAI, endpoint_of
from market_core import Json
from marketzoo.records import Manifest
from marketzoo.records.journal import JOURNAL, JournalFile, parse_entries
from marketzoo.runner.budget import Budget, options_of
from marketzoo.runner.episode_loop import RecordedLoop, players_of
from marketzoo.runner.stops import Halt, OverBudget, halt_of

SECONDS_BETWEEN_SENDS = 0.5
"""Rounds can be played again for free, so they travel in bundles. Notes go at once."""

Request = tuple[str, Any]


@dataclass(frozen=True)
class Assignment:
    """All that a worker needs, with nothing to look up on a disk."""

    manifest: Manifest
    journal: bytes
    at_once: int
    policies: dict[str, bytes] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict, repr=False)


class WorkerDied(Exception):
    pass


class Worker(Protocol):
    def exchange(self, message: Any) -> Request:
        """Send an assignment or an answer, and wait for the worker's next request."""

    def stop(self) -> None:
        """End it at once. Any thread may call this."""


# In the program that keeps the records


def supervise(
    worker: Worker, manifest: Manifest, journal: JournalFile, budget: Budget, at_once: int
) -> Halt | None:
    """Have a worker play an episode, and serve its requests until it is done."""
    kind, content = worker.exchange(_assignment(manifest, journal, at_once))
    while kind != "done":
        answer = None
        if kind == "append":
            journal.append(*content)
        elif kind == "charge":
            budget.charge(content)
        else:
            try:
                budget.check()
            except OverBudget as refusal:
                answer = str(refusal)
        kind, content = worker.exchange(answer)
    halt: Halt | None = content
    return halt


def _assignment(manifest: Manifest, journal: JournalFile, at_once: int) -> Assignment:
    seatings = manifest.seats.values()
    files = {seating.player: seating.policy_file for seating in seatings}
    keys = (endpoint_of(each.model, options_of(each)).key_variable for each in seatings if each.model)
    variables = [OPENAI.url_variable, ANTHROPIC.url_variable, *filter(None, keys)]
    return Assignment(
        manifest,
        (journal.folder / JOURNAL).read_bytes(),
        at_once,
        {player: file.read_bytes() for player, file in files.items() if file},
        {name: os.environ.get(name, "") for name in variables},  # a worker's own must not change the address
    )


# In the worker


def work(send: Callable[[Request], None], receive: Callable[[], Any]) -> None:
    """Play one assignment after another, for as long as they come."""
    turn = threading.Lock()

    def request(kind: str, content: Any) -> Any:
        with turn:
            send((kind, content))
            return receive()

    assignment = receive()
    while True:
        assignment = request("done", _play(assignment, request))


def _play(assignment: Assignment, request: Callable[[str, Any], Any]) -> Halt | None:
    os.environ.update(assignment.environment)
    journal = _RemoteJournal(assignment, request)
    with tempfile.TemporaryDirectory() as folder:
        manifest, budget = assignment.manifest, _RemoteBudget(request)
        try:
            players = players_of(_with_local_policies(assignment, Path(folder)))
            RecordedLoop(manifest, journal, players, budget, assignment.at_once).play_to_the_end()
        except Exception as error:
            journal.append(b"", durable=True)
            return halt_of(error, manifest)
    return None


def _with_local_policies(assignment: Assignment, folder: Path) -> Manifest:
    names = {}
    for index, (player, contents) in enumerate(assignment.policies.items()):
        kinds, _, file = player.partition("rl:")
        copy = folder / f"{index}{Path(file).suffix}"
        copy.write_bytes(contents)
        names[player] = f"{kinds}rl:{copy}"
    seats = {
        agent: seating.model_copy(update={"player": names.get(seating.player, seating.player)})
        for agent, seating in assignment.manifest.seats.items()
    }
    return assignment.manifest.model_copy(update={"seats": seats})


class _RemoteJournal:
    def __init__(self, assignment: Assignment, request: Callable[[str, Any], Any]) -> None:
        self._assignment, self._request = assignment, request
        self._unsent: list[bytes] = []
        self._sent_at = time.monotonic()
        self._turn = threading.Lock()

    def past(self, seats: Container[str] | None = None) -> Iterator[Json]:
        return parse_entries(self._assignment.journal.splitlines(keepends=True), JOURNAL, seats)

    def append(self, lines: bytes, durable: bool = False) -> None:
        with self._turn:
            self._unsent.append(lines)
            if durable or time.monotonic() - self._sent_at > SECONDS_BETWEEN_SENDS:
                self._request("append", (b"".join(self._unsent), durable))
                self._unsent, self._sent_at = [], time.monotonic()


class _RemoteBudget(Budget):
    def __init__(self, request: Callable[[str, Any], Any]) -> None:
        self._request = request

    def charge(self, dollars: float | None) -> None:
        self._request("charge", dollars)

    def check(self) -> None:
        if refusal := self._request("check", None):
            raise OverBudget(refusal)
