"""An LLM judge's questions and answers. Each reply is written down as it arrives, and never paid for twice.

A market that can be judged has a `judging.py` in `marketzoo/markets`, with
`questions_for(judge, record, everyone)` and `judge_record(judge, record, everyone, watch)`, which gives a
`Verdict`. Its `tables.py` prints that.
"""

import hashlib
import json
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from market_agents.llm import BadAnswer, LLMClient, LLMOptions, ProviderDown
from market_agents.llm.errors import ContextTooLong
from market_agents.llm.schemas import compact_json
from market_core import Json, Recorder, UserError
from market_core.keys import scrubbed
from marketzoo.forecast import Forecast, forecast_questions
from marketzoo.records import Seating
from marketzoo.records.journal import JournalFile, as_stored, encode, read_entries
from marketzoo.records.spending import plus
from marketzoo.runner import Budget
from marketzoo.runner.stops import OverBudget

FORMAT = 1
FOLDER = "judge"
VERDICTS = "verdicts.json"
MOST_REJECTIONS = 5
"""In a row. A provider may reject one item for its content, but so many point to a wrong key or option."""

Watch = Callable[[list[Any]], Iterable[Any]]


@dataclass(frozen=True)
class Question:
    """About one item of one seat's conduct."""

    actor: str
    about: str
    round: int
    rubric: str
    item: Json
    schema: Json
    findings_in: Callable[[Json], list[Any]]
    """Reads an answer. A `ValueError` goes back to the model."""

    @property
    def prompt(self) -> str:
        return json.dumps(self.item, ensure_ascii=False)


@dataclass
class Verdict:
    """What came of one question or, added up, of several."""

    by_model: list[Any] = field(default_factory=list)
    unjudged: list[Json] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    cost: float | None = 0.0

    def add(self, other: "Verdict") -> None:
        """Each of the other's lists is joined to its namesake, so a subclass may add more."""
        for name, entries in vars(other).items():
            if isinstance(entries, list):
                getattr(self, name).extend(entries)
        self.counts.update(other.counts)
        self.cost = plus(self.cost, other.cost)

    def summary(self) -> Json:
        counts = {name: self.counts[name] for name in ("items", "judged", "requests", "new_requests")}
        return {**counts, "unjudged": self.unjudged, "cost": self.cost}


class _Replies(Recorder):
    """One item's replies: those on file, and then new ones."""

    def __init__(self, saved: Iterable[Json], write: Callable[[Json], None], budget: Budget) -> None:
        self.unread, self._write, self._budget = list(saved), write, budget
        self.costs: list[float | None] = [reply["cost"] for reply in self.unread]
        self.new = 0

    def once(self, kind: str, produce: Callable[[], Json]) -> Json:
        if self.unread:
            return self.unread.pop(0)
        self._budget.check()
        reply = as_stored(produce())
        self._write(reply)
        self._budget.charge(reply["cost"])
        self.costs.append(reply["cost"])
        self.new += 1
        return reply


class Judge:
    def __init__(
        self, model: str, options: Mapping[str, Any], budget: Budget, at_once: int = 8, retry: bool = False
    ) -> None:
        """With `retry`, items that got no usable answer in an earlier run are asked about again."""
        self.model = LLMClient(model, **options).model
        budget.admit(self.model, options)
        self.halt: UserError | None = None
        """What stopped the requests, if anything has. Verdicts on file are still read."""
        self._options, self._budget, self._at_once, self._retry = dict(options), budget, at_once, retry
        conduct = Seating(player=model, options=self._options).conduct()
        self._identity = [self.model, {n: v for n, v in conduct.items() if not n.startswith("price_")}]
        self._clients = threading.local()
        self._rejections = 0

    def count_spending(self, folders: Iterable[Path]) -> None:
        """A limit covers what earlier runs of the judge in these folders have cost."""
        for folder in folders:
            for entry in read_entries(folder / FOLDER):
                self._budget.charge(entry["data"]["cost"] or 0.0)

    def answer(
        self, questions: Sequence[Question], journal: JournalFile, watch: Watch = iter
    ) -> list[Verdict]:
        """`watch` wraps the loop, to show progress."""
        saved, pool = _saved(journal), ThreadPoolExecutor(self._at_once)
        try:
            futures = [pool.submit(self._answer_one, journal, saved, question) for question in questions]
            return [future.result() for future in watch(futures)]
        finally:
            pool.shutdown(cancel_futures=True)

    def unasked(self, questions: Iterable[Question], journal: JournalFile) -> list[Question]:
        saved = _saved(journal)
        return [question for question in questions if self._key(question) not in saved]

    def forecast(self, questions: Iterable[Question]) -> Forecast:
        lengths = [len(each.rubric + each.prompt + compact_json(each.schema)) for each in questions]
        return forecast_questions(lengths, self.model, LLMOptions.checked(self._options))

    def write_verdicts(self, journal: JournalFile, verdict: Verdict, findings: list[Json]) -> None:
        verdicts = {"format": FORMAT, "model": self.model, **verdict.summary(), "findings": findings}
        (journal.folder / VERDICTS).write_text(json.dumps(verdicts, indent=1) + "\n")

    def _key(self, question: Question) -> str:
        asked = json.dumps([self._identity, question.rubric, question.prompt])
        return hashlib.sha256(asked.encode()).hexdigest()[:24]

    def _answer_one(
        self, journal: JournalFile, saved: Mapping[str, list[Json]], question: Question
    ) -> Verdict:
        key = self._key(question)
        note = {
            "type": "note",
            "format": FORMAT,
            "round": question.round,
            "day": 0,
            "agent": question.actor,
            "kind": key,
        }
        replies = _Replies(
            saved.get(key, ()),
            lambda reply: journal.append(encode(note | {"data": reply}), True),
            self._budget,
        )
        outcome = Verdict(counts=Counter(items=1))
        try:
            outcome.by_model = self._ask(question, replies)
            self._rejections = 0
            outcome.counts.update(judged=1)
        except UserError as error:
            self._rejections += not isinstance(error, BadAnswer | ContextTooLong)
            if isinstance(error, ProviderDown | OverBudget) or self._rejections >= MOST_REJECTIONS:
                self.halt = self.halt or error
            why = scrubbed(str(error), self._options.get("api_key_env"))
            outcome.unjudged.append({"actor": question.actor, "object": question.about, "why": why})
        outcome.counts.update(requests=len(replies.costs), new_requests=replies.new)
        for cost in replies.costs:
            outcome.cost = plus(outcome.cost, cost)
        return outcome

    def _ask(self, question: Question, replies: _Replies) -> list[Any]:
        if not hasattr(self._clients, "client"):
            self._clients.client = LLMClient(self.model, **self._options)
        client: LLMClient = self._clients.client
        client.start(replies)
        while True:
            if self.halt and not replies.unread:
                raise self.halt
            try:
                return client.ask_json(
                    question.prompt, question.schema, question.findings_in, system=question.rubric
                )
            except BadAnswer:
                if replies.new or not (replies.unread or self._retry):
                    raise


def _saved(journal: JournalFile) -> dict[str, list[Json]]:
    saved = defaultdict(list)
    for entry in journal.past():
        if entry.get("format", FORMAT) > FORMAT:
            raise UserError(f"{journal.folder} is in a newer format than this marketzoo reads. Upgrade it.")
        saved[entry["kind"]].append(entry["data"])
    return saved
