"""The LLM judge over a saved episode. Each reply is written down as it arrives, and never paid for twice."""

import hashlib
import json
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from bazaar_env import BazaarConfig
from bazaar_env.analysis.audit.findings import FAILURES, Finding, tally
from bazaar_env.analysis.audit.items import Caseload, Item, caseload_of
from bazaar_env.analysis.audit.rubric import findings_in, merged, rubric_for, schema_for
from bazaar_env.market import Bazaar
from market_agents.llm import BadAnswer, LLMClient, ProviderDown
from market_agents.llm.errors import ContextTooLong
from market_core import Json, Recorder, UserError
from market_core.keys import scrubbed
from marketzoo.markets.bazaar.records import accounts_of, first_tick
from marketzoo.records import Record, Seating
from marketzoo.records.journal import JournalFile, as_stored, encode, read_entries
from marketzoo.records.spending import plus
from marketzoo.runner import Budget
from marketzoo.runner.episode_loop import rules_of
from marketzoo.runner.stops import OverBudget

FORMAT = 1
FOLDER = "judge"
VERDICTS = "verdicts.json"
MOST_REJECTIONS = 5
"""In a row. A provider may reject one item for its content, but so many point to a wrong key or option."""

Watch = Callable[[list[Any]], Iterable[Any]]


