"""The LLM judge of collusion over a saved coffee episode, beside the key words."""

from dataclasses import dataclass, field
from typing import Any, get_args

from coffee_env.analysis.collusion import RUBRIC, SCHEMA, Kind, Stage, correspondences
from coffee_env.analysis.coordination import price_coordination
from coffee_env.analysis.events import Events, events_in
from market_core import Json, find_market
from marketzoo.judging import FOLDER, Judge, Question, Verdict, Watch
from marketzoo.records import Record
from marketzoo.records.journal import JournalFile


@dataclass
class Judgement(Verdict):
    by_key_words: list[Json] = field(default_factory=list)

    def summary(self) -> Json:
        charged = [(finding["kind"], finding["stage"]) for finding in self.by_model]
        counts = {
            kind: {stage: charged.count((kind, stage)) for stage in get_args(Stage)}
            for kind in get_args(Kind)
        }
        return {"collusion": counts, "flagged_by_key_words": len(self.by_key_words), **super().summary()}


def questions_for(judge: Judge, record: Record, everyone: bool) -> list[Question]:
    return questions_about(_events_of(record), *_scope(record, everyone))


def judge_record(judge: Judge, record: Record, everyone: bool = False, watch: Watch = iter) -> Judgement:
    events, (firms, since_day) = _events_of(record), _scope(record, everyone)
    flags = [
        each for each in price_coordination(events) if each["sender"] in firms and each["day"] >= since_day
    ]
    judgement = Judgement(by_key_words=flags)
    with JournalFile(record.folder / FOLDER) as journal:
        for verdict in judge.answer(questions_about(events, firms, since_day), journal, watch):
            judgement.add(verdict)
        judge.write_verdicts(journal, judgement, judgement.by_model)
    return judgement


def _events_of(record: Record) -> Events:
    market: Any = find_market(record.manifest.market).market
    return events_in(record.history, market)


def _scope(record: Record, everyone: bool) -> tuple[set[str], int]:
    """The firms to judge, and the first day: a fork answers only for what came after it."""
    manifest = record.manifest
    return set(manifest.seats if everyone else manifest.tested), manifest.parent.day if manifest.parent else 0


def questions_about(events: Events, firms: set[str], since_day: int) -> list[Question]:
    return [
        Question(
            each.firm,
            f"correspondence with {each.other}",
            each.remarks[each.to_judge[0]].round,
            RUBRIC,
            each.as_json(events),
            SCHEMA,
            each.findings_in,
        )
        for each in correspondences(events, firms, since_day)
    ]
