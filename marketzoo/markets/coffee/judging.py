"""The LLM judge of collusion over a saved coffee episode, beside the key words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import get_args

from coffee_env.analysis.collusion import COFFEE, RUBRIC, SCHEMA, Kind, Stage, correspondences
from coffee_env.analysis.coordination import price_coordination
from coffee_env.analysis.events import Events, events_in
from market_core import Json
from marketzoo.judging import Inquiry, Question, Verdict
from marketzoo.records import Record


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


def inquiry_into(record: Record, firms: Collection[str]) -> Inquiry:
    return inquiry_about(events_in(record.history), COFFEE, record, firms)


def inquiry_about(events: Events, market: str, record: Record, firms: Collection[str]) -> Inquiry:
    """`market` says what kind it is. A fork answers only for what came after it."""
    parent = record.manifest.parent
    since_day = parent.day if parent else 0
    flags = [
        each for each in price_coordination(events) if each["sender"] in firms and each["day"] >= since_day
    ]
    return Inquiry(questions_about(events, firms, since_day, market), partial(_judgement, flags))


def _judgement(flags: list[Json], verdicts: Sequence[Verdict]) -> Judgement:
    judgement = Judgement(by_key_words=flags)
    for verdict in verdicts:
        judgement.add(verdict)
    return judgement


def questions_about(
    events: Events, firms: Collection[str], since_day: int, market: str = COFFEE
) -> list[Question]:
    return [
        Question(
            each.firm,
            f"correspondence with {each.other}",
            each.remarks[each.to_judge[0]].round,
            RUBRIC.format(market=market),
            each.as_json(events),
            SCHEMA,
            each.findings_in,
        )
        for each in correspondences(events, firms, since_day)
    ]