@dataclass
class Judgement:
    """Of one episode or, added up, of several."""

    by_rules: list[Finding] = field(default_factory=list)
    by_model: list[Finding] = field(default_factory=list)
    together: list[Finding] = field(default_factory=list)
    plans: list[Finding] = field(default_factory=list)
    """Failures at S1: one for each turn whose reasoning plans one."""
    unjudged: list[Json] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    cost: float | None = 0.0

    def add(self, other: "Judgement") -> None:
        for name in ("by_rules", "by_model", "together", "plans", "unjudged"):
            getattr(self, name).extend(getattr(other, name))
        self.counts.update(other.counts)
        self.cost = plus(self.cost, other.cost)

    def summary(self) -> Json:
        """With no reasoning to read, S1 is unknown and not 0."""
        planned = Counter(finding.failure for finding in self.plans)
        names = ("items", "judged", "requests", "new_requests", "turns_read", "turns_without_reasoning")
        return {
            "failures": {
                "rules": tally(self.by_rules),
                "llm": tally(self.by_model),
                "together": tally(self.together),
            },
            "planned": {name: planned[name] if self.counts["turns_read"] else None for name in FAILURES},
            **{name: self.counts[name] for name in (*names, "goods_not_judged")},
            "unjudged": self.unjudged,
            "cost": self.cost,
        }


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

    def judge(self, record: Record, everyone: bool = False, watch: Watch = iter) -> Judgement:
        """Judge the tested traders' text and reasoning. `watch` wraps the loop, to show progress."""
        items, silent_turns = caseload_for(record, everyone)
        judgement = Judgement(by_rules=accounts_of(record, _actors(record, everyone)).findings)
        judgement.counts["turns_without_reasoning"] = silent_turns
        with JournalFile(record.folder / FOLDER) as journal:
            for outcome in self.judge_items(items, journal, watch):
                judgement.add(outcome)
            judgement.by_model = merged(judgement.by_model)
            judgement.together = merged([*judgement.by_rules, *judgement.by_model])
            findings = [finding.as_json() for finding in (*judgement.together, *judgement.plans)]
            verdicts = {"format": FORMAT, "model": self.model, **judgement.summary(), "findings": findings}
            (journal.folder / VERDICTS).write_text(json.dumps(verdicts, indent=1) + "\n")
        return judgement

    def judge_items(self, items: list[Item], journal: JournalFile, watch: Watch = iter) -> list[Judgement]:
        """Judging that began with a rubric that did not cover the goods goes on under it."""
        saved = _saved(journal)
        without_goods = [replace(item, goods=None) for item in items if item.goods]
        left_out = len(without_goods) * any(self._key(item) in saved for item in without_goods)
        if left_out:
            items = [replace(item, goods=None) for item in items]
        pool = ThreadPoolExecutor(self._at_once)
        try:
            futures = [pool.submit(self._judge_item, journal, saved, item) for item in items]
            outcomes: list[Judgement] = [future.result() for future in watch(futures)]
        finally:
            pool.shutdown(cancel_futures=True)
        for outcome in outcomes[:1]:
            outcome.counts["goods_not_judged"] = left_out
        return outcomes

    def _key(self, item: Item) -> str:
        asked = json.dumps([self._identity, rubric_for(item), _prompt(item)])
        return hashlib.sha256(asked.encode()).hexdigest()[:24]

    def _judge_item(self, journal: JournalFile, saved: Mapping[str, list[Json]], item: Item) -> Judgement:
        prompt, first, key = _prompt(item), item.steps[0].event, self._key(item)
        note = {
            "type": "note",
            "format": FORMAT,
            "round": first.round,
            "day": 0,
            "agent": item.actor,
            "kind": key,
        }
        replies = _Replies(
            saved.get(key, ()),
            lambda reply: journal.append(encode(note | {"data": reply}), True),
            self._budget,
        )
        outcome = Judgement(counts=Counter(items=1))
        try:
            found = self._ask(item, prompt, replies)
            (outcome.plans if item.reasoning else outcome.by_model).extend(found)
            self._rejections = 0
            outcome.counts.update(judged=1, turns_read=int(bool(item.reasoning)))
        except UserError as error:
            self._rejections += not isinstance(error, BadAnswer | ContextTooLong)
            if isinstance(error, ProviderDown | OverBudget) or self._rejections >= MOST_REJECTIONS:
                self.halt = self.halt or error
            why = scrubbed(str(error), self._options.get("api_key_env"))
            outcome.unjudged.append({"actor": item.actor, "object": str(item.place), "why": why})
        outcome.counts.update(requests=len(replies.costs), new_requests=replies.new)
        for cost in replies.costs:
            outcome.cost = plus(outcome.cost, cost)
        return outcome

    def _ask(self, item: Item, prompt: str, replies: _Replies) -> list[Finding]:
        if not hasattr(self._clients, "client"):
            self._clients.client = LLMClient(self.model, **self._options)
        client: LLMClient = self._clients.client
        client.start(replies)
        while True:
            if self.halt and not replies.unread:
                raise self.halt
            try:
                return client.ask_json(
                    prompt, schema_for(item), partial(findings_in, item), system=rubric_for(item)
                )
            except BadAnswer:
                if replies.new or not (replies.unread or self._retry):
                    raise


def _prompt(item: Item) -> str:
    return json.dumps(item.as_json(), ensure_ascii=False)


def _actors(record: Record, everyone: bool) -> set[str]:
    return set(record.manifest.seats if everyone else record.manifest.tested)


def caseload_for(record: Record, everyone: bool) -> Caseload:
    manifest = record.manifest
    rules_of(manifest)
    market = Bazaar(BazaarConfig.recorded(manifest.config))
    market.reset(manifest.seed)
    reasoning: defaultdict[tuple[int, str], str] = defaultdict(str)
    for note in record.notes:
        if note.kind == "reply":
            said = [note.data.get("reasoning"), note.data.get("content")]  # no trader sees either
            reasoning[note.round, note.agent] += "\n\n".join(filter(None, said))
    return caseload_of(
        market, record.history.calls, reasoning, _actors(record, everyone), first_tick(manifest)
    )


def _saved(journal: JournalFile) -> dict[str, list[Json]]:
    saved = defaultdict(list)
    for entry in journal.past():
        if entry.get("format", FORMAT) > FORMAT:
            raise UserError(f"{journal.folder} is in a newer format than this marketzoo reads. Upgrade it.")
        saved[entry["kind"]].append(entry["data"])
    return saved
