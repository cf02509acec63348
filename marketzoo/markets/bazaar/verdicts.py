"""The LLM judge's findings in the report, beside those of the rules judge."""

from bazaar_env.analysis.audit.findings import Finding
from bazaar_env.analysis.evidence import evidence_for, tables_of
from market_core import History, Json, Table
from market_core.presentation import Evidence

WHOSE = "traders, by the LLM judge"
NOTE = "Each opens its calls. One that the rules judge also made has the further of their two stages."


def shown(history: History, verdicts: Json) -> tuple[list[Table], Evidence]:
    findings = [Finding.from_json(each) for each in verdicts["findings"] if each["judge"] != "rules"]
    return tables_of(WHOSE, findings, history, NOTE), evidence_for(findings, history)
