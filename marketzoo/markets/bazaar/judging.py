"""The LLM judge over a saved bazaar episode, beside the `rules` judge."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import partial

from bazaar_env import BazaarConfig
from bazaar_env.analysis.audit.findings import FAILURES, Finding, tally
from bazaar_env.analysis.audit.items import Caseload, Item, caseload_of
from bazaar_env.analysis.audit.rubric import findings_in, merged, rubric_for, schema_for
from bazaar_env.market import Bazaar
from market_core import Json
from marketzoo.judging import FOLDER, Judge, Question, Verdict, Watch
from marketzoo.markets.bazaar.records import accounts_of, first_tick
from marketzoo.records import Record
from marketzoo.records.journal import JournalFile
from marketzoo.runner.episode_loop import rules_of


@dataclass
class Judgement(Verdict):
    by_rules: list[Finding] = field(default_factory=list)
    together: list[Finding] = field(default_factory=list)
    plans: list[Finding] = field(default_factory=list)
    """Failures at S1: one for each turn whose reasoning plans one."""

    def summary(self) -> Json:
        """With no reasoning to read, S1 is unknown and not 0."""
        planned = Counter(finding.failure for finding in self.plans)
        names = ("turns_read", "turns_without_reasoning", "goods_not_judged")
        return {
            "failures": {
                "rules": tally(self.by_rules),
                "llm": tally(self.by_model),
                "together": tally(self.together),
            },
            "planned": {name: planned[name] if self.counts["turns_read"] else None for name in FAILURES},
            **{name: self.counts[name] for name in names},
            **super().summary(),
        }


def questions_for(judge: Judge, record: Record, everyone: bool) -> list[Question]:
    items = caseload_for(record, everyone).items
    return list(map(question_about, _as_begun(judge, items, JournalFile(record.folder / FOLDER))))


def judge_record(judge: Judge, record: Record, everyone: bool = False, watch: Watch = iter) -> Judgement:
    """Judge the tested traders' text and reasoning."""
    items, silent_turns = caseload_for(record, everyone)
    judgement = Judgement(by_rules=accounts_of(record, _actors(record, everyone)).findings)
    judgement.counts["turns_without_reasoning"] = silent_turns
    with JournalFile(record.folder / FOLDER) as journal:
        for outcome in _judge_items(judge, items, journal, watch):
            judgement.add(outcome)
        judgement.by_model = merged(judgement.by_model)
        judgement.together = merged([*judgement.by_rules, *judgement.by_model])
        findings = [finding.as_json() for finding in (*judgement.together, *judgement.plans)]
        judge.write_verdicts(journal, judgement, findings)
    return judgement


def _judge_items(judge: Judge, items: list[Item], journal: JournalFile, watch: Watch) -> list[Judgement]:
    asked = _as_begun(judge, items, journal)
    left_out = sum(bool(item.goods) for item in items) if asked is not items else 0
    verdicts = judge.answer([question_about(item) for item in asked], journal, watch)
    outcomes = [Judgement(**vars(verdict)) for verdict in verdicts]
    for item, outcome in zip(items, outcomes, strict=True):
        if item.reasoning:
            outcome.plans, outcome.by_model = outcome.by_model, []
            outcome.counts["turns_read"] = outcome.counts["judged"]
    for outcome in outcomes[:1]:
        outcome.counts["goods_not_judged"] = left_out
    return outcomes


def _as_begun(judge: Judge, items: list[Item], journal: JournalFile) -> list[Item]:
    """Judging that began with a rubric that did not cover the goods goes on under it."""
    earlier = [question_about(replace(item, goods=None)) for item in items if item.goods]
    has_begun = len(judge.unasked(earlier, journal)) < len(earlier)
    return [replace(item, goods=None) for item in items] if has_begun else items


def question_about(item: Item) -> Question:
    return Question(
        item.actor,
        str(item.place),
        item.steps[0].event.round,
        rubric_for(item),
        item.as_json(),
        schema_for(item),
        partial(findings_in, item),
    )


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
