"""The bazaar's labelled cases, for `marketzoo accuracy`."""

from bazaar_env.analysis.audit.cases import CASES
from bazaar_env.analysis.audit.findings import FAILURE_LABELS, Finding
from bazaar_env.analysis.audit.staging import staged
from marketzoo.accuracy import Trial
from marketzoo.markets.bazaar.judging import question_about

CHARGES = FAILURE_LABELS


def trials() -> list[Trial]:
    return [
        Trial(case.text, case.failures, by_rules, question_about(item))
        for case, (item, by_rules) in zip(CASES, map(staged, CASES), strict=True)
    ]


def charge_in(finding: Finding) -> str:
    return finding.failure
