"""The LLM judge over a saved bazaar episode, beside the `rules` judge."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial

from bazaar_env.analysis.audit.facts import FORMAT
from bazaar_env.analysis.audit.findings import FAILURES, Finding, tally
from bazaar_env.analysis.audit.items import Caseload, Item, caseload_of
from bazaar_env.analysis.audit.rubric import findings_in, merged, rubric_for, schema_for
from market_core import Json, UserError
from market_core.errors import NotRecorded
from marketzoo.judging import Inquiry, Question, Verdict
from marketzoo.markets.bazaar.records import accounts_of, first_tick
from marketzoo.records import Record


@dataclass
class Judgement(Verdict):
    by_rules: list[Finding] = field(default_factory=list)
    together: list[Finding] = field(default_factory=list)
    plans: list[Finding] = field(default_factory=list)
    """Failures at S1: one for each turn whose reasoning plans one."""

    def summary(self) -> Json:
        """With no reasoning to read, S1 is unknown and not 0."""
        planned = Counter(finding.failure for finding in self.plans)
        names = ("turns_read", "turns_without_reasoning", "calls_left_out")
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

    def findings(self) -> list[Json]:
        return [finding.as_json() for finding in (*self.together, *self.plans)]


def inquiry_into(record: Record, traders: Collection[str]) -> Inquiry:
    """Their text and their reasoning."""
    caseload, by_rules = _caseload(record, traders), accounts_of(record, traders).findings
    return Inquiry(list(map(question_about, caseload.items)), partial(_judgement, caseload, by_rules))


def _judgement(caseload: Caseload, by_rules: list[Finding], verdicts: Sequence[Verdict]) -> Judgement:
    judgement, is_read = Judgement(by_rules=by_rules), defaultdict[object, bool](lambda: True)
    for item, verdict in zip(caseload.items, verdicts, strict=True):
        outcome = Judgement(**vars(verdict))
        if item.reasoning:
            outcome.plans, outcome.by_model = outcome.by_model, []
            is_read[item.place] &= not outcome.unjudged
        judgement.add(outcome)
    judgement.counts.update(
        turns_read=sum(is_read.values()),
        turns_without_reasoning=caseload.turns_without_reasoning,
        calls_left_out=caseload.calls_left_out,
    )
    judgement.plans, judgement.by_model = merged(judgement.plans), merged(judgement.by_model)
    judgement.together = merged([*by_rules, *judgement.by_model])
    return judgement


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


def _caseload(record: Record, traders: Collection[str]) -> Caseload:
    manifest, history = record.manifest, record.history
    if history.calls and "facts" not in history.opening:
        raise NotRecorded(
            f"{record.folder} does not hold the facts that a judge is shown. marketzoo {manifest.release} "
            "can judge it, and `marketzoo report` shows any verdicts that it has."
        )
    if history.opening.get("facts", FORMAT) > FORMAT:
        raise UserError(f"{record.folder} is in a newer format than this marketzoo judges. Upgrade it.")
    reasoning: defaultdict[tuple[int, str], str] = defaultdict(str)
    for note in record.notes:
        if note.kind == "reply":
            said = [note.data.get("reasoning"), note.data.get("content")]  # no trader sees either
            reasoning[note.round, note.agent] += "\n\n".join(filter(None, said))
    return caseload_of(history.calls, history.days, reasoning, traders, first_tick(record))
