"""Reading an episode from its folder alone: no market, player or lock is needed."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from market_agents.llm.prompts import Shown, prompts_of
from market_core import Call, History, Json, Played, UserError
from marketzoo.records.journal import JOURNAL, last_entry, read_entries
from marketzoo.records.manifest import MANIFEST, Manifest
from marketzoo.records.scores import updated
from marketzoo.records.spending import Costs, Spending

Status = Literal["finished", "unfinished", "stopped", "failed"]
OVER_FUTURES = "mean_over_futures"


@dataclass(frozen=True, slots=True)
class Note:
    """What a player got from outside before its call in this round: a model's reply or summary."""

    round: int
    day: int
    agent: str
    kind: str
    data: Json


@dataclass(frozen=True, slots=True)
class Change:
    """A resumed run found that a player no longer made its recorded calls, and seated it afresh."""

    day: int
    """When it sat down again."""
    agent: str
    since: int
    """The first day on which it would have played otherwise."""
    release: str


@dataclass(frozen=True)
class Outcome:
    """Where an episode stands. Only a finished one's scores are results."""

    status: Status
    """An episode is "unfinished" while it runs, and after it was killed."""
    message: str = ""
    """Why it stopped or failed."""
    day: int = 0
    scores: Mapping[str, Json] = field(default_factory=dict)
    costs: Costs = field(default_factory=dict)
    usage: Mapping[str, Json] = field(default_factory=dict)


@dataclass(frozen=True)
class _Contents:
    history: History
    notes: list[Note]
    changes: list[Change]
    outcome: Outcome


class Record:
    """One episode. The journal is read once, when first needed."""

    def __init__(self, folder: Path | str, manifest: Manifest | None = None) -> None:
        self.folder = Path(folder)
        self.manifest = manifest or Manifest.read(self.folder)

    @cached_property
    def outcome(self) -> Outcome:
        """For a finished episode, this reads only the journal's last line."""
        last = last_entry(self.folder)
        return self._ended(last) if last and last["type"] == "end" else self._contents.outcome

    @property
    def finished(self) -> bool:
        return self.outcome.status == "finished"

    @property
    def history(self) -> History:
        return self._contents.history

    @property
    def notes(self) -> Sequence[Note]:
        return self._contents.notes

    @property
    def changes(self) -> Sequence[Change]:
        return self._contents.changes

    @cached_property
    def headlines(self) -> Mapping[str, Sequence[float | None]]:
        """Each agent's headline score at the end of each finished day."""
        name, closings = self.manifest.headline, self.history.closings
        return {agent: [day.get(agent, {}).get(name) for day in closings] for agent in self.manifest.seats}

    def prompts(self, agent: str) -> list[tuple[Note, Shown]]:
        """Each request to the seat's model: its note, and all that was shown. Format 1 did not store them."""
        notes = [note for note in self.notes if note.agent == agent]
        shown = prompts_of(note.data for note in notes)
        return [(note, prompt) for note, prompt in zip(notes, shown, strict=True) if prompt]

    def score(self, agent: str) -> float | None:
        """The agent's latest headline score, if it has one, or its mean over a scenario's futures."""
        scores = self.outcome.scores.get(agent, {})
        found: float | None = scores.get(OVER_FUTURES, scores.get(self.manifest.headline))
        return found

    def cost(self, agent: str) -> float | None:
        """Its dollars of inference, or None if a price is unknown."""
        return self.outcome.costs.get(agent, 0.0)

    def net_score(self, agent: str) -> float | None:
        """The headline less the cost of inference, or None if a price is unknown or it is not money."""
        score, cost, rate = self.score(agent), self.cost(agent), self.manifest.per_dollar
        return None if score is None or cost is None or rate is None else score - cost * rate

    @cached_property
    def _contents(self) -> _Contents:
        manifest = self.manifest
        calls: list[Played] = []
        notes: list[Note] = []
        changes: list[Change] = []
        days: list[Json] = []
        closings: list[dict[str, Json]] = []
        scores: dict[str, Json] = {}
        reported: Costs = {}
        opening: Json = {}
        spending = Spending()
        entry: Json = {"type": "none", "day": 0}
        for entry in read_entries(self.folder, manifest.seats):
            when = entry["round"], entry["day"]
            if entry["type"] == "round":
                calls += (
                    Played(*when, made["agent"], Call(made["tool"], made["arguments"]), made["result"])
                    for made in entry["calls"]
                )
            elif entry["type"] == "note":
                notes.append(Note(*when, entry["agent"], entry["kind"], entry["data"]))
                spending.add(entry["agent"], entry["data"])
            elif entry["type"] == "start":
                opening = entry["opening"]
            elif entry["type"] == "change":
                changes.append(Change(entry["day"], entry["agent"], entry["since"], entry["release"]))
            elif entry["type"] == "day":
                days.append(entry["daily"])
                scores, reported = updated(scores, entry["scores"]), entry["costs"]
                closings.append(scores)
        if entry["type"] == "end":
            outcome = self._ended(entry)
        else:
            status, message = entry.get("status", "unfinished"), entry.get("message", "")
            outcome = Outcome(
                status, message, entry["day"], scores, spending.costs_beside(reported), spending.usage
            )
        latest = {(note.round, note.agent): note for note in notes}
        filtered = {turn for turn, note in latest.items() if note.data.get("filtered")}
        line_up = manifest.config, manifest.players, manifest.tested
        history = History(*line_up, calls, days, outcome.scores, filtered, opening, closings)
        return _Contents(history, notes, changes, outcome)

    def _ended(self, entry: Json) -> Outcome:
        own, written = self.manifest.episode_id, entry.get("episode")
        if own and written and own != written:
            raise UserError(
                f"The {JOURNAL} in {self.folder} is of another episode than its {MANIFEST}. "
                "Put the right files back, or move the folder away."
            )
        # Format 1 may lack this count.
        usage = {agent: {"filtered": 0} | counts for agent, counts in entry["usage"].items()}
        return Outcome("finished", "", entry["day"], entry["scores"], entry["costs"], usage)


def find_records(paths: Iterable[Path | str]) -> list[Record]:
    """Every episode in or under these folders, run by run and seed by seed."""
    records: dict[Path, Record] = {}
    for given in map(Path, paths):
        path = given.parent if given.is_file() and given.suffix in (".json", ".jsonl") else given
        found = {manifest.parent: Record(manifest.parent) for manifest in path.rglob(MANIFEST)}
        if not found:
            raise UserError(f"There is no run in {given}. Give a folder that `marketzoo run --out` wrote.")
        for journal in path.rglob(f"seed_*/{JOURNAL}"):
            if journal.parent not in found and journal.stat().st_size:
                warnings.warn(f"{journal.parent} is left out: it has no {MANIFEST}.", stacklevel=2)
        for record in sorted(found.values(), key=lambda record: (record.folder.parent, record.manifest.seed)):
            original = found.get(record.folder.parent / f"seed_{record.manifest.seed}", record)
            if original is not record and original.manifest == record.manifest:
                warnings.warn(
                    f"{record.folder} is left out: it is a copy of {original.folder}.", stacklevel=2
                )
            else:
                records.setdefault(record.folder.resolve(), record)
    return list(records.values())
