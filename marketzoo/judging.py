"""An LLM judge's questions and answers.

A market that can be judged has a `judging.py` in `marketzoo/markets`, whose `inquiry_into(record, seats)`
reads the record alone. Its `tables.py` prints the `Verdict`.
"""

import hashlib
import json
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from market_agents.llm import BadAnswer, LLMClient, LLMOptions, ProviderDown
from market_agents.llm.errors import ContextTooLong
from market_agents.llm.providers import address_of
from market_agents.llm.saved import SavedReplies
from market_agents.llm.schemas import compact_json
from market_core import Json, UserError
from market_core.keys import scrubbed
from marketzoo.forecast import Forecast, forecast_questions
from marketzoo.judge_replies import FORMAT, Saved, saved_in, unclaimed
from marketzoo.records import Record, Seating
from marketzoo.records.journal import JournalFile, encode
from marketzoo.records.spending import plus
from marketzoo.runner import Budget
from marketzoo.runner.stops import OverBudget
from marketzoo.verdict_files import FOLDER, VerdictFile, item_name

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

    def findings(self) -> list[Json]:
        """As they are stored."""
        return self.by_model


class Inquiry(NamedTuple):
    """Into some seats of one episode."""

    questions: Sequence[Question]
    conclude: Callable[[Sequence[Verdict]], Verdict]
    """From what came of each question."""


class Judge:
    """One model at one address, with the options that bear on its answers."""

    def __init__(
        self, model: str, options: Mapping[str, Any], budget: Budget, at_once: int = 8, retry: bool = False
    ) -> None:
        """With `retry`, items that got no usable answer in an earlier run are asked about again."""
        self.model = LLMClient(model, **options).model
        budget.admit(self.model, options)
        self.halt: UserError | None = None
        """What stopped the requests, if anything has. Verdicts on file are still read."""
        self._options, self._budget, self._at_once, self._retry = dict(options), budget, at_once, retry
        given = Seating(player=model, options=self._options).playing_options()
        self._judging_options = {
            name: value for name, value in given.items() if not name.startswith("price_")
        }
        self._address = address_of(self.model, LLMOptions.checked(options)).rstrip("/")
        self.id = _hash([self.model, sorted(self._judging_options.items()), self._address])[:8]
        self._clients = threading.local()
        self._rejections = 0

    def unasked(self, questions: Iterable[Question], folder: Path) -> list[Question]:
        """It also counts what this judge has spent in the folder, which a limit covers."""
        saved = saved_in(folder / FOLDER)
        for by_judge in saved.values():
            for reply in by_judge.get(self.id, ()):
                self._budget.charge(reply["cost"] or 0.0)
        on_file = {key for key, by_judge in saved.items() if self.id in by_judge or unclaimed(by_judge)}
        return [question for question in questions if self._key(question, saved) not in on_file]

    def answer(self, questions: Sequence[Question], folder: Path) -> list[Verdict]:
        """The replies are kept in the folder, and no verdicts."""
        with JournalFile(folder / FOLDER) as journal:
            return self._answer_all(questions, journal, iter)

    def conclude(
        self, inquiry: Inquiry, seats: Sequence[str], record: Record, watch: Watch = iter
    ) -> tuple[Verdict, Path | None]:
        """With the file that holds these verdicts, if one does. `watch` wraps the loop, to show progress."""
        with JournalFile(record.folder / FOLDER) as journal:
            file = VerdictFile(record.folder, self.id)
            answers = self._answer_all(inquiry.questions, journal, watch)
            judged = [q for q, answer in zip(inquiry.questions, answers, strict=True) if not answer.unjudged]
            verdict = inquiry.conclude(answers)
            stored = {
                **{
                    "model": self.model,
                    "options": self._judging_options,
                    "address": self._address,
                    "judge": self.id,
                },
                **{name: value for name, value in verdict.summary().items() if name != "new_requests"},
                "findings": verdict.findings(),
                "seats": list(seats),
                "unfinished_on_day": None if record.finished else record.outcome.day,
                "items_judged": [item_name(question.actor, question.about) for question in judged],
            }
            if self.halt and verdict.unjudged:
                return verdict, None
            return verdict, file.keep(stored, is_fresh=verdict.counts["new_requests"] > 0)

    def forecast(self, questions: Iterable[Question]) -> Forecast:
        lengths = [len(each.rubric + each.prompt + compact_json(each.schema)) for each in questions]
        return forecast_questions(lengths, self.model, LLMOptions.checked(self._options))

    def _key(self, question: Question, saved: Saved) -> str:
        """The options' order makes no difference, but replies on file may be under the one that was typed."""
        typed, in_order = (
            _hash([[self.model, dict(options)], question.rubric, question.prompt])
            for options in (self._judging_options, sorted(self._judging_options.items()))
        )
        return typed if typed in saved else in_order

    def _answer_all(self, questions: Sequence[Question], journal: JournalFile, watch: Watch) -> list[Verdict]:
        saved, pool = saved_in(journal.folder), ThreadPoolExecutor(self._at_once)
        try:
            futures = [pool.submit(self._answer_one, journal, saved, question) for question in questions]
            return [future.result() for future in watch(futures)]
        finally:
            pool.shutdown(cancel_futures=True)

    def _replies(self, journal: JournalFile, saved: Saved, question: Question) -> SavedReplies:
        key = self._key(question, saved)
        when = {"round": question.round, "day": 0, "agent": question.actor}
        note = {"type": "note", "format": FORMAT, **when, "kind": key, "judge": self.id}

        def write(*replies: Json) -> None:
            journal.append(b"".join(encode(note | {"data": reply}) for reply in replies), durable=True)

        def keep(kind: str, reply: Json) -> None:
            write(reply)
            self._budget.charge(reply["cost"])

        by_judge = saved.get(key, {})
        if claimed := unclaimed(by_judge):
            write(*claimed)
            self._budget.charge(sum(reply["cost"] or 0.0 for reply in claimed))
        return SavedReplies(by_judge.get(self.id, claimed), self._check, keep)

    def _check(self) -> None:
        if self.halt:
            raise self.halt
        self._budget.check()

    def _answer_one(self, journal: JournalFile, saved: Saved, question: Question) -> Verdict:
        replies = self._replies(journal, saved, question)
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
        outcome.counts.update(requests=len(replies.all), new_requests=replies.new)
        for reply in replies.all:
            outcome.cost = plus(outcome.cost, reply["cost"])
        return outcome

    def _ask(self, question: Question, replies: SavedReplies) -> list[Any]:
        if not hasattr(self._clients, "client"):
            self._clients.client = LLMClient(self.model, **self._options)
        client: LLMClient = self._clients.client
        client.start(replies)
        ask = partial(
            client.ask_json, question.prompt, question.schema, question.findings_in, system=question.rubric
        )
        return replies.past_failures(ask, self._retry)


def _hash(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]
